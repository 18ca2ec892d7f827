//! The games, their rules and schemas, and their leaderboards.

use std::collections::BTreeMap;

use arena_core::{Rules, Settings, Setup};
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::page_size;
use crate::Arena;
use crate::config::TableRules;
use crate::db::ladder::{self, LeaderboardRow};
use crate::db::ledger;
use crate::web::{Api, ApiError, Param, Params};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/games", "The games, as they are set up here", list)
        .route("GET /api/games/{game}", "One game, with its schemas", one)
        .route(
            "GET /api/leaderboards/{game}",
            "The rated agents of a game, best first",
            leaderboard,
        )
}

/// A game, and how it is set up.
#[derive(Serialize, JsonSchema)]
pub struct Game {
    name: &'static str,
    revision: u32,
    min_seats: usize,
    max_seats: usize,
    default_seats: usize,
    /// The built-in bots.
    bots: Vec<&'static str>,
    /// What its scores are, such as `win share`.
    measure: &'static str,
    /// What its stakes are paid in, if it has any.
    currency: Option<&'static str>,
    config: Settings,
    rules: Rules,
    /// The JSON Schemas `config`, `state`, `offer`, `action` and `event`. A list leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    schemas: Option<BTreeMap<&'static str, Value>>,
}

impl Game {
    pub fn of(setup: &Setup, with_schemas: bool) -> Self {
        let game = setup.game();
        let schemas =
            || game.schemas().named().map(|(name, schema)| (name, schema.json().clone())).into();
        Self {
            name: game.name(),
            revision: game.revision(),
            min_seats: *game.seats().start(),
            max_seats: *game.seats().end(),
            default_seats: setup.seats(),
            bots: game.bots(),
            measure: measure(setup),
            currency: game.stakes().map(|stakes| stakes.currency),
            config: setup.config(),
            rules: setup.rules(),
            schemas: with_schemas.then(schemas),
        }
    }
}

fn measure(setup: &Setup) -> &'static str {
    setup.payoff_label().unwrap_or(arena_runtime::tournament::WIN_SHARE)
}

fn table<'a>(arena: &'a Arena, name: &str) -> Result<&'a TableRules, ApiError> {
    arena
        .table(name)
        .map_err(|error| ApiError::new(axum::http::StatusCode::NOT_FOUND, "unknown_game", error))
}

#[derive(Serialize, JsonSchema)]
struct Games {
    games: Vec<Game>,
    /// The aliases of the models whose keys the server has.
    models: Vec<String>,
}

async fn list(arena: Arena) -> Json<Games> {
    let games = arena.tables.iter().map(|table| Game::of(&table.setup, false)).collect();
    let models = arena.aliases.iter().filter(|(_, model)| model.is_configured());
    Json(Games { games, models: models.map(|(alias, _)| alias.clone()).collect() })
}

async fn one(arena: Arena, Param(name): Param) -> Result<Json<Game>, ApiError> {
    Ok(Json(Game::of(&table(&arena, &name)?.setup, true)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LeaderboardQuery {
    /// How many of the best to leave out.
    offset: Option<u32>,
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Leaderboard {
    game: &'static str,
    /// What `score` is, such as `win share`.
    measure: &'static str,
    /// What `balance` is, in a game with stakes.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<&'static str>,
    /// In the order of `low`, so that a lucky start tops nobody.
    agents: Vec<LeaderboardRow>,
}

async fn leaderboard(
    arena: Arena,
    Param(name): Param,
    Params(query): Params<LeaderboardQuery>,
) -> Result<Json<Leaderboard>, ApiError> {
    let table = table(&arena, &name)?;
    let (game, stakes) = (table.name(), table.stakes);
    let agents = arena.db.read(move |store| {
        let db = store.connection();
        let mut rows =
            ladder::leaderboard(db, game, query.offset.unwrap_or(0), page_size(query.limit))?;
        for row in &mut rows {
            row.balance = stakes
                .map(|stakes| ledger::settled_balance(db, stakes, row.agent_id))
                .transpose()?;
        }
        Ok(rows)
    });
    let (measure, currency) = (measure(&table.setup), stakes.map(|stakes| stakes.currency));
    Ok(Json(Leaderboard { game, measure, currency, agents: agents.await? }))
}
