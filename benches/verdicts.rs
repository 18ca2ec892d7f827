//! Whether verdicts keep their promises on real matches, and what blocks and luck save:
//! `cargo bench --bench verdicts [-- WORD]`, for the rows that have the word.
//!
//! Each pair of bots plays many blocks. Less their mean, those results are a world in which the two are
//! equal but as erratic as they really are, and tournaments are simulated by drawing from it.

use std::time::{Duration, Instant};

use arena_core::{Seat, Seed, Stream};
use arena_engine::{BotLimit, GameType, Setup, Table};
use arena_stats::{Lead, Mean, Sample, Sequence, Verdict, next_look};

const BLOCKS: u64 = 3000;
const TIMED_BLOCKS: u64 = 200;
const TOURNAMENTS: u32 = 1000;
const LIMIT: u32 = 3000;

/// These are near twins of `house` that sometimes play the default action in its place.
/// `sloppy` does at one move in a hundred. `moody` does at every move of one match in ten. `tilting` does
/// at every other move while it is behind, so each of its hands depends on those before.
const TWINS: [&str; 3] = ["sloppy", "moody", "tilting"];

/// How far the first bot is ahead of the second in one block, in the game's measure.
struct Block {
    raw: f64,
    after_luck: f64,
    units: Vec<f64>,
}

fn main() {
    let holdem = GameType::from(arena_holdem::texas_holdem());
    let monopoly = arena_monopoly::monopoly().into();
    let clawpoly = arena_monopoly::clawpoly().into();
    let dice = arena_liars_dice::liars_dice().into();
    let usual = [
        (&holdem, 100, ["house", "sloppy"]),
        (&holdem, 100, ["house", "grinder"]),
        (&holdem, 100, ["grinder", "rock"]),
        (&holdem, 100, ["grinder", "maniac"]),
        (&holdem, 100, ["rock", "shover"]),
        (&holdem, 100, ["rock", "raiser"]),
        (&holdem, 10, ["house", "sloppy"]),
        (&holdem, 10, ["grinder", "rock"]),
        (&holdem, 10, ["rock", "raiser"]),
        (&monopoly, 0, ["house", "sloppy"]),
        (&monopoly, 0, ["shark", "hustler"]),
        (&monopoly, 0, ["professor", "turtle"]),
        (&monopoly, 0, ["house", "shark"]),
        (&clawpoly, 0, ["house", "sloppy"]),
        (&clawpoly, 0, ["shark", "hustler"]),
        (&clawpoly, 0, ["professor", "turtle"]),
        (&clawpoly, 0, ["house", "shark"]),
    ];
    let others = [
        (&holdem, 100, ["caller", "moody"]),
        (&holdem, 100, ["maniac", "tilting"]),
        (&dice, 0, ["house", "hopeful"]),
    ];
    println!(
        "Pair | Blocks save | Luck saves | With fresh deals | Bias | Time | False winners | Covered"
    );
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let savings: Vec<_> = usual.into_iter().filter_map(|case| measure(case, &word)).collect();
    let geometric_mean = |column: usize| {
        (savings.iter().map(|row| row[column].ln()).sum::<f64>() / savings.len() as f64).exp()
    };
    if !savings.is_empty() {
        println!("Geometric mean | | {:.2} | {:.2}", geometric_mean(0), geometric_mean(1));
    }
    for case in others {
        measure(case, &word);
    }
}

/// Prints a row if it has `word`. Returns how many times fewer matches it takes without luck: in blocks, and
/// with fresh deals.
fn measure((game, hands, bots): (&GameType, u32, [&str; 2]), word: &str) -> Option<[f64; 2]> {
    let length = if hands > 0 { format!(", {hands} hands") } else { String::new() };
    let name = format!("{}{length}: {}", game.name(), bots.join(", "));
    name.contains(word).then_some(())?;
    let mut settings = game.manifest().tournament_defaults.clone();
    settings.entry("max_hands").and_modify(|most| *most = hands.into());
    let setup = &game.set_up(&settings, game.manifest().default_seats).expect("valid settings");
    let [repeated, fresh]: [Vec<Block>; 2] = std::thread::scope(|scope| {
        let play = |is_fresh| {
            scope.spawn(move || {
                (0..BLOCKS).map(|block| play(setup, bots, block, is_fresh, true)).collect()
            })
        };
        [false, true].map(play).map(|thread| thread.join().unwrap())
    });
    let variance =
        |blocks: &[Block], of: fn(&Block) -> f64| mean(blocks, of).error.unwrap().powi(2);
    let raw = |blocks| variance(blocks, |block| block.raw);
    let saving = |blocks| raw(blocks) / variance(blocks, |block| block.after_luck);
    let luck = mean(repeated.iter().chain(&fresh), |block| block.raw - block.after_luck);
    let [with_luck, without] = [true, false].map(|is_analysed| time(setup, bots, is_analysed));
    println!(
        "{name} | {:.2} | {:.2} | {:.2} | {:+.1} | {:.1} | {:.1}% | {:.1}%",
        raw(&fresh) / raw(&repeated),
        saving(&repeated),
        saving(&fresh),
        luck.value / luck.error.unwrap().max(f64::MIN_POSITIVE),
        with_luck.div_duration_f64(without),
        false_winners(setup, &repeated),
        coverage(&repeated),
    );
    Some([saving(&repeated), saving(&fresh)])
}

