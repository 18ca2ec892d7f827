//! Building and mortgaging.

use super::*;

fn on(action: &str, space: usize) -> String {
    format!(r#"{action} {{"space_id": {space}}}"#)
}

#[test]
fn lifting_a_mortgage_costs_a_tenth_more_rounded_down() {
    let scene = classic(2).owns(A, &[37, 39]).play(&on("mortgage", 39));
    assert_eq!(scene.cash(A), 1700);
    let scene = scene.refuses(&on("mortgage", 39), "already_mortgaged").play(&on("unmortgage", 39));
    assert_eq!(scene.cash(A), 1480);
    assert_eq!(scene.mortgaged(&[37]).play(&on("unmortgage", 37)).cash(A), 1480 - 192);
}

#[test]
fn building_needs_a_whole_group_of_streets_with_room() {
    classic(2)
        .built(A, &[(1, 5), (3, 5)])
        .owns(A, &[6, 8, 5, 15, 25, 35])
        .refuses(&on("build_house", 1), "fully_built")
        .refuses(&on("build_house", 6), "incomplete_group")
        .refuses(&on("build_house", 5), "incomplete_group")
        .refuses(&on("build_house", 9), "not_your_deed")
        .refuses(&on("mortgage", 1), "group_has_buildings");
}

#[test]
fn a_mortgage_in_a_group_bars_building_on_all_of_it() {
    let scene = classic(2).owns(A, &[1, 3]).play(&on("mortgage", 3)).play(&on("unmortgage", 3));
    let scene = scene.play(&on("mortgage", 3));
    scene
        .refuses(&on("build_house", 1), "group_mortgaged")
        .refuses(&on("build_house", 3), "group_mortgaged");
}

#[test]
fn building_and_selling_are_even() {
    let scene = classic(2)
        .built(A, &[(16, 5), (18, 4), (19, 4)])
        .refuses(&on("sell_house", 18), "uneven_building");
    assert_eq!(
        scene.play(&on("build_house", 18)).view()["bank"],
        json!({"houses_available": 28, "hotels_available": 10})
    );

    let scene = classic(2)
        .built(A, &[(16, 1), (18, 0), (19, 0)])
        .refuses(&on("build_house", 16), "uneven_building");
    let scene = scene
        .refuses(r#"build_house {"space_id": 18, "count": 2}"#, "uneven_building")
        .play(&on("build_house", 18));
    assert_eq!(scene.play(r#"build_house {"space_id": 19, "count": 2}"#).cash(A), 1200);
}

#[test]
fn in_a_house_shortage_hotels_are_sold_only_outright() {
    let fours = [6, 8, 9, 11, 13, 14, 1, 3].map(|street| (street, 4));
    let scene = classic(2).built(A, &[(37, 5), (39, 5)]).built(B, &fours).owns(A, &[16, 18, 19]);
    let scene = scene
        .refuses(&on("build_house", 16), "building_shortage")
        .refuses(&on("sell_house", 39), "building_shortage");
    let mut scene = scene.play(r#"sell_house {"space_id": 39, "count": 5}"#);
    assert_eq!(scene.cash(A), 2500);
    assert_eq!(scene.view()["bank"], json!({"houses_available": 0, "hotels_available": 12}));
    let sales: Vec<_> = scene
        .events("building_sold")
        .iter()
        .map(|sale| json!([sale["refund"], sale["remaining_houses"]]))
        .collect();
    assert_eq!(sales, [json!([500, 0]), json!([500, 0])]);
}

#[test]
fn the_bank_has_twelve_hotels() {
    let hotels = [6, 8, 9, 11, 13, 14, 16, 18, 19, 21, 23, 24].map(|street| (street, 5));
    classic(2)
        .built(B, &hotels)
        .built(A, &[(1, 4), (3, 4)])
        .refuses(&on("build_house", 1), "building_shortage");
}

#[test]
fn a_batch_is_all_or_nothing() {
    let batch = |operations: &[(&str, usize)]| {
        let operations: Vec<_> = operations
            .iter()
            .map(|(action, space)| json!({"action": action, "space_id": space}))
            .collect();
        format!("manage_batch {}", json!({"operations": operations}))
    };
    let scene = classic(2).owns(A, &[1, 3, 5]).with_cash(A, 0);
    let scene = scene
        .refuses(
            &batch(&[("mortgage", 5), ("build_house", 1), ("build_house", 1)]),
            "uneven_building",
        )
        .refuses(&batch(&[("mortgage", 5), ("end_turn", 0)]), "must_roll")
        .refuses(&batch(&[]), "bad_batch")
        .roll(1, 2)
        .refuses(&batch(&[("end_turn", 0), ("mortgage", 5)]), "bad_batch")
        .play(&batch(&[("mortgage", 5), ("build_house", 1), ("build_house", 3), ("end_turn", 0)]));
    assert_eq!((scene.cash(A), scene.actor()), (0, B));
}

#[test]
fn mortgaging_and_lifting_in_a_loop_runs_out() {
    let mut scene = classic(2).owns(A, &[1]);
    for _ in 0..30 {
        scene = scene.play(&on("mortgage", 1)).play(&on("unmortgage", 1));
    }
    assert_eq!(
        scene.refuses(&on("mortgage", 1), "too_many_operations").offered(),
        ["roll", "propose_trade"]
    );
}

#[test]
fn at_the_turn_limit_net_worth_then_cash_then_seat_decide() {
    let ending = |config: Value| {
        let scene = scene(config, 4, 0)
            .with_cash(A, 1000)
            .with_cash(B, 1000)
            .with_cash(C, 1400)
            .with_cash(D, 1400);
        // A has 1,000 + 120 + 280 and B has 1,000 + 120 + 300 of buildings, which Clawpoly halves.
        let scene = scene.owns(A, &[9, 29]).built(B, &[(1, 3), (3, 3)]).roll(4, 6).play("end_turn");
        assert!(scene.game.outcome().unwrap().capped);
        scene.ranks()
    };
    assert_eq!(ending(json!({"max_turns": 1})), [4, 1, 2, 3]);
    assert_eq!(
        ending(json!({"max_turns": 1, "edition": "clawpoly", "opening_deeds": 0})),
        [3, 4, 1, 2]
    );
}
