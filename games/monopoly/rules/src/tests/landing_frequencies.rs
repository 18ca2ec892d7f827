//! Where rolls end in the long run, against a Markov chain that shares no code with the rules.

use super::*;
use crate::bots::worth::LANDINGS;

const JAILED: usize = 40;

/// Where a token that is moved to `square` comes to rest, with the odds. A player who stays in jail
/// never spends the jail cards, which leaves 15 cards in each deck.
fn rest(square: usize, cards: f64) -> Vec<(usize, f64)> {
    let next =
        |targets: &[usize]| *targets.iter().find(|&&target| target > square).unwrap_or(&targets[0]);
    let moves = match square {
        30 => return vec![(JAILED, 1.0)],
        2 | 17 | 33 => vec![0, JAILED],
        7 | 22 | 36 => {
            let railroad = next(&[5, 15, 25, 35]);
            let utility = next(&[12, 28]);
            vec![0, JAILED, 5, 11, 24, 39, railroad, railroad, utility, square - 3]
        }
        _ => return vec![(square, 1.0)],
    };
    let moved = moves.iter().flat_map(|&to| rest(to, cards)).map(|(to, odds)| (to, odds / cards));
    moved.chain([(square, 1.0 - moves.len() as f64 / cards)]).collect()
}

/// A state is a square, or jail, with the doubles rolled so far or the rolls failed in jail.
fn chain(stays_in_jail: bool) -> [f64; 40] {
    let cards = if stays_in_jail { 15.0 } else { 16.0 };
    let rests: Vec<_> = (0..40).map(|square| rest(square, cards)).collect();
    let mut odds = [[0.0; 3]; 41];
    odds[0][0] = 1.0;
    for _ in 0..300 {
        let mut next = [[0.0; 3]; 41];
        for (from, count) in (0..41).flat_map(|from| (0..3).map(move |count| (from, count))) {
            for (a, b) in (1..=6).flat_map(|a| (1..=6).map(move |b| (a, b))) {
                let share = odds[from][count] / 36.0;
                let is_held = from == JAILED && stays_in_jail;
                if is_held && a != b && count < 2 {
                    next[JAILED][count + 1] += share;
                } else if !is_held && a == b && count == 2 {
                    next[JAILED][0] += share;
                } else {
                    let doubles = if a == b && !is_held { count + 1 } else { 0 };
                    for &(to, part) in &rests[(if from == JAILED { 10 } else { from } + a + b) % 40]
                    {
                        next[to][if to == JAILED { 0 } else { doubles }] += share * part;
                    }
                }
            }
        }
        odds = next;
    }
    let total = |state: usize| odds[state].iter().sum::<f64>();
    std::array::from_fn(|square| total(square) + if square == 10 { total(JAILED) } else { 0.0 })
}

fn simulate(stays_in_jail: bool) -> [f64; 40] {
    let mut landings = [0.0; 40];
    let mut rolls = 0.0;
    // A deck keeps its order through a match, so many matches are needed to average over orders.
    for seed in 0..200 {
        let config = json!({"auctions": false, "starting_cash": 1_000_000, "max_turns": 5000});
        let mut game = scene(config, 2, seed).game;
        while let Some(seat) = game.to_act().first() {
            let player = &game.state[seat];
            let action = match game.default_action(seat) {
                Action::Roll if player.jail.is_none() || stays_in_jail => Action::Roll,
                Action::Roll => Action::PayBail,
                other => other,
            };
            game.apply(seat, &action, &mut Events::discarded()).unwrap();
            if action == Action::Roll {
                landings[game.state[seat].position.index()] += 1.0;
                rolls += 1.0;
            }
            if !stays_in_jail && let Some(deck) = game.state[seat].jail_cards.pop() {
                game.luck.return_jail_card(deck);
            }
        }
    }
    landings.map(|count| count / rolls)
}

#[test]
fn landings_agree_with_the_chain() {
    for stays_in_jail in [false, true] {
        let pairs = simulate(stays_in_jail).into_iter().zip(chain(stays_in_jail));
        for (square, (seen, expected)) in pairs.enumerate() {
            // Four standard errors over the more than a million rolls.
            let tolerance = 4.0 * (expected / 1.1e6).sqrt();
            assert!((seen - expected).abs() <= tolerance, "{square}: {seen} against {expected}");
        }
    }
}

#[test]
fn the_bots_know_the_true_frequencies() {
    assert_eq!(chain(false).map(|odds| (odds * 10_000.0).round() as Cash), LANDINGS);
}
