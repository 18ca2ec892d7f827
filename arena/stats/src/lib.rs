//! The statistics of verdicts and ratings, on plain numbers. docs/statistics.md gives the method.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod bets;
mod bootstrap;
mod bradley_terry;
mod glicko;
mod mean;
mod sequence;
#[cfg(test)]
mod simulations;

pub use bootstrap::{Comparisons, Rating, Ratings, rate};
pub use bradley_terry::solve;
pub use glicko::Glicko;
pub use mean::{Mean, Sample};
pub use sequence::{Lead, Sequence, Trend, Verdict, next_look};
