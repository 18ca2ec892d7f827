//! Adding up breakdowns.

use std::collections::BTreeMap;

use arena_core::{Breakdown, Unit};
use arena_stats::{Mean, Sample};

use crate::agent_tally::Sums;
use crate::plan::Contest;
use crate::{BreakdownRow, Figure, GameBreakdowns};

/// In a larger field, figures are kept only against all opponents together, since the pairs would be too many
/// to hold or to read.
const MOST_OPPONENTS_APART: usize = 40;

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
                // Results that have all been the same say nothing of how they spread.
                _ => mean.interval().filter(|(low, high)| low < high),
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
