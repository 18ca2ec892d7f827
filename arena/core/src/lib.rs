//! What a game needs in order to plug into Arena. Everything here is synchronous and does no I/O.
//!
//! A game implements [`Game`], states its facts and its [`Bot`]s in a [`Definition`], and is tested
//! by [`conformance::check`]. The runtime sees only the type-erased [`GameType`].

mod bot;
pub mod conformance;
mod definition;
#[allow(missing_docs, reason = "most of it is hidden, and only crosses our own crates")]
mod erased;
mod events;
mod game;
mod outcome;
mod playthrough;
mod random;

pub use arena_protocol::{ParseError, Rules, Seat, SeatSet};
pub use bot::{Bot, Remark};
pub use definition::{Definition, Measure, Stakes};
#[doc(hidden)]
pub use erased::{Call, Entry, Registry, Schemas, Settings, Setup, Table, Traveller};
pub use erased::{GameType, SetupError};
pub use events::{Audience, Emitted, Events};
pub use game::{Game, Names, NoConfig, Refusal, Viewer};
pub use outcome::{Outcome, Standing};
pub use playthrough::playthrough;
pub use random::{Seed, Stream};
