//! The seven REST routes.

use std::sync::Arc;

use arena_core::Seed;
use arena_protocol::Schema;
use arena_server::http::{Api, Body, Created, LocalOrAdmin, Param, Params};
use arena_server::{
    Accounts, ApiError, Catalogue, Config, ExhibitionRequest, Exhibitions, MatchReader,
};
use axum::Json;
use axum::http::{HeaderMap, header};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};
use uuid::Uuid;

use super::cast::{AgentConfig, Role, Style};
use super::dialect::Dialect;
use super::error;
use super::events::{Message, is_event_type};
use super::game::{Backend, Game, NAME, Notes, SEATS, check_may_use_models, pace_at};
use super::pacing::Polls;
use super::projection::Projection;
use super::state::{GameState, StartingPlayer};
use super::status::Status;

const DEFAULT_HISTORY: usize = 1000;

pub(super) fn add_routes(api: Api, polls: Polls) -> Api {
    let pausing = |paused| {
        move |config: Arc<Config>,
              exhibitions: Arc<Exhibitions>,
              reader: Arc<MatchReader>,
              access: LocalOrAdmin,
              Param(id): Param| {
            set_paused(config, exhibitions, reader, access, id, paused)
        }
    };
    let state =
        move |exhibitions: Arc<Exhibitions>,
              reader: Arc<MatchReader>,
              headers: HeaderMap,
              Param(id): Param| state(exhibitions, reader, headers, id, polls);
    api.route(
        "POST /api/game/start",
        "startMonopoly",
        "Start a game of Monopoly among four personalities",
        start,
    )
    .route("GET /api/game/{game_id}/state", "getMonopolyState", "The whole state", state)
    .route("GET /api/game/{game_id}/history", "listMonopolyEvents", "The events so far", history)
    .route(
        "POST /api/game/{game_id}/pause",
        "pauseMonopoly",
        "Pause at the end of the turn",
        pausing(true),
    )
    .route("POST /api/game/{game_id}/resume", "resumeMonopoly", "Resume", pausing(false))
    .route(
        "POST /api/game/{game_id}/speed",
        "setMonopolySpeed",
        "Change the wait between turns",
        set_speed,
    )
    .route("GET /api/game/{game_id}/agents", "listMonopolyAgents", "The four players", agents)
}

#[derive(Default, Deserialize, JsonSchema)]
struct StartGame {
    /// Always 4.
    num_players: Option<i64>,
    /// With built-in players, the same seed gives the same game. By default one is chosen.
    #[schemars(with = "Option<i64>")]
    seed: Option<Number>,
    /// From 0.25 to 5; by default 1.
    speed: Option<f64>,
    agents: Option<Vec<Agent>>,
}

/// An agent, or else `INVALID_AGENT_CONFIG`.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, transform = describe_agent)]
struct Agent(Value);

/// The specification gives a bad agent a code of its own, so the body's schema must let it through.
fn describe_agent(schema: &mut schemars::Schema) {
    let mut config = Schema::accepting::<AgentConfig>().json().clone();
    if let Some(fields) = config.as_object_mut() {
        fields.shift_remove("$schema");
    }
    schema.insert("anyOf".into(), json!([config, true]));
}

#[derive(Serialize, JsonSchema)]
struct StartedGame {
    game_id: Uuid,
    players: Vec<StartingPlayer>,
    status: Status,
    seed: Number,
    created_at: String,
}

fn roles(agents: Option<Vec<Agent>>) -> Result<Vec<Role>, String> {
    let Some(agents) = agents else { return Ok((0..SEATS).map(Role::default_for).collect()) };
    if agents.len() != SEATS {
        return Err(format!("There must be {SEATS} agents"));
    }
    let schema = Schema::accepting::<AgentConfig>();
    let role = |(seat, Agent(agent))| {
        schema
            .parse(agent)
            .map(|agent| Role::asked(seat, agent))
            .map_err(|problem| format!("Agent {seat}: {problem}"))
    };
    agents.into_iter().enumerate().map(role).collect()
}

async fn start(
    config: Arc<Config>,
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    exhibitions: Arc<Exhibitions>,
    access: LocalOrAdmin,
    Body(form): Body<Option<StartGame>>,
) -> Result<Created<StartedGame>, ApiError> {
    let StartGame { num_players, seed, speed, agents } = form.unwrap_or_default();
    // JavaScript holds 53 bits.
    let seed = seed.unwrap_or_else(|| (Uuid::new_v4().as_u64_pair().1 % (1 << 53)).into());
    let number = seed.as_u64().or(seed.as_i64().map(i64::cast_unsigned));
    let number = number
        .ok_or_else(|| ApiError::bad_request("invalid_request", "/seed: it must fit 64 bits"))?;
    if num_players.is_some_and(|count| count != SEATS as i64) {
        return Err(ApiError::bad_request(
            "invalid_player_count",
            format!("num_players must be {SEATS}"),
        ));
    }
    let bad_agent = |problem| ApiError::bad_request("invalid_agent_config", problem);
    let roles = roles(agents).map_err(bad_agent)?;
    let may_use_models = check_may_use_models(&config, access).is_ok();
    let request = ExhibitionRequest {
        game: NAME.into(),
        config: config.game_settings(NAME),
        agents: roles
            .iter()
            .map(|role| role.agent(&catalogue, &accounts, &roles, may_use_models))
            .try_collect()
            .map_err(bad_agent)?,
        seed: Some(Seed::from_number(number)),
        pace: pace_at(speed.unwrap_or(1.0))?,
        notes: json!(Notes { roles, seed: Some(seed.clone()) }),
    };
    let failed = |why: ApiError| {
        if why.code == "llm_error" {
            why
        } else {
            error::internal("game_creation_failed", why.message)
        }
    };
    let game =
        Game::find(&exhibitions, &exhibitions.start(request).await.map_err(failed)?.to_string())
            .await?;
    Ok(Created(StartedGame {
        game_id: game.id,
        players: game.starting_players(),
        status: game.status,
        seed,
        created_at: game.created_at,
    }))
}

