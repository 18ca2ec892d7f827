//! The speed of the rules and the built-in bots on one core: `cargo bench`.
//!
//! Matches run as in a tournament, through views and offers and without a log. Starting a match is
//! part of the time.

use std::hint::black_box;
use std::time::{Duration, Instant};

use arena_core::{Entry, GameType, Seed, Setup};
use serde_json::json;

const MATCHES: u64 = 200;
const MEASURING_TIME: Duration = Duration::from_secs(2);

fn main() {
    let holdem = GameType::from(arena_holdem::texas_holdem());
    let monopoly = GameType::from(arena_monopoly::monopoly());
    let cash = json!({"format": "cash", "max_hands": 100});
    let cases = [
        ("Hold'em, 6 callers", &holdem, &cash, vec!["caller"; 6]),
        ("Hold'em, 6 random", &holdem, &cash, vec!["random"; 6]),
        ("Hold'em, 2 house", &holdem, &cash, vec!["house"; 2]),
        ("Monopoly, 4 random", &monopoly, &json!({}), vec!["random"; 4]),
        ("Monopoly, 4 house", &monopoly, &json!({}), vec!["house"; 4]),
        (
            "Monopoly, the personalities",
            &monopoly,
            &json!({}),
            vec!["shark", "professor", "hustler", "turtle"],
        ),
    ];
    println!("{:28}{:>12}{:>18}", "", "ns a move", "hands or turns/s");
    for (name, game, settings, bots) in cases {
        let setup = game.set_up(settings.as_object().expect("an object"), bots.len());
        let (setup, bots) =
            (setup.expect("valid settings"), Vec::from_iter(bots.into_iter().map(Some)));
        let (moves, turns) = play(&setup, &bots, true);

        // The best of several passes is the one that other work on the machine disturbed least.
        let (started, mut best) = (Instant::now(), Duration::MAX);
        while started.elapsed() < MEASURING_TIME {
            let pass = Instant::now();
            black_box(play(&setup, &bots, false));
            best = best.min(pass.elapsed());
        }
        let seconds = best.as_secs_f64();
        println!(
            "{name:28}{:>12.0}{:>18.0}",
            seconds * 1e9 / moves as f64,
            f64::from(turns) / seconds
        );
    }
}

/// Plays the same matches each time. Returns the moves, which only a log can count, and the turns.
fn play(setup: &Setup, bots: &[Option<&str>], logged: bool) -> (usize, u32) {
    (0..MATCHES).fold((0, 0), |(moves, turns), seed| {
        let mut table = setup.start(&Seed::from_number(seed), bots, logged);
        table.play_bots(u32::MAX);
        let played = table
            .take_log()
            .iter()
            .filter(|(_, entry)| matches!(entry, Entry::Action { .. }))
            .count();
        (moves + played, turns + table.outcome().expect("the match is over").turns)
    })
}
