//! Challenging another agent, and how an agent has done against each other one.

use std::sync::Arc;

use arena_store::{HeadToHead, SharedStore};
use arena_tournament::Standings;
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::{Api, Body, Created, Me, Params, Subject};
use crate::tournaments::{Challenge, Tournaments};
use crate::{ApiError, MatchReader};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "POST /api/agents/me/challenges",
        "startChallenge",
        "Play unrated matches against an agent, a bot or your active version",
        challenge,
    )
    .route(
        "GET /api/agents/{agent}/opponents",
        "listOpponents",
        "How it has done against each other agent",
        opponents,
    )
}

async fn challenge(
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    Me { account, .. }: Me,
    Body(challenge): Body<Challenge>,
) -> Result<Created<Standings>, ApiError> {
    let planner = tournaments.clone();
    let plan =
        reader.with_store(move |store| planner.plan_challenge(store, &account, challenge)).await?;
    let id = tournaments.clone().start(plan, None).await?;
    Ok(Created(tournaments.results(id, &reader).await?.standings.clone()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OpponentQuery {
    /// Only the matches of this version. By default, those of all.
    version: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Opponents {
    opponents: Vec<HeadToHead>,
}

async fn opponents(
    store: SharedStore,
    subject: Subject,
    Params(query): Params<OpponentQuery>,
) -> Result<Json<Opponents>, ApiError> {
    let opponents =
        store.read(move |store| store.head_to_head(subject.account.id, query.version)).await?;
    Ok(Json(Opponents { opponents }))
}
