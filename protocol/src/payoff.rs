//! What a seat has won or lost.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Fractions are kept to one part in this many, so that a payoff reads back from JSON as it was.
const PRECISION: f64 = 1e6;
/// Beyond this, a double has no room for all of a whole number's digits.
const LARGEST: f64 = 9e15;

/// An amount in a game's unit. A whole one is written as an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Payoff(f64);

impl Payoff {
    /// `amount` to six decimals, or `None` if it is not a number or beyond ±9 × 10¹⁵.
    pub fn new(amount: f64) -> Option<Self> {
        let rounded =
            if amount.fract() == 0.0 { amount } else { (amount * PRECISION).round() / PRECISION };
        // Adding zero takes the sign off a negative zero.
        (amount.abs() <= LARGEST).then_some(Self(rounded + 0.0))
    }

    /// The amount.
    #[inline]
    pub fn get(self) -> f64 {
        self.0
    }
}

impl From<i64> for Payoff {
    #[inline]
    fn from(amount: i64) -> Self {
        Self(amount as f64)
    }
}

impl Eq for Payoff {}

impl Ord for Payoff {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Payoff {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<i64> for Payoff {
    fn eq(&self, other: &i64) -> bool {
        *self == Self::from(*other)
    }
}

impl fmt::Display for Payoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Payoff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() == 0.0 {
            true => serializer.serialize_i64(self.0 as i64),
            false => serializer.serialize_f64(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Payoff {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(f64::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("the payoff is too large"))
    }
}

impl JsonSchema for Payoff {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Payoff".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_payoffs_stay_integers_and_fractions_read_back() {
        let payoffs = [-0.0, 3.0, -1.0 / 3.0, 1e14].map(|amount| Payoff::new(amount).unwrap());
        let text = serde_json::to_string(&payoffs).unwrap();
        assert_eq!(text, "[0,3,-0.333333,100000000000000]");
        assert_eq!(serde_json::from_str::<[Payoff; 4]>(&text).unwrap(), payoffs);
        assert_eq!([f64::NAN, 1e16].map(Payoff::new), [None, None]);
    }
}
