//! `arena serve`: registered agents, matchmaking, hosted matches and their routes, for any game.
//!
//! Each part may use only those before it: `catalogue`, `accounts`, `submissions`, `hosting`, `lobby` and `tournaments`,
//! `http`, `server`.
//!
//! This crate serves Arena's own command line and games. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod accounts;
pub mod admin_token;
mod allowance;
mod catalogue;
mod config;
mod error;
mod hosting;
pub mod http;
mod lobby;
mod metrics;
mod names;
mod server;
mod submissions;
mod tournaments;

pub use accounts::{Accounts, Applicant, Enrolled, Invited, InvitedList};
pub use allowance::Allowance;
pub use catalogue::Catalogue;
pub use config::Config;
pub use error::ApiError;
pub use hosting::{Exhibition, ExhibitionRequest, Exhibitions, Frame, Frames, MatchReader};
pub use server::{Extension, ServeError, Server, ServerSetup};
pub use tournaments::{NewSchedule, ScheduleRow};
