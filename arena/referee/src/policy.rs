//! The operator's choices for a match, other than its clocks. They are part of the stored format.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What is played for a seat that is at fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnFault {
    /// The game's default action.
    #[default]
    Default,
    /// One of the offers, at random.
    Random,
}

/// Whether a match waits between its turns, and for how long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GateState {
    pub paused: bool,
    /// The wait before each turn.
    #[serde(with = "humantime_serde")]
    pub pace: Duration,
}
