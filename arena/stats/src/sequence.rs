//! Verdicts from intervals that may be looked at again and again.
//!
//! An interval spans two confidence sequences, so that a verdict needs both. Bets on single results allow
//! for a rare and large one that has not come yet. A sequence of Student's kind, on whole blocks, allows
//! for agents whose form changes from match to match.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bets::Bets;
use super::{Mean, Sample};

/// The chance that any verdict of a tournament is wrong.
const RISK: f64 = 0.05;
/// The prior of the sequence on blocks is worth this many of them. With fewer, an agent that now and then
/// plays a whole match badly is judged before it has.
const PRIOR_BLOCKS: f64 = 12.0;
/// Without a bound on results, only many blocks can show how they spread.
const MIN_UNBOUNDED_BLOCKS: u32 = 100;
/// Forecasts go no further.
const MOST_BLOCKS: f64 = 1e9;
const BISECTIONS: usize = 16;

/// Which of two agents is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    A,
    B,
    /// Any difference is within the margin.
    Equal,
    Undecided,
}

/// All that is known of how far one agent is ahead of another. [`Sequence::add`] adds to it.
#[derive(Clone, Debug, Default)]
pub struct Lead {
    blocks: Sample,
    bets: Bets,
    units: f64,
}

impl Lead {
    pub fn blocks(&self) -> u32 {
        self.blocks.blocks
    }

    /// `None` if no block has been played.
    pub fn mean(&self) -> Option<Mean> {
        Mean::of([&self.blocks])
    }

    /// How it has gone so far, once two blocks show a spread.
    pub fn trend(&self) -> Option<Trend> {
        let mean = self.mean()?;
        let blocks = f64::from(mean.blocks);
        let spread = mean.error? * blocks.sqrt();
        Some(Trend { lead: mean.value, spread, units: self.units / blocks })
    }
}

/// How blocks go on average, for a forecast.
#[derive(Clone, Copy, Debug)]
pub struct Trend {
    pub lead: f64,
    /// The standard deviation of one block's lead.
    pub spread: f64,
    /// How many units a block has.
    pub units: f64,
}

/// How one pair is judged.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    /// How many pairs divide the risk.
    pub pairs: usize,
    /// A lead that is certainly smaller than this is no lead.
    pub margin: f64,
    /// The largest lead that one unit can show, if there is a limit. A unit is a part of a block, such as a
    /// hand, or else the whole block.
    pub bound: Option<f64>,
}

impl Sequence {
    /// Adds a block whose lead is `total / weight`. `units` has the lead in each of its parts, and they
    /// weigh `count` in all.
    pub fn add(&self, lead: &mut Lead, (total, weight): (f64, f64), units: &[f64], count: f64) {
        lead.blocks.add(total, weight);
        lead.units += count;
        if let Some(bound) = self.bound {
            lead.bets.add(&units.iter().map(|unit| unit / bound).collect::<Vec<_>>(), count);
        }
    }

    /// The fewest blocks that can give a verdict.
    pub fn min_blocks(&self) -> u32 {
        let has_interval = |&blocks: &u32| self.reach(blocks.into()).is_some();
        let fewest = if self.bound.is_some() { 2 } else { MIN_UNBOUNDED_BLOCKS };
        (fewest..).find(has_interval).expect("enough blocks give an interval")
    }

    /// `None` while the blocks are too few to rule anything out.
    pub fn interval(&self, lead: &Lead) -> Option<(f64, f64)> {
        self.span(lead.trend()?, lead.blocks().into(), &lead.bets)
    }

    pub fn verdict(&self, lead: &Lead) -> Verdict {
        self.verdict_of(self.interval(lead))
    }

    pub fn verdict_of(&self, interval: Option<(f64, f64)>) -> Verdict {
        match interval {
            Some((low, high)) if -self.margin <= low && high <= self.margin => Verdict::Equal,
            Some((low, _)) if low > 0.0 => Verdict::A,
            Some((_, high)) if high < 0.0 => Verdict::B,
            _ => Verdict::Undecided,
        }
    }

    /// How many blocks in all would decide a pair that keeps to `trend`.
    pub fn blocks_needed(&self, trend: Trend) -> u64 {
        let decides = |log_blocks: f64| self.would_decide(trend, log_blocks.exp());
        least_that(decides, 0.0, MOST_BLOCKS.ln()).exp().ceil() as u64
    }

    /// The smallest lead that `blocks` of this spread would prove, if any could be.
    pub fn smallest_lead(&self, trend: Trend, blocks: f64) -> Option<f64> {
        let strict = Self { margin: 0.0, ..*self };
        let decides = |lead| strict.would_decide(Trend { lead, ..trend }, blocks);
        let largest = self.bound.unwrap_or(4.0 * trend.spread);
        decides(largest).then(|| least_that(decides, 0.0, largest))
    }

    pub fn would_decide(&self, trend: Trend, blocks: f64) -> bool {
        let bound = self.bound.unwrap_or(f64::INFINITY);
        let unit_spread = trend.spread * trend.units.sqrt();
        let mean = trend.lead / bound;
        // Results whose mean is near a bound have little room to spread.
        let spread = (unit_spread / bound).min(1.0 - mean.abs()).max(0.0);
        let bets = Bets::imagined(mean, spread, blocks * trend.units);
        self.verdict_of(self.span(trend, blocks, &bets)) != Verdict::Undecided
    }

    fn risk(&self) -> f64 {
        RISK / self.pairs.max(1) as f64
    }

    fn span(&self, trend: Trend, blocks: f64, bets: &Bets) -> Option<(f64, f64)> {
        let radius = trend.spread * self.reach(blocks)?;
        let low = trend.lead - radius;
        let high = trend.lead + radius;
        let Some(bound) = self.bound else {
            return (blocks >= MIN_UNBOUNDED_BLOCKS.into()).then_some((low, high));
        };
        let (bets_low, bets_high) = bets.interval(self.risk());
        let possible = |lead: f64| lead.clamp(-bound, bound);
        Some((possible(low.min(bets_low * bound)), possible(high.max(bets_high * bound))))
    }

    /// Half the width of the sequence on blocks, in their standard deviations. It is the scale-invariant
    /// mixture of Wang and Ramdas (arXiv 2310.03722).
    fn reach(&self, blocks: f64) -> Option<f64> {
        let with_prior = blocks + PRIOR_BLOCKS;
        let surprise = (with_prior / PRIOR_BLOCKS).ln() - 2.0 * self.risk().ln();
        let spent = -with_prior * (-surprise / blocks).exp_m1();
        (spent < blocks).then(|| (spent / (blocks - spent) * (1.0 - 1.0 / blocks)).sqrt())
    }
}

/// About the least value from `low` to `high` for which `holds`, or `high` if it holds for none.
fn least_that(holds: impl Fn(f64) -> bool, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle }
    }
    high
}

/// The number of rounds after which verdicts are next looked at: an eighth more, in whole `step`s.
pub fn next_look(rounds: u32, step: u32) -> u32 {
    (rounds + (rounds / 8).max(1)).next_multiple_of(step)
}
