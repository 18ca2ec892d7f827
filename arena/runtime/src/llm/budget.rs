//! What models spend, and the most that they may.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;
use std::str::FromStr;

use arena_core::Call;
use serde::{Deserialize, Serialize};

use super::Model;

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

    pub fn is_nothing(&self) -> bool {
        self.calls == 0
    }
}

impl From<&Call> for Spend {
    fn from(Call { usage, usd, .. }: &Call) -> Self {
        let (input_tokens, output_tokens) = (usage.input_tokens, usage.output_tokens);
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
        if *usd > 0.0 { write!(f, ", ${usd:.*}", if *usd < 1.0 { 4 } else { 2 }) } else { Ok(()) }
    }
}

/// Written as `500k`, `2m` or `50usd`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Budget {
    Tokens(u64),
    Usd(f64),
}

impl Budget {
    /// Money can be counted only for models that have prices.
    pub fn check<'a>(self, models: impl IntoIterator<Item = &'a Model>) -> Result<(), String> {
        match models.into_iter().find(|model| matches!(self, Self::Usd(_)) && !model.has_price()) {
            Some(model) => {
                Err(format!("a budget in money needs the input_price and output_price of {model}"))
            }
            None => Ok(()),
        }
    }

    /// Whether the spending from `before` to `now` has used it up.
    pub fn is_used(self, before: Spend, now: Spend) -> bool {
        match self {
            Self::Tokens(most) => now.tokens().saturating_sub(before.tokens()) >= most,
            Self::Usd(most) => now.usd - before.usd >= most,
        }
    }
}

impl FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower
            .split_at(lower.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(lower.len()));
        let tokens = |count: f64| Self::Tokens(count.ceil() as u64);
        match (number.parse::<f64>(), unit.trim_end_matches("tokens").trim()) {
            (Ok(number), "") if number > 0.0 => Ok(tokens(number)),
            (Ok(number), "k") if number > 0.0 => Ok(tokens(number * 1e3)),
            (Ok(number), "m") if number > 0.0 => Ok(tokens(number * 1e6)),
            (Ok(number), "usd") if number > 0.0 => Ok(Self::Usd(number)),
            _ => Err(format!("{text:?} is not a budget such as 500k, 2m (tokens) or 50usd")),
        }
    }
}

impl TryFrom<String> for Budget {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Budget> for String {
    fn from(budget: Budget) -> Self {
        match budget {
            Budget::Tokens(count) => format!("{count} tokens"),
            Budget::Usd(amount) => format!("{amount} usd"),
        }
    }
}
