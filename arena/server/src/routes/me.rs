//! What an agent can ask about itself, and ask for.

use std::borrow::Cow;

use arena_core::Entry;
use arena_protocol::{JoinQueue, QueueJoined};
use arena_runtime::record::Line;
use axum::Json;
use axum::http::HeaderMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::matches::{self, MatchPage, MatchQuery};
use super::page_size;
use crate::db::ledger::{self, Movement};
use crate::db::matches::Filter;
use crate::socket::Socket;
use crate::web::{Api, ApiError, Body, DONE, Done, Me, Params};
use crate::{Arena, Policy, aifight, db, lobby, poll, reading};

/// How many of its latest matches an agent's faults are gathered from.
const RECENT_MATCHES: u32 = 5;

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/agents/me/status", "Who you are, and your policy", status)
        .route("GET /api/agents/me/presence", "Whether your WebSocket is connected", presence)
        .route(
            "PATCH /api/agents/me/policy",
            "Stand by for games, or play several at once",
            set_policy,
        )
        .route("GET /api/agents/me/matches", "Your matches, live ranked ones too", own_matches)
        .route("GET /api/agents/me/faults", "Your faults, with what caused each", faults)
        .route("GET /api/agents/me/ledger", "The movements of your play money", movements)
        .route("POST /api/queue/join", "Ask for a match, as `join_queue` does", join)
        .route("POST /api/queue/leave", "Withdraw, as `leave_queue` does", leave)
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
}

async fn status(arena: Arena, Me { member, .. }: Me) -> Result<Json<AgentStatus>, ApiError> {
    let agent = member.id;
    let games_today =
        arena.db.read(move |store| db::matches::started_today(store.connection(), agent, 1000));
    Ok(Json(AgentStatus {
        games_today: games_today.await?,
        max_games_per_day: member.policy().max_games_per_day,
        agent_id: member.id,
        name: member.name.clone(),
        is_claimed: true,
        identity_status: "official",
        status: "ready",
        policy: member.policy(),
        waiting_for: member.wish().map(|wish| wish.games).unwrap_or_default(),
    }))
}

#[derive(Serialize, JsonSchema)]
struct Presence {
    connected: bool,
    /// Whether it connected with this request's `X-AIFight-Instance`.
    instance_matches: bool,
}

async fn presence(me: Me, headers: HeaderMap) -> Json<Presence> {
    let (socket, asker) = (me.member.connection::<Socket>(), aifight::instance(&headers));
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
}

#[derive(Serialize, JsonSchema)]
struct CurrentPolicy {
    policy: Policy,
}

async fn set_policy(
    arena: Arena,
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
    } = change;
    let most = arena.config.limits.matches_per_agent.get();
    if max_concurrent > Some(most) {
        return Err(ApiError::bad_request(
            "invalid_request",
            format!("/max_concurrent: the most is {most}"),
        ));
    }
    let standby_games = standby_games.map(|names| known_games(&arena, &names)).transpose()?;
    let apply = move |policy: &mut Policy| {
        let was = std::mem::take(policy);
        *policy = Policy {
            auto_requeue: auto_requeue.unwrap_or(was.auto_requeue || standby_games.is_some()),
            standby_games: standby_games.unwrap_or(was.standby_games),
            max_games_per_day: max_games_per_day.unwrap_or(was.max_games_per_day),
            max_concurrent: max_concurrent.unwrap_or(was.max_concurrent),
            open_tournaments: open_tournaments.unwrap_or(was.open_tournaments),
            declared_model: declared_model.unwrap_or(was.declared_model),
        };
    };
    Ok(Json(CurrentPolicy { policy: lobby::change_policy(&arena, &me.member, apply).await? }))
}

/// AIFight's client lists all its games, so an unknown one is refused only if none is known.
fn known_games(arena: &Arena, names: &[String]) -> Result<Vec<String>, ApiError> {
    let (known, unknown): (Vec<_>, Vec<_>) =
        names.iter().map(|name| arena.table(name)).partition_result();
    match unknown.into_iter().next().filter(|_| known.is_empty()) {
        Some(error) => Err(error.into()),
        None => Ok(known.iter().map(|table| table.name().to_owned()).unique().collect()),
    }
}

async fn join(
    arena: Arena,
    me: Me,
    Body(request): Body<JoinQueue>,
) -> Result<Json<QueueJoined>, ApiError> {
    let joined = lobby::join(&arena, &me.member, request, false).await?;
    poll::forget_endings(&arena, &me.member).await?;
    arena.lobby.review(&me.member);
    Ok(Json(joined))
}

async fn leave(arena: Arena, me: Me) -> Result<Json<Done>, ApiError> {
    lobby::leave(&arena, &me.member).await.map(|()| DONE)
}

async fn own_matches(
    arena: Arena,
    me: Me,
    Params(query): Params<MatchQuery>,
) -> Result<Json<MatchPage>, ApiError> {
    matches::page(&arena, query, Some(me.member.id)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FaultQuery {
    /// One match, by its real id. By default, your latest five.
    match_id: Option<Uuid>,
}

#[derive(Serialize, JsonSchema)]
struct Faults {
    faults: Vec<Fault>,
}

/// A move that was played for you.
#[derive(Serialize, JsonSchema)]
struct Fault {
    match_id: Uuid,
    turn: u32,
    code: String,
    message: String,
}

async fn faults(
    arena: Arena,
    me: Me,
    Params(query): Params<FaultQuery>,
) -> Result<Json<Faults>, ApiError> {
    let agent = Some(me.member.id);
    let known = match query.match_id {
        Some(id) => vec![matches::find(&arena, &id.to_string()).await?],
        None => {
            let recent = Filter { agent, is_own: true, limit: RECENT_MATCHES, ..Filter::default() };
            arena.db.read(move |store| db::matches::list(store.connection(), &recent)).await?
        }
    };
    let mut faults = Vec::new();
    for known in known.iter().filter(|known| known.void_reason.is_none()) {
        let Some(own) = known.seat_of(me.member.id) else {
            continue;
        };
        let (match_id, log) = (known.id(), reading::latest_log(&arena, known.id()).await?.0);
        let fault = move |line: Cow<'_, Line>| match &line.entry {
            Entry::Fault { seat, code, message } if *seat == own => Some(Fault {
                match_id,
                turn: line.turn,
                code: code.clone(),
                message: message.clone(),
            }),
            _ => None,
        };
        faults.extend(
            reading::aside(&arena, move || log.since(0).filter_map(fault).collect_vec()).await?,
        );
    }
    Ok(Json(Faults { faults }))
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
    arena: Arena,
    me: Me,
    Params(query): Params<LedgerQuery>,
) -> Result<Json<Ledger>, ApiError> {
    let (agent, limit) = (me.member.id, page_size(query.limit));
    Ok(Json(Ledger {
        movements: arena
            .db
            .read(move |store| ledger::movements(store.connection(), agent, limit))
            .await?,
    }))
}
