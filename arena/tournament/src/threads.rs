//! The executor of this machine.

use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::runtime::Runtime;

use crate::{Assignment, Block, BlockRunner, Executor, Plan, Setback, Task, Tasks, Withdrawal};

/// How many blocks may wait for a thread or for the store, beyond one for each thread.
const QUEUE: usize = 512;

/// So many threads, each of which plays one match at a time.
pub struct Threads(pub NonZeroUsize);

impl Executor for Threads {
    fn capacity(&self, _: &Plan) -> usize {
        self.0.get() + QUEUE
    }

    fn run(self: Box<Self>, assignment: Assignment<'_>, tasks: Tasks) -> io::Result<()> {
        let queue = &Queue {
            tasks: Mutex::new(tasks),
            is_halted: false.into(),
            withdrawals: Mutex::default(),
        };
        let assignment = &assignment;
        std::thread::scope(|scope| {
            let start = |_| {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
                let thread = std::thread::Builder::new();
                thread.spawn_scoped(scope, move || queue.play(assignment, &runtime)).map(drop)
            };
            (0..self.0.get()).try_for_each(start).inspect_err(|_| assignment.stop.interrupt())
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
        self.withdrawals.lock().iter().find(is_seated).cloned()
    }

    fn play(&self, assignment: &Assignment<'_>, runtime: &Runtime) {
        let mut runner = BlockRunner::new(assignment.plan, &assignment.models);
        let is_open = |_: &Task| !self.is_halted.load(Ordering::Relaxed);
        let next = || self.tasks.lock().blocking_recv().filter(is_open);
        while let Some(task) = next() {
            if let Some(withdrawal) = self.withdrawal_from(&task.block) {
                assignment.report_end(task.block, Err(Setback::Withdrawn(withdrawal)));
                continue;
            }
            let finished = |leg, packed| assignment.report_match(&task.block, leg, packed);
            let ending = runtime.block_on(async {
                tokio::select! {
                    biased;
                    () = assignment.stop.stopped() => None,
                    played = runner.play(&task.block, task.first_leg, finished) => Some(played),
                }
            });
            let Some(ending) = ending else { return };
            match &ending {
                Err(Setback::Halted(_)) => self.is_halted.store(true, Ordering::Relaxed),
                Err(Setback::Withdrawn(withdrawal)) => {
                    self.withdrawals.lock().push(withdrawal.clone())
                }
                _ => {}
            }
            assignment.report_end(task.block, ending);
        }
        if !assignment.stop.is_stopped() {
            runtime.block_on(runner.close());
        }
    }
}
