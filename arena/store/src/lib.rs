//! All that Arena stores, in SQLite. Every statement is here, behind a typed method of [`Store`], and no
//! connection leaves this crate.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod accounts;
mod connection;
mod deletion;
mod error;
pub mod folder;
mod formats;
mod hosted;
mod journal;
mod ladder;
mod ledger;
mod match_rows;
mod matches;
mod replies;
mod shared;
mod sql;
mod tournaments;

pub use accounts::{AccountRow, Fingerprint, Invitation, Policy, Profile};
pub use connection::Store;
pub use deletion::{Deleted, Deletion};
pub use error::{Damage, StoreError};
pub use hosted::{HostedMatch, Leg, MatchKind, UnfinishedMatch};
pub use ladder::{LeaderboardRow, RatedMatch, Score};
pub use ledger::Movement;
pub use match_rows::{MatchFilter, MatchRow};
pub use matches::{PackedMatch, StoredMatch};
pub use shared::SharedStore;
pub use tournaments::{Renumbering, StoredTournament, UnplayedBlock};
