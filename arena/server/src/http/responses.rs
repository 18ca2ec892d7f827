//! Responses that several routes share.

use arena_pages::Page;
use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Documented, Operation};

/// JSON with the status 201.
pub struct Created<T>(pub T);

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

impl<T: JsonSchema> Documented for Created<T> {
    fn document(operation: &mut Operation<'_>) {
        operation.json_response::<T>("201");
    }
}

/// No other site may frame it, and so trick the operator into a click.
pub fn serve_page(Page { html, policy }: Page) -> Response {
    let policy = policy + "; frame-ancestors 'none'";
    ([(CONTENT_SECURITY_POLICY, &*policy), (REFERRER_POLICY, "same-origin")], Html(html))
        .into_response()
}

/// The request was carried out.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Done {
    /// Always `ok`.
    status: &'static str,
}

pub(crate) const DONE: Json<Done> = Json(Done { status: "ok" });
