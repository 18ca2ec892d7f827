//! Adding up one agent's matches of one game.

use std::collections::BTreeMap;

use arena_core::{Seat, SeatAnalysis};
use arena_engine::Setup;
use arena_referee::{Spend, Summary, Thinking};
use arena_stats::Sample;
use itertools::Itertools;
use uuid::Uuid;

use crate::standings::Loss;

/// How many of each agent's worst matches are remembered, per game.
const COSTLIEST: usize = 5;
/// Sums that take in luck are rounded to one part in this many, so that equal ones tie in any order.
const PRECISION: f64 = 1e4;

#[derive(Clone, Default)]
pub(crate) struct AgentTally {
    pub(crate) blocks: u64,
    /// The blocks that it was absent from.
    pub(crate) missed: u64,
    pub(crate) matches: u64,
    pub(crate) turns: u64,
    pub(crate) faults: u64,
    pub(crate) spend: Spend,
    pub(crate) thinking: Thinking,
    pub(crate) faulty_match: Option<Uuid>,
    pub(crate) seats: Vec<Sample>,
    pub(crate) roles: BTreeMap<String, Sample>,
    /// In a cooperative game, its scores beside other entrants.
    pub(crate) cross_play: Sample,
    /// Worst first.
    pub(crate) costliest: Vec<Loss>,
}

/// One agent's sums over the legs of a block.
#[derive(Default)]
pub(crate) struct Sums {
    pub(crate) total: f64,
    pub(crate) without_luck: f64,
    pub(crate) weight: f64,
    pub(crate) places: f64,
    /// Its seat and its score in each leg that counts.
    pub(crate) legs: Vec<LegScore>,
    /// By turn, in the game's measure and without luck. It is empty unless the game has a range for turns.
    pub(crate) turns: Vec<f64>,
    /// The amount and the occasions of each of the game's breakdowns.
    pub(crate) counts: Vec<(f64, f64)>,
}

pub(crate) struct LegScore {
    pub(crate) seat: Seat,
    pub(crate) total: f64,
    pub(crate) without_luck: f64,
    pub(crate) weight: f64,
}

impl Sums {
    fn add_turns(&mut self, turns: impl ExactSizeIterator<Item = f64>) {
        self.turns.resize(self.turns.len().max(turns.len()), 0.0);
        self.turns.iter_mut().zip(turns).for_each(|(sum, turn)| *sum += turn);
    }

    fn add_counts(&mut self, counts: &[(i64, u32)]) {
        self.counts.resize(counts.len(), (0.0, 0.0));
        for (sum, &(amount, occasions)) in self.counts.iter_mut().zip(counts) {
            sum.0 += amount as f64;
            sum.1 += f64::from(occasions);
        }
    }
}

impl AgentTally {
    /// Counts what it did in a match, whether or not that is scored.
    pub(crate) fn add_conduct(&mut self, Summary { header, .. }: &Summary, seats: &[usize]) {
        self.matches += u64::from(!seats.is_empty());
        for record in seats.iter().map(|&seat| &header.seats[seat]) {
            self.faults += u64::from(record.faults);
            self.spend += record.spend;
            self.thinking.merge(record.thinking);
            self.faulty_match =
                self.faulty_match.or((record.faults > 0).then_some(header.match_id));
        }
    }

    pub(crate) fn add<'a>(
        &mut self,
        setup: &Setup,
        legs: impl Iterator<Item = (&'a Summary, Seat)>,
    ) -> Sums {
        let mut sums = Sums::default();
        self.blocks += 1;
        for (Summary { header, result, analysis, .. }, seat) in legs {
            let standing = result.standings[seat.index()];
            let (total, weight) = setup.score(result, seat);
            let without_luck = total - setup.luck(result, analysis.as_ref(), seat);
            let analysis = analysis.as_ref().and_then(|analysis| analysis.seats.get(seat.index()));
            sums.total += total;
            sums.without_luck += without_luck;
            sums.weight += weight;
            sums.legs.push(LegScore { seat, total, without_luck, weight });
            sums.places += f64::from(standing.rank);
            match analysis {
                Some(SeatAnalysis { turns, counts, .. }) => {
                    sums.add_turns(turns.iter().map(|&turn| turn as f64));
                    sums.add_counts(counts);
                }
                // A stored match that can no longer be played again is spread evenly over its turns.
                None if setup.turn_range().is_some() => sums
                    .add_turns(std::iter::repeat_n(without_luck / weight, result.turns as usize)),
                None => {}
            }

            self.seats[seat.index()].add(total, weight);
            if let Some(role) = result.roles.get(seat.index()) {
                self.roles.entry(role.clone()).or_default().add(total, weight);
            }
            self.turns += u64::from(result.turns);

            let turns = analysis.map_or(&[][..], |analysis| &analysis.turns);
            let worst_turn = turns.iter().position_min();
            self.remember(Loss {
                match_id: header.match_id,
                seat,
                rank: standing.rank,
                payoff: standing.payoff,
                turns: result.turns,
                turn: worst_turn.map(|index| index as u32 + 1),
                without_luck: Some(worst_turn.map_or(without_luck / weight, |it| turns[it] as f64)),
            });
        }
        sums.without_luck = (sums.without_luck * PRECISION).round() / PRECISION;
        sums
    }

    fn remember(&mut self, loss: Loss) {
        let has_lost = match loss.turn {
            Some(_) => loss.without_luck < Some(0.0),
            None => loss.payoff.get() < 0.0,
        };
        let key = |loss: &Loss| (loss.without_luck, loss.payoff, loss.turns);
        let worse = self.costliest.partition_point(|other| key(other) <= key(&loss));
        if has_lost && worse < COSTLIEST {
            self.costliest.insert(worse, loss);
            self.costliest.truncate(COSTLIEST);
        }
    }
}
