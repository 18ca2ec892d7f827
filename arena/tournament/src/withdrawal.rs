//! Entrants that leave a tournament, which goes on without them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// This is part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Withdrawal {
    /// Its index among the tournament's agents.
    pub agent: usize,
    pub cause: Cause,
    /// What happened, for the operator. It may quote stderr, so it is never served.
    pub explanation: String,
}

/// Why an entrant was withdrawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "WithdrawalCause")]
pub enum Cause {
    /// It failed to start three times in a row.
    CannotStart,
    /// Its files are no longer those of the version that was entered.
    OtherVersion,
    /// Its files had changed when later entrants came, so it stays in the tables but plays no more.
    Retired,
}

impl Cause {
    /// It completes "the entrant was withdrawn because …".
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::CannotStart => "it could not start",
            Self::OtherVersion => "its files changed",
            Self::Retired => "its files have changed or gone",
        }
    }
}
