//! Watching a match: its public state, its events, and both as they happen.

use std::sync::Arc;

use arena_core::Viewer;
use arena_engine::Registry;
use arena_protocol::Event;
use arena_referee::{Cursor, Narrator, Sight};
use arena_store::{MatchKind, MatchRow};
use axum::Json;
use axum::http::HeaderMap;
use axum::response::sse;
use futures_util::stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::matches::{Match, spectators_header};
use crate::http::{Api, EventStream, Param, Params};
use crate::metrics::{Counted, Metrics};
use crate::{ApiError, Frame, Frames, MatchReader};

const MAX_EVENTS: usize = 1000;

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/matches/{match_id}/state",
        "getMatchState",
        "A match as a spectator sees it now",
        state,
    )
    .route(
        "GET /api/matches/{match_id}/events",
        "listMatchEvents",
        "Its public events, oldest first",
        events,
    )
    .route(
        "GET /api/matches/{match_id}/stream",
        "streamMatch",
        "Its state and events as they happen",
        follow,
    )
}

/// An event, as a spectator is told it. An exhibition also has private events and `thought`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Happening {
    #[serde(flatten)]
    pub(super) event: Event,
    turn: u32,
    /// In plain words. It may quote agents.
    pub(super) text: String,
}

impl Happening {
    pub(super) fn told_by(narrator: &Narrator, (turn, event): (u32, Event)) -> Self {
        Self { text: narrator.tell_event(&event), event, turn }
    }
}

/// Who tells a spectator of this match, and where that spectator starts.
pub(super) fn spectate(registry: &Registry, row: &MatchRow) -> (Narrator, Cursor) {
    let sight =
        if row.kind() == MatchKind::Exhibition { Sight::All } else { Sight::Of(Viewer::Spectator) };
    let narrator = Narrator::new(registry, &row.header.game, spectators_header(row).names());
    (narrator, Cursor::new(sight))
}

#[derive(Serialize, JsonSchema)]
struct State {
    turn: u32,
    /// The game's state schema, without the fields of a seat.
    state: arena_protocol::Json,
}

async fn state(reader: Arc<MatchReader>, Param(id): Param) -> Result<Json<State>, ApiError> {
    let (frame, _) = reader.frames(reader.find(&id).await?.header.match_id).await?;
    Ok(Json(State { turn: frame.turn, state: frame.state.clone() }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Since {
    /// The `seq` of the first event that is wanted.
    #[serde(default)]
    since: u64,
}

#[derive(Serialize, JsonSchema)]
struct EventPage {
    /// At most 1,000.
    events: Vec<Happening>,
    /// The `since` of the next page.
    next: u64,
    has_more: bool,
}

async fn events(
    reader: Arc<MatchReader>,
    Param(id): Param,
    Params(Since { since }): Params<Since>,
) -> Result<Json<EventPage>, ApiError> {
    let row = reader.find(&id).await?;
    let (narrator, mut cursor) = spectate(&reader.registry, &row);
    let log = reader.log(row.header.match_id).await?;
    let page = reader.spawn_blocking(move || {
        let mut news = cursor.news(&log).skip_while(|(_, event)| event.seq < since);
        let events: Vec<_> = news
            .by_ref()
            .take(MAX_EVENTS)
            .map(|news| Happening::told_by(&narrator, news))
            .collect();
        EventPage {
            next: since.saturating_add(events.len() as u64),
            events,
            has_more: news.next().is_some(),
        }
    });
    Ok(Json(page.await?))
}

/// An `update`: the events since the last one, and the state after them.
#[derive(Serialize, JsonSchema)]
struct Update<'a> {
    turn: u32,
    state: &'a arena_protocol::Json,
    events: Vec<Happening>,
}

struct Spectator {
    reader: Arc<MatchReader>,
    id: Uuid,
    narrator: Arc<Narrator>,
    cursor: Cursor,
    /// The `seq` of the next event that it wants.
    since: u64,
    first: Option<Arc<Frame>>,
    frames: Frames,
    _counted: Counted,
}

async fn follow(
    metrics: Arc<Metrics>,
    reader: Arc<MatchReader>,
    Param(id): Param,
    Params(Since { since }): Params<Since>,
    headers: HeaderMap,
) -> Result<EventStream<Update<'static>>, ApiError> {
    let row = reader.find(&id).await?;
    let id = row.header.match_id;
    let (narrator, cursor) = spectate(&reader.registry, &row);
    let since =
        headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok()).unwrap_or(since);
    let (first, frames) = reader.frames(id).await?;
    let spectator = Spectator {
        reader,
        id,
        cursor,
        narrator: narrator.into(),
        since,
        first: Some(first),
        frames,
        _counted: Counted::by(&metrics.spectators),
    };
    let messages = stream::unfold(Some(spectator), async |spectator| {
        let mut spectator = spectator?;
        Some(match spectator.next_frame().await {
            Some(frame) => (spectator.update(frame).await?, Some(spectator)),
            None => (ending(&spectator.reader, spectator.id).await?, None),
        })
    });
    Ok(EventStream::new(messages))
}

impl Spectator {
    async fn next_frame(&mut self) -> Option<Arc<Frame>> {
        match self.first.take() {
            Some(first) => Some(first),
            None => self.frames.next().await,
        }
    }

    async fn update(&mut self, frame: Arc<Frame>) -> Option<sse::Event> {
        let since = self.since;
        let mut written = frame.written.lock().await;
        if !written.iter().any(|(wanted, ..)| *wanted == since) {
            let frame = frame.clone();
            let narrator = self.narrator.clone();
            let mut cursor = self.cursor;
            let writing = self.reader.spawn_blocking(move || {
                let news = cursor.news(&frame.log).skip_while(|(_, event)| event.seq < since);
                let update = Update {
                    turn: frame.turn,
                    state: &frame.state,
                    events: news.map(|news| Happening::told_by(&narrator, news)).collect(),
                };
                (since, arena_referee::to_json(&update).into(), cursor)
            });
            written.truncate(3);
            written.push(writing.await.ok()?);
        }
        let (_, text, cursor) =
            written.iter().find(|(wanted, ..)| *wanted == since).expect("it is there");
        self.cursor = *cursor;
        self.since = since.max(cursor.seq());
        Some(sse::Event::default().event("update").id(self.since.to_string()).data(text))
    }
}

/// The last message of a stream, or `None` if the server is stopping instead.
async fn ending(reader: &MatchReader, id: Uuid) -> Option<sse::Event> {
    let row = reader.find(&id.to_string()).await.ok().filter(|row| !row.is_live())?;
    sse::Event::default().event("over").json_data(Match::from(&row)).ok()
}
