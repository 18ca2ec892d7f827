//! The Monopoly frontend's API. A game here is an ordinary exhibition, and all that is served is
//! worked out from its state and its log.

mod cast;
mod dialect;
mod error;
mod events;
mod game;
mod pacing;
mod projection;
mod rest;
mod socket;
mod state;
mod status;

use std::sync::Arc;

use arena_server::http::{Api, LocalOrAdmin, Param, Section, Upgrade};
use arena_server::{ApiError, Config, Exhibitions, MatchReader};
use axum::http::{HeaderMap, header};
use serde::Deserialize;

pub(crate) use cast::ALIASES;
use dialect::Dialect;
use pacing::Polls;

const ORIGINS: &[&str] = &["http://localhost:3000", "http://127.0.0.1:3000"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// What the plain WebSocket route speaks, where it is not as `--frontend` says.
    dialect: Option<Dialect>,
}

pub(crate) fn add_routes(api: Api, config: &Config) -> Result<Api, String> {
    let Settings { dialect } = config.api_settings(game::NAME)?;
    let usual = if config.serves_frontend { Dialect::Ui } else { Dialect::Spec };
    let polls = Polls::new();
    let section = |api: Api, prefix| {
        api.section(Section { prefix, origins: ORIGINS, error_body: error::body })
    };
    let speaking = |dialect| {
        let polls = polls.clone();
        move |config: Arc<Config>,
              exhibitions: Arc<Exhibitions>,
              reader: Arc<MatchReader>,
              access: Result<LocalOrAdmin, ApiError>,
              headers: HeaderMap,
              Param(id): Param,
              upgrade: Upgrade| async move {
            hint_if_frontend(dialect, &headers);
            upgrade.then::<events::Message, _>(move |socket| {
                socket::serve(
                    socket::Viewer { config, exhibitions, reader, access, id, socket },
                    dialect,
                    polls,
                )
            })
        }
    };
    let api = ["/api/game/", "/ws/game/", "/ui/ws/game/"].into_iter().fold(api, section);
    Ok(rest::add_routes(api, polls.clone())
        .route(
            "GET /ws/game/{game_id}",
            "watchMonopoly",
            "A Monopoly game's snapshot, then its events",
            speaking(dialect.unwrap_or(usual)),
        )
        .route(
            "GET /ui/ws/game/{game_id}",
            "watchMonopolyAsFrontend",
            "The same, in the ai-monopoly frontend's dialect and pace",
            speaking(Dialect::Ui),
        ))
}

fn hint_if_frontend(dialect: Dialect, headers: &HeaderMap) {
    let origin = headers.get(header::ORIGIN);
    if dialect == Dialect::Spec && origin.is_some_and(|from| ORIGINS.iter().any(|its| from == its))
    {
        tracing::warn!(
            "a page on port 3000 is watching; if it is the ai-monopoly frontend, it needs \
             `arena serve --frontend`"
        );
    }
}
