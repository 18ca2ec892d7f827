//! The file that teaches an assistant to play here over HTTP.

use axum::http::header::CONTENT_TYPE;

use crate::http::{Api, BaseUrl};

pub(super) fn add_routes(api: Api) -> Api {
    api.page("/skill.md", async |BaseUrl(url): BaseUrl| {
        let text = include_str!("skill.md").replace("{url}", &url);
        ([(CONTENT_TYPE, "text/markdown; charset=utf-8")], text)
    })
}
