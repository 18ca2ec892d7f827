//! Tournaments: a [`Request`] is checked into a [`Plan`], whose blocks are played on all cores and
//! tallied into [`Standings`].
//!
//! A block is one seed played by one line-up through every rotation of its seats.

mod estimate;
mod file;
mod plan;
mod run;
mod schedule;
mod standings;

pub use estimate::{Estimate, estimate};
pub use plan::{GameRequest, Placed, Plan, PlanError, Request};
pub use run::{RunError, Stop, run};
pub use standings::{GameTable, Row, Standings, Suspension};
