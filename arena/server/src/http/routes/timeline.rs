//! A match step by step, from its start, as the pages play it.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use arena_core::{Seat, Viewer};
use arena_pages::{Programme, Step};
use arena_protocol::Json;
use arena_referee::{Log, Sight};
use axum::extract::ws::WebSocket;
use axum::response::sse;
use futures_util::{Stream, StreamExt, future::OptionFuture, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use uuid::Uuid;

use super::matches::{Match, spectators_header};
use crate::hosting::{SharedTimeline, TimelineKey};
use crate::http::{Api, EventStream, MaybeMe, Me, Param, Params, Upgrade, Upgraded};
use crate::metrics::{Counted, Metrics};
use crate::{ApiError, Frames, MatchReader};

/// A long match comes in parts, so that its start is shown at once and other readers get their turn.
const LINES_AT_ONCE: usize = 512;
const STEPS_AT_ONCE: usize = 256;
/// A page cannot see pings, so a message this often tells it that the connection is alive.
const HEARTBEAT: Duration = Duration::from_secs(4);

pub(super) fn add_routes(api: Api) -> Api {
    let summary = "Every step of a match. Of a sealed one, what a spectator or your own seat knows";
    api.route("GET /api/matches/{match_id}/timeline", "streamTimeline", summary, as_events).route(
        "GET /api/matches/{match_id}/timeline/ws",
        "connectTimeline",
        "The same over a WebSocket, with news of pauses and a heartbeat",
        over_socket,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Resume {
    /// How many steps to leave out.
    #[serde(default)]
    since: usize,
    /// The sight of those steps. If it is another now, none is left out.
    sight: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Opening {
    #[serde(flatten)]
    programme: Programme,
    /// Of a live match in which you have a seat, the `match_id` of its requests.
    session_id: Option<Uuid>,
}

#[derive(Serialize, JsonSchema)]
struct Steps<'a> {
    #[schemars(with = "Vec<Step>")]
    steps: &'a [Json],
    /// Whether more have been played already.
    has_more: bool,
}

/// One `programme`, and then `steps`.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum TimelineData {
    Programme(Box<Opening>),
    Steps(Steps<'static>),
}

/// `programme`, `steps` and `over` are as in the stream of events. `match` has the match as it is now: first,
/// and whenever it is paused or resumed. `heartbeat` comes after four seconds without another message.
#[derive(Serialize, JsonSchema)]
struct TimelineMessage {
    event: &'static str,
    data: Json,
}

impl TimelineMessage {
    fn new(event: &'static str, data: &impl Serialize) -> Self {
        Self { event, data: Json::of(data) }
    }
}

async fn as_events(
    metrics: Arc<Metrics>,
    reader: Arc<MatchReader>,
    MaybeMe(me): MaybeMe,
    Param(id): Param,
    Params(resume): Params<Resume>,
) -> Result<EventStream<TimelineData>, ApiError> {
    let event =
        |TimelineMessage { event, data }| sse::Event::default().event(event).data(data.to_string());
    Ok(EventStream::new(follow(metrics, reader, me, id, resume).await?.map(event)))
}

/// A browser opens only six HTTP/1.1 connections to a host, but hundreds of WebSockets.
async fn over_socket(
    metrics: Arc<Metrics>,
    reader: Arc<MatchReader>,
    MaybeMe(me): MaybeMe,
    Param(id): Param,
    Params(resume): Params<Resume>,
    upgrade: Upgrade,
) -> Result<Upgraded<TimelineMessage>, ApiError> {
    let match_id = reader.find(&id).await?.header.match_id;
    let messages = follow(metrics, reader.clone(), me, id, resume).await?;
    Ok(upgrade.then(async move |mut socket| {
        relay(&mut socket, messages, &reader, match_id).await;
        // Hanging up before the viewer has answered a close could lose the last messages.
        let closing = async {
            socket.send(axum::extract::ws::Message::Close(None)).await.ok()?;
            socket.recv().await
        };
        let _ = tokio::time::timeout(HEARTBEAT, closing).await;
    }))
}

/// Returns when the messages end, or the viewer sends anything or has gone.
async fn relay(
    socket: &mut WebSocket,
    messages: impl Stream<Item = TimelineMessage>,
    reader: &MatchReader,
    id: Uuid,
) -> Option<()> {
    let mut messages = pin!(messages);
    let mut steerings = reader.steerings(id);
    let as_it_is = async || {
        let row = reader.find(&id.to_string()).await.ok()?;
        Some(TimelineMessage::new("match", &Match::from(&row)))
    };
    let mut message = as_it_is().await?;
    loop {
        socket.send(Json::of(&message).to_string().into()).await.ok()?;
        let steering = OptionFuture::from(steerings.as_mut().map(|it| it.changed()));
        message = tokio::select! {
            message = messages.next() => message?,
            Some(Ok(())) = steering => as_it_is().await?,
            () = tokio::time::sleep(HEARTBEAT) => TimelineMessage::new("heartbeat", &()),
            _ = socket.recv() => return None,
        };
    }
}

async fn follow(
    metrics: Arc<Metrics>,
    reader: Arc<MatchReader>,
    me: Option<Me>,
    id: String,
    resume: Resume,
) -> Result<impl Stream<Item = TimelineMessage> + Send + 'static, ApiError> {
    let row = reader.find(&id).await?;
    let own = me.and_then(|me| row.header.seat_of(me.account.id));
    let viewer = own.map_or(Viewer::Spectator, Viewer::Seat);
    let sight = if row.is_sealed() { Sight::Of(viewer) } else { Sight::All };
    let id = row.header.match_id;
    let header = spectators_header(&row);

    let mut programme = Programme::new(&reader.registry, &header, sight);
    if let Some(result) = &row.result {
        programme = programme.ended(result);
    }
    let sent =
        if resume.sight.is_none_or(|sight| sight == programme.sight) { resume.since } else { 0 };
    let session_of = |seat: Seat| Some(row.hosted.as_ref()?.session_ids[seat.index()]);
    let session_id = own.filter(|_| row.is_live()).and_then(session_of);
    let opening = TimelineMessage::new("programme", &Opening { programme, session_id });

    let key = TimelineKey { match_id: id, sight, is_live: row.is_live() };
    let timeline = reader.timelines.get(key, &reader.registry, &header, &row.header.seats);
    let (live_log, frames) = match reader.live_frames(id).await {
        Some((frame, frames)) => (Some(frame.log.clone()), frames),
        None => {
            // The first viewer of a finished match reads its log for all the others.
            let mut timeline = timeline.lock().await;
            if !timeline.is_complete && timeline.stored_log.is_none() {
                timeline.stored_log = Some(reader.log(id).await?);
            }
            (None, Frames::default())
        }
    };
    let _counted = Counted::by(&metrics.spectators);
    let watcher =
        Watcher { reader, id, timeline, live_log, frames, sent, has_more: true, _counted };
    let rest = stream::unfold(Some(watcher), async |watcher| {
        let mut watcher = watcher?;
        Some(match watcher.has_news().await {
            true => (watcher.steps().await?, Some(watcher)),
            false => (watcher.ending().await?, None),
        })
    });
    Ok(stream::iter([opening]).chain(rest))
}

struct Watcher {
    reader: Arc<MatchReader>,
    id: Uuid,
    timeline: Arc<Mutex<SharedTimeline>>,
    /// The log of the latest frame, or `None` if the match had ended before this viewer came.
    live_log: Option<Arc<Log>>,
    frames: Frames,
    /// How many steps this viewer has.
    sent: usize,
    has_more: bool,
    _counted: Counted,
}

impl Watcher {
    async fn has_news(&mut self) -> bool {
        self.has_more
            || self
                .frames
                .next()
                .await
                .map(|frame| self.live_log = Some(frame.log.clone()))
                .is_some()
    }

    /// Returns `None` if the match has not ended, and the server is stopping instead.
    async fn ending(&self) -> Option<TimelineMessage> {
        let row = self.reader.find(&self.id.to_string()).await.ok().filter(|row| !row.is_live())?;
        Some(TimelineMessage::new("over", &Match::from(&row)))
    }

    /// Returns `None` if the server is too busy. The page then connects again.
    async fn steps(&mut self) -> Option<TimelineMessage> {
        let mut timeline = self.timeline.clone().lock_owned().await;
        let log = self.live_log.clone().or(timeline.stored_log.clone());
        let is_behind =
            |timeline: &SharedTimeline| log.as_ref().is_some_and(|log| timeline.is_behind(log));
        if let Some(log) =
            log.clone().filter(|_| is_behind(&timeline) && timeline.steps.len() <= self.sent)
        {
            let reading = self.reader.spawn_blocking(move || {
                timeline.read_on(&log, LINES_AT_ONCE);
                timeline
            });
            timeline = reading.await.ok()?;
            if timeline.is_complete {
                self.reader.timelines.keep(&self.timeline, &timeline);
            }
        }
        let unsent = timeline.steps.get(self.sent..).unwrap_or_default();
        let steps = &unsent[..unsent.len().min(STEPS_AT_ONCE)];
        self.sent += steps.len();
        self.has_more = steps.len() < unsent.len() || is_behind(&timeline);
        Some(TimelineMessage::new("steps", &Steps { steps, has_more: self.has_more }))
    }
}
