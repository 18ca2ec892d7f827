//! The rules, through the public API.

use arena_core::conformance::{self, Suite};
use arena_core::{Events, Game, Seat, Seed, Viewer, playthrough};
use arena_liars_dice::{Action, Bid, Config, LiarsDice, Offer, liars_dice};

#[test]
fn conforms() {
    conformance::check(liars_dice()).unwrap();
    Suite::new(liars_dice()).set("dice", 1).run().unwrap();
}

#[test]
fn playthrough_is_unchanged() {
    let bots = ["house", "hopeful", "honest"];
    let text = playthrough(liars_dice(), &[("dice", 2.into())], &bots, 1).unwrap();
    expect_test::expect_file!["playthrough.txt"].assert_eq(&text);
}

fn start(seats: usize, dice: u8, seed: u64) -> LiarsDice {
    let mut config = Config::default();
    config.dice = dice;
    LiarsDice::new(&config, seats, &Seed::from_number(seed), &mut Events::discarded())
}

fn dice_of(game: &LiarsDice, seat: usize) -> Vec<u8> {
    game.view(Viewer::Seat(Seat::new(seat))).your_dice().to_vec()
}

/// The first match in which the seats roll these dice.
fn rolled<const DICE: usize>(cups: &[[u8; DICE]]) -> LiarsDice {
    let mut games = (0..).map(|seed| start(cups.len(), DICE as u8, seed));
    games.find(|game| (0..cups.len()).all(|seat| dice_of(game, seat) == cups[seat])).unwrap()
}

fn bid(quantity: u8, face: u8) -> Action {
    Action::Bid(Bid { quantity, face })
}

/// The match after `actions`, or the code of the refusal.
fn after(game: &LiarsDice, actions: &[Action]) -> Result<LiarsDice, &'static str> {
    let mut game = game.clone();
    for action in actions {
        let seat = game.to_act().first().unwrap();
        game.apply(seat, action, &mut Events::discarded()).map_err(|refusal| refusal.code)?;
    }
    Ok(game)
}

/// Each seat's number of dice, and who opens, once the last of `bids` is challenged.
fn challenged(game: &LiarsDice, bids: &[Action]) -> (Vec<u8>, usize) {
    let game = after(game, &[bids, &[Action::Challenge]].concat()).unwrap();
    let counts = game.view(Viewer::Spectator).dice_counts().map(|(_, count)| count).collect();
    (counts, game.to_act().first().unwrap().index())
}

#[test]
fn ones_are_wild_and_whoever_was_wrong_drops_a_die_and_opens() {
    let game = rolled(&[[1, 4], [4, 6]]);
    assert_eq!(challenged(&game, &[bid(3, 4)]), (vec![2, 1], 1));
    assert_eq!(challenged(&game, &[bid(4, 4)]), (vec![1, 2], 0));
}

#[test]
fn in_a_bid_on_ones_each_counts_once() {
    let game = rolled(&[[1, 4], [4, 6]]);
    assert_eq!(challenged(&game, &[bid(1, 1)]), (vec![2, 1], 1));
    assert_eq!(challenged(&game, &[bid(2, 1)]), (vec![1, 2], 0));
}

#[test]
fn a_loser_who_is_out_is_passed_over_and_ranks_below_those_who_lasted() {
    let game = rolled(&[[2], [3], [5]]);
    let overbid = [bid(1, 2), bid(3, 6)];
    assert_eq!(challenged(&game, &overbid), (vec![1, 0, 1], 2));

    let ending = [Action::Challenge, bid(2, 1), Action::Challenge];
    let outcome = after(&game, &[&overbid[..], &ending].concat()).unwrap().outcome().unwrap();
    let places: Vec<_> =
        outcome.standings.iter().map(|seat| (seat.rank, seat.payoff.get() as i64)).collect();
    assert_eq!((places, outcome.turns), (vec![(1, 2), (3, -2), (2, 0)], 2));
}

#[test]
fn a_refusal_names_its_cause() {
    for (actions, code) in [
        (&[Action::Challenge][..], "nothing_to_challenge"),
        (&[bid(1, 7)], "no_such_face"),
        (&[bid(11, 2)], "bid_too_high"),
        (&[bid(0, 6)], "bid_too_low"),
        (&[bid(3, 4), bid(3, 4)], "bid_too_low"),
        (&[bid(3, 4), bid(2, 6)], "bid_too_low"),
    ] {
        assert_eq!(after(&start(2, 5, 0), actions).err(), Some(code), "{actions:?}");
    }
}

#[test]
fn a_bid_is_legal_exactly_when_an_offer_covers_it() {
    // The longest round there is: every bid in turn, at a full table.
    let mut game = start(6, 5, 0);
    let mut offers = Vec::new();
    loop {
        offers.clear();
        game.offers(game.to_act().first().unwrap(), &mut offers);
        for (quantity, face) in (0..=31).flat_map(|q| (0..=7).map(move |f| (q, f))) {
            let covers = |offer: &Offer| match *offer {
                Offer::Bid { min_quantity, max_quantity, min_face, max_face, .. } => {
                    (min_quantity..=max_quantity).contains(&quantity)
                        && (min_face..=max_face).contains(&face)
                }
                _ => false,
            };
            assert_eq!(after(&game, &[bid(quantity, face)]).is_ok(), offers.iter().any(covers));
        }
        let Some(&lowest) = offers.iter().find(|offer| **offer != Offer::Challenge) else { break };
        game = after(&game, &[lowest.into()]).unwrap();
    }
    assert_eq!(game.view(Viewer::Spectator).round_bids().count(), 30 * 6);
}

#[test]
fn a_seat_rolls_the_same_however_earlier_rounds_went() {
    let game = rolled(&[[2, 2], [3, 3]]);
    let [won, lost] = [bid(1, 2), bid(1, 6)].map(|opening| {
        let game = after(&game, &[opening, Action::Challenge]).unwrap();
        [dice_of(&game, 0), dice_of(&game, 1)]
    });
    assert_eq!((&won[0][..1], &won[1][..]), (&lost[0][..], &lost[1][..1]));
}
