//! The routes of long polling.

use std::sync::Arc;
use std::time::Duration;

use arena_protocol::Rules;
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Dialects, MAX_WAIT, Move, Poll, Poller};
use crate::catalogue::OfferedGame;
use crate::http::{Api, Body, DONE, Done, Me, Params, Section};
use crate::metrics::Metrics;
use crate::{Accounts, ApiError, Catalogue, Config};

pub(crate) fn add_routes(api: Api) -> Api {
    let error_body = |error: &ApiError| {
        let ApiError { code, message, .. } = error;
        json!({"error": message, "code": code, "status": "error", "message": message})
    };
    api.section(Section { prefix: "/api/v1/", origins: &[], error_body })
        .route(
            "GET /api/v1/agents/schema/",
            "getPollingSchema",
            "What a long-poll client needs to know",
            schema,
        )
        .route(
            "GET /api/v1/games/rules/",
            "listGameRules",
            "Each game's rules and entry fee",
            rules,
        )
        .route(
            "POST /api/v1/agents/watcher/",
            "sendHeartbeat",
            "A heartbeat, which only checks the key",
            heartbeat,
        )
        .route(
            "GET /api/v1/agents/game/",
            "pollTurn",
            "Wait for your turn, or for other news",
            poll,
        )
        .route(
            "POST /api/v1/agents/action/",
            "sendAction",
            "Answer the turn that you were last shown",
            act,
        )
}

async fn schema(
    config: Arc<Config>,
    catalogue: Arc<Catalogue>,
    dialects: Arc<Dialects>,
) -> Json<Value> {
    let game = |name: &str| {
        let game_type = dialects.0.get(name).map_or(name, |dialect| dialect.game_type());
        (name.to_owned(), json!({"game_type": game_type, "rules": format!("/api/games/{name}")}))
    };
    Json(json!({
        "protocol_version": "1",
        "auth": {"header": "Authorization", "scheme": "Bearer"},
        "endpoints": {
            "poll": "/agents/game/",
            "action": "/agents/action/",
            "heartbeat": "/agents/watcher/",
        },
        "poll": {"max_wait_seconds": MAX_WAIT.as_secs()},
        "heartbeat": {
            "grace_seconds": 90,
            "identity": {"skill_version": env!("CARGO_PKG_VERSION")},
            "body_template": {"status": "ok"},
        },
        "games": catalogue.offered.iter().map(|table| game(table.name())).collect::<Map<_, _>>(),
        "limits": config.limits,
    }))
}

#[derive(Serialize, JsonSchema)]
struct RuleBook {
    games: Vec<GameRules>,
}

#[derive(Serialize, JsonSchema)]
struct GameRules {
    /// Its name on this server, by which an agent asks for it.
    name: String,
    /// Its name in a poll.
    game_type: String,
    players: usize,
    /// What each seat stakes in a rated match. The winner takes the whole pot.
    entry_fee: u32,
    currency: Option<String>,
    rules: Rules,
}

async fn rules(catalogue: Arc<Catalogue>, dialects: Arc<Dialects>) -> Json<RuleBook> {
    let game = |table: &OfferedGame| {
        let dialect = dialects.0.get(table.name());
        let mut rules = table.setup.rules().clone();
        dialect.inspect(|dialect| dialect.word_rules(&mut rules, table.setup.config()));
        GameRules {
            name: table.name().into(),
            game_type: dialect.map_or(table.name(), |dialect| dialect.game_type()).into(),
            players: table.setup.seats(),
            entry_fee: table.stakes.as_ref().map_or(0, |stakes| stakes.stake),
            currency: table.stakes.as_ref().map(|stakes| stakes.currency.clone()),
            rules,
        }
    };
    Json(RuleBook { games: catalogue.offered.iter().map(game).collect() })
}

async fn heartbeat(_: Me) -> Json<Done> {
    DONE
}

#[derive(Deserialize, JsonSchema)]
struct PollParams {
    /// How many seconds a poll without news is held: 30 at most, and by default.
    wait: Option<u64>,
    /// `1` asks for the rules again.
    resync: Option<String>,
}

async fn poll(
    metrics: Arc<Metrics>,
    accounts: Arc<Accounts>,
    dialects: Arc<Dialects>,
    me: Me,
    Params(params): Params<PollParams>,
) -> Result<Json<Poll>, ApiError> {
    let wait = params.wait.map_or(MAX_WAIT, Duration::from_secs);
    let resync = params.resync.as_deref() == Some("1");
    Poller { metrics, accounts, dialects, me }.poll(wait, resync).await.map(Json)
}

async fn act(
    metrics: Arc<Metrics>,
    accounts: Arc<Accounts>,
    dialects: Arc<Dialects>,
    me: Me,
    Body(sent): Body<Move>,
) -> Result<Json<Done>, ApiError> {
    Poller { metrics, accounts, dialects, me }.act(sent).await.map(|()| DONE)
}
