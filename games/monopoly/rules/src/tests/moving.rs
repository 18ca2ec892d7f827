//! Dice, rent, cards, jail and auctions.

use super::*;

#[test]
fn rent_moves_from_the_visitor_to_the_owner() {
    let scene = classic(2).owns(B, &[3]).roll(1, 2);
    assert_eq!((scene.cash(A), scene.cash(B)), (1496, 1504));
    assert_eq!(classic(2).owns(B, &[1, 3]).mortgaged(&[1]).roll(1, 2).cash(A), 1492);
    assert_eq!(classic(2).built(B, &[(1, 3), (3, 3)]).roll(1, 2).cash(A), 1320);
    assert_eq!(classic(2).owns(B, &[3]).mortgaged(&[3]).roll(1, 2).cash(A), 1500);
}

#[test]
fn mortgaged_railroads_count_towards_the_rent() {
    assert_eq!(classic(2).owns(B, &[5, 15, 25]).mortgaged(&[15, 25]).roll(2, 3).cash(A), 1400);
}

#[test]
fn a_utility_charges_by_the_dice() {
    assert_eq!(classic(2).owns(B, &[12]).at(7).roll(2, 3).cash(A), 1480);
    assert_eq!(classic(2).owns(B, &[12, 28]).at(7).roll(2, 3).cash(A), 1450);
}

#[test]
fn go_pays_a_salary_and_taxes_go_to_the_bank() {
    assert_eq!(classic(2).at(37).roll(1, 2).cash(A), 1700);
    assert_eq!(classic(2).at(39).roll(2, 3).cash(A), 1500);
    assert_eq!(classic(2).at(35).roll(1, 2).cash(A), 1400);
}

#[test]
fn doubles_roll_again_and_the_third_goes_to_jail_without_moving() {
    let scene = classic(2).owns(A, &[6, 12, 18]).roll(3, 3).refuses("end_turn", "must_roll");
    assert_eq!(scene.view()["turn_phase"], "ROLL");
    let mut scene = scene.roll(3, 3).roll(3, 3).refuses("roll", "wrong_moment");
    assert_eq!((scene.position(), scene.game.turn()), (10, 0));
    assert_eq!(scene.events("player_moved").len(), 2);
    assert_eq!(scene.play("end_turn").view()["players"][0]["in_jail"], true);
}

#[test]
fn going_to_jail_pays_no_salary_and_ends_the_rolling() {
    let by_card = classic(2).at(32).top_card(Deck::Chance, Effect::GoToJail).roll(2, 2);
    for scene in [classic(2).at(26).roll(2, 2), by_card] {
        assert_eq!((scene.position(), scene.cash(A)), (10, 1500));
        assert_eq!(scene.offered()[0], "end_turn");
        scene.refuses("pay_bail", "already_rolled");
    }
}

#[test]
fn the_third_failed_roll_in_jail_pays_and_moves() {
    assert_eq!(classic(2).in_jail(1).roll(2, 4).position(), 10);
    let scene = classic(2).in_jail(2).with_cash(A, 200).roll(2, 4);
    assert_eq!((scene.cash(A), scene.position()), (150, 16));
}

