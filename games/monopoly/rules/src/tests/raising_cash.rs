//! Mortgaging and selling in order to buy or bid.

use super::*;

const MORTGAGE_BOARDWALK: &str = r#"mortgage {"space_id": 39}"#;

/// A has $10 and Boardwalk, and has landed on Reading Railroad, which costs $200.
fn short_of_cash(config: Value) -> Scene {
    scene(config, 2, 0).owns(A, &[39]).with_cash(A, 10).roll(2, 3)
}

#[test]
fn a_player_may_mortgage_in_order_to_buy() {
    let scene = short_of_cash(json!({})).refuses("buy_property", "insufficient_cash");
    assert_eq!(scene.offered(), ["decline_property", "mortgage", "manage_batch"]);
    let scene = scene
        .play(MORTGAGE_BOARDWALK)
        .refuses(r#"unmortgage {"space_id": 39}"#, "wrong_moment")
        .refuses("end_turn", "wrong_moment")
        .play("buy_property");
    assert_eq!((scene.owner(5), scene.cash(A)), (Some(A), 10));
}

#[test]
fn a_bidder_without_cash_is_asked_and_may_sell_in_another_players_turn() {
    let scene = classic(3).built(B, &[(1, 1), (3, 1)]).with_cash(B, 0).with_cash(C, 0).roll(2, 3);
    let scene = scene.play("decline_property").play(r#"bid {"amount": 20}"#);
    assert_eq!(scene.offered(), ["pass_bid", "sell_house", "manage_batch"]);
    let scene = scene.play(r#"sell_house {"space_id": 1}"#).play(r#"bid {"amount": 25}"#);
    // C has nothing to raise cash on, and is passed over.
    assert_eq!(scene.actor(), A);
    let scene = scene.play("pass_bid");
    assert_eq!((scene.owner(5), scene.cash(B)), (Some(B), 0));
}

#[test]
fn without_the_setting_only_cash_in_hand_counts() {
    for config in [json!({"raise_cash": false}), json!({"edition": "clawpoly", "opening_deeds": 0})]
    {
        let scene = short_of_cash(config).refuses(MORTGAGE_BOARDWALK, "wrong_moment");
        assert_eq!(scene.offered(), ["decline_property"]);
    }
}
