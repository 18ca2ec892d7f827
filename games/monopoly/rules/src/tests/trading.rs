//! Trades.

use super::*;

fn to_b(mut terms: Value) -> String {
    terms["to_agent_id"] = 1.into();
    format!("propose_trade {terms}")
}

#[test]
fn only_the_proposer_answers_a_counter_offer() {
    let scene = classic(3)
        .owns(B, &[39])
        .play(&to_b(json!({"offer_cash": 100, "request_space_ids": [39]})));
    assert_eq!(scene.game.to_act(), B.into());
    let scene = scene.play(r#"counter_trade {"offer_space_ids": [39], "request_cash": 500}"#);
    assert_eq!(scene.game.to_act(), A.into());
    let scene = scene.play("accept_trade");
    assert_eq!(
        (scene.owner(39), scene.cash(A), scene.cash(B), scene.actor()),
        (Some(A), 1000, 2000, A)
    );
}

#[test]
fn a_player_may_spend_the_last_dollar_and_no_more() {
    let sale = |price: Cash| to_b(json!({"offer_space_ids": [39], "request_cash": price}));
    let scene =
        classic(2).owns(A, &[39]).with_cash(B, 300).refuses(&sale(301), "insufficient_cash");
    let scene = scene.play(&sale(300)).play("accept_trade");
    assert_eq!((scene.cash(B), scene.game.status(B)), (0, "active"));
}

#[test]
fn a_new_owner_pays_the_interest_once_now_or_twice_in_all() {
    let given = || {
        classic(2)
            .owns(A, &[39])
            .mortgaged(&[39])
            .play(&to_b(json!({"offer_space_ids": [39]})))
            .play("accept_trade")
    };
    let at_once = given().play(r#"unmortgage {"space_id": 39}"#);
    assert_eq!((at_once.cash(B), at_once.actor()), (1500 - 220, A));

    let later = given().play("decline_property");
    assert_eq!(later.cash(B), 1500 - 20);
    let later = later.roll(4, 6).play("end_turn").play(r#"unmortgage {"space_id": 39}"#);
    assert_eq!(later.cash(B), 1500 - 20 - 220);
}

#[test]
fn unsound_trades_are_refused() {
    classic(3)
        .built(A, &[(1, 1), (3, 0)])
        .owns(A, &[39])
        .mortgaged(&[39])
        .with_cash(B, 19)
        .refuses(&to_b(json!({})), "empty_trade")
        .refuses(&to_b(json!({"offer_space_ids": [3]})), "group_has_buildings")
        .refuses(&to_b(json!({"offer_cash": -5})), "insufficient_cash")
        .refuses(&to_b(json!({"offer_space_ids": [39]})), "insufficient_cash")
        .refuses(&to_b(json!({"request_space_ids": [39]})), "not_their_deed")
        .refuses(&to_b(json!({"offer_jail_cards": 1})), "no_jail_card")
        .refuses(r#"propose_trade {"to_agent_id": 0, "offer_cash": 1}"#, "bad_trade_partner")
        .refuses(r#"propose_trade {"to_agent_id": 200, "offer_cash": 1}"#, "bad_trade_partner");
    scene(json!({"edition": "clawpoly"}), 4, 0).refuses(&to_b(json!({"offer_cash": 1})), "gift");
}

#[test]
fn jail_cards_change_hands() {
    let scene = classic(2).holds_jail_card(A, Deck::Chance);
    let scene =
        scene.play(&to_b(json!({"offer_jail_cards": 1, "request_cash": 40}))).play("accept_trade");
    assert_eq!(scene.game.state[B].jail_cards[..], [Deck::Chance]);
}

#[test]
fn haggling_is_bounded() {
    let gift = to_b(json!({"offer_cash": 1}));
    let counter = r#"counter_trade {"offer_cash": 1}"#;
    let scene = classic(3)
        .play(&gift)
        .play(counter)
        .play(counter)
        .play(counter)
        .refuses(counter, "too_many_counters");
    let scene = scene
        .play("reject_trade")
        .play(&gift)
        .play("reject_trade_for_turn")
        .refuses(&gift, "bad_trade_partner");
    let to_c = r#"propose_trade {"to_agent_id": 2, "offer_cash": 1}"#;
    assert_eq!(
        scene.play(to_c).play("reject_trade").refuses(to_c, "too_many_proposals").offered(),
        ["roll"]
    );
}
