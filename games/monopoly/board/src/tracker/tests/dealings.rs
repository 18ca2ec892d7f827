use super::*;

#[test]
fn an_abbreviation_is_read_among_the_choices_offered() {
    // Both cost $140, and after the first only States begins with `st`.
    let mut table = Table::new().owning(1, &[5, 11, 13, 15, 34], 0);
    table.play(
        "ada> .m | Which property do you want to mortgage? | ada> .st. | That got you $70
        Which property do you want to mortgage? | ada> .penn
        Illegal response: \"penn\".  Use '?' to get list of valid answers
        ada> .ST | That got you $70
        Which property do you want to mortgage? | ada> .pennsylvania r | That got you $100
        Which property do you want to unmortgage? | ada> .p | That cost you $110
        Your only mortageable property is Reading RR | Do you want to mortgage it? | ada> .y
        That got you $100",
    );
    table.has_money(&[1730, 1500, 1500]);
    assert_eq!(
        table.squares("mortgaged", &[5, 11, 13, 15, 34]),
        json!([true, true, true, false, false])
    );
}

#[test]
fn houses_follow_the_last_answers_that_were_accepted() {
    let mut table = Table::new().owning(1, &[6], 5).owning(1, &[8, 9], 4);
    let ask = "ada> .b | How many houses do you wish to buy for | Oriental ave. (L) (H):
        Vermont ave. (L) (4): | ada> .3 | That's too many.  The most you can buy is 1
        Vermont ave. (L) (4): | ada> .one | I can't understand that
        Vermont ave. (L) (4): | ada> . | Vermont ave. (L) (4): | ada> .1 | ada> .0
        Connecticut ave. (L) (4): | You asked for 1 houses for $50 | Is that ok?";
    table.play(ask).play("ada> .n | ada (1) (cash $1500) on === GO === | -- Command:");
    table.play(ask).play("ada> .y | ada (1) (cash $1450) on === GO === | -- Command:");
    assert_eq!(table.squares("houses", &[6, 8, 9]), json!([5, 5, 4]));
    table.play(
        "ada> .se | How many houses do you wish to sell from | Oriental ave. (L) (H): | ada> .2
        Vermont ave. (L) (H): | ada> .1 | Connecticut ave. (L) (4): | ada> .0
        You asked to sell 3 houses for $75 | Is that ok? | ada> .y | -- Command:",
    );
    table.has_money(&[1525, 1500, 1500]);
    assert_eq!(table.squares("houses", &[6, 8, 9]), json!([3, 4, 4]));
    assert_eq!(table.squares("monopoly", &[5, 6]), json!([false, true]));
}

const OFFER: &str = "Player ada (1) gives: | $100 | Baltic ave 1 PURPLE    60   2   60
    Player cy (3) gives: | 1 get-out-of-jail-free card(s) | Pennsylvan 3 Railroad 200   1   25
    cy, is the trade ok?";

#[test]
fn a_trade_moves_what_its_summary_lists_and_houses_stay() {
    let mut table = Table::new().owning(1, &[1, 3], 2).owning(3, &[15, 34], 0);
    table.play(OFFER).play("cy> .n").play(OFFER).play(
        "cy> .own | cy's (3) holdings (Total worth: $2020): | $1500
        Name      Own      Price Mg # Rent | Pennsylvan 3 Railroad 200   1   25
        Pennsylvan 3 Green    320       28 | cy, is the trade ok? | cy> .y | Trade is done!
        Baltic ave 3 Purple    60        4",
    );
    table.has_money(&[1400, 1500, 1600]);
    assert_eq!(table.players("properties"), json!([[1, 15], [], [3, 34]]));
    assert_eq!(table.players("goJailFreeCards"), json!([1, 0, 0]));
    assert_eq!(table.squares("houses", &[1, 3]), json!([2, 2]));
}

#[test]
fn a_resignation_passes_the_estate_on_and_renumbers_the_seats() {
    let resign = |lines| {
        let mut table = Table::new().owning(1, &[1, 3], 2).owning(3, &[15], 0);
        table.play(OFFER).play("cy> .n").play(lines);
        assert_eq!(table.players("number"), json!([1, 2]));
        table
    };
    let gift = resign(
        "Who do you wish to resign to? | ada> .a | You can't resign to yourself!!
        Who do you wish to resign to? | ada> .c | Do you really want to resign? | ada> .y
        resigning to player | Trade is done!",
    );
    gift.has_money(&[1500, 3000]);
    assert_eq!(gift.squares("owner", &[1, 3, 15]), json!([1, 1, 1]));
    assert_eq!(gift.squares("houses", &[1]), json!([2]));

    let ruin = resign("You lose $1600 | You would resign to ben | resigning to player");
    ruin.has_money(&[1500, 1500]);
    assert_eq!(ruin.squares("owner", &[1, 3, 15]), json!([0, 0, 1]));

    let bank = resign("You would resign to the bank | resigning to bank");
    assert_eq!(bank.squares("owner", &[1, 3, 15]), json!([-1, -1, 1]));
    assert_eq!(bank.squares("houses", &[1]), json!([0]));
}
