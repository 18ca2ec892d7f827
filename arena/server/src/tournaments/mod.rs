//! Hosted tournaments. The coordinator is the one that local tournaments have; the server is its executor.

mod block;
mod challenges;
mod executor;
mod field;
mod running;
mod schedules;
mod workers;

pub(crate) use challenges::Challenge;
pub(crate) use running::Tournaments;
pub use schedules::{NewSchedule, ScheduleRow};
