//! How each agent plays and where it wins or loses, in the figures that its game declares.

use std::collections::BTreeMap;

use arena_core::{Breakdown, Unit};
use arena_stats::{Mean, Sample};
use serde::{Deserialize, Serialize};

use crate::Figure;
use crate::agent_tally::Sums;
use crate::plan::Contest;

/// In a larger field, figures are kept only against all opponents together, since the pairs would be too many
/// to hold or to read.
const MOST_OPPONENTS_APART: usize = 40;

/// The breakdowns of one game. This is part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameBreakdowns {
    pub game: String,
    pub breakdowns: Vec<Breakdown>,
    /// An agent's row against the whole field comes before those against each opponent.
    pub rows: Vec<BreakdownRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BreakdownRow {
    pub agent: String,
    /// The figures are from the blocks that it shared with this agent, or else from all.
    pub opponent: Option<String>,
    /// One for each breakdown, unless there was no occasion for it.
    pub figures: Vec<Option<Figure>>,
}

impl GameBreakdowns {
    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.rows.iter_mut().flat_map(|row| [&mut row.agent].into_iter().chain(&mut row.opponent))
    }
}

/// By agent and opponent, a sample for each breakdown.
#[derive(Clone, Default)]
pub(crate) struct BreakdownTally(BTreeMap<(usize, Option<usize>), Vec<Sample>>);

impl BreakdownTally {
    pub(crate) fn add(&mut self, contest: &Contest, entrants: &BTreeMap<usize, Sums>) {
        let breakdowns = &contest.setup.game().manifest().breakdowns;
        let are_apart = contest.entrants.len() <= MOST_OPPONENTS_APART;
        for (&agent, sums) in entrants.iter().filter(|(_, sums)| !sums.counts.is_empty()) {
            let opponents = entrants.keys().copied().filter(|&other| other != agent && are_apart);
            for opponent in opponents.map(Some).chain([None]) {
                let samples = self.0.entry((agent, opponent)).or_default();
                samples.resize(breakdowns.len(), Sample::default());
                for ((sample, breakdown), &(amount, occasions)) in
                    samples.iter_mut().zip(breakdowns).zip(&sums.counts)
                {
                    match breakdown.unit {
                        Unit::PerMatch(_) => sample.add(amount, contest.setup.seats() as f64),
                        _ if occasions == 0.0 => {}
                        Unit::Payoff => sample.add(contest.setup.in_measure(amount), occasions),
                        _ => sample.add(amount, occasions),
                    }
                }
            }
        }
    }

    pub(crate) fn results(&self, contest: &Contest, names: &[String]) -> Option<GameBreakdowns> {
        let breakdowns = &contest.setup.game().manifest().breakdowns;
        let figure = |(sample, breakdown): (&Sample, &Breakdown)| {
            let mean = Mean::of([sample])?;
            let interval = match breakdown.unit {
                Unit::Share => mean.interval_within(0.0, 1.0, mean.weight),
                _ => mean.interval(),
            };
            Some(Figure::new(mean.value, interval).rounded())
        };
        let row =
            |(&(agent, opponent), samples): (&(usize, Option<usize>), &Vec<Sample>)| BreakdownRow {
                agent: names[agent].clone(),
                opponent: opponent.map(|opponent| names[opponent].clone()),
                figures: samples.iter().zip(breakdowns).map(figure).collect(),
            };
        (!self.0.is_empty()).then(|| GameBreakdowns {
            game: contest.name().into(),
            breakdowns: breakdowns.clone(),
            rows: self.0.iter().map(row).collect(),
        })
    }
}
