//! A number with its uncertainty. This is part of the stored format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An estimate and its 95% interval, which is null after too few blocks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    pub value: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Figure {
    pub(crate) fn new(value: f64, interval: Option<(f64, f64)>) -> Self {
        let (low, high) = interval.unzip();
        Self { value, low, high }
    }

    /// To four decimals, which is all that is worth storing.
    pub(crate) fn rounded(self) -> Self {
        let round = |number: f64| (number * 1e4).round() / 1e4;
        Self { value: round(self.value), low: self.low.map(round), high: self.high.map(round) }
    }

    pub fn negated(self) -> Self {
        // Subtracting gives no negative zero.
        Self::new(0.0 - self.value, self.interval().map(|(low, high)| (0.0 - high, 0.0 - low)))
    }

    pub fn interval(self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }
}
