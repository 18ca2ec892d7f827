//! The settings of a match.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An amount of money.
pub type Cash = i32;

pub(crate) const MAX_SEATS: usize = 8;

/// Which rule book and which names are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Edition {
    /// Classic Monopoly.
    #[default]
    Classic,
    /// Clawpoly: its own names, buildings worth half their cost, and no gifts.
    Clawpoly,
}

/// The settings of a match, with the edition's defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Settings")]
#[non_exhaustive]
pub struct Config {
    /// Which rule book and which names are used.
    pub edition: Edition,
    /// After this many player turns the richest wins.
    pub max_turns: u32,
    /// Every player's first cash.
    pub starting_cash: Cash,
    /// Whether a deed that is declined, or that falls to the bank, is auctioned.
    pub auctions: bool,
    /// How many deeds each player is dealt free.
    pub opening_deeds: u8,
    /// Whether a player may mortgage and sell in order to buy or bid.
    pub raise_cash: bool,
}

/// The settings of a Monopoly or Clawpoly match.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    edition: Edition,
    /// After this many player turns the richest wins. The default is 1,000; in Clawpoly, 150.
    #[schemars(range(min = 1, max = 100_000))]
    max_turns: Option<u32>,
    /// Every player's first cash. The default is 1,500.
    #[schemars(range(min = 0, max = 1_000_000))]
    starting_cash: Option<Cash>,
    /// Whether a deed that is declined, or that falls to the bank, is auctioned. By default it is,
    /// except in Clawpoly.
    auctions: Option<bool>,
    /// How many deeds each player is dealt free. The default is none; in Clawpoly, 3.
    #[schemars(range(max = 14))]
    opening_deeds: Option<u8>,
    /// Whether a player may mortgage and sell in order to buy or bid. By default they may, except in
    /// Clawpoly.
    raise_cash: Option<bool>,
}

impl From<Settings> for Config {
    fn from(set: Settings) -> Self {
        let (max_turns, auctions, opening_deeds) = match set.edition {
            Edition::Classic => (1000, true, 0),
            Edition::Clawpoly => (150, false, 3),
        };
        Self {
            edition: set.edition,
            max_turns: set.max_turns.unwrap_or(max_turns),
            starting_cash: set.starting_cash.unwrap_or(1500),
            auctions: set.auctions.unwrap_or(auctions),
            opening_deeds: set.opening_deeds.unwrap_or(opening_deeds),
            raise_cash: set.raise_cash.unwrap_or(set.edition == Edition::Classic),
        }
    }
}
