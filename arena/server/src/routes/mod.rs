//! The routes that every server has. docs/protocol.md lists them.

mod agents;
mod challenges;
mod exhibitions;
mod games;
mod glimpse;
mod matches;
mod me;
mod pages;
mod profile;
pub mod registration;
mod spectating;
mod summary;
mod timeline;
mod tournaments;

use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;

use crate::web::Api;
use crate::{Arena, metrics, poll, socket};
pub use games::Game;
pub use glimpse::{Glimpse, glimpse};
pub use pages::serve_page;
pub use tournaments::Tournament;

const DEFAULT_PAGE: u32 = 50;
const MAX_PAGE: u32 = 200;

pub(crate) fn standard() -> Api {
    let api = Api::new()
        .route("GET /api/health", "Whether the server is up", health)
        .route("GET /metrics", "Counts for Prometheus", async |arena: Arena| {
            metrics::render(&arena)
        })
        .route("GET /api/ws", "An agent's WebSocket", socket::upgrade);
    let modules = [
        registration::add_routes,
        me::add_routes,
        poll::add_routes,
        games::add_routes,
        agents::add_routes,
        profile::add_routes,
        matches::add_routes,
        exhibitions::add_routes,
        spectating::add_routes,
        summary::add_routes,
        timeline::add_routes,
        challenges::add_routes,
        tournaments::add_routes,
        pages::add_routes,
    ];
    modules.into_iter().fold(api, |api, add_routes| add_routes(api))
}

fn page_size(limit: Option<u32>) -> u32 {
    limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE)
}

/// One more than a page is read, to learn whether another follows. This says so, and drops it.
fn cut_to_page<T>(rows: &mut Vec<T>, size: u32) -> bool {
    let has_more = rows.len() > size as usize;
    rows.truncate(size as usize);
    has_more
}

#[derive(Serialize, JsonSchema)]
struct Health {
    /// Always `ok`. A server whose store fails stops.
    status: &'static str,
    version: &'static str,
    live_matches: usize,
}

async fn health(arena: Arena) -> Json<Health> {
    Json(Health {
        status: "ok",
        version: env!("CARGO_PKG_VERSION"),
        live_matches: arena.host.live_count(),
    })
}
