//! Tournaments. A [`Request`] is checked into a [`Plan`]. An [`Agenda`] hands out its blocks round by
//! round and tallies them into [`Results`]. `run` has a [`Crew`] play them, and a server plays them
//! among its agents.
//!
//! A block is one seed played by one line-up through every rotation of its seats.

mod agenda;
mod coordinator;
mod crew;
mod csv;
mod estimate;
mod file;
mod plan;
mod ranking;
pub mod report;
mod request;
mod run;
mod schedule;
mod sentences;
mod standings;
mod tally;
mod until;
mod withdrawal;
mod worker;

pub use agenda::{Agenda, Fate};
pub use coordinator::{Progress, RunError};
pub use crew::{Crew, Setback, Shift, Stop, Task, Tasks, Threads};
pub use estimate::{Estimate, estimate};
pub use plan::{Plan, Terms};
pub use request::{GameRequest, Placed, PlanError, Request};
pub use run::{results_so_far, run};
pub use schedule::Block;
pub use standings::{Ending, Figure, GameInfo, Pair, Results, Row, Standings, WIN_SHARE};
pub use until::Until;
pub use withdrawal::{Cause, Withdrawal};
pub use worker::Worker;
