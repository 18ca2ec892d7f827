//! The accounts of registered agents: their keys, their connections, and what they have asked for.

mod account;
mod connection;
mod entrant;
mod invitations;
mod moderation;
mod name_list;
mod registration;
mod remote_agent;
mod roster;

pub(crate) use account::{Account, JoinRequest, QueueRequest};
pub(crate) use connection::{Connection, Farewell};
pub(crate) use entrant::{Claim, Entrant};
pub use invitations::{Invited, InvitedList};
pub use registration::{Applicant, Enrolled};
pub(crate) use remote_agent::RemoteAgent;
pub use roster::Accounts;
