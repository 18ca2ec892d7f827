//! Starting and steering exhibitions.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use arena_agents::{AgentKind, AgentSpec};
use arena_core::Settings;
use arena_referee::GateState;
use axum::Json;
use axum::http::StatusCode;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::matches::Match;
use crate::http::{Api, Body, Created, LocalOrAdmin, Param};
use crate::{Accounts, ApiError, Catalogue, ExhibitionRequest, Exhibitions, MatchReader};

const MAX_PACE_MS: u64 = 60_000;

pub(super) fn add_routes(api: Api) -> Api {
    api.route("POST /api/matches", "startExhibition", "Start an exhibition", start).route(
        "PATCH /api/matches/{match_id}",
        "steerExhibition",
        "Pause, resume or pace an exhibition",
        steer,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Exhibition {
    game: String,
    /// In seat order, each `bot:NAME`, `NAME=bot:NAME` or, with the admin token, the alias of a model in
    /// the server's config.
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

/// Programs, webhooks and models are named only by the operator's command line and config.
pub(super) fn agent(catalogue: &Catalogue, text: &str) -> Result<AgentSpec, ApiError> {
    let model =
        catalogue.model(text).map(|model| AgentSpec::of(AgentKind::Llm(Box::new(model.clone()))));
    model.or(text.parse().ok().filter(|spec: &AgentSpec| spec.bot_name().is_some())).ok_or_else(
        || {
            let aliases = catalogue.aliases.keys().join(", ");
            ApiError::bad_request(
                "invalid_request",
                format!("an agent here is bot:NAME or one of {aliases}"),
            )
        },
    )
}

async fn start(
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    exhibitions: Arc<Exhibitions>,
    reader: Arc<MatchReader>,
    access: LocalOrAdmin,
    Body(form): Body<Exhibition>,
) -> Result<Created<Match>, ApiError> {
    let agents: Vec<_> = form.agents.iter().map(|text| agent(&catalogue, text)).try_collect()?;
    for name in agents.iter().filter_map(|agent| agent.given_name.as_deref()) {
        let checked = accounts.check_seat_name(name, None);
        checked.map_err(|why| ApiError::bad_request("invalid_name", format!("/agents: {why}")))?;
    }
    if agents.iter().any(|agent| agent.model().is_some()) {
        access.admin?;
    }
    let seed = form.seed.map(|seed| seed.parse()).transpose();
    let request = ExhibitionRequest {
        game: form.game,
        config: form.config,
        agents,
        seed: seed.map_err(|problem| {
            ApiError::bad_request("invalid_request", format!("/seed: {problem}"))
        })?,
        pace: Duration::from_millis(form.pace_ms.unwrap_or(1000)),
        notes: Default::default(),
    };
    let id = exhibitions.start(request).await?;
    Ok(Created(Match::from(&reader.find(&id.to_string()).await?)))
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
    exhibitions: Arc<Exhibitions>,
    reader: Arc<MatchReader>,
    access: LocalOrAdmin,
    Param(id): Param,
    Body(form): Body<Steering>,
) -> Result<Json<Match>, ApiError> {
    let row = reader.find(&id).await?;
    if row.header.seats.iter().any(|seat| seat.model.is_some()) {
        access.admin?;
    }
    let change = move |gate: &mut GateState| {
        gate.paused = form.paused.unwrap_or(gate.paused);
        gate.pace = form.pace_ms.map_or(gate.pace, Duration::from_millis);
        Ok::<_, Infallible>(())
    };
    match exhibitions.steer(row.header.match_id, change).await? {
        Some(_) => Ok(Json(Match::from(&reader.find(&id).await?))),
        None => Err(ApiError::new(
            StatusCode::CONFLICT,
            "not_steerable",
            "only a live exhibition can be steered",
        )),
    }
}
