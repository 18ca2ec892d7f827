//! Refusals over HTTP.

use std::time::Duration;

use arena_core::SetupError;
use arena_runtime::play::Unrecorded;
use arena_runtime::replay::ReplayError;
use arena_runtime::store::StoreError;
use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::lobby::Farewell;

#[derive(Clone, Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub code: String,
    pub message: String,
    /// For a section whose errors carry more.
    pub details: Option<Box<serde_json::Value>>,
    retry_after: Option<Duration>,
}

/// A refusal. Under `/api/v1` it also has ClawArena's `status` and `message`, and a game's own routes
/// may add more.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub(super) struct ErrorBody<'a> {
    /// The cause in words.
    error: &'a str,
    /// A stable name for the cause.
    code: &'a str,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self {
            status,
            code: code.into(),
            message: message.to_string(),
            details: None,
            retry_after: None,
        }
    }

    pub fn bad_request(code: &str, message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, message)
    }

    pub(crate) fn not_found(what: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            &format!("unknown_{what}"),
            format!("there is no such {what}"),
        )
    }

    pub fn rate_limited(what: &str, wait: Duration) -> Self {
        let message = format!("too many {what}; try again in {} s", wait.as_secs() + 1);
        Self {
            retry_after: Some(wait),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message)
        }
    }

    pub(crate) fn unavailable(code: &str, message: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = ErrorBody { error: &self.message, code: &self.code };
        let mut response = (self.status, Json(body)).into_response();
        if let Some(wait) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, (wait.as_secs() + 1).into());
        }
        // For the guard, which counts it and may word it for another client.
        response.extensions_mut().insert(self);
        response
    }
}

impl From<SetupError> for ApiError {
    fn from(error: SetupError) -> Self {
        let code = match error {
            SetupError::UnknownGame { .. } => "unknown_game",
            SetupError::UnknownBot { .. } => "unknown_bot",
            _ => "invalid_config",
        };
        Self::bad_request(code, error)
    }
}

impl From<ReplayError> for ApiError {
    fn from(error: ReplayError) -> Self {
        Self::new(StatusCode::CONFLICT, "cannot_replay", error)
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        tracing::error!(?error, "the store cannot be read");
        Self::unavailable("store_failed", "the store cannot be read")
    }
}

impl From<Unrecorded> for ApiError {
    fn from(_: Unrecorded) -> Self {
        Self::unavailable("store_failed", "the store cannot be written")
    }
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
