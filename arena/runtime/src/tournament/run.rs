//! Playing a plan on this machine: workers take blocks in turn, and one thread stores and tallies them.

use std::collections::{HashMap, VecDeque};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::sync::watch;
use uuid::Uuid;

use super::worker::Worker;
use super::{Agenda, Block, Ending, Fate, Plan, Results};
use crate::agent::Stall;
use crate::llm::Models;
use crate::lock;
use crate::play::MatchError;
use crate::record::Summary;
use crate::store::{Packed, Replies, Store, StoreError};

/// How many blocks may wait for a worker or for the store, beyond one for each worker.
const QUEUE: usize = 512;
/// Matches are gathered for this long, so that they share a commit and seldom wake the store's thread.
const GATHERING: Duration = Duration::from_millis(2);
/// How soon an idle coordinator notices that it is to stop.
const ATTENTION: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Match(MatchError),
    #[error("the results cannot be stored")]
    Store(#[from] StoreError),
    #[error("a worker cannot start")]
    Worker(#[from] std::io::Error),
}

/// Ends a tournament early, with its programs. Clones stop the same one.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    pub fn stop(&self) {
        self.0.send_replace(true);
    }

    fn is_stopped(&self) -> bool {
        *self.0.borrow()
    }
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub matches: u64,
    pub undecided_pairs: usize,
}

/// A block, and how many of its legs an earlier run has played.
type Task = (Block, usize);

enum News {
    Leg(u32, Box<Packed>),
    End(Block, Result<(), MatchError>),
}

/// Plays what is unplayed of tournament `id` on `jobs` threads. The standings do not depend on `jobs`,
/// or on how often it was resumed. If a model cut it short, the reason comes with them.
pub fn run(
    id: Uuid,
    plan: &Arc<Plan>,
    jobs: NonZeroUsize,
    mut models: Models,
    store: &mut Store,
    stop: &Stop,
    progress: impl FnMut(Progress),
) -> Result<(Results, Option<MatchError>), RunError> {
    plan.terms.store(store.connection(), id)?;
    let (replies, spent) = Replies::open(store.reopen()?, id)?;
    (models.budget, models.archive) = (plan.terms.budget, Some(Arc::new(replies) as _));
    models.charge(spent);

    let ((tasks, queue), (reports, news)) = (channel(), channel());
    let crew = &Crew { id, plan, models, queue: Mutex::new(queue), stop, is_halted: false.into() };
    let mut coordinator = Coordinator::new(id, plan, store)?;
    let ending = std::thread::scope(|scope| {
        let started = std::iter::repeat_n(reports, jobs.get()).try_for_each(|reports| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            std::thread::Builder::new()
                .spawn_scoped(scope, move || crew.work(&runtime, &reports))
                .map(drop)
        });
        let ending = started.map_err(RunError::from);
        let ending = ending
            .and_then(|()| coordinator.direct(crew, jobs.get() + QUEUE, tasks, news, progress));
        ending.inspect_err(|_| stop.stop())
    })?;
    let Coordinator { agenda, suspension, .. } = coordinator;
    let results = agenda.results(id, ending);
    if ending.is_final() {
        results.store(store.connection())?;
    }
    Ok((results, suspension))
}

/// The results of an unfinished tournament, from the matches that it has stored.
pub fn results_so_far(
    id: Uuid,
    plan: &Arc<Plan>,
    store: &mut Store,
) -> Result<Results, StoreError> {
    let mut coordinator = Coordinator::new(id, plan, store)?;
    while coordinator.next_task()?.is_some_and(|(block, _)| block.index < coordinator.first_unknown)
    {
    }
    Ok(coordinator.agenda.results(id, Ending::Unfinished))
}

/// What the workers share.
struct Crew<'a> {
    id: Uuid,
    plan: &'a Plan,
    models: Models,
    queue: Mutex<Receiver<Task>>,
    stop: &'a Stop,
    /// Whether blocks in play may be finished, but no other begun.
    is_halted: AtomicBool,
}

impl Crew<'_> {
    fn work(&self, runtime: &Runtime, reports: &Sender<News>) {
        let (mut worker, mut stopped) =
            (Worker::new(self.plan, &self.models), self.stop.0.subscribe());
        // The coordinator is gone only after an error of its own.
        let report = |news| drop(reports.send(news));
        let next =
            || lock(&self.queue).recv().ok().filter(|_| !self.is_halted.load(Ordering::Relaxed));
        while let Some((block, first)) = next() {
            let finished = |leg, packed: Packed| {
                report(News::Leg(
                    block.index,
                    Box::new(packed.in_tournament(self.id, block.index, leg)),
                ));
            };
            let played = runtime.block_on(async {
                tokio::select! {
                    biased;
                    _ = stopped.wait_for(|&stopped| stopped) => None,
                    played = worker.play(&block, first, finished) => Some(played),
                }
            });
            let Some(played) = played else { return };
            if played.as_ref().is_err_and(|error| !matches!(error, MatchError::GamePanicked { .. }))
            {
                self.is_halted.store(true, Ordering::Relaxed);
            }
            report(News::End(block, played));
        }
        if !self.stop.is_stopped() {
            runtime.block_on(worker.close());
        }
    }
}

