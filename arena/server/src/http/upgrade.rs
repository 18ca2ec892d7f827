//! Turning a request into a WebSocket.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;

use super::services::State;
use super::{Documented, Operation};
use crate::ApiError;

/// axum's own are 128 KiB, for each of thousands of sockets.
const BUFFER_BYTES: usize = 2048;

/// A request for a WebSocket, within the server's limits.
pub struct Upgrade(WebSocketUpgrade);

/// Its answer. The socket carries messages of type `T`.
pub struct Upgraded<T>(Response, PhantomData<fn() -> T>);

impl FromRequestParts<State> for Upgrade {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let upgrade = WebSocketUpgrade::from_request_parts(parts, state).await;
        let upgrade =
            upgrade.map_err(|error| ApiError::bad_request("not_a_websocket", error.body_text()))?;
        let limit = state.0.config.limits.message_bytes.get() as usize;
        Ok(Self(
            upgrade
                .protocols([super::guard::SUBPROTOCOL])
                .read_buffer_size(BUFFER_BYTES)
                .write_buffer_size(BUFFER_BYTES)
                .max_frame_size(limit)
                .max_message_size(limit),
        ))
    }
}

impl Upgrade {
    pub fn then<T, F: Future<Output = ()> + Send + 'static>(
        self,
        serve: impl FnOnce(WebSocket) -> F + Send + 'static,
    ) -> Upgraded<T> {
        Upgraded(self.0.on_upgrade(serve), PhantomData)
    }
}

impl Documented for Upgrade {}

impl<T> IntoResponse for Upgraded<T> {
    fn into_response(self) -> Response {
        self.0
    }
}

impl<T: JsonSchema> Documented for Upgraded<T> {
    fn document(operation: &mut Operation<'_>) {
        operation.response::<T>("101", "application/json", "A WebSocket of these messages.");
    }
}
