//! The settings of a match.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Chips;

/// Keeps every total exact in the doubles of JavaScript.
const MAX_CHIPS: Chips = 1_000_000_000;
const MAX_HANDS: u32 = 100_000;
/// In the tournament format the blinds are doubled from this hand on.
pub(crate) const DOUBLING_HAND: u32 = 6;

/// What happens to stacks between hands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Stacks carry over, a seat without chips is out, and the blinds double at hand 6.
    #[default]
    Tournament,
    /// Stacks are reset for every hand and the blinds stay the same.
    Cash,
}

/// The settings of a Hold'em match, with the defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Settings")]
#[non_exhaustive]
pub struct Config {
    /// What happens to stacks between hands.
    pub format: Format,
    /// The small blind of the first hand.
    pub small_blind: Chips,
    /// The big blind of the first hand.
    pub big_blind: Chips,
    /// What every seat pays before each hand.
    pub ante: Chips,
    /// Every seat's first stack.
    pub starting_chips: Chips,
    /// The most hands that are played.
    pub max_hands: u32,
    /// Whether the result says how much of each payoff was all-in luck.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_in_equity: bool,
}

/// The settings of a Hold'em match.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// What happens to stacks between hands.
    #[serde(default)]
    format: Format,
    /// The small blind. The default is half the big blind.
    #[schemars(range(min = 1, max = MAX_CHIPS))]
    small_blind: Option<Chips>,
    /// The big blind. The default is twice the small blind; with neither set it is 200, or 100 in
    /// the cash format.
    #[schemars(range(min = 1, max = 2 * MAX_CHIPS))]
    big_blind: Option<Chips>,
    /// What every seat pays before each hand. It does not double with the blinds.
    #[serde(default)]
    #[schemars(range(max = MAX_CHIPS))]
    ante: Chips,
    /// Every seat's first stack. The default is 10,000.
    #[schemars(range(min = 1, max = MAX_CHIPS))]
    starting_chips: Option<Chips>,
    /// The most hands that are played. The default is 10.
    #[schemars(range(min = 1, max = MAX_HANDS))]
    max_hands: Option<u32>,
    /// Whether the result says how much of each payoff was all-in luck. It does not change play.
    #[serde(default)]
    all_in_equity: bool,
}

impl From<Settings> for Config {
    fn from(set: Settings) -> Self {
        let usual = if set.format == Format::Cash { 100 } else { 200 };
        let twice_small = set.small_blind.map(|small| small.saturating_mul(2));
        let big_blind = set.big_blind.or(twice_small).unwrap_or(usual);
        Self {
            format: set.format,
            small_blind: set.small_blind.unwrap_or(big_blind.div_ceil(2)),
            big_blind,
            ante: set.ante,
            starting_chips: set.starting_chips.unwrap_or(10_000),
            max_hands: set.max_hands.unwrap_or(10),
            all_in_equity: set.all_in_equity,
        }
    }
}

impl Config {
    /// The small and the big blind of hand number `hand`.
    pub(crate) fn blinds(&self, hand: u32) -> (Chips, Chips) {
        let level = if self.format == Format::Tournament && hand >= DOUBLING_HAND { 2 } else { 1 };
        (self.small_blind * level, self.big_blind * level)
    }
}
