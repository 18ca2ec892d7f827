//! The settings of a match, and the limits of the game.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const MAX_SEATS: usize = 6;
pub(crate) const MAX_DICE: usize = 5;
pub(crate) const FACES: u8 = 6;

/// The faces of one player's dice.
pub(crate) type Cup = arrayvec::ArrayVec<u8, MAX_DICE>;

/// The settings of a match of Liar's Dice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// How many dice each player starts with.
    #[schemars(range(min = 1, max = MAX_DICE))]
    pub dice: u8,
}

impl Default for Config {
    fn default() -> Self {
        Self { dice: MAX_DICE as u8 }
    }
}
