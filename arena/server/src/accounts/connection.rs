//! The way to a registered agent, whatever its transport.

use std::any::Any;

use arena_protocol::{ServerMessage, Tagged};
use axum::http::StatusCode;
use uuid::Uuid;

use crate::ApiError;

/// The way to an agent: a WebSocket or a long poll's mailbox. No method waits.
pub(crate) trait Connection: Any + Send + Sync {
    fn deliver(&self, message: ServerMessage);

    fn close(&self, why: Farewell);

    /// Whether the agent is there, in a match or not.
    fn is_attended(&self) -> bool {
        true
    }

    /// Whether the agent is there to be seated.
    fn is_present(&self) -> bool {
        true
    }

    /// This and the next two are as in [`arena_agents::Agent`], for the seat with this id.
    fn wants_advice(&self, _session_id: Uuid) -> bool {
        false
    }

    fn advise(&self, _session_id: Uuid, _advice: Tagged) {}

    fn decided(&self, _session_id: Uuid, _own_move: bool) {}
}

/// Why the server ends a connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Farewell {
    Replaced,
    KeyChanged,
    Banned,
    Flood,
    Overlong,
    NotReading,
    Silent,
    Stopping,
    Failed,
}

impl From<Farewell> for ApiError {
    fn from(why: Farewell) -> Self {
        let (status, code, message) = match why {
            Farewell::Replaced => (
                StatusCode::CONFLICT,
                "replaced",
                "another connection with your key has taken over",
            ),
            Farewell::KeyChanged => {
                (StatusCode::UNAUTHORIZED, "wrong_key", "your key was rotated or revoked")
            }
            Farewell::Banned => {
                (StatusCode::FORBIDDEN, "banned", "the operator has banned this agent")
            }
            Farewell::Flood => (
                StatusCode::TOO_MANY_REQUESTS,
                "rate_limited",
                "too many messages that nobody asked for",
            ),
            Farewell::Overlong => {
                (StatusCode::PAYLOAD_TOO_LARGE, "message_too_long", "that message was too long")
            }
            Farewell::NotReading => {
                (StatusCode::REQUEST_TIMEOUT, "not_reading", "too many messages went unread")
            }
            Farewell::Silent => (
                StatusCode::REQUEST_TIMEOUT,
                "silent",
                "nothing was heard from you, not even a pong",
            ),
            Farewell::Stopping => (
                StatusCode::SERVICE_UNAVAILABLE,
                "stopping",
                "the server is stopping; your matches resume when it is back",
            ),
            Farewell::Failed => (
                StatusCode::SERVICE_UNAVAILABLE,
                "store_failed",
                "the store has failed; your matches resume when it is mended",
            ),
        };
        Self::new(status, code, message)
    }
}
