//! Matches among built-in bots that the operator starts and steers, with nothing hidden.

use std::time::Duration;

use arena_core::Settings;
use arena_runtime::agent::AgentSpec;
use arena_runtime::play::{GateState, Player};
use axum::Json;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;

use super::matches::{self, Match};
use crate::Arena;
use crate::host::{self, Kind, Terms};
use crate::web::{Admin, Api, ApiError, Body, Created, Param};

const MAX_PACE_MS: u64 = 60_000;

pub(super) fn add_routes(api: Api) -> Api {
    api.route("POST /api/matches", "Start an exhibition", start).route(
        "PATCH /api/matches/{match_id}",
        "Pause, resume or pace an exhibition",
        steer,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Exhibition {
    game: String,
    /// In seat order, each `bot:NAME` or `NAME=bot:NAME`.
    #[schemars(length(max = 64))]
    agents: Vec<String>,
    /// Settings of the game.
    #[serde(default)]
    config: Settings,
    /// A number, or 64 hexadecimal digits, in a string. By default it is random.
    seed: Option<String>,
    /// The wait before each turn: 1,000 by default.
    #[schemars(range(max = MAX_PACE_MS))]
    pace_ms: Option<u64>,
}

async fn start(
    arena: Arena,
    _: Admin,
    Body(form): Body<Exhibition>,
) -> Result<Created<Match>, ApiError> {
    let game = arena.registry.get(&form.game)?;
    let setup = game.set_up(&form.config, form.agents.len())?;
    let occupant = |text: &String| {
        // Programs and webhooks are named only on the operator's command line.
        let spec = text.parse().ok().filter(|spec: &AgentSpec| spec.bot_name().is_some());
        let spec = spec
            .ok_or_else(|| ApiError::bad_request("invalid_request", "/agents: each is bot:NAME"))?;
        spec.bot_name().map(|name| game.bot(name)).transpose()?;
        Ok(Player::new(&spec).occupant)
    };
    let seats = form.agents.iter().map(occupant).collect::<Result<_, ApiError>>()?;
    let mut terms = Terms::new(Kind::Exhibition, &setup, seats);
    terms.gate = Some(GateState {
        paused: false,
        pace: Duration::from_millis(form.pace_ms.unwrap_or(1000)),
    });
    if let Some(seed) = form.seed {
        terms.seed = seed.parse().map_err(|problem| {
            ApiError::bad_request("invalid_request", format!("/seed: {problem}"))
        })?;
    }
    if !arena.has_room() {
        return Err(ApiError::unavailable(
            "too_many_matches",
            "the server has as many live matches as it takes",
        ));
    }
    let id = terms.identity.match_id.to_string();
    host::start(&arena, setup, terms).await?;
    Ok(Created(matches::one(arena, Param(id)).await?.0))
}

/// What to change. It takes effect at the end of the turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Steering {
    paused: Option<bool>,
    #[schemars(range(max = MAX_PACE_MS))]
    pace_ms: Option<u64>,
}

async fn steer(
    arena: Arena,
    _: Admin,
    Param(id): Param,
    Body(form): Body<Steering>,
) -> Result<Json<Match>, ApiError> {
    let change = move |gate: &mut GateState| {
        gate.paused = form.paused.unwrap_or(gate.paused);
        gate.pace = form.pace_ms.map_or(gate.pace, Duration::from_millis);
    };
    match arena.host.live(matches::find(&arena, &id).await?.id()) {
        Some(live) if host::steer(&arena, live.clone(), change).await? => {
            matches::one(arena, Param(id)).await
        }
        _ => Err(ApiError::new(
            StatusCode::CONFLICT,
            "not_steerable",
            "only a live exhibition can be steered",
        )),
    }
}
