//! Whether a game goes on.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "GameStatus")]
pub(super) enum Status {
    InProgress,
    Paused,
    Finished,
}

impl Status {
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::InProgress => "in progress",
            Self::Paused => "paused",
            Self::Finished => "finished",
        }
    }
}