#[test]
fn a_forced_fine_is_raised_before_the_move() {
    let scene = classic(2).in_jail(2).with_cash(A, 10).owns(A, &[16]).roll(2, 4);
    assert_eq!((scene.position(), &scene.view()["turn_phase"]), (10, &json!("ROLL")));
    let scene = scene.play(r#"mortgage {"space_id": 16}"#);
    assert_eq!((scene.cash(A), scene.position()), (50, 16));
}

#[test]
fn doubles_in_jail_move_by_that_roll_and_give_no_other() {
    let scene = classic(2).owns(A, &[18]).in_jail(0).roll(4, 4);
    assert_eq!((scene.position(), scene.cash(A)), (18, 1500));
    scene.refuses("roll", "wrong_moment");
}

#[test]
fn after_bail_the_turn_is_an_ordinary_one() {
    let scene = classic(2).owns(A, &[18]).in_jail(0).play("pay_bail").roll(4, 4);
    assert_eq!((scene.cash(A), &*scene.offered()[0]), (1450, "roll"));
    classic(2)
        .in_jail(0)
        .with_cash(A, 49)
        .refuses("pay_bail", "insufficient_cash")
        .refuses("use_jail_card", "no_jail_card");
}

#[test]
fn using_one_jail_card_returns_only_that_card() {
    let scene =
        classic(2).holds_jail_card(A, Deck::Chance).holds_jail_card(A, Deck::CommunityChest);
    let scene = scene.in_jail(0).play("use_jail_card");
    assert_eq!(scene.view()["players"][0]["jail_cards"], 1);
    assert_eq!(Deck::BOTH.map(|deck| scene.game.luck.pile_len(deck)), [15, 16]);
}

#[test]
fn the_nearest_railroad_charges_double_after_the_salary() {
    let scene = classic(2).owns(B, &[5, 15]).with_cash(A, 500).at(33);
    let scene = scene.top_card(Deck::Chance, Effect::NearestRailroad).roll(1, 2);
    assert_eq!((scene.position(), scene.cash(A)), (5, 600));
}

#[test]
fn the_nearest_utility_charges_ten_times_a_new_roll_unless_mortgaged() {
    let visit = |scene: Scene| scene.top_card(Deck::Chance, Effect::NearestUtility).roll(3, 4);
    let mut scene = visit(classic(2).owns(B, &[12]));
    let second_roll = scene.events("dice_rolled")[1]["total"].as_i64().unwrap() as Cash;
    assert_eq!((scene.position(), scene.cash(A)), (12, 1500 - 10 * second_roll));
    assert_eq!(visit(classic(2).owns(B, &[12]).mortgaged(&[12])).cash(A), 1500);
}

#[test]
fn a_space_reached_by_a_card_is_landed_on() {
    let to_illinois =
        |scene: Scene| scene.top_card(Deck::Chance, Effect::AdvanceTo(Space::at(24))).roll(3, 4);
    assert_eq!(to_illinois(classic(2).owns(B, &[24])).cash(A), 1480);
    assert_eq!(to_illinois(classic(2)).offered(), ["buy_property", "decline_property"]);

    let scene = classic(2).at(33).top_card(Deck::Chance, Effect::GoBack(3));
    let scene = scene.top_card(Deck::CommunityChest, Effect::Collect(25)).roll(1, 2);
    assert_eq!((scene.position(), scene.cash(A)), (33, 1525));
}

#[test]
fn repairs_charge_by_the_house_and_the_hotel() {
    let scene = classic(2).built(A, &[(1, 4), (3, 5)]);
    let scene = scene.top_card(Deck::Chance, Effect::Repairs { house: 25, hotel: 100 }).roll(3, 4);
    assert_eq!(scene.cash(A), 1300);
}

#[test]
fn whoever_declines_a_deed_may_win_its_auction() {
    let scene = classic(3).roll(1, 2).play("decline_property").refuses("roll", "wrong_moment");
    let scene = scene.play(r#"bid {"amount": 20}"#).play("pass_bid").play("pass_bid");
    assert_eq!((scene.owner(3), scene.cash(A), scene.actor()), (Some(A), 1480, A));
}

#[test]
fn an_auction_goes_round_until_one_bidder_is_left() {
    let scene = classic(3).with_cash(C, 25).roll(1, 2).play("decline_property");
    let scene = scene.play(r#"bid {"amount": 1}"#).refuses(r#"bid {"amount": 1}"#, "bid_too_low");
    let scene =
        scene.play(r#"bid {"amount": 2}"#).refuses(r#"bid {"amount": 26}"#, "insufficient_cash");
    let scene = scene.play(r#"bid {"amount": 25}"#).play("pass_bid").play(r#"bid {"amount": 70}"#);
    assert_eq!((scene.owner(3), scene.cash(B)), (Some(B), 1430));
}

#[test]
fn an_unaffordable_deed_is_auctioned_and_may_stay_unsold() {
    let scene = classic(2).with_cash(A, 59).roll(1, 2).refuses("buy_property", "insufficient_cash");
    let mut scene = scene.play("decline_property").play("pass_bid").play("pass_bid");
    assert_eq!((scene.owner(3), scene.events("auction_started").len()), (None, 1));
}

#[test]
fn clawpoly_deals_three_deeds_each_and_has_no_auctions() {
    let mut scene = scene(json!({"edition": "clawpoly"}), 4, 0);
    assert!(scene.game.state.players.iter().all(|p| (p.deeds.len(), p.cash) == (3, 1500)));
    scene.game.state.convey(spaces(&[3]), None);
    let scene = scene.roll(1, 2).play("decline_property");
    assert_eq!((&*scene.offered()[0], scene.owner(3)), ("end_turn", None));
    assert_eq!(
        (&scene.view()["board"][3]["name"], &scene.view()["max_turns"]),
        (&json!("Copper Row"), &json!(150))
    );
}

#[test]
fn the_view_shows_liabilities_and_rent_exposure() {
    let scene = classic(2)
        .owns(A, &[39])
        .mortgaged(&[39])
        .built(B, &[(6, 1), (8, 1), (9, 1)])
        .owns(B, &[15, 25, 35]);
    let you = &scene.view()["you"];
    assert_eq!(you["liabilities"], json!({"debt": 0, "mortgages": 220}));
    // (5 × 30 + 5 × 30 + 4 × 40) / 36
    assert_eq!(
        you["rent_exposure"],
        json!({"next_roll_expected": 13, "next_roll_max": 40, "board_max": 100})
    );
}
