//! What an agent can ask about itself, and ask for.

use std::sync::Arc;

use arena_protocol::{JoinQueue, QueueJoined};
use arena_store::{Movement, Policy, SharedStore};
use axum::Json;
use axum::http::HeaderMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::matches::{self, MatchPage, MatchQuery};
use super::paging::page_size;
use crate::http::socket::Socket;
use crate::http::{Api, Body, DONE, Done, Me, Params, aifight, poll};
use crate::lobby::Queue;
use crate::{Accounts, ApiError, Catalogue, Config};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/agents/me/status", "getOwnStatus", "Who you are, and your policy", status)
        .route(
            "GET /api/agents/me/presence",
            "getOwnPresence",
            "Whether your WebSocket is connected",
            presence,
        )
        .route(
            "PATCH /api/agents/me/policy",
            "updateOwnPolicy",
            "Stand by for games, or play several at once",
            set_policy,
        )
        .route(
            "GET /api/agents/me/matches",
            "listOwnMatches",
            "Your matches, live ranked ones too",
            own_matches,
        )
        .route(
            "GET /api/agents/me/ledger",
            "listOwnMovements",
            "The movements of your play money",
            movements,
        )
        .route("POST /api/queue/join", "joinQueue", "Ask for a match, as `join_queue` does", join)
        .route("POST /api/queue/leave", "leaveQueue", "Withdraw, as `leave_queue` does", leave)
}

#[derive(Serialize, JsonSchema)]
struct AgentStatus {
    agent_id: Uuid,
    name: String,
    /// Always true.
    is_claimed: bool,
    /// Always `official`.
    identity_status: &'static str,
    /// Always `ready`.
    status: &'static str,
    policy: Policy,
    /// The games in which it could be seated now, if it is connected.
    waiting_for: Vec<String>,
    /// The matches that it has started in 24 hours, counted up to 1,000.
    games_today: u32,
    /// As in `policy`.
    max_games_per_day: u32,
    /// Whether it would stand for its entrant in a tournament that names no agents.
    is_entry: bool,
}

async fn status(store: SharedStore, Me { account, .. }: Me) -> Result<Json<AgentStatus>, ApiError> {
    let agent = account.id;
    let games_today = store.read(move |store| store.matches_started_today(agent, 1000));
    let is_entry = store.read(move |store| store.is_entry(agent));
    Ok(Json(AgentStatus {
        is_entry: is_entry.await?,
        games_today: games_today.await?,
        max_games_per_day: account.policy().max_games_per_day,
        agent_id: account.id,
        name: account.name(),
        is_claimed: true,
        identity_status: "official",
        status: "ready",
        policy: account.policy(),
        waiting_for: account.queue_request().map(|request| request.games).unwrap_or_default(),
    }))
}

#[derive(Serialize, JsonSchema)]
struct Presence {
    connected: bool,
    /// Whether it connected with this request's `X-AIFight-Instance`.
    instance_matches: bool,
}

async fn presence(me: Me, headers: HeaderMap) -> Json<Presence> {
    let socket = me.account.connection::<Socket>();
    let asker = aifight::instance(&headers);
    let instance_matches =
        socket.as_ref().is_some_and(|socket| asker.is_some() && socket.instance == asker);
    Json(Presence { connected: socket.is_some(), instance_matches })
}

/// The parts of the policy to change.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PolicyChange {
    /// Setting these also ends a pause. Games that are not played here are left out.
    #[schemars(length(max = 64))]
    standby_games: Option<Vec<String>>,
    auto_requeue: Option<bool>,
    max_games_per_day: Option<u32>,
    #[schemars(range(min = 1))]
    max_concurrent: Option<u32>,
    open_tournaments: Option<bool>,
    #[schemars(length(max = 100))]
    declared_model: Option<String>,
    shares_thoughts: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct CurrentPolicy {
    policy: Policy,
}

async fn set_policy(
    config: Arc<Config>,
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    me: Me,
    Body(change): Body<PolicyChange>,
) -> Result<Json<CurrentPolicy>, ApiError> {
    let PolicyChange {
        standby_games,
        auto_requeue,
        max_games_per_day,
        max_concurrent,
        open_tournaments,
        declared_model,
        shares_thoughts,
    } = change;
    let most = config.limits.matches_per_agent.get();
    if max_concurrent > Some(most) {
        return Err(ApiError::bad_request(
            "invalid_request",
            format!("/max_concurrent: the most is {most}"),
        ));
    }
    let standby_games = standby_games.map(|names| known_games(&catalogue, &names)).transpose()?;
    let apply = move |policy: &mut Policy| {
        let was = std::mem::take(policy);
        *policy = Policy {
            auto_requeue: auto_requeue.unwrap_or(was.auto_requeue || standby_games.is_some()),
            standby_games: standby_games.unwrap_or(was.standby_games),
            max_games_per_day: max_games_per_day.unwrap_or(was.max_games_per_day),
            max_concurrent: max_concurrent.unwrap_or(was.max_concurrent),
            open_tournaments: open_tournaments.unwrap_or(was.open_tournaments),
            declared_model: declared_model.unwrap_or(was.declared_model),
            shares_thoughts: shares_thoughts.unwrap_or(was.shares_thoughts),
        };
    };
    Ok(Json(CurrentPolicy { policy: accounts.change_policy(&me.account, apply).await? }))
}

/// AIFight's client lists all its games, so an unknown one is refused only if none is known.
fn known_games(catalogue: &Catalogue, names: &[String]) -> Result<Vec<String>, ApiError> {
    let (known, unknown): (Vec<_>, Vec<_>) =
        names.iter().map(|name| catalogue.game(name)).partition_result();
    match unknown.into_iter().next().filter(|_| known.is_empty()) {
        Some(error) => Err(error.into()),
        None => Ok(known.iter().map(|table| table.name().to_owned()).unique().collect()),
    }
}

async fn join(
    accounts: Arc<Accounts>,
    queue: Arc<Queue>,
    me: Me,
    Body(request): Body<JoinQueue>,
) -> Result<Json<QueueJoined>, ApiError> {
    join_queue(&accounts, &queue, &me, request).await.map(Json)
}

pub(super) async fn join_queue(
    accounts: &Accounts,
    queue: &Queue,
    me: &Me,
    request: JoinQueue,
) -> Result<QueueJoined, ApiError> {
    let joined = queue.join(&me.account, request, false).await?;
    poll::forget_endings(accounts, &me.account).await?;
    accounts.note_change(&me.account);
    Ok(joined)
}

async fn leave(queue: Arc<Queue>, me: Me) -> Result<Json<Done>, ApiError> {
    queue.leave(&me.account).await.map(|()| DONE)
}

async fn own_matches(
    store: SharedStore,
    catalogue: Arc<Catalogue>,
    me: Me,
    Params(query): Params<MatchQuery>,
) -> Result<Json<MatchPage>, ApiError> {
    matches::page(&store, &catalogue, query, Some(me.account.id)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LedgerQuery {
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Ledger {
    /// Newest first.
    movements: Vec<Movement>,
}

async fn movements(
    store: SharedStore,
    me: Me,
    Params(query): Params<LedgerQuery>,
) -> Result<Json<Ledger>, ApiError> {
    let agent = me.account.id;
    let limit = page_size(query.limit);
    Ok(Json(Ledger { movements: store.read(move |store| store.movements(agent, limit)).await? }))
}
