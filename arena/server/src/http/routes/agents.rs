//! What anyone may know of the agents.

use std::collections::BTreeMap;
use std::sync::Arc;

use arena_store::{LeaderboardRow, Profile, RatedMatch, SharedStore};
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{cut_to_page, page_size};
use crate::http::{Api, Param, Params};
use crate::{ApiError, Catalogue};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/agents", "listAgents", "The registered agents, by name", list)
        .route(
            "GET /api/agents/{agent}",
            "getAgent",
            "One agent, by id or name, with its ratings",
            one,
        )
        .route(
            "GET /api/agents/{agent}/history",
            "getRatingHistory",
            "Its rating after each rated match",
            history,
        )
}

pub(super) async fn find(store: &SharedStore, id_or_name: String) -> Result<Profile, ApiError> {
    let found = store.read(move |store| store.profile(&id_or_name)).await?;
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
    store: SharedStore,
    Params(query): Params<AgentQuery>,
) -> Result<Json<AgentPage>, ApiError> {
    let after = query.after.unwrap_or_default();
    let size = page_size(query.limit);
    let mut agents = store.read(move |store| store.profiles_after(&after, size + 1)).await?;
    let has_more = cut_to_page(&mut agents, size);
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
    balances: BTreeMap<String, i64>,
}

async fn one(
    store: SharedStore,
    catalogue: Arc<Catalogue>,
    Param(id_or_name): Param,
) -> Result<Json<Agent>, ApiError> {
    let profile = find(&store, id_or_name).await?;
    let agent = store.read(move |store| {
        let mut ratings = Vec::new();
        let mut balances = BTreeMap::new();
        for table in &catalogue.offered {
            ratings.extend(store.leaderboard_row(table.name(), profile.agent_id)?);
            if let Some(stakes) = &table.stakes {
                balances.insert(
                    stakes.currency.clone(),
                    store.settled_balance(stakes, profile.agent_id)?,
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
    history: BTreeMap<String, Vec<RatedMatch>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HistoryQuery {
    /// One of its hand-ins. By default, the active one.
    version: Option<u32>,
}

async fn history(
    store: SharedStore,
    Param(id_or_name): Param,
    Params(query): Params<HistoryQuery>,
) -> Result<Json<History>, ApiError> {
    let Profile { agent_id, active_version, .. } = find(&store, id_or_name).await?;
    let history = store
        .read(move |store| store.rating_history(agent_id, query.version.or(active_version)))
        .await?;
    Ok(Json(History { history }))
}
