//! What others can see of a match while it is played.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use arena_core::{Table, Viewer};
use arena_protocol::Json;
use arena_runtime::llm::Spend;
use arena_runtime::play::{Cursor, Gate, Log, Sight};
use tokio::sync::{Notify, SetOnce, watch};

use super::{MatchTerms, Reel};
use crate::lock;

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
    pub(crate) fn new(table: &dyn Table, log: Log) -> Self {
        Self {
            turn: table.turn(),
            state: table.view(Viewer::Spectator),
            log: log.into(),
            written: Default::default(),
        }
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

pub(crate) struct Live {
    pub(crate) terms: Mutex<MatchTerms>,
    pub(crate) gate: Option<Gate>,
    /// Frames are made only while someone looks, and only the latest is kept. So nobody who looks,
    /// however slowly, holds up the match.
    pub(super) frames: watch::Receiver<Option<Arc<Frame>>>,
    /// How many lines of the log are stored.
    pub(super) stored: AtomicUsize,
    pub(super) spent: Mutex<Spend>,
    pub(super) newcomer: Notify,
    /// Each lasts only while someone watches it.
    pub(super) reels: Mutex<Vec<(Sight, Weak<tokio::sync::Mutex<Reel>>)>>,
    /// Why it is to be void.
    pub(super) abandoned: SetOnce<&'static str>,
    pub(crate) has_ended: SetOnce<()>,
}

impl Live {
    /// Makes the match void, unless it ends first.
    pub(crate) async fn abandon(&self, reason: &'static str) {
        let _ = self.abandoned.set(reason);
        self.has_ended.wait().await;
    }

    pub(crate) fn reel(
        &self,
        sight: Sight,
        new: impl Fn() -> Reel,
    ) -> Arc<tokio::sync::Mutex<Reel>> {
        let mut reels = lock(&self.reels);
        reels.retain(|(_, reel)| reel.strong_count() > 0);
        let shared =
            reels.iter().filter(|(of, _)| *of == sight).find_map(|(_, reel)| reel.upgrade());
        shared.unwrap_or_else(|| {
            let reel = Arc::new(new().into());
            reels.push((sight, Arc::downgrade(&reel)));
            reel
        })
    }

    /// The match as it is now, and the frames that follow; or `None` if it has ended.
    pub(crate) async fn watch(&self) -> Option<(Arc<Frame>, Frames)> {
        let (mut frames, stored) = (self.frames.clone(), self.stored.load(Ordering::Acquire));
        self.newcomer.notify_one();
        let is_current = |frame: &Option<Arc<Frame>>| {
            frame.as_ref().is_some_and(|frame| frame.log.end() >= stored)
        };
        let frame = frames.wait_for(is_current).await.ok()?.clone()?;
        Some((frame, Frames(Some(frames))))
    }
}
