//! Why the server refuses a request or a message.

use std::time::Duration;

use arena_engine::SetupError;
use arena_referee::replay::ReplayError;
use arena_store::{Damage, StoreError};
use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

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
pub(crate) struct ErrorBody<'a> {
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
        match error {
            StoreError::Unwritable(_) => {
                Self::unavailable("store_failed", "the store cannot be written")
            }
            StoreError::Damaged(damage) => {
                tracing::error!("{damage}");
                // What is wrong with the row may quote it, so only the log has that.
                let message = format!("the stored {} {} is damaged", damage.kind, damage.id);
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "damaged", message)
            }
            error => {
                tracing::error!(?error, "the store cannot be read");
                Self::unavailable("store_failed", "the store cannot be read")
            }
        }
    }
}

/// Logs a damaged row of a list, so that the rest can be served without it.
pub(crate) fn unless_damaged<T>(row: Result<T, Damage>) -> Option<T> {
    row.inspect_err(|damage| tracing::error!("{damage}")).ok()
}
