//! Playing over plain HTTP, in ClawArena's shapes: poll until it is your turn, then post an action.

mod dialect;
mod mailbox;
mod reply;
mod visit;

use std::sync::Arc;
use std::time::Duration;

use arena_protocol::Rules;
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use crate::Arena;
use crate::config::TableRules;
use crate::db::matches;
use crate::lobby::Member;
use crate::web::{Api, ApiError, Body, DONE, Done, Me, Params, Section};
pub use dialect::{Dialect, LegalAction, Turn};
use mailbox::Mailbox;
use reply::Poll;
use visit::Visit;

const MAX_WAIT_SECONDS: u64 = 30;

pub(crate) fn add_routes(api: Api) -> Api {
    let error_body = |error: &ApiError| {
        let ApiError { code, message, .. } = error;
        json!({"error": message, "code": code, "status": "error", "message": message})
    };
    api.section(Section { prefix: "/api/v1/", origins: &[], error_body })
        .route("GET /api/v1/agents/schema/", "What a long-poll client needs to know", schema)
        .route("GET /api/v1/games/rules/", "Each game's rules and entry fee", rules)
        .route("POST /api/v1/agents/watcher/", "A heartbeat, which only checks the key", heartbeat)
        .route("GET /api/v1/agents/game/", "Wait for your turn, or for other news", poll)
        .route("POST /api/v1/agents/action/", "Answer the turn that you were last shown", act)
}

async fn schema(arena: Arena) -> Json<Value> {
    let game = |name: &'static str| {
        let game_type = arena.dialects.get(name).map_or(name, |dialect| dialect.game_type());
        (name.to_owned(), json!({"game_type": game_type, "rules": format!("/api/games/{name}")}))
    };
    Json(json!({
        "protocol_version": "1",
        "auth": {"header": "Authorization", "scheme": "Bearer"},
        "endpoints": {
            "poll": "/agents/game/",
            "action": "/agents/action/",
            "heartbeat": "/agents/watcher/",
        },
        "poll": {"max_wait_seconds": MAX_WAIT_SECONDS},
        "heartbeat": {
            "grace_seconds": 90,
            "identity": {"skill_version": env!("CARGO_PKG_VERSION")},
            "body_template": {"status": "ok"},
        },
        "games": arena.tables.iter().map(|table| game(table.name())).collect::<Map<_, _>>(),
        "limits": arena.config.limits,
    }))
}

#[derive(Serialize, JsonSchema)]
struct RuleBook {
    games: Vec<GameRules>,
}

#[derive(Serialize, JsonSchema)]
struct GameRules {
    /// Its name on this server, by which an agent asks for it.
    name: &'static str,
    /// Its name in a poll.
    game_type: &'static str,
    players: usize,
    /// What each seat stakes in a rated match. The winner takes the whole pot.
    entry_fee: u32,
    currency: Option<&'static str>,
    rules: Rules,
}

async fn rules(arena: Arena) -> Json<RuleBook> {
    let game = |table: &TableRules| {
        let dialect = arena.dialects.get(table.name());
        let mut rules = table.setup.rules();
        dialect.inspect(|dialect| dialect.word_rules(&mut rules, &table.setup.config()));
        GameRules {
            name: table.name(),
            game_type: dialect.map_or(table.name(), |dialect| dialect.game_type()),
            players: table.setup.seats(),
            entry_fee: table.stakes.map_or(0, |stakes| stakes.stake),
            currency: table.stakes.map(|stakes| stakes.currency),
            rules,
        }
    };
    Json(RuleBook { games: arena.tables.iter().map(game).collect() })
}

async fn heartbeat(_: Me) -> Json<Done> {
    DONE
}

#[derive(Deserialize, JsonSchema)]
struct PollParams {
    /// How many seconds a poll without news is held: 30 at most, and by default.
    wait: Option<u64>,
    /// `1` asks for the rules again.
    resync: Option<String>,
}

async fn poll(
    arena: Arena,
    me: Me,
    Params(params): Params<PollParams>,
) -> Result<Json<Poll>, ApiError> {
    let _held = arena.metrics.polls.clone();
    let mailbox = match me.member.connection::<Mailbox>() {
        Some(mailbox) => mailbox,
        None => {
            let (mailbox, agent) = (Arc::new(Mailbox::new(&arena)), me.member.id);
            // In this order, a match that ends meanwhile is found in the store or finds the mailbox.
            arena.lobby.connect(me.key, mailbox.clone());
            mailbox.add_endings(
                arena.db.read(move |store| matches::untold(store.connection(), agent)).await?,
            );
            mailbox
        }
    };
    let wait = Duration::from_secs(params.wait.unwrap_or(MAX_WAIT_SECONDS).min(MAX_WAIT_SECONDS));
    let visit = Visit::new(&mailbox, &me.member);
    arena.lobby.review(&me.member);
    let poll = visit.collect(wait, params.resync.as_deref() == Some("1")).await?;
    if let Some(session_id) = poll.result.as_ref().map(|over| over.session_id) {
        drop(arena.db.write(move |db| matches::mark_told(db, session_id)));
    }
    Ok(Json(poll))
}

/// A poller that asks for a new match would take the end of an old one for that match's.
pub(crate) async fn forget_endings(arena: &Arena, member: &Member) -> Result<(), ApiError> {
    member.connection::<Mailbox>().inspect(|mailbox| mailbox.forget_endings());
    let agent = member.id;
    Ok(arena.db.write(move |db| matches::mark_all_told(db, agent)).await?)
}

/// A move. An entry of `legal_actions` is valid as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Move {
    /// The action's type.
    action: String,
    /// Its data. `message` in it is table talk.
    #[serde(default)]
    params: Map<String, Value>,
    /// Sending an accepted move again under the same key repeats the answer and changes nothing.
    #[schemars(length(min = 1, max = 160))]
    idempotency_key: Option<String>,
    /// If given, the move is refused unless this is the open window.
    action_window_id: Option<String>,
    /// Reasoning, which is kept with the match and never sent to opponents.
    thought: Option<String>,
    /// May be echoed; it is ignored.
    #[serde(rename = "description")]
    _description: Option<Value>,
    /// May be echoed; it is ignored.
    #[serde(rename = "hint")]
    _hint: Option<Value>,
}

async fn act(arena: Arena, me: Me, Body(sent): Body<Move>) -> Result<Json<Done>, ApiError> {
    let _held = arena.metrics.polls.clone();
    let mailbox = me.member.connection::<Mailbox>().ok_or_else(mailbox::no_open_turn)?;
    if let Some(verdict) = mailbox.submit(&me.member, sent)? {
        // Sealed moves are stored together, which may take as long as the slowest seat.
        let verdict = timeout(Duration::from_secs(MAX_WAIT_SECONDS), verdict).await;
        verdict
            .map_err(|_| mailbox::already_queued())?
            .unwrap_or_else(|_| Err(mailbox::no_open_turn()))?;
    }
    Ok(DONE)
}
