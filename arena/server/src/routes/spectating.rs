//! Watching a match: its public state, its events, and both as they happen.

use std::sync::Arc;

use arena_core::{GameType, Names, Viewer};
use arena_protocol::{Event, Tagged};
use arena_runtime::play::{Cursor, Sight};
use axum::Json;
use axum::http::HeaderMap;
use axum::response::sse;
use futures_util::stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::matches::{self, Match};
use crate::Arena;
use crate::db::matches::Known;
use crate::host::{Frame, Frames, Kind};
use crate::metrics::Gauge;
use crate::reading::{aside, frames, latest_log};
use crate::web::{Api, ApiError, EventStream, Param, Params};

const MAX_EVENTS: usize = 1000;

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/matches/{match_id}/state", "A match as a spectator sees it now", state)
        .route("GET /api/matches/{match_id}/events", "Its public events, oldest first", events)
        .route("GET /api/matches/{match_id}/stream", "Its state and events as they happen", follow)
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

/// Tells the events of one match.
pub(super) struct Narrator {
    game: Option<GameType>,
    names: Names,
    sight: Sight,
}

impl Narrator {
    pub(super) fn new(arena: &Arena, known: &Known) -> Self {
        let sight = if known.kind() == Kind::Exhibition {
            Sight::All
        } else {
            Sight::Of(Viewer::Spectator)
        };
        Self {
            game: arena.registry.get(known.game()).ok().cloned(),
            names: matches::names(known),
            sight,
        }
    }

    pub(super) fn cursor(&self) -> Cursor {
        Cursor::new(self.sight)
    }

    pub(super) fn tell(&self, (turn, event): (u32, Event)) -> Happening {
        #[derive(Deserialize)]
        struct Words {
            message: String,
        }
        let who = event.player.map_or("-", |seat| &self.names[seat]);
        let words = || {
            event
                .data
                .as_ref()
                .and_then(|data| data.parse::<Words>().ok())
                .map(|words| words.message)
                .unwrap_or_default()
        };
        let text = match &*event.kind {
            "chat" => format!("{who} says {:?}", words()),
            "thought" => format!("{who} thinks {:?}", words()),
            _ => {
                let tagged = Tagged { kind: event.kind.clone(), data: event.data.clone() };
                let told = self
                    .game
                    .as_ref()
                    .and_then(|game| game.narrate(&tagged, event.player, &self.names));
                told.unwrap_or_else(|| format!("{who} {tagged}"))
            }
        };
        Happening { event, turn, text }
    }
}

#[derive(Serialize, JsonSchema)]
struct State {
    turn: u32,
    /// The game's state schema, without the fields of a seat.
    state: arena_protocol::Json,
}

async fn state(arena: Arena, Param(id): Param) -> Result<Json<State>, ApiError> {
    let (frame, _) = frames(&arena, matches::find(&arena, &id).await?.id()).await?;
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
    arena: Arena,
    Param(id): Param,
    Params(Since { since }): Params<Since>,
) -> Result<Json<EventPage>, ApiError> {
    let known = matches::find(&arena, &id).await?;
    let (narrator, log) = (Narrator::new(&arena, &known), latest_log(&arena, known.id()).await?.0);
    let page = aside(&arena, move || {
        let mut cursor = narrator.cursor();
        let mut news = log.news(&mut cursor).skip_while(|(_, event)| event.seq < since);
        let events: Vec<_> =
            news.by_ref().take(MAX_EVENTS).map(|news| narrator.tell(news)).collect();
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
    arena: Arena,
    id: Uuid,
    narrator: Arc<Narrator>,
    cursor: Cursor,
    /// The `seq` of the next event that it wants.
    since: u64,
    first: Option<Arc<Frame>>,
    frames: Frames,
    _counted: Gauge,
}

async fn follow(
    arena: Arena,
    Param(id): Param,
    Params(Since { since }): Params<Since>,
    headers: HeaderMap,
) -> Result<EventStream<Update<'static>>, ApiError> {
    let known = matches::find(&arena, &id).await?;
    let (id, narrator) = (known.id(), Arc::new(Narrator::new(&arena, &known)));
    let since =
        headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok()).unwrap_or(since);
    let ((first, frames), _counted) = (frames(&arena, id).await?, arena.metrics.spectators.clone());
    let spectator = Spectator {
        arena,
        id,
        cursor: narrator.cursor(),
        narrator,
        since,
        first: Some(first),
        frames,
        _counted,
    };
    let messages = stream::unfold(Some(spectator), async |spectator| {
        let mut spectator = spectator?;
        Some(match spectator.next_frame().await {
            Some(frame) => (spectator.update(frame).await?, Some(spectator)),
            None => (ending(&spectator.arena, spectator.id).await?, None),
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
        let (since, mut written) = (self.since, frame.written.lock().await);
        if !written.iter().any(|(wanted, ..)| *wanted == since) {
            let (frame, narrator, mut cursor) = (frame.clone(), self.narrator.clone(), self.cursor);
            let writing = aside(&self.arena, move || {
                let news = frame.log.news(&mut cursor).skip_while(|(_, event)| event.seq < since);
                let update = Update {
                    turn: frame.turn,
                    state: &frame.state,
                    events: news.map(|news| narrator.tell(news)).collect(),
                };
                (since, arena_runtime::json(&update).into(), cursor)
            });
            written.truncate(3);
            written.push(writing.await.ok()?);
        }
        let (_, text, cursor) =
            written.iter().find(|(wanted, ..)| *wanted == since).expect("it is there");
        (self.cursor, self.since) = (*cursor, since.max(cursor.seq()));
        Some(sse::Event::default().event("update").id(self.since.to_string()).data(text))
    }
}

/// The last message of a stream, or `None` if the server is stopping instead.
pub(super) async fn ending(arena: &Arena, id: Uuid) -> Option<sse::Event> {
    let known =
        matches::find(arena, &id.to_string()).await.ok().filter(|known| !known.is_live())?;
    sse::Event::default().event("over").json_data(Match::from(&known)).ok()
}