fn mean<'a>(blocks: impl IntoIterator<Item = &'a Block>, of: fn(&Block) -> f64) -> Mean {
    let mut sample = Sample::default();
    blocks.into_iter().for_each(|block| sample.add(of(block), 1.0));
    Mean::of([&sample]).expect("blocks were played")
}

fn time(setup: &Setup, bots: [&str; 2], is_analysed: bool) -> Duration {
    let began = Instant::now();
    (0..TIMED_BLOCKS).for_each(|block| drop(play(setup, bots, block, false, is_analysed)));
    began.elapsed()
}

/// House bots fill the table.
fn play(setup: &Setup, bots: [&str; 2], number: u64, is_fresh: bool, is_analysed: bool) -> Block {
    let seats = setup.seats();
    let share = 1.0 / seats as f64;
    let mut block = Block { raw: 0.0, after_luck: 0.0, units: Vec::new() };
    for leg in 0..seats {
        let places = [leg, (leg + 1 + number as usize % (seats - 1)) % seats].map(Seat::new);
        let mut seating = vec![Some("house"); seats];
        seating[places[0].index()] = Some(bots[0]);
        seating[places[1].index()] = Some(bots[1]).filter(|bot| !TWINS.contains(bot));
        let seed = Seed::from_number(number).derive("leg", if is_fresh { leg as u64 } else { 0 });
        let mut table = setup.start(&seed, &seating, false).unwrap();
        if is_analysed {
            table.begin_analysis(&seed).unwrap();
        }
        play_out(&mut table, bots[1], &mut seed.stream("slips", leg as u32));
        let analysis = table.take_analysis();
        let outcome = table.outcome().expect("the match is over");
        for (seat, share) in places.into_iter().zip([share, -share]) {
            let (total, weight) = setup.score(outcome, seat);
            block.raw += share * total / weight;
            block.after_luck +=
                share * (total - setup.luck(outcome, analysis.as_ref(), seat)) / weight;
            let turns = analysis.as_ref().map_or(&[][..], |it| &it.seats[seat.index()].turns);
            block.units.resize(turns.len(), 0.0);
            block
                .units
                .iter_mut()
                .zip(turns)
                .for_each(|(unit, &turn)| *unit += share * turn as f64);
        }
    }
    if block.units.is_empty() {
        block.units.push(block.after_luck);
    }
    block
}

/// The seat without a built-in bot is `twin`'s.
fn play_out(table: &mut Table, twin: &str, slips: &mut Stream) {
    let is_in_a_mood = twin == "moody" && slips.chance(10);
    table.play_bots(BotLimit::NONE).unwrap();
    while let Some(seat) = table.to_act().first() {
        let advice = table.advice(seat, "house").unwrap();
        let has_slipped = match twin {
            "sloppy" => slips.chance(1),
            "tilting" => table.wealth(seat).unwrap() < Some(0) && slips.chance(50),
            _ => is_in_a_mood,
        };
        let action = if has_slipped { table.default_action(seat).unwrap() } else { advice };
        table.apply(seat, &action).expect("the game's own action is legal");
        table.play_bots(BotLimit::NONE).unwrap();
    }
}

/// The per cent of simulated tournaments in which something `happens`.
fn percent(happens: impl Fn(&mut Stream) -> bool) -> f64 {
    let mut random = Seed::from_number(0).stream("tournaments", 0);
    100.0 * (0..TOURNAMENTS).filter(|_| happens(&mut random)).count() as f64
        / f64::from(TOURNAMENTS)
}

fn false_winners(setup: &Setup, blocks: &[Block]) -> f64 {
    let centre = mean(blocks, |block| block.after_luck).value;
    let bound = setup.turn_range().map_or(1.0, |range| setup.in_measure(range.largest));
    // Taking the mean away moves the results' bounds too.
    let sequence = Sequence { pairs: 1, margin: 0.0, bound: Some(bound + centre.abs()) };
    percent(|random| {
        let mut lead = Lead::default();
        let mut look = 2;
        (1..=LIMIT).any(|played| {
            let block = random.choose(blocks);
            let units: Vec<f64> = block.units.iter().map(|unit| unit - centre).collect();
            sequence.add(&mut lead, (block.after_luck - centre, 1.0), &units, units.len() as f64);
            if played < look {
                return false;
            }
            look = next_look(played, 2);
            matches!(sequence.verdict(&lead), Verdict::A | Verdict::B)
        })
    })
}

/// How often the plain interval of 300 blocks holds the true mean.
fn coverage(blocks: &[Block]) -> f64 {
    let truth = mean(blocks, |block| block.after_luck).value;
    percent(|random| {
        let drawn = mean((0..300).map(|_| random.choose(blocks)), |block| block.after_luck);
        drawn.interval().is_some_and(|(low, high)| low <= truth && truth <= high)
    })
}
