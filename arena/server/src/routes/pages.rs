//! The pages and their files.

use arena_pages::Page;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};

use crate::Arena;
use crate::web::{Api, ApiError, Param};

const PAGES: [&str; 7] = [
    "/",
    "/matches",
    "/matches/{id}",
    "/tournaments",
    "/tournaments/{id}",
    "/agents",
    "/agents/{id}",
];

pub(super) fn add_routes(api: Api) -> Api {
    let page = async |arena: Arena| serve_page(arena.site.page());
    PAGES.into_iter().fold(api.page("/assets/{*path}", file), |api, path| api.page(path, page))
}

/// No other site may frame it, and so trick the operator into a click.
pub fn serve_page(Page { html, policy }: Page) -> Response {
    let policy = policy + "; frame-ancestors 'none'";
    ([(CONTENT_SECURITY_POLICY, &*policy), (REFERRER_POLICY, "same-origin")], Html(html))
        .into_response()
}

async fn file(arena: Arena, Param(path): Param) -> Result<Response, ApiError> {
    let (media_type, text) = arena.site.file(&path).ok_or_else(|| ApiError::not_found("file"))?;
    let headers = [
        (CONTENT_TYPE, format!("{media_type}; charset=utf-8")),
        (CACHE_CONTROL, "max-age=31536000, immutable".into()),
    ];
    Ok((headers, text).into_response())
}
