//! Errors as the specification words them.

use arena_server::ApiError;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::status::Status;

pub(super) fn not_found() -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, "game_not_found", "Game not found")
}

pub(super) fn conflict(code: &str, status: Status) -> ApiError {
    let mut error =
        ApiError::new(StatusCode::CONFLICT, code, format!("The game is {}", status.in_words()));
    error.details = Some(json!({"status": status}).into());
    error
}

pub(super) fn internal(code: &str, message: impl ToString) -> ApiError {
    ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, code, message)
}

pub(super) fn code(error: &ApiError) -> String {
    match &*error.code {
        "malformed_message" => "INVALID_REQUEST".into(),
        "store_failed" | "cannot_replay" | "void" => "INTERNAL_ERROR".into(),
        other => other.to_uppercase(),
    }
}

/// The real frontend looks for it under `detail`.
pub(super) fn body(error: &ApiError) -> Value {
    let details = error.details.as_deref().cloned().unwrap_or(json!({}));
    let mut body = json!({"error": error.message, "code": code(error), "details": details});
    body["detail"] = body.clone();
    body
}
