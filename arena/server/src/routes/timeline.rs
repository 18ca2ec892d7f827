//! A match step by step, from its start, as the pages play it.

use std::sync::Arc;

use arena_core::{Seat, Viewer};
use arena_pages::{Premise, Programme, Step, Timeline};
use arena_protocol::Json;
use arena_runtime::play::{Log, Sight};
use axum::response::sse;
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use uuid::Uuid;

use super::matches;
use super::spectating::ending;
use crate::Arena;
use crate::db::matches::Known;
use crate::host::{Frames, Reel};
use crate::metrics::Gauge;
use crate::reading::{aside, latest_log};
use crate::web::{Api, ApiError, EventStream, MaybeMe, Param, Params};

/// A long match comes in parts, so that its start is shown at once and other readers get their turn.
const LINES_AT_ONCE: usize = 512;
const STEPS_AT_ONCE: usize = 256;

pub(super) fn add_routes(api: Api) -> Api {
    let summary = "Every step of a match. Of a sealed one, what a spectator or your own seat knows";
    api.route("GET /api/matches/{match_id}/timeline", summary, follow)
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
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum TimelineMessage<'a> {
    Programme(Box<Opening>),
    Steps(Steps<'a>),
}

impl TimelineMessage<'_> {
    fn event(&self) -> sse::Event {
        let name = if let Self::Steps(_) = self { "steps" } else { "programme" };
        sse::Event::default().event(name).data(Json::of(self).to_string())
    }
}

fn premise(known: &Known) -> Premise<'_> {
    Premise {
        match_id: known.id(),
        started_at: known.started_at(),
        game: known.game(),
        revision: known.revision(),
        config: known.config(),
        seed: known.seed(),
        seats: known.seats().len(),
        names: matches::names(known),
    }
}

async fn follow(
    arena: Arena,
    MaybeMe(me): MaybeMe,
    Param(id): Param,
    Params(resume): Params<Resume>,
) -> Result<EventStream<TimelineMessage<'static>>, ApiError> {
    let known = matches::find(&arena, &id).await?;
    let own = me.and_then(|me| known.seat_of(me.member.id));
    let viewer = own.map_or(Viewer::Spectator, Viewer::Seat);
    let sight = if known.is_sealed() { Sight::Of(viewer) } else { Sight::All };
    let (id, premise) = (known.id(), premise(&known));

    let mut programme = Programme::new(&arena.registry, &premise, sight);
    if let Some(summary) = &known.summary {
        programme = programme.ended(&summary.result);
    }
    let sent =
        if resume.sight.is_none_or(|sight| sight == programme.sight) { resume.since } else { 0 };
    let session_of = |seat: Seat| Some(known.terms.as_ref()?.identity.session_ids[seat.index()]);
    let session_id = own.filter(|_| known.is_live()).and_then(session_of);
    let opening = TimelineMessage::Programme(Opening { programme, session_id }.into()).event();

    let new_reel =
        || Reel::new(Timeline::new(&arena.registry, &premise, sight), known.seats().to_vec());
    let reel = match arena.host.live(id) {
        Some(live) => live.reel(sight, new_reel),
        None => Arc::new(Mutex::new(new_reel())),
    };
    let (log, frames) = latest_log(&arena, id).await?;
    let _counted = arena.metrics.spectators.clone();
    let watcher = Watcher { arena, id, reel, log, frames, sent, has_more: true, _counted };
    let rest = stream::unfold(Some(watcher), async |watcher| {
        let mut watcher = watcher?;
        Some(match watcher.has_news().await {
            true => (watcher.steps().await?, Some(watcher)),
            false => (ending(&watcher.arena, watcher.id).await?, None),
        })
    });
    Ok(EventStream::new(stream::iter([opening]).chain(rest)))
}

struct Watcher {
    arena: Arena,
    id: Uuid,
    reel: Arc<Mutex<Reel>>,
    log: Arc<Log>,
    frames: Frames,
    sent: usize,
    has_more: bool,
    _counted: Gauge,
}

impl Watcher {
    async fn has_news(&mut self) -> bool {
        self.has_more
            || self.frames.next().await.map(|frame| self.log = frame.log.clone()).is_some()
    }

    /// `None` if the server is too busy. The page then connects again.
    async fn steps(&mut self) -> Option<sse::Event> {
        let mut reel = self.reel.clone().lock_owned().await;
        if reel.is_behind(&self.log) && reel.steps.len() <= self.sent {
            let log = self.log.clone();
            let winding = aside(&self.arena, move || {
                reel.wind(&log, LINES_AT_ONCE);
                reel
            });
            reel = winding.await.ok()?;
        }
        let unsent = reel.steps.get(self.sent..).unwrap_or_default();
        let steps = &unsent[..unsent.len().min(STEPS_AT_ONCE)];
        self.sent += steps.len();
        self.has_more = steps.len() < unsent.len() || reel.is_behind(&self.log);
        Some(TimelineMessage::Steps(Steps { steps, has_more: self.has_more }).event())
    }
}
