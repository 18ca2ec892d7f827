//! One match: its clocks, retries and talk, its record, and what each viewer is shown of it.
//!
//! Nothing here does I/O or reads a clock. An [`Input`] and the time go into a [`Referee`], and
//! [`Effect`]s come out.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod clock;
pub mod gzip;
mod header;
mod incoming;
mod log;
mod narrator;
pub mod notices;
mod policy;
mod record;
mod referee;
pub mod replay;
mod secrecy;
mod session;
mod spend;
mod text;
mod time_control;

pub use header::{MatchHeader, ModelRecord, SeatRecord, Thinking, distinct_names};
pub use incoming::{Incoming, Stall};
pub use log::{Archive, Line, Log};
pub use narrator::Narrator;
pub use policy::{GateState, OnFault};
pub use record::{Record, RecordError, Summary};
pub use referee::{Input, Next, Referee};
pub use secrecy::{Cursor, Sight, public_fault, public_name, publish_entry};
pub use session::{Effect, MAX_CHATS, OUTAGE, PROMPT_REFUSED, Ruling, SeatInput, Session};
pub use spend::{Spend, dollars};
pub use text::{excerpt, rfc3339, to_json};
pub use time_control::{TimeBank, TimeControl, Timeout, patience_for};
