//! Who wants a match, and who is seated with whom.

mod ladder;
mod matchmaker;
mod queue;
mod seating;

pub(crate) use matchmaker::Matchmaker;
pub(crate) use queue::{Queue, match_limit};
