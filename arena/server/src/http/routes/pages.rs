//! The pages and their files.

use std::sync::Arc;

use arena_pages::Site;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use crate::ApiError;
use crate::http::{Api, Param, serve_page};

const PAGES: [&str; 10] = [
    "/",
    "/matches",
    "/matches/{id}",
    "/tournaments",
    "/tournaments/{id}",
    "/agents",
    "/agents/{id}",
    "/seasons/{name}",
    "/me",
    "/admin",
];

pub(super) fn add_routes(api: Api) -> Api {
    let page = async |site: Arc<Site>| serve_page(site.page());
    PAGES.into_iter().fold(api.page("/assets/{*path}", file), |api, path| api.page(path, page))
}

async fn file(site: Arc<Site>, Param(path): Param) -> Result<Response, ApiError> {
    let (media_type, text) = site.file(&path).ok_or_else(|| ApiError::not_found("file"))?;
    let headers = [
        (CONTENT_TYPE, format!("{media_type}; charset=utf-8")),
        (CACHE_CONTROL, "max-age=31536000, immutable".into()),
    ];
    Ok((headers, text.to_owned()).into_response())
}
