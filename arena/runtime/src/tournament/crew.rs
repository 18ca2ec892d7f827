//! Whoever plays the blocks that a coordinator hands out, and the threads that do so on this machine.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;

use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};
use uuid::Uuid;

use super::worker::Worker;
use super::{Block, Plan, Withdrawal};
use crate::llm::Models;
use crate::lock;
use crate::play::MatchError;
use crate::store::Packed;

/// How many blocks may wait for a thread or for the store, beyond one for each thread.
const QUEUE: usize = 512;

/// Ends a tournament early, with its programs. Clones stop the same one.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    pub fn stop(&self) {
        self.0.send_replace(true);
    }

    pub fn is_stopped(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn stopped(&self) {
        let _ = self.0.subscribe().wait_for(|&stopped| stopped).await;
    }
}

pub struct Task {
    pub block: Block,
    /// An earlier run has played the legs before this one.
    pub first_leg: usize,
}

/// Why a block has no result.
#[derive(Debug)]
pub enum Setback {
    /// It counts for nobody, and the rest go on.
    Failed(String),
    /// One of its entrants cannot play on. The others do.
    Withdrawn(Withdrawal),
    /// No other block should begin.
    Halted(MatchError),
}

impl From<MatchError> for Setback {
    fn from(error: MatchError) -> Self {
        match error {
            MatchError::GamePanicked { .. } => Self::Failed(error.to_string()),
            other => Self::Halted(other),
        }
    }
}

pub(super) enum News {
    Leg(u32, Box<Packed>),
    End(Block, Result<(), Setback>),
}

/// What a crew is given for one run of a tournament.
pub struct Shift<'a> {
    pub id: Uuid,
    pub plan: &'a Plan,
    pub models: Models,
    pub stop: &'a Stop,
    pub(super) reports: Sender<News>,
}

impl Shift<'_> {
    /// The coordinator is gone only after an error of its own, so this cannot fail.
    pub fn report_leg(&self, block: &Block, leg: u32, packed: Packed) {
        let packed = packed.in_tournament(self.id, block.index, leg);
        drop(self.reports.send(News::Leg(block.index, packed.into())));
    }

    pub fn report_end(&self, block: Block, ending: Result<(), Setback>) {
        drop(self.reports.send(News::End(block, ending)));
    }
}

/// They come in the order of their blocks.
pub type Tasks = mpsc::UnboundedReceiver<Task>;

pub trait Crew: Send {
    /// How many unfinished blocks it takes.
    fn room(&self) -> usize;

    /// Reports each task's legs in order and then its end, once, until the tasks end or it is stopped.
    fn work(self: Box<Self>, shift: Shift<'_>, tasks: Tasks) -> io::Result<()>;
}

/// So many threads, each of which plays one match at a time.
pub struct Threads(pub NonZeroUsize);

impl Crew for Threads {
    fn room(&self) -> usize {
        self.0.get() + QUEUE
    }

    fn work(self: Box<Self>, shift: Shift<'_>, tasks: Tasks) -> io::Result<()> {
        let queue = &Queue {
            tasks: Mutex::new(tasks),
            is_halted: false.into(),
            withdrawals: Mutex::default(),
        };
        let shift = &shift;
        std::thread::scope(|scope| {
            let start = |_| {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
                let thread = std::thread::Builder::new();
                thread.spawn_scoped(scope, move || queue.play(shift, &runtime)).map(drop)
            };
            (0..self.0.get()).try_for_each(start).inspect_err(|_| shift.stop.stop())
        })
    }
}

struct Queue {
    tasks: Mutex<Tasks>,
    /// Whether blocks in play may be finished, but no other begun.
    is_halted: AtomicBool,
    /// The blocks that were queued for these entrants are handed back untried.
    withdrawals: Mutex<Vec<Withdrawal>>,
}

impl Queue {
    fn withdrawal_from(&self, block: &Block) -> Option<Withdrawal> {
        let is_seated = |gone: &&Withdrawal| block.entrants().any(|agent| agent == gone.agent);
        lock(&self.withdrawals).iter().find(is_seated).cloned()
    }

    fn play(&self, shift: &Shift<'_>, runtime: &Runtime) {
        let mut worker = Worker::new(shift.plan, &shift.models);
        let is_open = |_: &Task| !self.is_halted.load(Ordering::Relaxed);
        let next = || lock(&self.tasks).blocking_recv().filter(is_open);
        while let Some(task) = next() {
            if let Some(withdrawal) = self.withdrawal_from(&task.block) {
                shift.report_end(task.block, Err(Setback::Withdrawn(withdrawal)));
                continue;
            }
            let finished = |leg, packed| shift.report_leg(&task.block, leg, packed);
            let ending = runtime.block_on(async {
                tokio::select! {
                    biased;
                    () = shift.stop.stopped() => None,
                    played = worker.play(&task, finished) => Some(played),
                }
            });
            let Some(ending) = ending else { return };
            match &ending {
                Err(Setback::Halted(_)) => self.is_halted.store(true, Ordering::Relaxed),
                Err(Setback::Withdrawn(withdrawal)) => {
                    lock(&self.withdrawals).push(withdrawal.clone())
                }
                _ => {}
            }
            shift.report_end(task.block, ending);
        }
        if !shift.stop.is_stopped() {
            runtime.block_on(worker.close());
        }
    }
}
