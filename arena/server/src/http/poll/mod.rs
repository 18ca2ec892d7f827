//! Playing over plain HTTP, in ClawArena's shapes: poll until it is your turn, then post an action.

mod dialect;
mod mailbox;
mod poller;
mod reply;
mod routes;
mod sent_move;
mod visit;

pub(crate) use dialect::Dialects;
pub use dialect::{Dialect, LegalAction, Turn};
pub(super) use poller::{MAX_WAIT, Poller, forget_endings};
pub(super) use reply::{Poll, Status};
pub(super) use routes::add_routes;
pub(super) use sent_move::Move;
