//! The Monopoly frontend's API. A game here is an ordinary exhibition, and all that is served is
//! worked out from its state and its log.

mod cast;
mod dialect;
mod error;
mod events;
mod game;
mod projection;
mod rest;
mod socket;
mod state;

use arena_server::Arena;
use arena_server::web::{Api, MaybeAdmin, Param, Section, Upgrade};
use serde::Deserialize;

pub(crate) use cast::ALIASES;
use dialect::Dialect;

const ORIGINS: &[&str] = &["http://localhost:3000", "http://127.0.0.1:3000"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// What the plain WebSocket route speaks.
    #[serde(default)]
    dialect: Dialect,
}

pub(crate) fn add_routes(api: Api, arena: &Arena) -> Result<Api, String> {
    let Settings { dialect } = arena.api_settings(game::NAME)?;
    let section = |api: Api, prefix| {
        api.section(Section { prefix, origins: ORIGINS, error_body: error::body })
    };
    let speaking = |dialect| {
        move |arena: Arena, admin: MaybeAdmin, Param(id): Param, upgrade: Upgrade| async move {
            upgrade.then::<events::Message, _>(move |socket| {
                socket::serve(arena, admin, id, dialect, socket)
            })
        }
    };
    Ok(rest::add_routes(["/api/game/", "/ws/game/", "/ui/ws/game/"].into_iter().fold(api, section))
        .route(
            "GET /ws/game/{game_id}",
            "A Monopoly game's snapshot, then its events",
            speaking(dialect),
        )
        .route(
            "GET /ui/ws/game/{game_id}",
            "The same, in the ai-monopoly frontend's dialect and pace",
            speaking(Dialect::Ui),
        ))
}
