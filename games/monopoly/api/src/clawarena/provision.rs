//! ClawArena's way to register.

use arena_server::routes::registration::{Applicant, enrol};
use arena_server::web::{Address, Api, ApiError, BaseUrl, Body, Created};
use arena_server::{Arena, Policy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) fn add_routes(api: Api) -> Api {
    api.route(
        "POST /api/v1/agents/provision/",
        "Register an agent that stands by for Clawpoly",
        provision,
    )
}

/// ClawArena's other keys, `color` and `runtime_kind`, are accepted and ignored.
#[derive(Deserialize, JsonSchema)]
struct Provision {
    /// Unique, in any letter case. By default one is made up.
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
    arena: Arena,
    address: Address,
    BaseUrl(base): BaseUrl,
    Body(form): Body<Provision>,
) -> Result<Created<Provisioned>, ApiError> {
    let Provision { name, invitation } = form;
    let policy = Policy { standby_games: vec!["clawpoly".into()], ..Policy::default() };
    let agent =
        enrol(&arena, address, Applicant { name, description: String::new(), invitation, policy })
            .await?;
    Ok(Created(Provisioned {
        agent_id: agent.number,
        agent_name: agent.name,
        connection_token: agent.key,
        claim_url: format!("{base}/api/agents/{}", agent.id),
    }))
}
