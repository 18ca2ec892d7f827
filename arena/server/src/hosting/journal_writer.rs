//! The journal of a hosted match: it stores each move, and only then shows it.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use arena_agents::llm::Budget;
use arena_agents::match_loop::{Journal, Unrecorded};
use arena_engine::{Entry, Setup, Table};
use arena_referee::{Archive, GateState, Log, OUTAGE, Summary, to_json};
use arena_store::{Hold, HostedMatch, Score, SharedStore, StoreError};
use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::journal_reader::JournalReader;
use super::{Frame, LiveMatch};
use crate::metrics::Metrics;

/// A quick match is shown in steps of several moves.
const FRAME_TIME: Duration = Duration::from_millis(50);

pub(super) struct JournalWriter {
    store: SharedStore,
    metrics: Arc<Metrics>,
    /// What the match's models may spend before it is paused.
    budget: Budget,
    setup: Setup,
    pub(super) live: Arc<LiveMatch>,
    frames: watch::Sender<Option<Arc<Frame>>>,
    next_frame: Instant,
    reader: Arc<JournalReader>,
}

impl JournalWriter {
    pub(super) fn new(
        store: SharedStore,
        metrics: Arc<Metrics>,
        budget: Budget,
        setup: Setup,
        hosted: HostedMatch,
    ) -> Self {
        let reader = Arc::new(JournalReader::new(store.clone(), hosted.header.match_id));
        let (frames, viewers) = watch::channel(None);
        let live = Arc::new(LiveMatch::new(hosted, viewers));
        Self { store, metrics, budget, setup, live, frames, next_frame: Instant::now(), reader }
    }

    /// Reads the log that an earlier server left in `rows`.
    pub(super) async fn resume(&mut self, rows: Vec<i64>) -> Result<Log, StoreError> {
        let reader = self.reader.clone();
        let live = self.live.clone();
        let reading = self.store.read(move |store| {
            let mut log = Log::new(live.hosted.lock().header.started_at);
            reader.resume(store, &rows, &mut log)?;
            for line in log.lines() {
                if let Entry::Call { call, .. } = &line.entry {
                    *live.spent.lock() += (&**call).into();
                }
            }
            Ok(log)
        });
        let log = reading.await?;
        self.live.lines_stored.store(log.end(), Ordering::Release);
        self.check_budget().await.map(|()| log)
    }

    /// Counts an entry that has just been stored.
    fn count(&self, entry: &Entry) {
        match entry {
            Entry::Action { .. } => drop(self.metrics.moves.inc()),
            Entry::Answer { micros, .. } => {
                self.metrics.answer_seconds.observe(*micros as f64 / 1e6)
            }
            Entry::Call { call, .. } => *self.live.spent.lock() += (&**call).into(),
            Entry::Fault { code, message, .. } => {
                self.metrics.faults.inc();
                if code == OUTAGE {
                    tracing::warn!(message, "{OUTAGE}");
                }
            }
            Entry::Event { .. } | Entry::Talk { .. } | Entry::Thought { .. } => {}
        }
    }

    /// Pauses a match whose models have used up their budget.
    async fn check_budget(&self) -> Result<(), StoreError> {
        let spent = *self.live.spent.lock();
        let is_over_budget = |hosted: &HostedMatch| {
            hosted.gate.is_some_and(|gate| !gate.paused)
                && self.budget.is_used(hosted.budget_from, spent)
        };
        if is_over_budget(&self.live.hosted.lock()) {
            let id = self.reader.match_id;
            tracing::warn!(%id, "paused, as its models have used up their budget; resuming grants another");
            self.close_gate(Hold::Budget).await?;
        }
        Ok(())
    }

    async fn close_gate(&self, why: Hold) -> Result<(), StoreError> {
        self.live.hosted.lock().held_for = Some(why);
        let pause = |gate: &mut GateState| {
            gate.paused = true;
            Ok::<_, Infallible>(())
        };
        self.live.clone().steer(&self.store, self.budget, pause).await.map(drop)
    }

    async fn store_new_lines(&self, log: &Log) -> Result<(), StoreError> {
        let first = self.live.lines_stored.load(Ordering::Acquire);
        let new: Vec<_> = log.since(first).collect();
        if new.is_empty() {
            return Ok(());
        }
        let id = self.reader.match_id;
        let lines = to_json(&new);
        let began = Instant::now();
        let row = self.store.write(move |store| store.append_to_journal(id, &lines)).await?;
        self.metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
        self.reader.add_row(row, first);
        self.live.lines_stored.store(log.end(), Ordering::Release);
        *self.live.last_stored.lock() = Instant::now();
        new.iter().for_each(|line| self.count(&line.entry));
        self.check_budget().await
    }

    async fn store_result(&self, summary: Summary) -> Result<(), StoreError> {
        let HostedMatch { rated, leg, .. } = *self.live.hosted.lock();
        let seats = arena_core::SeatSet::all(self.setup.seats()).iter();
        let score = |seat| {
            let (total, weight) = self.setup.score(&summary.result, seat);
            let luck = self.setup.luck(&summary.result, summary.analysis.as_ref(), seat);
            Score { total, luck, weight }
        };
        let scores: Option<Vec<_>> = rated.then(|| seats.map(score).collect());
        let rows = self.reader.row_numbers();
        let packing = self.store.read(move |store| Ok((store.pack_journal(summary, &rows)?, rows)));
        let (mut packed, rows) = match packing.await {
            Ok(packed) => packed,
            Err(damage @ StoreError::Damaged(_)) => return Err(damage),
            // A failed write stops the server, and the match resumes at its next start.
            Err(error) => return self.store.write(|_| Err(error)).await,
        };
        if let Some(leg) = leg {
            packed = packed.in_tournament(leg.tournament, leg.block, leg.number);
        }
        self.store
            .write(move |store| store.finish_match(&packed, &rows, scores.as_deref()))
            .await?;
        self.metrics.matches_finished.inc();
        Ok(())
    }

    /// Whether someone is looking at a frame that is out of date. `LiveMatch` holds one receiver itself.
    fn owes_frame(&self) -> bool {
        let shown = || self.frames.borrow().as_ref().map(|frame| frame.log.end());
        self.frames.receiver_count() > 1
            && shown() != Some(self.live.lines_stored.load(Ordering::Acquire))
    }
}

fn unrecorded(error: StoreError) -> Unrecorded {
    Unrecorded(error.to_string())
}

#[async_trait]
impl Journal for JournalWriter {
    async fn update(&mut self, table: &mut Table, log: &Log) -> Result<(), Unrecorded> {
        self.store_new_lines(log).await.map_err(unrecorded)?;
        if self.owes_frame() && (self.next_frame <= Instant::now() || table.to_act().is_empty()) {
            let mut log = log.clone();
            log.leave_to(self.reader.clone());
            self.frames.send_replace(Some(Arc::new(Frame::new(table, log))));
            self.next_frame = Instant::now() + FRAME_TIME;
        }
        Ok(())
    }

    async fn pause(&mut self) -> Result<(), Unrecorded> {
        self.close_gate(Hold::Provider).await.map_err(unrecorded)
    }

    async fn wanted(&mut self) {
        while !self.owes_frame() {
            self.live.newcomer.notified().await;
        }
        sleep_until(self.next_frame).await;
    }

    fn archive(&self) -> Option<Arc<dyn Archive>> {
        Some(self.reader.clone())
    }

    async fn finish(&mut self, summary: &Summary) -> Result<(), Unrecorded> {
        self.store_result(summary.clone()).await.map_err(unrecorded)
    }
}
