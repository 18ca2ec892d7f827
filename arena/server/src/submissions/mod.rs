//! The code that entrants hand in: taking it, building and checking it, and having it ready to play.

mod builds;
mod checker;
mod cores;
mod versions;

pub(crate) use checker::Checker;
pub(crate) use cores::CoreRequest;
pub(crate) use versions::{HandIn, Submissions, playable};
