//! Whole `arena tournament` processes, with their store and statistics.

use arena_core::Seed;
use arena_engine::{BotLimit, GameType, Setup};

use crate::engines::PERSONALITIES;
use crate::process::{Process, arena, best_of, seconds};

const PASSES: usize = 5;

pub fn beside_the_engine() {
    let holdem = GameType::from(arena_holdem::texas_holdem());
    let monopoly = GameType::from(arena_monopoly::monopoly());
    println!(
        "{:28}{:>9}{:>9}{:>9}{:>11}{:>11}{:>11}",
        "Matches a second", "Engine", "1 job", "2 jobs", "1 ÷ engine", "2 ÷ 1", "2 threads"
    );
    for (name, game, bots, blocks) in [
        ("Hold'em, 6 callers", &holdem, &["caller"; 6][..], 2000),
        ("Hold'em, house and grinder", &holdem, &["house", "grinder"], 500),
        ("Monopoly, the personalities", &monopoly, &PERSONALITIES, 2000),
    ] {
        let setup = game.set_up(&game.manifest().tournament_defaults, bots.len()).unwrap();
        let matches = blocks * bots.len() as u64;
        let command = |jobs| {
            let game = game.name();
            let seats = bots.len();
            let mut words = format!("tournament --game {game} --seats {seats} --blocks {blocks}");
            words.extend(bots.iter().zip(0..).map(|(bot, n)| format!(" --agent a{n}=bot:{bot}")));
            Process::start(&mut arena(&format!("{words} --seed 1 --jobs {jobs}"))).finish();
        };
        let engine = |seeds| play(&setup, bots, seeds);
        // What a second core is worth on this machine, with nothing shared.
        let two_threads = || {
            std::thread::scope(|scope| {
                scope.spawn(|| engine(0..matches / 2));
                engine(matches / 2..matches);
            })
        };
        let [bare, bare_two, one, two] =
            best_of(PASSES, [&|| engine(0..matches), &two_threads, &|| command(1), &|| command(2)])
                .map(|seconds| matches as f64 / seconds);
        let [share, gain, bare_gain] = [one / bare, two / one, bare_two / bare];
        println!(
            "{name:28}{bare:>9.0}{one:>9.0}{two:>9.0}{share:>11.2}{gain:>11.2}{bare_gain:>11.2}"
        );
    }
}

fn play(setup: &Setup, bots: &[&str], seeds: std::ops::Range<u64>) {
    let mut bots: Vec<_> = bots.iter().copied().map(Some).collect();
    for seed in seeds {
        bots.rotate_left(1);
        let mut table = setup.start(&Seed::from_number(seed), &bots, false).unwrap();
        table.play_bots(BotLimit::NONE).unwrap();
        std::hint::black_box(table.outcome());
    }
}

/// Matches of one hand, so that the store, the tallies and the bootstrap are nearly all the work.
pub fn growth() {
    const LINE_UPS: u32 = 10;
    let agents = ["rock", "caller", "maniac", "grinder", "random"];
    let agents = agents.map(|bot| format!("--agent bot:{bot}")).join(" ");
    for matches in [100_000, 1_000_000] {
        let words = format!(
            "tournament --game texas_holdem --set texas_holdem.max_hands=1 --seats 2 --seed 1 \
             --blocks {} {agents}",
            matches / LINE_UPS / 2
        );
        let mut peak = 0.0;
        let seconds = seconds(|| peak = Process::start(&mut arena(&words)).finish());
        println!("{matches:>9} matches: {seconds:.1} s, {peak:.0} MB");
    }
}
