//! Amounts as histories write them, and the whole chips in which a hand is played.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::Chips;

const MAX_PLACES: u32 = 6;
/// A float holds this many digits exactly, and sums of such amounts are far from overflow.
const MAX_CHIPS: f64 = 1e15;

/// An exact amount of money or chips, such as 252.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    millionths: i128,
}

impl Amount {
    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.to_string().parse().expect("it is written as a decimal")
    }
}

/// Writes no more decimals than it has.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.millionths < 0 { "-" } else { "" };
        let size = self.millionths.abs();
        let digits = format!("{}.{:06}", size / 1_000_000, size % 1_000_000);
        write!(f, "{sign}{}", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// A whole amount is an integer.
impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.millionths % 1_000_000 {
            0 => serializer.serialize_i64((self.millionths / 1_000_000) as i64),
            _ => serializer.serialize_f64(self.to_f64()),
        }
    }
}

/// What one chip is worth in a hand: 1 if all its amounts are whole, and otherwise a cent or less.
#[derive(Clone, Copy)]
pub(super) struct Denomination {
    places: u32,
}

impl Denomination {
    pub(super) fn for_amounts(amounts: impl Iterator<Item = f64>) -> Self {
        let places = amounts.map(decimal_places).max().unwrap_or(0).min(MAX_PLACES);
        Self { places: if places == 0 { 0 } else { places.max(2) } }
    }

    pub(super) fn chips(self, amount: f64) -> Result<Chips, String> {
        if decimal_places(amount) > self.places {
            return Err(format!("{amount} has more than {MAX_PLACES} decimal places"));
        }
        let chips = (amount * 10f64.powi(self.places as i32)).round();
        match (0.0..=MAX_CHIPS).contains(&chips) {
            true => Ok(chips as Chips),
            false => Err(format!(
                "{amount} is not an amount from 0 to {}",
                self.amount(MAX_CHIPS as Chips)
            )),
        }
    }

    pub(super) fn amount(self, chips: impl Into<i128>) -> Amount {
        Amount { millionths: chips.into() * 10i128.pow(MAX_PLACES - self.places) }
    }
}

/// A float is printed with the fewest digits that read back as it, which are those of the file.
fn decimal_places(amount: f64) -> u32 {
    amount.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len() as u32)
}
