//! The messages that Arena and its agents exchange, and their JSON Schemas.
//!
//! The message set is AIFight 1.2 with open game names. This crate knows no game: views, actions
//! and events pass through it as JSON, and each game publishes schemas for its own.

mod client;
mod json;
mod lobby;
mod parse_error;
mod payoff;
#[cfg(feature = "validation")]
mod schema;
mod seat;
mod server;

pub use client::{ActionReply, ClientMessage, Decision, DecisionSource, Extra, Usage};
pub use json::{Json, Tagged};
pub use lobby::{JoinQueue, QueueJoined, QueueLeft, QueueMode, Welcome};
pub use parse_error::ParseError;
pub use payoff::Payoff;
#[cfg(feature = "validation")]
pub use schema::{Schema, Violation};
pub use seat::{Seat, SeatSet};
pub use server::{
    ActionRequest, ActionStale, Clock, ErrorDetails, ErrorNotice, Event, EventBatch, GameOver,
    GameResult, GameStart, GameState, PlayerIdentity, PlayerInfo, PlayerSeat, Resumption, Retry,
    Rules, ServerMessage,
};

/// The version of the message set, as `welcome` states it.
pub const VERSION: &str = "v1.2.0";
