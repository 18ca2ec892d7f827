//! Whether verdicts and intervals keep their promises on real matches, and what blocks save:
//! `cargo bench --bench verdicts [-- WORD]`, for the rows that have the word.
//!
//! Each pair of bots plays many blocks. Less their mean, those results are a world in which the two are
//! equal but as erratic as they really are, and tournaments are simulated by drawing from it.

use arena_core::{Seat, Seed, Stream};
use arena_engine::{BotLimit, GameType, Setup, Table};
use arena_stats::{Mean, Sample, Sequence, Verdict, next_look};

const BLOCKS: u64 = 3000;
const TOURNAMENTS: u32 = 2000;
const LIMIT: u32 = 5000;
/// A near twin of `house`, which plays the default action at one move in a hundred.
const SLOPPY: &str = "sloppy";
const MINIMUMS: [u32; 4] = [2, 10, 30, 100];

fn main() {
    let holdem = GameType::from(arena_holdem::texas_holdem());
    let monopoly = arena_monopoly::monopoly().into();
    let clawpoly = arena_monopoly::clawpoly().into();
    let cases = [
        (&holdem, 100, ["house", SLOPPY]),
        (&holdem, 100, ["house", "grinder"]),
        (&holdem, 100, ["grinder", "rock"]),
        (&holdem, 100, ["grinder", "maniac"]),
        (&holdem, 100, ["rock", "shover"]),
        (&holdem, 100, ["rock", "raiser"]),
        (&holdem, 10, ["house", SLOPPY]),
        (&holdem, 10, ["grinder", "rock"]),
        (&holdem, 10, ["rock", "raiser"]),
        (&monopoly, 0, ["house", SLOPPY]),
        (&monopoly, 0, ["shark", "hustler"]),
        (&monopoly, 0, ["professor", "turtle"]),
        (&monopoly, 0, ["house", "shark"]),
        (&clawpoly, 0, ["house", SLOPPY]),
        (&clawpoly, 0, ["shark", "hustler"]),
        (&clawpoly, 0, ["professor", "turtle"]),
        (&clawpoly, 0, ["house", "shark"]),
    ];
    println!(
        "{:44}{:>8}  False winners, judged from {MINIMUMS:?} blocks{:>22}",
        "", "Saved", "Covered at 300 blocks"
    );
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    for (game, hands, bots) in cases {
        let length = if hands > 0 { format!(", {hands} hands") } else { String::new() };
        let name = format!("{}{length}: {}", game.name(), bots.join(", "));
        if !name.contains(&word) {
            continue;
        }
        let mut settings = game.manifest().tournament_defaults.clone();
        settings.entry("max_hands").and_modify(|most| *most = hands.into());
        let setup = game.set_up(&settings, game.manifest().default_seats).expect("valid settings");
        let [repeated, fresh] = [false, true].map(|fresh| centred_leads(&setup, bots, fresh));
        let variance = |leads: &[f64]| leads.iter().map(|lead| lead * lead).sum::<f64>();
        let saved = 100.0 * (1.0 - variance(&repeated) / variance(&fresh));
        let wrong = MINIMUMS
            .map(|min_blocks| format!("{:>10.1}%", false_winners(&repeated, min_blocks)))
            .concat();
        println!("{name:44}{saved:>7.0}%{wrong}{:>24.1}%", coverage(&repeated));
    }
}

/// How far the first bot is ahead of the second in each block, less the mean. House bots fill the table.
fn centred_leads(setup: &Setup, bots: [&str; 2], is_fresh: bool) -> Vec<f64> {
    let seats = setup.seats();
    let lead = |block: u64, leg: usize| {
        let places = [leg, (leg + 1 + block as usize % (seats - 1)) % seats];
        let mut seating = vec![Some("house"); seats];
        (seating[places[0]], seating[places[1]]) =
            (Some(bots[0]), Some(bots[1]).filter(|&bot| bot != SLOPPY));
        let seed = Seed::from_number(block).derive("leg", if is_fresh { leg as u64 } else { 0 });
        let mut table = setup.start(&seed, &seating, false).unwrap();
        play_out(&mut table, &mut seed.stream("slips", leg as u32));
        let outcome = table.outcome().expect("the match is over");
        let [(first, weight), (second, _)] =
            places.map(|seat| setup.score(outcome, Seat::new(seat)));
        (first - second) / weight
    };
    let leads: Vec<f64> =
        (0..BLOCKS).map(|block| (0..seats).map(|leg| lead(block, leg)).sum()).collect();
    let mean = leads.iter().sum::<f64>() / BLOCKS as f64;
    leads.iter().map(|lead| lead - mean).collect()
}

/// A seat without a built-in bot is [`SLOPPY`].
fn play_out(table: &mut Table, slips: &mut Stream) {
    table.play_bots(BotLimit::NONE).unwrap();
    while let Some(seat) = table.to_act().first() {
        let advice = table.advice(seat).unwrap();
        let action = if slips.chance(1) { table.default_action(seat).unwrap() } else { advice };
        table.apply(seat, &action).expect("the game's own action is legal");
        table.play_bots(BotLimit::NONE).unwrap();
    }
}

/// The per cent of simulated tournaments in which `happens`, given a way to play more blocks.
fn percent(leads: &[f64], happens: impl Fn(&mut dyn FnMut(u32) -> Mean) -> bool) -> f64 {
    let mut random = Seed::from_number(0).stream("tournaments", 0);
    let happened = (0..TOURNAMENTS).filter(|_| {
        let mut sample = Sample::default();
        happens(&mut |blocks| {
            (0..blocks).for_each(|_| sample.add(*random.choose(leads), 1.0));
            Mean::of([&sample]).expect("blocks were played")
        })
    });
    100.0 * happened.count() as f64 / f64::from(TOURNAMENTS)
}

fn false_winners(leads: &[f64], min_blocks: u32) -> f64 {
    let sequence = Sequence { pairs: 1, margin: 0.0, min_blocks };
    percent(leads, |play| {
        let mut looks = std::iter::successors(Some(0), |&blocks| Some(next_look(blocks, 2)))
            .take_while(|&blocks| blocks < LIMIT);
        looks.any(|blocks| {
            matches!(
                sequence.verdict(&play(next_look(blocks, 2) - blocks)),
                Verdict::A | Verdict::B
            )
        })
    })
}

fn coverage(leads: &[f64]) -> f64 {
    percent(leads, |play| play(300).interval().is_some_and(|(low, high)| low <= 0.0 && 0.0 <= high))
}