async fn state(
    exhibitions: Arc<Exhibitions>,
    reader: Arc<MatchReader>,
    headers: HeaderMap,
    id: String,
    polls: Polls,
) -> Result<Json<GameState>, ApiError> {
    let game = Game::find(&exhibitions, &id).await?;
    if headers.contains_key(header::ORIGIN) {
        polls.announce(game.id);
    }
    game.state(&reader.frames(game.id).await?.0).map(Json)
}

#[derive(Deserialize, JsonSchema)]
struct HistoryQuery {
    /// The lowest `sequence` that is wanted.
    #[serde(default)]
    since: i64,
    /// 1,000 by default.
    limit: Option<usize>,
    /// Names of events, in either letter case, with commas between.
    #[serde(default)]
    event_type: String,
}

#[derive(Serialize, JsonSchema)]
struct History {
    game_id: Uuid,
    events: Vec<Message>,
    /// Of the whole game, whatever the filter.
    total_events: usize,
    /// Whether more events pass the filter.
    has_more: bool,
}

async fn history(
    exhibitions: Arc<Exhibitions>,
    reader: Arc<MatchReader>,
    Param(id): Param,
    query: Result<Params<HistoryQuery>, ApiError>,
) -> Result<Json<History>, ApiError> {
    let game = Game::find(&exhibitions, &id).await?;
    let Params(HistoryQuery { since, limit, event_type }) = query?;
    let kinds = event_type
        .split(',')
        .map(|kind| kind.trim().to_lowercase())
        .filter(|kind| !kind.is_empty())
        .collect_vec();
    if let Some(unknown) = kinds.iter().find(|kind| !is_event_type(kind)) {
        return Err(ApiError::bad_request(
            "invalid_event_filter",
            format!("There is no event type {unknown:.60}"),
        ));
    }
    let (frame, _) = reader.frames(game.id).await?;
    let reading = move || {
        let (_, all) = Projection::new(&game, Dialect::Spec, &frame)?;
        let total_events = all.len();
        let later = all.into_iter().skip(since.max(0) as usize);
        let mut wanted = later
            .filter(|message| kinds.is_empty() || kinds.iter().any(|kind| kind == message.event()));
        let events = wanted.by_ref().take(limit.unwrap_or(DEFAULT_HISTORY)).collect();
        Ok(Json(History {
            game_id: game.id,
            events,
            total_events,
            has_more: wanted.next().is_some(),
        }))
    };
    reader.spawn_blocking(reading).await?
}

#[derive(Serialize, JsonSchema)]
struct GameProgress {
    game_id: Uuid,
    status: Status,
    turn_number: u32,
}

async fn set_paused(
    config: Arc<Config>,
    exhibitions: Arc<Exhibitions>,
    reader: Arc<MatchReader>,
    access: LocalOrAdmin,
    id: String,
    paused: bool,
) -> Result<Json<GameProgress>, ApiError> {
    let game = Game::find_to_steer(&config, &exhibitions, access, &id).await?;
    let status = game.set_paused(&exhibitions, paused).await?;
    Ok(Json(GameProgress {
        game_id: game.id,
        status,
        turn_number: reader.frames(game.id).await?.0.turn,
    }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewSpeed {
    /// From 0.25 to 5. The wait before each turn is half a second divided by it.
    pub(super) speed: f64,
}

#[derive(Serialize, JsonSchema)]
struct GameSpeed {
    game_id: Uuid,
    speed: f64,
}

async fn set_speed(
    config: Arc<Config>,
    exhibitions: Arc<Exhibitions>,
    access: LocalOrAdmin,
    Param(id): Param,
    form: Result<Body<NewSpeed>, ApiError>,
) -> Result<Json<GameSpeed>, ApiError> {
    let game = Game::find_to_steer(&config, &exhibitions, access, &id).await?;
    let Body(NewSpeed { speed }) = form?;
    game.set_speed(&exhibitions, speed).await.map(|()| Json(GameSpeed { game_id: game.id, speed }))
}

#[derive(Serialize, JsonSchema)]
struct GameAgents {
    game_id: Uuid,
    agents: Vec<AgentInfo>,
}

#[derive(Serialize, JsonSchema)]
struct AgentInfo {
    id: usize,
    #[serde(flatten)]
    role: Role,
    backend: Backend,
    description: &'static str,
    style: Style,
}

async fn agents(
    exhibitions: Arc<Exhibitions>,
    Param(id): Param,
) -> Result<Json<GameAgents>, ApiError> {
    let game = Game::find(&exhibitions, &id).await?;
    let agent = |(id, (role, backend)): (usize, (Role, Backend))| {
        let character = role.personality.character();
        AgentInfo { id, role, backend, description: character.description, style: character.style }
    };
    Ok(Json(GameAgents {
        game_id: game.id,
        agents: game.seats.into_iter().enumerate().map(agent).collect(),
    }))
}
