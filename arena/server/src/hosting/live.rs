//! What others can see of a match while it is played.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use arena_agents::llm::Budget;
use arena_agents::match_loop::Gate;
use arena_core::{Settings, Viewer};
use arena_engine::Table;
use arena_protocol::Json;
use arena_referee::{Cursor, GateState, Log, Spend};
use arena_store::{HostedMatch, SharedStore, StoreError};
use parking_lot::Mutex;
use tokio::sync::{Notify, SetOnce, watch};
use tokio::time::{Instant, timeout_at};

/// One stored moment of a match.
pub struct Frame {
    pub turn: u32,
    /// The spectator's view.
    pub state: Json,
    /// The whole log, secrets and all. Read it through a [`Cursor`].
    pub log: Arc<Log>,
    /// The frame as it was written for a spectator who wanted the events from this `seq` on, and
    /// where that left them. Most spectators want the same.
    pub(crate) written: tokio::sync::Mutex<Vec<(u64, Arc<str>, Cursor)>>,
}

impl Frame {
    pub(crate) fn new(table: &Table, log: Log) -> Self {
        // A game that fails a spectator can still be played.
        let state = table.view(Viewer::Spectator).unwrap_or_else(|failure| {
            tracing::error!(%failure, "a game has no view for spectators");
            Json::of(&Settings::new())
        });
        Self { turn: table.turn(), state, log: log.into(), written: Default::default() }
    }
}

/// The frames that are still to come.
#[derive(Default)]
pub struct Frames(Option<watch::Receiver<Option<Arc<Frame>>>>);

impl Frames {
    /// The latest frame once there is a new one, or `None` when the match is no longer in play.
    /// Nothing is lost if the future is dropped.
    pub async fn next(&mut self) -> Option<Arc<Frame>> {
        let frames = self.0.as_mut()?;
        frames.changed().await.ok()?;
        frames.borrow_and_update().clone()
    }
}

pub(crate) struct LiveMatch {
    pub(crate) hosted: Mutex<HostedMatch>,
    pub(super) gate: Option<Gate>,
    /// Frames are made only while someone looks, and only the latest is kept. So nobody who looks,
    /// however slowly, holds up the match.
    frames: watch::Receiver<Option<Arc<Frame>>>,
    /// How many lines of the log are stored.
    pub(super) lines_stored: AtomicUsize,
    pub(super) last_stored: Mutex<Instant>,
    pub(super) spent: Mutex<Spend>,
    /// It is sent to after each change of the gate has been stored.
    pub(crate) steerings: watch::Sender<()>,
    /// It tells the match that someone has begun to look.
    pub(super) newcomer: Notify,
    /// Why the match is to be void, or nothing while it is wanted.
    pub(super) abandoned: SetOnce<&'static str>,
    /// Whether it ended with a result, or nothing while it is in play.
    pub(crate) has_result: SetOnce<bool>,
}

impl LiveMatch {
    pub(super) fn new(hosted: HostedMatch, frames: watch::Receiver<Option<Arc<Frame>>>) -> Self {
        Self {
            gate: hosted.gate.map(Gate::new),
            hosted: hosted.into(),
            frames,
            lines_stored: 0.into(),
            last_stored: Instant::now().into(),
            spent: Mutex::default(),
            steerings: watch::Sender::new(()),
            newcomer: Notify::new(),
            abandoned: SetOnce::new(),
            has_result: SetOnce::new(),
        }
    }

    /// Makes the match void and returns true, unless its last move was played first.
    pub(crate) async fn abandon(&self, reason: &'static str) -> bool {
        let _ = self.abandoned.set(reason);
        !*self.has_result.wait().await
    }

    /// Makes the match void once nothing has happened in it for `limit`.
    pub(super) async fn abandon_once_idle(self: Arc<Self>, limit: Duration) {
        let deadline = || *self.last_stored.lock() + limit;
        while timeout_at(deadline(), self.has_result.wait()).await.is_err() {
            if deadline() <= Instant::now() {
                self.abandon("nobody moved in it for too long").await;
            }
        }
    }

    /// Changes the gate and stores it, unless `change` refuses. Returns `None` if the match has no gate.
    pub(super) async fn steer<E: Send + 'static>(
        self: Arc<Self>,
        store: &SharedStore,
        budget: Budget,
        change: impl FnOnce(&mut GateState) -> Result<(), E> + Send + 'static,
    ) -> Result<Option<Result<(), E>>, StoreError> {
        let steerings = self.steerings.clone();
        let stored = store.write(move |store| {
            let spent = *self.spent.lock();
            let mut hosted = self.hosted.lock();
            let (Some(gate), Some(was)) = (&self.gate, hosted.gate) else { return Ok(None) };
            let mut state = was;
            if let Err(refusal) = change(&mut state) {
                return Ok(Some(Err(refusal)));
            }
            // To resume a match that its budget has paused is to grant it another.
            if was.paused && !state.paused && budget.is_used(hosted.budget_from, spent) {
                hosted.budget_from = spent;
            }
            hosted.gate = Some(state);
            hosted.held_for.take_if(|_| !state.paused);
            gate.set(state);
            store.update_hosted(&hosted).map(|()| Some(Ok(())))
        });
        stored.await.inspect(|_| steerings.send_replace(()))
    }

    /// The match as it is now, and the frames that follow; or `None` if it has ended.
    pub(crate) async fn watch(&self) -> Option<(Arc<Frame>, Frames)> {
        let mut frames = self.frames.clone();
        let stored = self.lines_stored.load(Ordering::Acquire);
        self.newcomer.notify_one();
        let is_current = |frame: &Option<Arc<Frame>>| {
            frame.as_ref().is_some_and(|frame| frame.log.end() >= stored)
        };
        let frame = frames.wait_for(is_current).await.ok()?.clone()?;
        Some((frame, Frames(Some(frames))))
    }
}
