//! What others can see of a match while it is played.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use arena_core::{Table, Viewer};
use arena_protocol::Json;
use arena_runtime::play::{Cursor, Gate, Log};
use tokio::sync::{Notify, watch};

use super::Terms;

/// One stored moment of a match.
pub(crate) struct Frame {
    pub(crate) turn: u32,
    /// The spectator's view.
    pub(crate) state: Json,
    /// The whole log, secrets and all. Read it through a [`Cursor`].
    pub(crate) log: Log,
    /// The frame as it was written for a spectator who wanted the events from this `seq` on, and
    /// where that left them. Most spectators want the same.
    pub(crate) written: tokio::sync::Mutex<Vec<(u64, Arc<str>, Cursor)>>,
}

impl Frame {
    pub(crate) fn new(table: &dyn Table, log: Log) -> Self {
        Self {
            turn: table.turn(),
            state: table.view(Viewer::Spectator),
            log,
            written: Default::default(),
        }
    }
}

pub(crate) struct Live {
    pub(crate) terms: Mutex<Terms>,
    pub(super) gate: Option<Gate>,
    /// Frames are made only while someone looks, and only the latest is kept. So nobody who looks,
    /// however slowly, holds up the match.
    pub(super) frames: watch::Receiver<Option<Arc<Frame>>>,
    /// How many lines of the log are stored.
    pub(super) stored: AtomicUsize,
    pub(super) newcomer: Notify,
}

impl Live {
    /// The match as it is now, and the frames that follow; or `None` if it has ended.
    pub(crate) async fn watch(&self) -> Option<(Arc<Frame>, watch::Receiver<Option<Arc<Frame>>>)> {
        let (mut frames, stored) = (self.frames.clone(), self.stored.load(Ordering::Acquire));
        self.newcomer.notify_one();
        let is_current = |frame: &Option<Arc<Frame>>| {
            frame.as_ref().is_some_and(|frame| frame.log.end() >= stored)
        };
        let frame = frames.wait_for(is_current).await.ok()?.clone()?;
        Some((frame, frames))
    }
}
