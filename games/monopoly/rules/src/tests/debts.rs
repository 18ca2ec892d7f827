//! Debt and bankruptcy.

use super::*;

/// B has a hotel on each orange, so a roll of six from 10 costs 950.
fn facing_hotels(seats: usize) -> Scene {
    classic(seats).built(B, &[(16, 5), (18, 5), (19, 5)]).at(10)
}

#[test]
fn a_debtor_who_can_pay_must_and_chooses_how() {
    let scene = classic(2)
        .built(A, &[(1, 2), (3, 2)])
        .with_cash(A, 10)
        .built(B, &[(11, 2), (13, 2), (14, 2)]);
    let mut scene = scene.at(8).roll(1, 2);
    assert_eq!(scene.view()["you"]["liabilities"]["debt"], 150);
    for action in
        ["roll", "declare_bankruptcy", r#"propose_trade {"to_agent_id": 1, "offer_cash": 1}"#]
    {
        scene = scene.refuses(action, "wrong_moment");
    }
    scene =
        scene.refuses("end_turn", "in_debt").refuses(r#"build_house {"space_id": 1}"#, "in_debt");
    for (action, space) in [
        ("sell_house", 3),
        ("sell_house", 1),
        ("sell_house", 1),
        ("sell_house", 3),
        ("mortgage", 1),
        ("mortgage", 3),
    ] {
        assert_eq!(scene.cash(B), 1500);
        scene = scene.play(&format!(r#"{action} {{"space_id": {space}}}"#));
    }
    assert_eq!((scene.cash(A), scene.cash(B), &*scene.offered()[0]), (20, 1650, "end_turn"));
}

#[test]
fn a_creditor_gets_only_what_there_is() {
    let scene = facing_hotels(3).with_cash(A, 100).roll(2, 4);
    assert_eq!(scene.offered(), ["declare_bankruptcy"]);
    let scene = scene.play("declare_bankruptcy");
    assert_eq!((scene.cash(A), scene.cash(B), scene.actor()), (0, 1600, B));
}

#[test]
fn bankruptcy_on_doubles_ends_the_match_at_once() {
    let mut scene = facing_hotels(2).with_cash(A, 100).roll(3, 3).play("declare_bankruptcy");
    assert_eq!((scene.ranks(), scene.game.outcome().unwrap().capped), (vec![2, 1], false));
    assert_eq!(scene.events("player_bankrupt").len(), 1);
}

#[test]
fn a_creditor_inherits_deeds_cards_and_the_price_of_the_buildings() {
    let scene = facing_hotels(3)
        .with_cash(A, 0)
        .built(A, &[(1, 4), (3, 5)])
        .owns(A, &[39])
        .mortgaged(&[39]);
    let scene = scene.holds_jail_card(A, Deck::Chance).roll(2, 4).play("declare_bankruptcy");
    assert_eq!((scene.owner(1), scene.cash(B)), (Some(B), 1500 + 225 - 20));
    assert_eq!(scene.view()["bank"], json!({"houses_available": 32, "hotels_available": 9}));
    assert_eq!(scene.view()["players"][1]["jail_cards"], 1);
    assert_eq!(
        (scene.actor(), scene.offered()),
        (B, vec!["decline_property".into(), "unmortgage".into()])
    );
}

#[test]
fn the_bank_auctions_an_estate_free_of_its_mortgages() {
    let scene = classic(3)
        .with_cash(A, 0)
        .owns(A, &[1, 39])
        .mortgaged(&[39])
        .holds_jail_card(A, Deck::Chance);
    let scene = scene.roll(1, 3).play("declare_bankruptcy");
    assert_eq!((scene.actor(), &scene.view()["turn_phase"]), (B, &json!("END_TURN")));
    let scene =
        scene.play("pass_bid").play("pass_bid").play("pass_bid").play(r#"bid {"amount": 5}"#);
    assert_eq!(
        (scene.owner(1), scene.owner(39), scene.game.state.mortgaged),
        (None, Some(C), SpaceSet::EMPTY)
    );
    assert_eq!((scene.game.luck.pile_len(Deck::Chance), scene.game.turn()), (16, 1));
}

#[test]
fn a_card_passes_over_the_bankrupt() {
    let scene = classic(4)
        .with_cash(B, 0)
        .top_card(Deck::CommunityChest, Effect::CollectFromEach(10))
        .roll(1, 1);
    assert_eq!(scene.actor(), B);
    let scene = scene.play("declare_bankruptcy");
    assert_eq!(scene.cash(A), 1520);
    let mut scene =
        scene.at(14).top_card(Deck::CommunityChest, Effect::CollectFromEach(10)).roll(1, 2);
    assert_eq!((scene.cash(A), scene.events("player_bankrupt").len()), (1540, 1));
}

#[test]
fn paying_each_player_stops_at_bankruptcy() {
    let scene = classic(4).with_cash(A, 70).top_card(Deck::Chance, Effect::PayEach(50)).roll(3, 4);
    let scene = scene.play("declare_bankruptcy");
    assert_eq!([B, C, D].map(|seat| scene.cash(seat)), [1550, 1520, 1500]);
}

#[test]
fn an_heir_who_cannot_pay_the_fee_is_bankrupt_too_and_ranks_higher() {
    let scene = classic(3).with_cash(A, 0).with_cash(B, 0).owns(B, &[39]).mortgaged(&[39]);
    let scene = scene.top_card(Deck::CommunityChest, Effect::CollectFromEach(10)).roll(1, 1);
    let scene = scene.play("declare_bankruptcy").play("declare_bankruptcy");
    assert_eq!((scene.ranks(), scene.cash(C)), (vec![2, 3, 1], 1500));
}
