//! The archives of hand-ins, as bodies of requests and responses.

use std::time::Duration;

use arena_submissions::MAX_ARCHIVE_BYTES;
use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use tokio::time::timeout;

use super::services::State;
use super::{Documented, Operation};
use crate::ApiError;

const LONGEST_UPLOAD: Duration = Duration::from_secs(600);

/// A body that has not been read yet, so that a request can be refused first.
pub(crate) struct Upload {
    body: Body,
    /// How long it may go without a byte.
    patience: Duration,
}

impl Upload {
    pub(crate) async fn read(self) -> Result<Vec<u8>, ApiError> {
        let too_large = || {
            let message = format!("an archive is at most {} MiB", MAX_ARCHIVE_BYTES >> 20);
            ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "message_too_long", message)
        };
        let stalled = || {
            ApiError::new(
                StatusCode::REQUEST_TIMEOUT,
                "stalled",
                "the archive did not arrive in time",
            )
        };
        if self.body.size_hint().lower() > MAX_ARCHIVE_BYTES as u64 {
            return Err(too_large());
        }
        let reading = async {
            let mut chunks = self.body.into_data_stream();
            let mut bytes = Vec::new();
            while let Some(chunk) =
                timeout(self.patience, chunks.next()).await.map_err(|_| stalled())?
            {
                bytes.extend(chunk.map_err(|_| stalled())?);
                if bytes.len() > MAX_ARCHIVE_BYTES {
                    return Err(too_large());
                }
            }
            Ok(bytes)
        };
        timeout(LONGEST_UPLOAD, reading).await.map_err(|_| stalled())?
    }
}

impl FromRequest<State> for Upload {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &State) -> Result<Self, ApiError> {
        Ok(Self { body: request.into_body(), patience: state.0.config.limits.stall.0 })
    }
}

impl Documented for Upload {
    fn document(operation: &mut Operation<'_>) {
        operation.archive_body();
    }
}

/// A gzipped tar.
pub(crate) struct Download(pub(crate) axum::body::Bytes);

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/gzip"), (CONTENT_DISPOSITION, "attachment")], self.0)
            .into_response()
    }
}

impl Documented for Download {
    fn document(operation: &mut Operation<'_>) {
        operation.response::<String>("200", "application/gzip", "Success.");
    }
}
