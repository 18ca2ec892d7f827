//! Why a match has no result.

use arena_core::Seed;
use arena_engine::{GameFailure, SetupError};
use arena_referee::replay::ReplayError;
use arena_referee::{MatchHeader, Stall};

use super::Unrecorded;
use crate::CannotStart;

#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("{agent} cannot start: {reason}")]
    CannotStart { agent: String, reason: CannotStart },
    #[error("{game} failed in the match with seed {seed}: {failure}")]
    GameFailed { game: String, seed: Seed, failure: GameFailure },
    #[error("{agent} could not go on: {stall}")]
    Suspended { agent: String, stall: Stall },
    #[error("the rules refuse a move that was played before")]
    Diverged(#[source] ReplayError),
    #[error("the match was abandoned: {0}")]
    Abandoned(&'static str),
    #[error(transparent)]
    Unrecorded(#[from] Unrecorded),
}

impl MatchError {
    /// The error of the match with this header, whose game has failed or refused its log.
    pub(super) fn of_game(header: &MatchHeader, error: impl Into<ReplayError>) -> Self {
        match error.into() {
            ReplayError::Setup(error) => Self::Setup(error),
            ReplayError::Game(failure) => {
                Self::GameFailed { game: header.game.clone(), seed: header.seed, failure }
            }
            divergence => Self::Diverged(divergence),
        }
    }
}
