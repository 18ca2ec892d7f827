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
mod head_to_head;
mod hosted;
mod invitations;
mod journal;
mod ladder;
mod ledger;
mod match_rows;
mod matches;
mod replies;
mod roster;
mod schedules;
mod shared;
mod sql;
mod tournaments;
mod versions;

pub use accounts::{AccountRow, AccountStatus, Fingerprint, Policy, Profile};
pub use connection::Store;
pub use deletion::{Deleted, Deletion};
pub use error::{Damage, StoreError};
pub use head_to_head::HeadToHead;
pub use hosted::{Hold, HostedMatch, Leg, MatchKind, UnfinishedMatch};
pub use invitations::{Invitation, InvitationRow};
pub use ladder::{LeaderboardRow, RatedMatch, Score};
pub use ledger::Movement;
pub use match_rows::{MatchFilter, MatchRow};
pub use matches::{PackedMatch, StoredMatch};
pub use roster::RosterRow;
pub use schedules::Schedule;
pub use shared::SharedStore;
pub use tournaments::{Renumbering, StoredTournament, TournamentFilter, UnplayedBlock};
pub use versions::{LadderVersion, StoredCode, VersionRow, VersionStatus};
