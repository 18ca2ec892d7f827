//! The agents, as the operator sees and manages them.

use std::sync::Arc;

use arena_store::{RosterRow, SharedStore};
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::{Admin, Api, Body, DONE, Done, Param};
use crate::{Accounts, ApiError};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/roster",
        "listRoster",
        "Each agent's entrant, versions and connection",
        list,
    )
    .route(
        "PATCH /api/agents/{agent}",
        "updateAgent",
        "Rename an agent, ban it or lift its ban",
        update,
    )
    .route(
        "DELETE /api/agents/{agent}",
        "removeAgent",
        "Remove an agent with its code and ratings. Its matches stay",
        remove,
    )
}

/// An agent, with what only the operator may know of it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RosterAgent {
    #[serde(flatten)]
    pub row: RosterRow,
    pub connected: bool,
}

#[derive(Serialize, JsonSchema)]
struct Roster {
    /// In the order of registration.
    agents: Vec<RosterAgent>,
}

async fn list(
    store: SharedStore,
    accounts: Arc<Accounts>,
    _: Admin,
) -> Result<Json<Roster>, ApiError> {
    let agent = |row: RosterRow| RosterAgent {
        connected: accounts.with_id(row.agent_id).is_some_and(|account| account.is_connected()),
        row,
    };
    Ok(Json(Roster {
        agents: store.read(|store| store.roster()).await?.into_iter().map(agent).collect(),
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AgentChange {
    #[schemars(length(min = 2, max = 50))]
    name: Option<String>,
    /// A banned agent plays no more and leaves the leaderboards. Its key is refused, and its invitation is withdrawn.
    banned: Option<bool>,
}

async fn update(
    accounts: Arc<Accounts>,
    _: Admin,
    Param(agent): Param,
    Body(change): Body<AgentChange>,
) -> Result<Json<Done>, ApiError> {
    let id = accounts.find(&agent)?.id.to_string();
    if let Some(name) = change.name {
        accounts.rename(id.clone(), &name).await?;
    }
    if let Some(is_banned) = change.banned {
        accounts.set_banned(id, is_banned).await?;
    }
    Ok(DONE)
}

async fn remove(
    accounts: Arc<Accounts>,
    host: Arc<crate::hosting::Host>,
    _: Admin,
    Param(agent): Param,
) -> Result<Json<Done>, ApiError> {
    let id = accounts.find(&agent)?.id;
    accounts.remove(agent).await?;
    host.submissions.iter().for_each(|submissions| submissions.builds.discard(id));
    Ok(DONE)
}
