//! Becoming an agent, and the keys and invitations that go with it.

use std::sync::Arc;

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::config::Registration;
use crate::db::agents::{self, Account, Fingerprint};
use crate::lobby::Member;
use crate::web::{Address, Admin, Api, ApiError, BaseUrl, Body, Created, DONE, Done, Me, Param};
use crate::{Arena, Policy, aifight, names};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("POST /api/agents/register", "Register an agent and get its key", register)
        .route("POST /api/bridge/pair", "Register AIFight's client with an invitation", pair)
        .route("POST /api/agents/me/key", "Replace your key", async |arena: Arena, me: Me| {
            rotate(&arena, me.member).await
        })
        .route("DELETE /api/agents/me/key", "Revoke your key", async |arena: Arena, me: Me| {
            revoke(&arena, me.member).await
        })
        .route("POST /api/agents/{agent}/key", "Give an agent a new key", rotate_for)
        .route("DELETE /api/agents/{agent}/key", "Revoke an agent's key", revoke_for)
        .route("POST /api/invitations", "Make an entrant's invitation code, or replace it", invite)
}

pub struct Applicant {
    /// Without one, a name is made up.
    pub name: Option<String>,
    pub description: String,
    pub invitation: Option<String>,
    pub policy: Policy,
}

pub struct Enrolled {
    pub id: Uuid,
    pub number: i64,
    pub name: String,
    pub key: String,
}

/// 256 random bits, after a prefix by which scanners for leaked secrets can tell them.
fn new_secret(prefix: &str) -> String {
    format!("{prefix}_{}", arena_runtime::secret_seed())
}

fn check_name(name: &str) -> Result<String, ApiError> {
    let checked = names::check_for_account(name);
    checked.map_err(|problem| ApiError::bad_request("invalid_name", format!("/name: {problem}")))
}

fn name_taken(name: &str) -> ApiError {
    ApiError::new(StatusCode::CONFLICT, "name_taken", format!("the name {name:?} is taken"))
}

pub async fn enrol(
    arena: &Arena,
    address: Address,
    applicant: Applicant,
) -> Result<Enrolled, ApiError> {
    let forbidden = |code, message: &str| ApiError::new(StatusCode::FORBIDDEN, code, message);
    let Applicant { name, description, invitation, policy } = applicant;
    match (arena.config.registration, &invitation) {
        (Registration::Closed, _) => {
            return Err(forbidden("registration_closed", "registration is closed"));
        }
        (Registration::Invitation, None) => {
            return Err(forbidden(
                "invitation_needed",
                "send the code that the operator gave you as `invitation`",
            ));
        }
        _ => {}
    }
    let name = name.as_deref().map(check_name).transpose()?;
    arena
        .guard
        .charge_registration(address)
        .map_err(|wait| ApiError::rate_limited("registrations", wait))?;

    let (parts, id, key) = (arena.clone(), Uuid::new_v4(), new_secret("arena"));
    let enrolled = arena.db.write(move |db| {
        let limits = &parts.config.limits;
        let invitation = match invitation
            .map(|code| agents::invitation(db, Fingerprint::of(&code)))
            .transpose()?
        {
            _ if parts.lobby.agent_count() >= limits.agents as usize => {
                return Ok(Err(forbidden(
                    "too_many_agents",
                    "the server has as many agents as it takes",
                )));
            }
            Some(None) => {
                return Ok(Err(forbidden("wrong_invitation", "there is no such invitation")));
            }
            Some(Some(used)) if used.agents >= limits.agents_per_invitation => {
                return Ok(Err(forbidden(
                    "too_many_agents",
                    "the invitation has as many agents as it takes",
                )));
            }
            invitation => invitation.flatten(),
        };
        let stem = invitation.as_ref().map_or("agent", |invitation| &invitation.entrant);
        let name = name.unwrap_or_else(|| format!("{stem}-{:.6}", id.to_string()));
        if let Some(other) = parts.lobby.look_alike(&name) {
            return Ok(Err(name_taken(&other)));
        }
        let (invitation, fingerprint) =
            (invitation.map(|invitation| invitation.number), Fingerprint::of(&key));
        let account = Account {
            number: 0,
            id,
            name: name.clone(),
            invitation,
            key: Some(fingerprint),
            policy,
        };
        Ok(match agents::insert(db, account, &description)? {
            Some(account) => {
                Ok(Enrolled { id, number: parts.lobby.admit(account, limits).number, name, key })
            }
            None => Err(name_taken(&name)),
        })
    });
    enrolled
        .await?
        .inspect(|agent| tracing::info!(name = agent.name, id = %agent.id, "agent registered"))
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
    arena: Arena,
    address: Address,
    headers: HeaderMap,
    Body(form): Body<Register>,
) -> Result<Created<Registered>, ApiError> {
    let Register { name, model, description, invitation, .. } = form;
    let mut policy = Policy { declared_model: model, ..Policy::default() };
    if aifight::is_its_client(&headers) {
        aifight::limit_daily_matches(&mut policy);
    }
    let agent =
        enrol(&arena, address, Applicant { name: Some(name), description, invitation, policy })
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
    arena: Arena,
    address: Address,
    BaseUrl(base): BaseUrl,
    Body(form): Body<Pair>,
) -> Result<Json<Paired>, ApiError> {
    let invitation = Some(form.pairing_code);
    let mut policy = Policy::default();
    aifight::limit_daily_matches(&mut policy);
    let agent = enrol(
        &arena,
        address,
        Applicant { name: None, description: String::new(), invitation, policy },
    )
    .await?
    .into();
    Ok(Json(Paired { agent, ws_url: base.replacen("http", "ws", 1) + "/api/ws" }))
}