struct Coordinator<'a> {
    id: Uuid,
    store: &'a mut Store,
    agenda: Agenda,
    /// No earlier run stored a match of this block or a later one.
    first_unknown: u32,
    /// The rest of the round.
    waiting: VecDeque<Block>,
    /// The finished legs of each block that the workers have been given.
    given: HashMap<u32, Vec<Summary>>,
    matches: u64,
    suspension: Option<MatchError>,
}

impl<'a> Coordinator<'a> {
    fn new(id: Uuid, plan: &Arc<Plan>, store: &'a mut Store) -> Result<Self, StoreError> {
        Ok(Self {
            id,
            first_unknown: store.last_block(id)?.map_or(0, |last| last + 1),
            store,
            agenda: Agenda::new(plan.clone()),
            waiting: VecDeque::new(),
            given: HashMap::new(),
            matches: 0,
            suspension: None,
        })
    }

    /// The next block that must be played. Those that are stored whole are tallied on the way.
    fn next_task(&mut self) -> Result<Option<Task>, StoreError> {
        loop {
            if self.waiting.is_empty() {
                self.waiting = self.agenda.next_round().into();
            }
            let Some(block) = self.waiting.pop_front() else { return Ok(None) };
            let is_known = block.index < self.first_unknown;
            let legs = if is_known { self.store.block(self.id, block.index)? } else { Vec::new() };
            self.matches += legs.len() as u64;
            if legs.len() < block.circle.len() {
                let task = (block, legs.len());
                self.given.insert(task.0.index, legs);
                return Ok(Some(task));
            }
            self.agenda.finish(block, Fate::Played(legs));
        }
    }

    /// Keeps up to `room` blocks with the workers, and returns once they have all gone.
    fn direct(
        &mut self,
        crew: &Crew<'_>,
        room: usize,
        tasks: Sender<Task>,
        news: Receiver<News>,
        mut progress: impl FnMut(Progress),
    ) -> Result<Ending, RunError> {
        let deadline = crew.plan.terms.until.map(|until| Instant::now() + until.time_left());
        let (mut tasks, mut is_late) = (Some(tasks), false);
        loop {
            while let Some(tasks) = tasks.as_ref().filter(|_| self.given.len() < room)
                && let Some(task) = self.next_task()?
            {
                tasks.send(task).expect("the crew holds the queue");
            }
            if !crew.stop.is_stopped()
                && deadline.is_some_and(|deadline| deadline <= Instant::now())
            {
                is_late = true;
                crew.stop.stop();
            }
            if self.given.is_empty()
                || crew.stop.is_stopped()
                || crew.is_halted.load(Ordering::Relaxed)
            {
                tasks = None;
            }
            progress(Progress {
                matches: self.matches,
                undecided_pairs: self.agenda.undecided_pairs(),
            });
            match news.recv_timeout(ATTENTION) {
                Ok(first) => {
                    std::thread::sleep(GATHERING);
                    self.hear([first].into_iter().chain(news.try_iter()).collect())?;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(self.agenda.ending().unwrap_or(match &self.suspension {
            Some(MatchError::Suspended { stall: Stall::Budget, .. }) => Ending::Budget,
            Some(_) => Ending::Outage,
            None if is_late => Ending::Until,
            None => Ending::Unfinished,
        }))
    }

    fn hear(&mut self, news: Vec<News>) -> Result<(), RunError> {
        self.store.save(news.iter().filter_map(|news| match news {
            News::Leg(_, packed) => Some(&**packed),
            News::End(..) => None,
        }))?;
        for news in news {
            match news {
                News::Leg(block, packed) => {
                    self.matches += 1;
                    self.given.entry(block).or_default().push(packed.summary);
                }
                News::End(block, played) => match (played, self.given.remove(&block.index)) {
                    (Ok(()), legs) => {
                        self.agenda.finish(block, Fate::Played(legs.unwrap_or_default()))
                    }
                    (Err(failure @ MatchError::GamePanicked { .. }), _) => {
                        self.agenda.finish(block, Fate::Failed(failure.to_string()));
                    }
                    (Err(reason @ MatchError::Suspended { .. }), _) => {
                        _ = self.suspension.get_or_insert(reason)
                    }
                    (Err(error), _) => return Err(RunError::Match(error)),
                },
            }
        }
        Ok(())
    }
}
