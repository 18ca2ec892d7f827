//! Practice against opponents of one's own choosing.

use std::sync::Arc;
use std::time::Duration;

use arena_agents::AgentSpec;
use arena_referee::{GateState, Timeout};
use arena_store::{HostedMatch, MatchKind};
use axum::Json;
use axum::http::StatusCode;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::exhibitions::agent;
use super::matches::Match;
use crate::hosting::{Host, new_match};
use crate::http::{Api, Body, Created, DONE, Done, MaybeAdmin, Me, Param};
use crate::{ApiError, Catalogue, MatchReader, lobby};

const MAX_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "POST /api/agents/me/matches",
        "startPractice",
        "Take seat p0 against chosen opponents",
        start,
    )
    .route(
        "DELETE /api/agents/me/matches/{match_id}",
        "leavePractice",
        "Leave a practice match",
        leave,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Practice {
    /// It has the server's settings.
    game: String,
    /// In seat order, each `bot:NAME` or, with the admin token, the alias of a model.
    #[schemars(length(max = 63))]
    opponents: Vec<String>,
    /// Your time for a move, such as `10s`, and at most `10m`. By default, the server's. `none` is for a
    /// person: the match waits, refused moves are asked for again, and a day without a move makes it void.
    #[schemars(with = "Option<String>")]
    timeout: Option<Timeout>,
}

async fn start(
    catalogue: Arc<Catalogue>,
    host: Arc<Host>,
    reader: Arc<MatchReader>,
    Me { account, .. }: Me,
    MaybeAdmin(admin): MaybeAdmin,
    Body(form): Body<Practice>,
) -> Result<Created<Match>, ApiError> {
    if form.timeout.is_some_and(|time| time.0 > MAX_TIMEOUT && time != Timeout::UNLIMITED) {
        return Err(ApiError::bad_request(
            "invalid_request",
            "/timeout: it is at most 10m, or none",
        ));
    }
    let usual = &catalogue.game(&form.game)?.setup;
    let setup = usual.game().set_up(usual.config(), form.opponents.len() + 1)?;
    let opponents: Vec<_> =
        form.opponents.iter().map(|text| agent(&catalogue, text)).try_collect()?;
    if opponents.iter().any(|opponent| opponent.given_name.is_some()) {
        let message = "/opponents: they play under their own names, so leave out NAME=";
        return Err(ApiError::bad_request("invalid_name", message));
    }
    let has_models = opponents.iter().any(|opponent| opponent.model().is_some());
    if has_models {
        admin?;
    }
    host.check_agents(&setup, &opponents, MatchKind::Practice).await?;
    if account.is_entered() {
        let message = "you are entered in a tournament, which seats you until it ends";
        return Err(ApiError::new(StatusCode::CONFLICT, "in_tournament", message));
    }
    // A match that waits keeps its place for a day, so an agent may not open one beside others.
    let waits = form.timeout == Some(Timeout::UNLIMITED);
    if !account.has_room() || waits && account.seats() > 0 {
        return Err(lobby::match_limit());
    }
    let seats =
        [account.seat_record()].into_iter().chain(opponents.iter().map(AgentSpec::seat_record));
    let hosted = HostedMatch {
        timeout: form.timeout,
        // It holds the models to their budget.
        gate: has_models.then(GateState::default),
        ..new_match(MatchKind::Practice, &setup, seats.collect())
    };
    let id = hosted.header.match_id;
    host.start(setup, hosted).await?;
    Ok(Created(Match::from(&reader.find(&id.to_string()).await?)))
}

/// The match becomes void, unless its last move has been played.
async fn leave(
    host: Arc<Host>,
    reader: Arc<MatchReader>,
    me: Me,
    Param(id): Param,
) -> Result<Json<Done>, ApiError> {
    let row = reader.find(&id).await?;
    let is_alone = row.header.seats.iter().filter_map(|seat| seat.agent_id).eq([me.account.id]);
    let live =
        host.live(row.header.match_id).filter(|_| is_alone && row.kind() == MatchKind::Practice);
    let message = "only a live practice match in which you are the only agent can be left";
    match live {
        Some(live) if live.abandon("its player left").await => Ok(DONE),
        _ => Err(ApiError::new(StatusCode::CONFLICT, "cannot_leave", message)),
    }
}
