//! Our engines and rs_poker's arena in turn, on one core.

mod ours;
mod theirs;

use std::hint::black_box;

use crate::process::best_of;

pub const PERSONALITIES: [&str; 4] = ["shark", "professor", "hustler", "turtle"];
const PASSES: usize = 15;

/// Plays the same hands or turns at each call, and says how many.
type Work = Box<dyn Fn() -> u32>;

#[derive(Clone, Copy)]
enum Policy {
    CheckOrCall,
    /// Uniform over folding, checking or calling, and the minimum raise, where each is legal.
    Uniform,
}

pub fn run() {
    println!("{:36}{:>14}{:>14}{:>8}", "Hands a second", "Arena", "rs_poker", "Ratio");
    for (name, seats, policy) in [
        ("6 seats, check or call", 6, Policy::CheckOrCall),
        ("6 seats, uniform", 6, Policy::Uniform),
        ("2 seats, uniform", 2, Policy::Uniform),
    ] {
        compare(name, ours::holdem(seats, policy), theirs::hands(seats, policy));
    }
    println!("{:36}{:>14}{:>14}", "Actions a second", "Monopoly", "6, uniform");
    for bots in [["builder"; 4], PERSONALITIES, ["house"; 4], ["random"; 4]] {
        let name = if bots[0] == bots[1] { bots[0] } else { "the personalities" };
        compare(name, ours::monopoly(bots), theirs::actions(6, Policy::Uniform));
    }
}

fn compare(name: &str, ours: Work, theirs: Work) {
    let seconds = best_of(PASSES, [&|| _ = black_box(ours()), &|| _ = black_box(theirs())]);
    let ours = f64::from(ours()) / seconds[0];
    let theirs = f64::from(theirs()) / seconds[1];
    println!("  {name:34}{ours:>14.0}{theirs:>14.0}{:>8.2}", ours / theirs);
}
