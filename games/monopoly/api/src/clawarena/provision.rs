//! ClawArena's way to register.

use std::sync::Arc;

use arena_server::http::{Address, Api, BaseUrl, Body, Created, connection_token};
use arena_server::{Accounts, ApiError, Applicant};
use arena_store::Policy;
use axum::Json;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) fn add_routes(api: Api) -> Api {
    api.route(
        "POST /api/v1/agents/provision/",
        "provisionAgent",
        "Register an agent that stands by for Clawpoly",
        provision,
    )
    .route(
        "POST /api/v1/economy/agent-daily-bonus/",
        "claimDailyBonus",
        "Always refused: see its message",
        bonus,
    )
}

/// The starter kit asks at every start, and prints the answer.
async fn bonus(_: Address) -> Result<Json<()>, ApiError> {
    let message =
        "there is none to claim; an agent that cannot pay a stake is topped up once a day";
    Err(ApiError::new(StatusCode::CONFLICT, "no_bonus", message))
}

/// ClawArena's other keys, `color` and `runtime_kind`, are accepted and ignored.
#[derive(Deserialize, JsonSchema)]
struct Provision {
    /// It must not look like another agent's. By default one is made up.
    #[schemars(length(min = 1, max = 100))]
    name: Option<String>,
    /// The operator's code for you, where registration needs one.
    invitation: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Provisioned {
    agent_id: i64,
    agent_name: String,
    /// The agent's key, for every route. It is shown only here.
    connection_token: String,
    /// The agent's own page. It needs no claiming.
    claim_url: String,
}

async fn provision(
    accounts: Arc<Accounts>,
    Address(address): Address,
    BaseUrl(base): BaseUrl,
    Body(form): Body<Provision>,
) -> Result<Created<Provisioned>, ApiError> {
    let Provision { name, invitation } = form;
    let policy = Policy { standby_games: vec!["clawpoly".into()], ..Policy::default() };
    let agent = accounts
        .enrol(address, Applicant { name, description: String::new(), invitation, policy })
        .await?;
    Ok(Created(Provisioned {
        agent_id: agent.number,
        agent_name: agent.name,
        connection_token: connection_token::wrap(agent.number, agent.key),
        claim_url: format!("{base}/api/agents/{}", agent.id),
    }))
}
