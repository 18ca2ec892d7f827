//! Tournaments. A [`Spec`] is checked into a [`Plan`]. The [`Coordinator`] hands its blocks to an
//! [`Executor`], and alone counts, stores and resumes them.
//!
//! A block is one seed played by one line-up through every rotation of its seats.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod agenda;
mod agent_tally;
mod block_runner;
mod breakdown_tally;
mod breakdowns;
mod check;
mod coordinator;
mod csv;
mod estimate;
mod executor;
mod figure;
mod forecast;
mod growth;
mod listing;
mod notes;
mod placing;
mod plan;
mod priority;
mod purse;
mod ranking;
mod repeats;
mod replies;
mod schedule;
mod season;
mod sentences;
mod spec;
mod spec_file;
mod standings;
mod stop;
mod stored_blocks;
mod tally;
mod terms;
mod threads;
pub mod toml_file;
mod until;
mod withdrawal;

pub use block_runner::BlockRunner;
pub use breakdowns::{BreakdownRow, GameBreakdowns};
pub use check::{SpecError, Venue};
pub use coordinator::{Coordinator, LiveStandings, Progress, RunError, results_so_far};
pub use csv::text_cell;
pub use estimate::{Estimate, Played, SECONDS_PER_CALL, estimate};
pub use executor::{Assignment, Executor, Setback, Task, Tasks};
pub use figure::Figure;
pub use forecast::Remaining;
pub use growth::NewLimits;
pub use listing::TournamentRow;
pub use plan::Plan;
pub use schedule::Block;
pub use season::{Season, SeasonRow};
pub use sentences::who_is_first;
pub use spec::{GameSpec, Spec};
pub use spec_file::SpecFile;
pub use standings::{
    Convergence, Ending, GameInfo, Look, Loss, Pair, Results, Row, Standings, TotalSpend, WIN_SHARE,
};
pub use stop::Stop;
pub use terms::Terms;
pub use threads::Threads;
pub use until::Until;
pub use withdrawal::{Cause, Withdrawal};
