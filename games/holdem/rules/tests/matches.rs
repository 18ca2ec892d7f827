//! Whole matches, through the public API.

use arena_core::conformance::{self, Suite};
use arena_core::{Events, Game, Names, Seat, Seed, Viewer, playthrough};
use arena_engine::{BotLimit, GameType};
use arena_holdem::{Action, Config, Event, Holdem, Offer, phh, texas_holdem};
use serde_json::{Value, json};

#[test]
fn conforms() {
    conformance::check(texas_holdem()).unwrap();
    Suite::new(texas_holdem()).set("format", "cash").set("ante", 10).run().unwrap();
    // Stacks so short that antes and blinds put seats all in.
    Suite::new(texas_holdem()).set("starting_chips", 450).set("ante", 75).run().unwrap();
    Suite::new(texas_holdem()).set("starting_chips", 120).matches(8).run().unwrap();
}

#[test]
fn playthrough_is_unchanged() {
    let bots = ["house", "caller", "random"];
    let text = playthrough(texas_holdem(), &[("max_hands", json!(6))], &bots, 2).unwrap();
    expect_test::expect_file!["playthrough.txt"].assert_eq(&text);
}

/// Plays a match with mostly small bets, and calls `inspect` before each move.
fn play(
    config: Value,
    seats: usize,
    seed: u64,
    mut inspect: impl FnMut(&Holdem, Seat, &[Offer]),
) -> (Holdem, Vec<(Option<Seat>, Event)>) {
    let seed = Seed::from_number(seed);
    let mut events = Events::kept();
    let mut game = Holdem::new(&serde_json::from_value(config).unwrap(), seats, &seed, &mut events);
    let mut random = seed.stream("test", 0);
    while let Some(seat) = game.to_act().first() {
        let mut offers = Vec::new();
        game.offers(seat, &mut offers);
        inspect(&game, seat, &offers);
        if !random.chance(20) {
            offers.retain(|offer| *offer != Offer::AllIn);
        }
        game.apply(seat, &(*random.choose(&offers)).into(), &mut events).unwrap();
    }
    (game, events.take().into_iter().map(|emitted| (emitted.player, emitted.event)).collect())
}

fn short_stacks() -> Value {
    json!({"starting_chips": 1500, "ante": 25, "max_hands": 30})
}

#[test]
fn an_action_is_legal_exactly_when_it_is_offered() {
    for seed in 0..200 {
        play(short_stacks(), 2 + seed as usize % 8, seed, |game, seat, offers| {
            let is_legal =
                |action| game.clone().apply(seat, &action, &mut Events::discarded()).is_ok();
            for offer in [Offer::Fold, Offer::Check, Offer::AllIn] {
                assert_eq!(
                    is_legal(offer.into()),
                    offers.contains(&offer),
                    "{offer:?} in {offers:?}"
                );
            }
            assert_eq!(is_legal(Action::Call { amount: None }), offers.contains(&Offer::Fold));
            let view = game.view(Viewer::Seat(seat));
            let all = view.chips(seat) + view.bet(seat);
            for amount in (0..all).step_by(25).chain([all, all + 1, u64::MAX]) {
                let covers = |o: &Offer| matches!(o, Offer::Raise { min, max, .. } if (min..=max).contains(&&amount));
                assert_eq!(is_legal(Action::Raise { amount }), offers.iter().any(covers));
            }
        });
    }
}

#[test]
fn chips_are_conserved_and_payoffs_are_chip_changes() {
    for seed in 0..200 {
        let seats = 2 + seed as usize % 8;
        let (game, _) = play(short_stacks(), seats, seed, |game, _, _| {
            let view = game.view(Viewer::Spectator);
            let behind: u64 = (0..seats).map(|seat| view.chips(Seat::new(seat))).sum();
            assert_eq!(behind + view.pot(), 1500 * seats as u64);
        });
        for (seat, standing) in game.outcome().unwrap().standings.iter().enumerate() {
            let chips = game.view(Viewer::Spectator).chips(Seat::new(seat));
            assert_eq!(standing.payoff, chips as i64 - 1500);
        }
    }
}

#[test]
fn all_in_luck_is_what_the_cards_gave_beyond_a_hands_equity() {
    let settings = json!({"format": "cash", "max_hands": 1, "all_in_equity": true});
    let setup = GameType::from(texas_holdem()).set_up(settings.as_object().unwrap(), 2).unwrap();
    let first_seat = |bots: [&str; 2], seed| {
        let mut table = setup.start(&Seed::from_number(seed), &bots.map(Some), false).unwrap();
        table.play_bots(BotLimit::NONE).unwrap();
        table.outcome().unwrap().standings[0]
    };
    let shoves: Vec<_> = (0..2000).map(|seed| first_seat(["shover", "caller"], seed)).collect();
    // No two hands are further apart than 95 to 5, and the standard error of the mean luck is 210.
    assert!(shoves.iter().all(|shove| (shove.payoff.get() as i64 - shove.luck).abs() < 9600));
    assert!((shoves.iter().map(|shove| shove.luck).sum::<i64>() / 2000).abs() < 600);
    assert!((0..50).all(|seed| first_seat(["caller", "caller"], seed).luck == 0));
}

#[test]
fn blinds_double_at_hand_six_in_tournaments_only() {
    for (format, expected) in [("tournament", [200, 200, 400, 400]), ("cash", [100; 4])] {
        let config = json!({"format": format, "starting_chips": 1_000_000, "max_hands": 12});
        let config: Config = serde_json::from_value(config).unwrap();
        let mut game = Holdem::new(&config, 2, &Seed::from_number(0), &mut Events::discarded());
        let mut blinds = Vec::new();
        while let Some(seat) = game.to_act().first() {
            blinds.push(game.view(Viewer::Spectator).big_blind());
            game.apply(seat, &Action::Fold, &mut Events::discarded()).unwrap();
        }
        assert_eq!([blinds[0], blinds[4], blinds[5], blinds[11]], expected);
    }
}

#[test]
fn a_seat_gets_the_same_cards_however_earlier_hands_went() {
    let cards = |action: Action| {
        let config = serde_json::from_value(json!({"format": "cash"})).unwrap();
        let mut game = Holdem::new(&config, 3, &Seed::from_number(7), &mut Events::discarded());
        while game.turn() < 4 {
            game.apply(game.to_act().first().unwrap(), &action, &mut Events::discarded()).unwrap();
        }
        game.view(Viewer::Seat(Seat::new(1))).hole().unwrap()
    };
    assert_eq!(cards(Action::Fold), cards(Action::AllIn));
}

#[test]
fn exported_hands_replay_to_the_same_stacks() {
    let names: Names = ["a \"quoted\" name"; 9].into_iter().collect();
    for seed in 0..100 {
        let (game, events) = play(short_stacks(), 2 + seed as usize % 8, seed, |_, _, _| {});
        let text = phh::export(&serde_json::from_value(short_stacks()).unwrap(), &names, &events);
        let hands = phh::read(&text).unwrap();
        assert_eq!(hands.len() as u32, game.turn());
        for hand in hands {
            let stacks =
                hand.played.unwrap().stacks.iter().map(|stack| stack.unwrap().to_f64()).collect();
            assert_eq!(Some(stacks), hand.recorded_stacks, "hand {} of\n{text}", hand.name);
        }
    }
}
