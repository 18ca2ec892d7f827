//! From what one seat has been shown back to a whole match, so that an agent can look ahead.

use arena_protocol::Seat;
use serde_json::Value;

use crate::Game;

/// Follows a match as one seat is told it. It runs inside an agent, and so has no secret to leak.
pub trait Witness<G: Game>: Send {
    /// Takes the seat's next event. After a reconnection the earliest may be missing.
    fn hear(&mut self, player: Option<Seat>, event: &G::Event);

    /// Makes a match that agrees with all that the seat knows. `state` is its view as JSON, at a
    /// moment when it must act. What it cannot know may be anything, since [`Game::redeal`] follows.
    /// Returns `None` if no match would show the seat these events and this view.
    fn reconstruct(&self, config: &G::Config, state: &Value) -> Option<G>;
}
