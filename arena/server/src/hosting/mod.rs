//! Hosted matches: playing, storing and resuming them, and reading them while they are played.

mod exhibitions;
mod host;
mod journal_reader;
mod journal_writer;
mod live;
mod match_reader;
mod timeline_cache;

pub use exhibitions::{Exhibition, ExhibitionRequest, Exhibitions};
pub(crate) use host::{Host, new_match};
pub(crate) use live::LiveMatch;
pub use live::{Frame, Frames};
pub use match_reader::MatchReader;
pub(crate) use match_reader::sealed;
pub(crate) use timeline_cache::{SharedTimeline, TimelineCache, TimelineKey};
