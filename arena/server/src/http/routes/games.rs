//! The games, their rules and schemas, and their leaderboards.

use std::collections::BTreeMap;
use std::sync::Arc;

use arena_core::{Rules, Settings};
use arena_engine::Setup;
use arena_store::{LeaderboardRow, SharedStore};
use arena_tournament::WIN_SHARE;
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::paging::page_size;
use crate::catalogue::OfferedGame;
use crate::config::Registration;
use crate::http::{Api, Param, Params};
use crate::{ApiError, Catalogue, Config};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/games", "listGames", "The games, as they are set up here", list)
        .route("GET /api/games/{game}", "getGame", "One game, with its schemas", one)
        .route(
            "GET /api/leaderboards/{game}",
            "getLeaderboard",
            "The rated agents of a game, best first",
            leaderboard,
        )
}

/// A game, and how it is set up.
#[derive(Serialize, JsonSchema)]
pub struct Game {
    name: String,
    revision: u32,
    min_seats: usize,
    max_seats: usize,
    default_seats: usize,
    /// The built-in bots.
    bots: Vec<String>,
    /// What its scores are, such as `win share`.
    measure: String,
    /// What its stakes are paid in, if it has any.
    currency: Option<String>,
    config: Settings,
    rules: Rules,
    /// The JSON Schemas `config`, `state`, `offer`, `action` and `event`. A list leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    schemas: Option<BTreeMap<&'static str, Value>>,
}

impl Game {
    pub fn of(setup: &Setup, with_schemas: bool) -> Self {
        let manifest = setup.game().manifest();
        let schemas =
            || manifest.schemas.named().map(|(name, schema)| (name, schema.json().clone())).into();
        Self {
            name: setup.game().name().into(),
            revision: manifest.revision,
            min_seats: *manifest.seats.start(),
            max_seats: *manifest.seats.end(),
            default_seats: setup.seats(),
            bots: manifest.bots.clone(),
            measure: measure(setup),
            currency: manifest.stakes.as_ref().map(|stakes| stakes.currency.clone()),
            config: setup.config().clone(),
            rules: setup.rules().clone(),
            schemas: with_schemas.then(schemas),
        }
    }
}

fn measure(setup: &Setup) -> String {
    setup.payoff_label().unwrap_or(WIN_SHARE).into()
}

fn offered<'a>(catalogue: &'a Catalogue, name: &str) -> Result<&'a OfferedGame, ApiError> {
    catalogue
        .game(name)
        .map_err(|error| ApiError::new(axum::http::StatusCode::NOT_FOUND, "unknown_game", error))
}

#[derive(Serialize, JsonSchema)]
struct Games {
    games: Vec<Game>,
    /// The aliases of the models whose keys the server has.
    models: Vec<String>,
    /// Who may register: `open`, `invitation` or `closed`.
    #[schemars(with = "String")]
    registration: Registration,
    /// Whether entrants may hand in code.
    submissions: bool,
}

async fn list(catalogue: Arc<Catalogue>, config: Arc<Config>) -> Json<Games> {
    let games = catalogue.offered.iter().map(|table| Game::of(&table.setup, false)).collect();
    let models = catalogue.aliases.iter().filter(|(_, model)| model.is_configured());
    Json(Games {
        games,
        models: models.map(|(alias, _)| alias.clone()).collect(),
        registration: config.registration,
        submissions: config.submissions,
    })
}

async fn one(catalogue: Arc<Catalogue>, Param(name): Param) -> Result<Json<Game>, ApiError> {
    Ok(Json(Game::of(&offered(&catalogue, &name)?.setup, true)))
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
    game: String,
    /// What `score` is, such as `win share`.
    measure: String,
    /// What `balance` is, in a game with stakes.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
    /// In the order of `low`, so that a lucky start tops nobody.
    agents: Vec<LeaderboardRow>,
}

async fn leaderboard(
    store: SharedStore,
    catalogue: Arc<Catalogue>,
    Param(name): Param,
    Params(query): Params<LeaderboardQuery>,
) -> Result<Json<Leaderboard>, ApiError> {
    let leaderboard = store.read(move |store| {
        let OfferedGame { setup, stakes } = match offered(&catalogue, &name) {
            Ok(game) => game,
            Err(unknown) => return Ok(Err(unknown)),
        };
        let game = setup.game().name().to_owned();
        let offset = query.offset.unwrap_or(0);
        let mut agents = match setup.has_opponents() {
            true => store.leaderboard(&game, offset, page_size(query.limit))?,
            false => store.leaderboard_by_score(&game, offset, page_size(query.limit))?,
        };
        for row in &mut agents {
            row.balance = stakes
                .as_ref()
                .map(|stakes| store.settled_balance(stakes, row.agent_id))
                .transpose()?;
        }
        let currency = stakes.as_ref().map(|stakes| stakes.currency.clone());
        Ok(Ok(Json(Leaderboard { game, measure: measure(setup), currency, agents })))
    });
    leaderboard.await?
}
