//! Fits the weights by which the games estimate luck, and writes them into their crates:
//! `cargo bench --bench fit_luck [-- GAME]`.
//!
//! Built-in bots play blocks from seeds that nothing else uses. Starting from the weights as they are, damped
//! Gauss-Newton steps make the bots' results after luck as steady as they can be, both in whole blocks and in
//! single matches. Each line-up has the same say, however much its results spread.

use std::path::Path;

use arena_core::{Analysis, Definition, Events, Game, Measure, Seat, Seed, Viewer, bot_stream};
use arena_stats::solve;
use serde_json::json;

const STEPS: usize = 6;
/// The change in a weight from which its slope is taken.
const NUDGE: f64 = 1e-4;
/// This holds back the weights that the matches say little about.
const DAMPING: f64 = 0.003;

struct Training<G: Game> {
    definition: Definition<G>,
    config: G::Config,
    line_ups: Vec<Vec<&'static str>>,
    blocks: u64,
    file: &'static str,
}

/// A result after luck, followed by its slope in each weight.
type Residual = Vec<f64>;

fn main() {
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let is_wanted = |name: &str| word.as_ref().is_none_or(|word| word == name);
    if is_wanted("texas_holdem") {
        let bots = ["house", "grinder", "rock", "maniac", "raiser", "caller"];
        let pairs = (0..bots.len()).flat_map(|a| (0..a).map(move |b| vec![bots[a], bots[b]]));
        let tables = [bots.to_vec(), bots[..4].to_vec()];
        fit(&Training {
            definition: arena_holdem::texas_holdem(),
            config: serde_json::from_value(json!({ "format": "cash", "max_hands": 10 })).unwrap(),
            // Neither of these two looks at its cards, so their blocks always tie.
            line_ups: pairs.filter(|pair| *pair != ["caller", "raiser"]).chain(tables).collect(),
            blocks: 400,
            file: "games/holdem/rules/src/analysis/weights.in",
        });
    }
    let editions = [
        (arena_monopoly::monopoly(), "games/monopoly/rules/src/analysis/classic.in"),
        (arena_monopoly::clawpoly(), "games/monopoly/rules/src/analysis/clawpoly.in"),
    ];
    for (definition, file) in editions.into_iter().filter(|(game, _)| is_wanted(game.facts.name)) {
        let bots = ["house", "shark", "hustler", "professor", "turtle"];
        let without = |idle| bots.into_iter().filter(|&bot| bot != idle).collect();
        let doubled = |&bot| vec!["house", bot, "house", bot];
        fit(&Training {
            config: serde_json::from_value(definition.facts.fixed.clone().into()).unwrap(),
            definition,
            line_ups: bots.map(without).into_iter().chain(bots[1..].iter().map(doubled)).collect(),
            blocks: 120,
            file,
        });
    }
}

fn fit<G: Game>(training: &Training<G>) {
    let mut weights = training.definition.analysing.as_ref().unwrap().weights.to_vec();
    for _ in 0..STEPS {
        let groups: Vec<_> = std::thread::scope(|scope| {
            let weights = &weights;
            let play = |line_up| scope.spawn(move || residuals(training, line_up, weights));
            let playing: Vec<_> = (0..training.line_ups.len()).map(play).collect();
            playing.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        });
        let log_variance = groups.iter().map(|group| variance(group).ln()).sum::<f64>();
        let mean_variance = (log_variance / groups.len() as f64).exp();
        println!("{}: the variance is {mean_variance:.5e}", training.definition.facts.name);
        weights.iter_mut().zip(step(&groups)).for_each(|(weight, step)| *weight += step);
    }
    let lines: String = weights.iter().map(|weight| format!("    {weight:.3},\n")).collect();
    let text = format!("// `cargo bench --bench fit_luck` writes this file.\n[\n{lines}]\n");
    std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(training.file), text).unwrap();
}

fn variance(group: &[Residual]) -> f64 {
    group.iter().map(|residual| residual[0] * residual[0]).sum::<f64>() / group.len() as f64
}

