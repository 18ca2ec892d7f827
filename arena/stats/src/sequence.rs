//! Intervals that may be looked at again and again: the asymptotic confidence sequence of
//! Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas (arXiv 2103.06476).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mean;

/// The chance that any verdict of a tournament is wrong.
const RISK: f64 = 0.05;
/// The number of blocks at which the sequence is tightest. It is little wider at a tenth of that,
/// or at ten times.
const TIGHTEST_AT: f64 = 500.0;
/// Forecasts go no further.
const MOST_BLOCKS: f64 = 1e9;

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

/// How the pairs of one game are judged.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    /// How many pairs the whole tournament judges. They divide the risk.
    pub pairs: usize,
    /// A lead that is certainly smaller than this is no lead.
    pub margin: f64,
    /// With fewer blocks than this, their variance cannot be trusted.
    pub min_blocks: u32,
}

impl Sequence {
    /// Found by `cargo bench --bench verdicts`. Near twins, whose blocks mostly tie, need the most.
    pub const MIN_BLOCKS: u32 = 100;

    /// Half the interval's width, in standard errors.
    fn reach(&self, blocks: f64) -> f64 {
        let surprise = -2.0 * (RISK / self.pairs as f64).ln();
        let mixed = blocks * (surprise + surprise.ln_1p()) / TIGHTEST_AT;
        ((1.0 + 1.0 / mixed) * (mixed.ln_1p() + surprise)).sqrt()
    }

    pub fn interval(&self, lead: &Mean) -> Option<(f64, f64)> {
        let radius = lead.error? * self.reach(lead.blocks.into());
        Some((lead.value - radius, lead.value + radius))
    }

    pub fn verdict(&self, lead: &Mean) -> Verdict {
        match self.interval(lead).filter(|_| lead.blocks >= self.min_blocks) {
            Some((low, high)) if -self.margin <= low && high <= self.margin => Verdict::Equal,
            Some((low, _)) if low > 0.0 => Verdict::A,
            Some((_, high)) if high < 0.0 => Verdict::B,
            _ => Verdict::Undecided,
        }
    }

    /// How many blocks in all would decide, if the lead and its spread stayed as they are.
    pub fn blocks_needed(&self, lead: &Mean) -> u64 {
        let spread = lead.error.unwrap_or(0.0) * f64::from(lead.blocks).sqrt();
        let room = lead.value.abs().max(self.margin - lead.value.abs());
        let mut blocks = f64::from(self.min_blocks.max(lead.blocks));
        while spread / blocks.sqrt() * self.reach(blocks) > room && blocks < MOST_BLOCKS {
            blocks *= 1.02;
        }
        blocks.ceil() as u64
    }
}

/// The number of rounds after which verdicts are next looked at: an eighth more, in whole `step`s.
pub fn next_look(rounds: u32, step: u32) -> u32 {
    (rounds + (rounds / 8).max(1)).next_multiple_of(step)
}
