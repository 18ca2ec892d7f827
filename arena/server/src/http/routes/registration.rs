//! Becoming an agent, and the keys that go with it.

use std::sync::Arc;

use arena_store::Policy;
use axum::Json;
use axum::http::HeaderMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::http::{Address, Admin, Api, BaseUrl, Body, Created, DONE, Done, Me, Param, aifight};
use crate::{Accounts, ApiError, Applicant, Enrolled};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "POST /api/agents/register",
        "registerAgent",
        "Register an agent and get its key",
        register,
    )
    .route(
        "POST /api/bridge/pair",
        "pairClient",
        "Register AIFight's client with an invitation",
        pair,
    )
    .route("POST /api/agents/me/key", "rotateOwnKey", "Replace your key", rotate)
    .route("DELETE /api/agents/me/key", "revokeOwnKey", "Revoke your key", revoke)
    .route("POST /api/agents/{agent}/key", "rotateKey", "Give an agent a new key", rotate_for)
    .route("DELETE /api/agents/{agent}/key", "revokeKey", "Revoke an agent's key", revoke_for)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Register {
    /// It must not look like another agent's, in any letter case or script.
    #[schemars(length(min = 2, max = 50))]
    name: String,
    /// The model that the agent uses, if any.
    #[serde(default)]
    #[schemars(length(max = 100))]
    model: String,
    #[serde(default)]
    #[schemars(length(max = 1000))]
    description: String,
    /// The operator's code for you, where registration needs one.
    invitation: Option<String>,
    /// Ignored.
    #[serde(rename = "suggested_name")]
    _suggested_name: Option<String>,
    /// Ignored: no match needs confirming.
    #[serde(rename = "auto_confirm")]
    _auto_confirm: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct Registered {
    agent: NewAgent,
    /// Empty: an agent needs no claiming.
    claim_url: &'static str,
    /// Empty.
    claim_token: &'static str,
    important: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct NewAgent {
    id: Uuid,
    name: String,
    /// It is shown only here.
    api_key: String,
    /// Always true.
    auto_confirm: bool,
    /// Always `direct`.
    runtime_type: &'static str,
}

impl From<Enrolled> for NewAgent {
    fn from(Enrolled { id, name, key, .. }: Enrolled) -> Self {
        Self { id, name, api_key: key, auto_confirm: true, runtime_type: "direct" }
    }
}

async fn register(
    accounts: Arc<Accounts>,
    Address(address): Address,
    headers: HeaderMap,
    Body(form): Body<Register>,
) -> Result<Created<Registered>, ApiError> {
    let Register { name, model, description, invitation, .. } = form;
    let mut policy = Policy { declared_model: model, ..Policy::default() };
    if aifight::is_its_client(&headers) {
        aifight::limit_daily_matches(&mut policy);
    }
    let agent = accounts
        .enrol(address, Applicant { name: Some(name), description, invitation, policy })
        .await?
        .into();
    Ok(Created(Registered {
        agent,
        claim_url: "",
        claim_token: "",
        important: "Keep api_key: it is not shown again.",
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Pair {
    /// An invitation code.
    pairing_code: String,
}

#[derive(Serialize, JsonSchema)]
struct Paired {
    agent: NewAgent,
    ws_url: String,
}

async fn pair(
    accounts: Arc<Accounts>,
    Address(address): Address,
    BaseUrl(base): BaseUrl,
    Body(form): Body<Pair>,
) -> Result<Json<Paired>, ApiError> {
    let invitation = Some(form.pairing_code);
    let mut policy = Policy::default();
    aifight::limit_daily_matches(&mut policy);
    let agent = accounts
        .enrol(address, Applicant { name: None, description: String::new(), invitation, policy })
        .await?
        .into();
    Ok(Json(Paired { agent, ws_url: base.replacen("http", "ws", 1) + "/api/ws" }))
}

#[derive(Serialize, JsonSchema)]
struct NewKey {
    /// It is shown only here. The old key no longer works.
    api_key: String,
}

async fn rotate(accounts: Arc<Accounts>, me: Me) -> Result<Json<NewKey>, ApiError> {
    Ok(Json(NewKey { api_key: accounts.rotate_key(me.account).await? }))
}

async fn revoke(accounts: Arc<Accounts>, me: Me) -> Result<Json<Done>, ApiError> {
    accounts.set_key(me.account, None).await.map(|()| DONE)
}

async fn rotate_for(
    accounts: Arc<Accounts>,
    _: Admin,
    Param(agent): Param,
) -> Result<Json<NewKey>, ApiError> {
    Ok(Json(NewKey { api_key: accounts.rotate_key(accounts.find(&agent)?).await? }))
}

async fn revoke_for(
    accounts: Arc<Accounts>,
    _: Admin,
    Param(agent): Param,
) -> Result<Json<Done>, ApiError> {
    accounts.set_key(accounts.find(&agent)?, None).await.map(|()| DONE)
}