fn step(groups: &[Vec<Residual>]) -> Vec<f64> {
    let count = groups[0][0].len() - 1;
    let mut curvature = vec![vec![0.0; count]; count];
    let mut descent = vec![0.0; count];
    for group in groups {
        let say = (variance(group) * (group.len() * groups.len()) as f64).recip();
        for residual in group {
            let slopes = &residual[1..];
            for (row, slope) in slopes.iter().enumerate() {
                descent[row] -= say * slope * residual[0];
                let cells = curvature[row].iter_mut().zip(slopes);
                cells.for_each(|(cell, other)| *cell += say * slope * other);
            }
        }
    }
    (0..count).for_each(|row| curvature[row][row] += DAMPING);
    solve(curvature, descent)
}

/// The residuals of a line-up's bots, less each bot's mean: in whole blocks, and in single matches.
fn residuals<G: Game>(
    training: &Training<G>,
    line_up: usize,
    weights: &[f64],
) -> [Vec<Residual>; 2] {
    let bots = &training.line_ups[line_up];
    let seats = bots.len();
    let mut blocks = vec![Vec::new(); seats];
    let mut matches = vec![Vec::new(); seats];
    for block in 0..training.blocks {
        let seed = Seed::from_number(line_up as u64).derive("fitting luck", block);
        let mut sums = vec![vec![0.0; weights.len() + 1]; seats];
        for leg in 0..seats {
            let mut seating = bots.clone();
            seating.rotate_right(leg);
            let mut results = play(training, &seating, &seed, weights);
            results.rotate_left(leg);
            for (bot, result) in results.into_iter().enumerate() {
                sums[bot].iter_mut().zip(&result).for_each(|(sum, part)| *sum += part);
                matches[bot].push(result);
            }
        }
        blocks.iter_mut().zip(sums).for_each(|(blocks, sum)| blocks.push(sum));
    }
    [blocks, matches].map(|by_bot| by_bot.into_iter().flat_map(centred).collect())
}

fn centred(mut residuals: Vec<Residual>) -> Vec<Residual> {
    for column in 0..residuals[0].len() {
        let mean = residuals.iter().map(|row| row[column]).sum::<f64>() / residuals.len() as f64;
        residuals.iter_mut().for_each(|row| row[column] -= mean);
    }
    residuals
}

/// Each seat's residual in one match. One analyst has `weights`, and each other has one of them nudged.
fn play<G: Game>(
    training: &Training<G>,
    seating: &[&str],
    seed: &Seed,
    weights: &[f64],
) -> Vec<Residual> {
    let Training { definition, config, .. } = training;
    let analysing = definition.analysing.as_ref().unwrap();
    let seats = || (0..seating.len()).map(Seat::new);
    let mut game = G::new(config, seating.len(), seed, &mut Events::discarded());
    let analyst = |nudged: usize| {
        let mut weights = weights.to_vec();
        nudged.checked_sub(1).inspect(|&index| weights[index] += NUDGE);
        let mut analysis = Analysis::new(seating.len(), analysing.breakdowns.len(), 1.0);
        ((analysing.start)(&game, &weights, seed, &mut analysis), analysis)
    };
    let mut analysts: Vec<_> = (0..=weights.len()).map(analyst).collect();
    let bot =
        |seat: Seat| (definition.make_bot(seating[seat.index()]).unwrap(), bot_stream(seed, seat));
    let mut bots: Vec<_> = seats().map(bot).collect();
    while let Some(seat) = game.to_act().first() {
        let mut offers = Vec::new();
        game.offers(seat, &mut offers);
        let (bot, random) = &mut bots[seat.index()];
        let action = bot.act(&game.view(Viewer::Seat(seat)), &offers, random);
        analysts.iter_mut().for_each(|(analyst, _)| analyst.before_move(&game, &action));
        game.apply(seat, &action, &mut Events::discarded())
            .expect("built-in bots play legal moves");
        for (analyst, analysis) in &mut analysts {
            analyst.after_move(&game, seat, &action, analysis);
        }
    }
    let outcome = game.outcome().expect("nobody must act");
    let residual = |seat: Seat| {
        let standing = outcome.standings[seat.index()];
        let result = match definition.measure {
            Measure::WinShare => f64::from(standing.rank == 1),
            _ => standing.payoff.get(),
        };
        let luck = |analyst: usize| analysts[analyst].1.seats[seat.index()].luck;
        let slopes = (1..analysts.len()).map(|analyst| (luck(0) - luck(analyst)) / NUDGE);
        [result - luck(0)].into_iter().chain(slopes).collect()
    };
    seats().map(residual).collect()
}
