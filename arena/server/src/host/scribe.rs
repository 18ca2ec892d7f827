//! The journal of a hosted match: it stores each move, and only then shows it.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arena_core::{Entry, Setup, Table};
use arena_runtime::play::{Archive, Gate, GateState, Journal, Log, OUTAGE, Unrecorded};
use arena_runtime::record::{Line, Summary};
use arena_runtime::store::StoreError;
use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::trail::Trail;
use super::{Frame, Live, MatchTerms};
use crate::db::matches;
use crate::{Arena, lock};

/// A quick match is shown in steps of several moves.
const FRAME_TIME: Duration = Duration::from_millis(50);

pub(super) struct Scribe {
    arena: Arena,
    setup: Setup,
    pub(super) live: Arc<Live>,
    frames: watch::Sender<Option<Arc<Frame>>>,
    next_frame: Instant,
    trail: Arc<Trail>,
}

impl Scribe {
    pub(super) fn new(arena: &Arena, setup: &Setup, terms: MatchTerms) -> (Arc<Live>, Self) {
        let trail = Arc::new(Trail::new(arena.db.clone(), terms.identity.match_id));
        let (frames, watchers) = watch::channel(None);
        let live = Arc::new(Live {
            gate: terms.gate.map(Gate::new),
            terms: Mutex::new(terms),
            frames: watchers,
            stored: 0.into(),
            spent: Mutex::default(),
            newcomer: Default::default(),
            reels: Default::default(),
            abandoned: Default::default(),
            has_ended: Default::default(),
        });
        let (arena, setup, next_frame) = (arena.clone(), setup.clone(), Instant::now());
        (live.clone(), Self { arena, setup, live, frames, next_frame, trail })
    }

    /// Takes the terms as they were stored. Of a resumed match, returns the lines in its `rows`.
    pub(super) async fn open(
        &mut self,
        terms: MatchTerms,
        rows: Option<Vec<i64>>,
    ) -> Result<Option<Vec<Line>>, StoreError> {
        lock(&self.live.terms).rated = terms.rated;
        let Some(rows) = rows else { return Ok(None) };
        let trail = self.trail.clone();
        let lines = self.arena.db.read(move |store| trail.resume(store, &rows)).await?;
        self.live.stored.store(lines.len(), Ordering::Release);
        self.count_spending(&lines).await.map_err(std::io::Error::other)?;
        Ok(Some(lines))
    }

    /// Pauses an exhibition whose models have used up their budget.
    async fn count_spending(
        &mut self,
        lines: &[impl Borrow<Line> + Sync],
    ) -> Result<(), Unrecorded> {
        for line in lines {
            match &line.borrow().entry {
                Entry::Call { call, .. } => *lock(&self.live.spent) += (&**call).into(),
                Entry::Fault { code, message, .. } if code == OUTAGE => {
                    tracing::warn!(message, "{OUTAGE}")
                }
                _ => {}
            }
        }
        let (id, is_running, from) = {
            let terms = lock(&self.live.terms);
            (
                terms.identity.match_id,
                terms.gate.is_some_and(|gate| !gate.paused),
                terms.budget_from,
            )
        };
        if is_running && self.arena.config.models.budget.is_used(from, *lock(&self.live.spent)) {
            tracing::warn!(%id, "paused, as its models have used up their budget; resuming grants another");
            self.pause().await?;
        }
        Ok(())
    }

    pub(super) fn gate(&self) -> Option<Gate> {
        self.live.gate.clone()
    }

    /// Whether someone is looking at a frame that is out of date. `Live` holds one receiver itself.
    fn owes_frame(&self) -> bool {
        let shown = self.frames.borrow().as_ref().map(|frame| frame.log.end());
        self.frames.receiver_count() > 1 && shown != Some(self.live.stored.load(Ordering::Acquire))
    }
}

#[async_trait]
impl Journal for Scribe {
    async fn update(&mut self, table: &mut dyn Table, log: &Log) -> Result<(), Unrecorded> {
        let first = self.live.stored.load(Ordering::Acquire);
        let new: Vec<_> = log.since(first).collect();
        if !new.is_empty() {
            let (id, lines) = (self.trail.match_id, arena_runtime::json(&new));
            let row = self.arena.db.write(move |db| matches::append(db, id, &lines)).await?;
            self.trail.extend(row, first);
            self.live.stored.store(log.end(), Ordering::Release);
            let count = |is: fn(&Entry) -> bool| new.iter().filter(|line| is(&line.entry)).count();
            self.arena.metrics.moves.add(count(|entry| matches!(entry, Entry::Action { .. })));
            self.arena.metrics.faults.add(count(|entry| matches!(entry, Entry::Fault { .. })));
            self.count_spending(&new).await?;
        }
        if self.owes_frame() && (self.next_frame <= Instant::now() || table.to_act().is_empty()) {
            self.frames.send_replace(Some(Arc::new(Frame::new(table, log.clone()))));
            self.next_frame = Instant::now() + FRAME_TIME;
        }
        Ok(())
    }

    async fn pause(&mut self) -> Result<(), Unrecorded> {
        let pause = |gate: &mut GateState| {
            gate.paused = true;
            Ok::<_, Infallible>(())
        };
        super::steer(&self.arena, self.live.clone(), pause).await.map(drop)
    }

    async fn wanted(&mut self) {
        while !self.owes_frame() {
            self.live.newcomer.notified().await;
        }
        sleep_until(self.next_frame).await;
    }

    fn archive(&self) -> Option<Arc<dyn Archive>> {
        Some(self.trail.clone())
    }

    async fn finish(&mut self, summary: &Summary) -> Result<(), Unrecorded> {
        let (setup, terms) = (self.setup.clone(), lock(&self.live.terms).clone());
        let (trail, summary, rows) = (self.trail.clone(), summary.clone(), self.trail.rows());
        let mut record = match self.arena.db.read(move |store| trail.fold(store, summary)).await {
            Ok(record) => record,
            // A failed write stops the server, and the match resumes at its next start.
            Err(error) => return self.arena.db.write(|_| Err(error)).await,
        };
        if let Some(leg) = terms.leg {
            record = record.in_tournament(leg.tournament, leg.block, leg.number);
        }
        self.arena.db.write(move |db| matches::finish(db, &setup, &terms, &record, &rows)).await?;
        self.arena.metrics.matches_finished.add(1);
        Ok(())
    }
}
