//! The routes of long polling.

use std::sync::Arc;
use std::time::Duration;

use arena_protocol::Rules;
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::Dialects;
use super::mailbox::{self, Mailbox};
use super::reply::Poll;
use super::sent_move::Move;
use super::visit::Visit;
use crate::accounts::Account;
use crate::catalogue::OfferedGame;
use crate::http::{Api, Body, DONE, Done, Me, Params, Section};
use crate::metrics::{Counted, Metrics};
use crate::{Accounts, ApiError, Catalogue, Config};

const MAX_WAIT_SECONDS: u64 = 30;
/// A result counts as told only this long after its poll was answered, so that a crash before the answer
/// has left the server does not lose it.
const SENDING_TIME: Duration = Duration::from_millis(250);

pub(crate) fn add_routes(api: Api) -> Api {
    let error_body = |error: &ApiError| {
        let ApiError { code, message, .. } = error;
        json!({"error": message, "code": code, "status": "error", "message": message})
    };
    api.section(Section { prefix: "/api/v1/", origins: &[], error_body })
        .route(
            "GET /api/v1/agents/schema/",
            "getPollingSchema",
            "What a long-poll client needs to know",
            schema,
        )
        .route(
            "GET /api/v1/games/rules/",
            "listGameRules",
            "Each game's rules and entry fee",
            rules,
        )
        .route(
            "POST /api/v1/agents/watcher/",
            "sendHeartbeat",
            "A heartbeat, which only checks the key",
            heartbeat,
        )
        .route(
            "GET /api/v1/agents/game/",
            "pollTurn",
            "Wait for your turn, or for other news",
            poll,
        )
        .route(
            "POST /api/v1/agents/action/",
            "sendAction",
            "Answer the turn that you were last shown",
            act,
        )
}

async fn schema(
    config: Arc<Config>,
    catalogue: Arc<Catalogue>,
    dialects: Arc<Dialects>,
) -> Json<Value> {
    let game = |name: &str| {
        let game_type = dialects.0.get(name).map_or(name, |dialect| dialect.game_type());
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
        "games": catalogue.offered.iter().map(|table| game(table.name())).collect::<Map<_, _>>(),
        "limits": config.limits,
    }))
}

#[derive(Serialize, JsonSchema)]
struct RuleBook {
    games: Vec<GameRules>,
}

#[derive(Serialize, JsonSchema)]
struct GameRules {
    /// Its name on this server, by which an agent asks for it.
    name: String,
    /// Its name in a poll.
    game_type: String,
    players: usize,
    /// What each seat stakes in a rated match. The winner takes the whole pot.
    entry_fee: u32,
    currency: Option<String>,
    rules: Rules,
}

async fn rules(catalogue: Arc<Catalogue>, dialects: Arc<Dialects>) -> Json<RuleBook> {
    let game = |table: &OfferedGame| {
        let dialect = dialects.0.get(table.name());
        let mut rules = table.setup.rules().clone();
        dialect.inspect(|dialect| dialect.word_rules(&mut rules, table.setup.config()));
        GameRules {
            name: table.name().into(),
            game_type: dialect.map_or(table.name(), |dialect| dialect.game_type()).into(),
            players: table.setup.seats(),
            entry_fee: table.stakes.as_ref().map_or(0, |stakes| stakes.stake),
            currency: table.stakes.as_ref().map(|stakes| stakes.currency.clone()),
            rules,
        }
    };
    Json(RuleBook { games: catalogue.offered.iter().map(game).collect() })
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
    metrics: Arc<Metrics>,
    accounts: Arc<Accounts>,
    dialects: Arc<Dialects>,
    me: Me,
    Params(params): Params<PollParams>,
) -> Result<Json<Poll>, ApiError> {
    let _held = Counted::by(&metrics.polls);
    let mailbox = match me.account.connection::<Mailbox>() {
        Some(mailbox) => mailbox,
        None => {
            let mailbox = Arc::new(Mailbox::new(dialects));
            // In this order, a match that ends meanwhile is found in the store or finds the mailbox.
            accounts.connect(me.key, mailbox.clone());
            mailbox.add_endings(accounts.untold_endings(me.account.id).await?);
            mailbox
        }
    };
    let wait = Duration::from_secs(params.wait.unwrap_or(MAX_WAIT_SECONDS).min(MAX_WAIT_SECONDS));
    let visit = Visit::new(&mailbox, &me.account);
    accounts.note_change(&me.account);
    let poll = visit.collect(wait, params.resync.as_deref() == Some("1")).await?;
    if let Some(session_id) = poll.result.as_ref().map(|over| over.session_id) {
        tokio::spawn(async move {
            tokio::time::sleep(SENDING_TIME).await;
            accounts.mark_told(session_id);
        });
    }
    Ok(Json(poll))
}

/// A poller that asks for a new match would take the end of an old one for that match's.
pub(crate) async fn forget_endings(accounts: &Accounts, account: &Account) -> Result<(), ApiError> {
    account.connection::<Mailbox>().inspect(|mailbox| mailbox.forget_endings());
    accounts.mark_all_told(account.id).await
}

async fn act(
    metrics: Arc<Metrics>,
    me: Me,
    Body(sent): Body<Move>,
) -> Result<Json<Done>, ApiError> {
    let _held = Counted::by(&metrics.polls);
    let mailbox = me.account.connection::<Mailbox>().ok_or_else(mailbox::no_open_turn)?;
    if let Some(verdict) = mailbox.submit(&me.account, sent)? {
        // Sealed moves are stored together, which may take as long as the slowest seat.
        let verdict = timeout(Duration::from_secs(MAX_WAIT_SECONDS), verdict).await;
        verdict
            .map_err(|_| mailbox::already_queued())?
            .unwrap_or_else(|_| Err(mailbox::no_open_turn()))?;
    }
    Ok(DONE)
}
