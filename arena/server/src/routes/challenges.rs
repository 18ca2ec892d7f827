//! Practice against opponents of one's own choosing.

use std::time::Duration;

use arena_runtime::agent::{AgentSpec, Timeout};
use arena_runtime::play::GateState;
use axum::Json;
use axum::http::StatusCode;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::exhibitions::agent;
use super::matches::{self, Match};
use crate::host::{self, Kind, MatchTerms};
use crate::web::{Api, ApiError, Body, Created, DONE, Done, MaybeAdmin, Me, Param};
use crate::{Arena, exhibition, lobby};

const MAX_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) fn add_routes(api: Api) -> Api {
    api.route("POST /api/agents/me/matches", "Take seat p0 against chosen opponents", challenge)
        .route("DELETE /api/agents/me/matches/{match_id}", "Leave a practice match", leave)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Challenge {
    /// It has the server's settings.
    game: String,
    /// In seat order, each `bot:NAME` or, with the admin token, the alias of a model.
    #[schemars(length(max = 63))]
    opponents: Vec<String>,
    /// Your time for a move, such as `10s`, and at most `10m`. By default, the server's.
    #[schemars(with = "Option<String>")]
    timeout: Option<Timeout>,
}

async fn challenge(
    arena: Arena,
    Me { member, .. }: Me,
    MaybeAdmin(admin): MaybeAdmin,
    Body(form): Body<Challenge>,
) -> Result<Created<Match>, ApiError> {
    if form.timeout.is_some_and(|Timeout(time)| time > MAX_TIMEOUT) {
        return Err(ApiError::bad_request("invalid_request", "/timeout: it is at most 10m"));
    }
    let usual = &arena.table(&form.game)?.setup;
    let setup = usual.game().set_up(&usual.config(), form.opponents.len() + 1)?;
    let opponents: Vec<_> = form.opponents.iter().map(|text| agent(&arena, text)).try_collect()?;
    if opponents.iter().any(|opponent| opponent.given_name.is_some()) {
        let message = "/opponents: they play under their own names, so leave out NAME=";
        return Err(ApiError::bad_request("invalid_name", message));
    }
    let has_models = opponents.iter().any(|opponent| opponent.model().is_some());
    if has_models {
        admin?;
    }
    exhibition::check_cast(&arena, &setup, &opponents, Kind::Practice).await?;
    if member.is_entered() {
        let message = "you are entered in a tournament, which seats you until it ends";
        return Err(ApiError::new(StatusCode::CONFLICT, "in_tournament", message));
    }
    if !member.has_room() {
        return Err(lobby::match_limit());
    }
    let seats = [member.occupant()].into_iter().chain(opponents.iter().map(AgentSpec::occupant));
    let terms = MatchTerms {
        timeout: form.timeout,
        // It holds the models to their budget.
        gate: has_models.then(GateState::default),
        ..MatchTerms::new(Kind::Practice, &setup, seats.collect())
    };
    let id = terms.identity.match_id;
    host::start(&arena, setup, terms).await?;
    Ok(Created(matches::one(arena, Param(id.to_string())).await?.0))
}

/// The match is void.
async fn leave(arena: Arena, me: Me, Param(id): Param) -> Result<Json<Done>, ApiError> {
    let known = matches::find(&arena, &id).await?;
    let is_alone = known.seats().iter().filter_map(|seat| seat.agent_id).eq([me.member.id]);
    let live = arena.host.live(known.id()).filter(|_| is_alone && known.kind() == Kind::Practice);
    let message = "only a live practice match in which you are the only agent can be left";
    let live = live.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "cannot_leave", message))?;
    live.abandon("its player left").await;
    Ok(DONE)
}
