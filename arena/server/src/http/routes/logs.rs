//! What only an agent's author and the operator may read of its matches: stderr, faults and thoughts.

use std::sync::Arc;

use arena_core::Seat;
use arena_engine::Entry;
use arena_referee::{Line, Log, rfc3339};
use arena_store::{MatchFilter, MatchRow, SharedStore};
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::unless_damaged;
use crate::http::{Api, Me, Params, Subject};
use crate::{ApiError, MatchReader};

/// How many of its latest matches are read, unless one is named.
const RECENT_MATCHES: u32 = 5;

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/agents/me/faults",
        "listOwnFaults",
        "Your faults, with what caused each",
        faults,
    )
    .route(
        "GET /api/agents/{agent}/logs",
        "listLogs",
        "Its stderr, faults and thoughts, for its author and the operator",
        logs,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FaultQuery {
    /// One match, by its real id. By default, your latest five.
    match_id: Option<Uuid>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LogQuery {
    /// One match, by its real id. By default, the latest five that are over.
    match_id: Option<Uuid>,
    /// Whether those five are to be matches in which it had a fault.
    #[serde(default)]
    faults: bool,
}

/// What one seat of a match wrote, and what went wrong for it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MatchLog {
    pub match_id: Uuid,
    pub game: String,
    pub started_at: String,
    pub player_id: Seat,
    /// The hand-in that played, if one did.
    pub version: Option<u32>,
    pub lines: Vec<LogLine>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LogLine {
    pub turn: u32,
    /// `stderr`, `refused`, `thought` or `fault`.
    pub kind: String,
    /// The code of a fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub text: String,
}

fn lines_of(seat: Seat, log: &Log) -> Vec<LogLine> {
    let mut lines = Vec::new();
    for line in log.lines().filter(|line| line.entry.author() == Some(seat)) {
        let Line { turn, entry, .. } = line.into_owned();
        let mut add =
            |kind: &str, code, text| lines.push(LogLine { turn, kind: kind.into(), code, text });
        match entry {
            Entry::Answer { refused, stderr, .. } => {
                refused.into_iter().for_each(|text| add("refused", None, text));
                if !stderr.is_empty() {
                    add("stderr", None, stderr);
                }
            }
            Entry::Thought { text, .. } => add("thought", None, text),
            Entry::Fault { code, message, .. } => add("fault", Some(code), message),
            _ => {}
        }
    }
    lines
}

/// Reads the match with `match_id`, or else those that `recent` finds.
async fn read(
    store: &SharedStore,
    reader: &MatchReader,
    match_id: Option<Uuid>,
    recent: MatchFilter,
) -> Result<Vec<MatchLog>, ApiError> {
    let agent = recent.agent;
    let rows = match match_id {
        Some(id) => vec![reader.find(&id.to_string()).await?],
        None => {
            let recent = MatchFilter { is_own: true, limit: RECENT_MATCHES, ..recent };
            let rows = store.read(move |store| store.match_rows(&recent)).await?;
            rows.into_iter().filter_map(|(_, row)| unless_damaged(row)).collect()
        }
    };
    let mut logs = Vec::new();
    for MatchRow { header, .. } in rows.into_iter().filter(|row| row.void_reason.is_none()) {
        // Two versions of an agent may meet.
        for (index, record) in
            header.seats.iter().enumerate().filter(|(_, seat)| seat.agent_id == agent)
        {
            let player_id = Seat::new(index);
            let log = reader.log(header.match_id).await?;
            logs.push(MatchLog {
                match_id: header.match_id,
                game: header.game.clone(),
                started_at: rfc3339(header.started_at),
                player_id,
                version: record.submission,
                lines: reader.spawn_blocking(move || lines_of(player_id, &log)).await?,
            });
        }
    }
    Ok(logs)
}

#[derive(Serialize, JsonSchema)]
struct Logs {
    /// Newest first.
    logs: Vec<MatchLog>,
}

async fn logs(
    store: SharedStore,
    reader: Arc<MatchReader>,
    subject: Subject,
    Params(query): Params<LogQuery>,
) -> Result<Json<Logs>, ApiError> {
    let recent = MatchFilter {
        agent: Some(subject.own()?.id),
        live: Some(false),
        has_faults: query.faults,
        ..MatchFilter::default()
    };
    Ok(Json(Logs { logs: read(&store, &reader, query.match_id, recent).await? }))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Faults {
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

pub(super) async fn faults(
    store: SharedStore,
    reader: Arc<MatchReader>,
    me: Me,
    Params(query): Params<FaultQuery>,
) -> Result<Json<Faults>, ApiError> {
    let recent = MatchFilter { agent: Some(me.account.id), ..MatchFilter::default() };
    let mut faults = Vec::new();
    for MatchLog { match_id, lines, .. } in read(&store, &reader, query.match_id, recent).await? {
        let fault = |LogLine { turn, code, text, .. }| {
            Some(Fault { match_id, turn, code: code?, message: text })
        };
        faults.extend(lines.into_iter().filter_map(fault));
    }
    Ok(Json(Faults { faults }))
}
