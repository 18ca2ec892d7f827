//! The one match loop, which does the referee's I/O: it waits, carries messages and has moves stored.

mod error;
mod gate;
mod journal;
mod listener;
mod play;
mod review;
mod stopwatch;

pub use error::MatchError;
pub use gate::Gate;
pub use journal::{Journal, Unrecorded};
pub use play::{OnOutage, Options, new_header, play};
pub use review::{ReviewedMove, review};
