//! The statistics of a tournament, on plain numbers. docs/statistics.md gives the method.

mod bootstrap;
mod bradley_terry;
mod mean;
mod sequence;
#[cfg(test)]
mod simulations;

pub use bootstrap::{Comparisons, Rating, Ratings, rate};
pub use mean::{Mean, Sample};
pub use sequence::{Sequence, Verdict, next_look};
