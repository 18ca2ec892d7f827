//! What anyone may know of the agents.

use std::collections::BTreeMap;

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page_size;
use crate::Arena;
use crate::db::agents::{self, Profile};
use crate::db::ladder::{self, LeaderboardRow, Rated};
use crate::db::ledger;
use crate::web::{Api, ApiError, Param, Params};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/agents", "The registered agents, by name", list)
        .route("GET /api/agents/{agent}", "One agent, by id or name, with its ratings", one)
        .route("GET /api/agents/{agent}/history", "Its rating after each rated match", history)
}

pub(super) async fn find(arena: &Arena, id_or_name: String) -> Result<Profile, ApiError> {
    let found = arena.db.read(move |store| agents::find(store.connection(), &id_or_name)).await?;
    found.ok_or_else(|| ApiError::not_found("agent"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AgentQuery {
    /// The `next` of the page before.
    after: Option<String>,
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct AgentPage {
    agents: Vec<Profile>,
    /// Null on the last page.
    next: Option<String>,
}

async fn list(
    arena: Arena,
    Params(query): Params<AgentQuery>,
) -> Result<Json<AgentPage>, ApiError> {
    let (after, size) = (query.after.unwrap_or_default(), page_size(query.limit));
    let mut agents =
        arena.db.read(move |store| agents::page(store.connection(), &after, size + 1)).await?;
    let has_more = super::cut_to_page(&mut agents, size);
    let next = agents.last().filter(|_| has_more).map(|agent| agent.name.clone());
    Ok(Json(AgentPage { agents, next }))
}

#[derive(Serialize, JsonSchema)]
struct Agent {
    #[serde(flatten)]
    profile: Profile,
    /// One for each game in which it has a rated match.
    ratings: Vec<LeaderboardRow>,
    /// Its play money by currency, leaving out live matches.
    balances: BTreeMap<&'static str, i64>,
}

async fn one(arena: Arena, Param(id_or_name): Param) -> Result<Json<Agent>, ApiError> {
    let (profile, parts) = (find(&arena, id_or_name).await?, arena.clone());
    let agent = arena.db.read(move |store| {
        let (db, mut ratings, mut balances) = (store.connection(), Vec::new(), BTreeMap::new());
        for table in &parts.tables {
            ratings.extend(ladder::standing(db, table.name(), profile.agent_id)?);
            if let Some(stakes) = table.stakes {
                balances.insert(
                    stakes.currency,
                    ledger::settled_balance(db, stakes, profile.agent_id)?,
                );
            }
        }
        Ok(Agent { profile, ratings, balances })
    });
    Ok(Json(agent.await?))
}

#[derive(Serialize, JsonSchema)]
struct History {
    /// By game, oldest first. It covers the last 1,000 rated matches.
    history: BTreeMap<String, Vec<Rated>>,
}

async fn history(arena: Arena, Param(id_or_name): Param) -> Result<Json<History>, ApiError> {
    let agent = find(&arena, id_or_name).await?.agent_id;
    let history = arena.db.read(move |store| ladder::history(store.connection(), agent)).await?;
    Ok(Json(History { history }))
}
