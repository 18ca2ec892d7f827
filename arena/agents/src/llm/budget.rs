//! The most that models may spend.

use std::str::FromStr;

use arena_referee::Spend;
use serde::{Deserialize, Serialize};

use super::Model;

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

    /// The part of it that `spend` takes.
    pub fn share_of(self, spend: Spend) -> f64 {
        match self {
            Self::Tokens(most) => spend.tokens() as f64 / most as f64,
            Self::Usd(most) => spend.usd / most,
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
