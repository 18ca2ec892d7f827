use super::*;

#[test]
fn banners_and_tables_correct_the_state_and_warn() {
    let mut table = Table::new().owning(2, &[5, 39], 0).owning(1, &[12], 0);
    table.play(
        "ben (2) (cash $-20) on JAIL | (This is your 2nd turn in JAIL)
        ben's (2) holdings (Total worth: $380): | $-20, 2 get-out-of-jail-free cards
        Name      Own      Price Mg # Rent | Boardwalk  2 Dk. Blue 400 *     50 | -- Command:
        Electric C 3          150   1     N. Carolin - Green    300",
    );
    expect_test::expect![[r#"
        ben has $-20, not $1500
        ben is in jail, not on Go
        ben's jail cards number 2, not 0
        Boardwalk is mortgaged
        Reading Railroad does not belong to ben
        Electric Company belongs to cy, not ada"#]]
    .assert_eq(&table.warnings.join("\n"));
    assert_eq!(table.players("properties"), json!([[], [39], [12]]));
    assert_eq!(table.players("jailTurns"), json!([0, 1, 0]));
}

#[test]
fn a_game_in_progress_is_learnt() {
    let mut table = Table::default();
    table.play(
        "rent is 30 | cy (3) (cash $700) on Chance ii
        Mediterran 1 PURPLE    60   H  250 Kentucky a 3 Red      220       18",
    );
    assert_eq!(table.squares("owner", &[1, 21]), json!([-1, 0]));
    table.play(
        "Name      Own      Price Mg # Rent Player | JAIL          ada (1)
        Pennsylvan - Green    320          ben (2) * | Chance ii          cy (3)",
    );
    assert_eq!(table.players("location"), json!([10, 34, 22]));
    assert_eq!(table.squares("owner", &[1, 3, 21]), json!([0, 0, 2]));
    assert_eq!(table.state()["currentPlayer"], 1);
}

#[test]
fn a_missed_resignation_is_found_out() {
    let mut table = Table::new().owning(3, &[39], 0);
    table.play("cy (2) (cash $1500) on === GO === | ada (1) (cash $9) on Boardwalk (D)");
    assert_eq!(table.players("name"), json!(["ada", "cy"]));
    assert_eq!(table.players("properties"), json!([[], [39]]));

    let mut table = Table::new();
    table.play("=== GO === ada (1) * | === GO === ben (2) | -- Command:");
    assert_eq!(table.players("name"), json!(["ada", "ben"]));
}

#[test]
fn another_game_or_a_restored_one_is_not_mixed_with_this() {
    for (lines, names) in [
        ("dee (2) (cash $40) on Free Parking", json!(["dee"])),
        ("Which file do you wish to restore from? \"old\" [Fri May  1]", json!([])),
    ] {
        let mut table = Table::new().owning(1, &[39], 0);
        assert_eq!(table.play(lines).players("name"), names);
        assert_eq!(table.squares("owner", &[39]), json!([-1]));
    }
}
