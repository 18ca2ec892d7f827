//! What language models use.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use arena_engine::Call;
use serde::{Deserialize, Serialize};

// This is part of the stored format.
/// What a language model used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Spend {
    pub calls: u64,
    /// Cached ones too.
    pub input_tokens: u64,
    /// Reasoning too.
    pub output_tokens: u64,
    /// Of the calls to models that have a price.
    pub usd: f64,
}

impl Spend {
    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// What `factor` times as many such calls would use.
    pub fn times(self, factor: f64) -> Self {
        let scaled = |count: u64| (count as f64 * factor).round() as u64;
        Self {
            calls: scaled(self.calls),
            input_tokens: scaled(self.input_tokens),
            output_tokens: scaled(self.output_tokens),
            usd: self.usd * factor,
        }
    }

    pub fn is_nothing(&self) -> bool {
        self.calls == 0
    }
}

impl From<&Call> for Spend {
    fn from(Call { usage, usd, .. }: &Call) -> Self {
        let input_tokens = usage.input_tokens;
        let output_tokens = usage.output_tokens;
        Self { calls: 1, input_tokens, output_tokens, usd: usd.unwrap_or(0.0) }
    }
}

/// Agents report their own figures, which may be anything.
impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.usd += other.usd;
    }
}

impl Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(spends: I) -> Self {
        let mut total = Self::default();
        spends.for_each(|spend| total += spend);
        total
    }
}

impl fmt::Display for Spend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, input_tokens, output_tokens, usd } = self;
        write!(f, "{calls} calls, {input_tokens} tokens in, {output_tokens} out")?;
        if *usd > 0.0 { write!(f, ", {}", dollars(*usd)) } else { Ok(()) }
    }
}

pub fn dollars(usd: f64) -> String {
    format!("${usd:.*}", if usd < 1.0 { 4 } else { 2 })
}
