//! Playing over plain HTTP, in ClawArena's shapes: poll until it is your turn, then post an action.

mod dialect;
mod mailbox;
mod reply;
mod routes;
mod sent_move;
mod visit;

pub(crate) use dialect::Dialects;
pub use dialect::{Dialect, LegalAction, Turn};
pub(super) use routes::{add_routes, forget_endings};