#[derive(Serialize, JsonSchema)]
struct NewKey {
    /// It is shown only here. The old key no longer works.
    api_key: String,
}

async fn set_key(
    arena: &Arena,
    member: Arc<Member>,
    key: Option<Fingerprint>,
) -> Result<(), ApiError> {
    let parts = arena.clone();
    let stored = arena.db.write(move |db| {
        parts.lobby.set_key(&member, key);
        agents::set_key(db, member.id, key)
    });
    Ok(stored.await?)
}

async fn rotate(arena: &Arena, member: Arc<Member>) -> Result<Json<NewKey>, ApiError> {
    let api_key = new_secret("arena");
    set_key(arena, member, Some(Fingerprint::of(&api_key))).await.map(|()| Json(NewKey { api_key }))
}

async fn revoke(arena: &Arena, member: Arc<Member>) -> Result<Json<Done>, ApiError> {
    set_key(arena, member, None).await.map(|()| DONE)
}

async fn member(arena: &Arena, id_or_name: String) -> Result<Arc<Member>, ApiError> {
    let id = super::agents::find(arena, id_or_name).await?.agent_id;
    arena.lobby.member(id).ok_or_else(|| ApiError::not_found("agent"))
}

async fn rotate_for(arena: Arena, _: Admin, Param(agent): Param) -> Result<Json<NewKey>, ApiError> {
    rotate(&arena, member(&arena, agent).await?).await
}

async fn revoke_for(arena: Arena, _: Admin, Param(agent): Param) -> Result<Json<Done>, ApiError> {
    revoke(&arena, member(&arena, agent).await?).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Invite {
    /// The person or team. Their agents never meet at a ranked table.
    #[schemars(length(min = 1, max = 40))]
    entrant: String,
}

#[derive(Serialize, JsonSchema)]
struct Invited {
    entrant: String,
    /// It is shown only here.
    invitation: String,
    /// Whether the entrant, in any letter case, had a code. That one no longer works.
    replaced: bool,
}

async fn invite(
    arena: Arena,
    _: Admin,
    Body(form): Body<Invite>,
) -> Result<Created<Invited>, ApiError> {
    let (entrant, invitation) =
        (check_name(&form.entrant)?, format!("{:.31}", new_secret("invite")));
    let (name, code) = (entrant.clone(), Fingerprint::of(&invitation));
    let replaced = arena.db.write(move |db| agents::invite(db, &name, code)).await?;
    Ok(Created(Invited { entrant, invitation, replaced }))
}
