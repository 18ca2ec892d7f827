//! Playing a plan: a crew takes blocks in turn, and one thread stores and tallies them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use uuid::Uuid;

use super::crew::News;
use super::{Agenda, Block, Crew, Ending, Fate, Plan, Results, Setback, Shift, Stop, Task};
use crate::agent::Stall;
use crate::llm::Models;
use crate::play::MatchError;
use crate::record::Summary;
use crate::store::{Replies, Store, StoreError};

/// Matches are gathered for up to ten of these, so that they share a commit.
const GATHERING: Duration = Duration::from_millis(2);
/// How soon an idle coordinator notices that it is to stop.
const ATTENTION: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Match(MatchError),
    #[error("the results cannot be stored")]
    Store(#[from] StoreError),
    #[error("the matches cannot be handed out")]
    Worker(#[from] std::io::Error),
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub matches: u64,
    pub undecided_pairs: usize,
}

/// Plays what is unplayed of tournament `id`. The standings do not depend on the crew,
/// or on how often it was resumed. If a model cut it short, the reason comes with them.
pub fn run(
    id: Uuid,
    plan: &Arc<Plan>,
    crew: Box<dyn Crew + '_>,
    mut models: Models,
    store: &mut Store,
    stop: &Stop,
    progress: impl FnMut(Progress),
) -> Result<(Results, Option<MatchError>), RunError> {
    plan.terms.store(store.connection(), id)?;
    let (replies, spent) = Replies::open(store.reopen()?, id)?;
    (models.budget, models.archive) = (plan.terms.budget, Some(Arc::new(replies) as _));
    models.charge(spent);

    let ((tasks, queue), (reports, news)) = (unbounded_channel(), channel());
    let (shift, room) = (Shift { id, plan, models, stop, reports }, crew.room());
    let deadline = plan.terms.until.map(|until| Instant::now() + until.time_left());
    let mut coordinator = Coordinator::new(id, plan, store)?;
    let ending = std::thread::scope(|scope| {
        let working =
            std::thread::Builder::new().spawn_scoped(scope, || crew.work(shift, queue))?;
        let ending = coordinator.direct((stop, deadline), room, tasks, news, progress);
        let ending = ending.inspect_err(|_| stop.stop());
        working.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        ending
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
    while coordinator.next_task()?.is_some_and(|task| task.block.index < coordinator.first_unknown)
    {
    }
    Ok(coordinator.agenda.results(id, Ending::Unfinished))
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
                let task = Task { first_leg: legs.len(), block };
                self.given.insert(task.block.index, legs);
                return Ok(Some(task));
            }
            self.agenda.finish(block, Fate::Played(legs));
        }
    }

    /// Keeps up to `room` blocks with the workers, and returns once they have all gone.
    fn direct(
        &mut self,
        (stop, deadline): (&Stop, Option<Instant>),
        room: usize,
        tasks: UnboundedSender<Task>,
        news: Receiver<News>,
        mut progress: impl FnMut(Progress),
    ) -> Result<Ending, RunError> {
        let (mut tasks, mut is_late) = (Some(tasks), false);
        loop {
            while let Some(tasks) = tasks.as_ref().filter(|_| self.given.len() < room)
                && let Some(task) = self.next_task()?
            {
                // If the crew has gone, its reports end too.
                drop(tasks.send(task));
            }
            if !stop.is_stopped() && deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                is_late = true;
                stop.stop();
            }
            if self.given.is_empty() || stop.is_stopped() || self.suspension.is_some() {
                tasks = None;
            }
            progress(Progress {
                matches: self.matches,
                undecided_pairs: self.agenda.undecided_pairs(),
            });
            match news.recv_timeout(ATTENTION) {
                Ok(first) => self.hear(self.gather(first, &news))?,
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

    /// It stops early where the workers might run out of blocks.
    fn gather(&self, first: News, news: &Receiver<News>) -> Vec<News> {
        let mut gathered = vec![first];
        for _ in 0..10 {
            std::thread::sleep(GATHERING);
            gathered.extend(news.try_iter());
            let ended = gathered.iter().filter(|news| matches!(news, News::End(..))).count();
            if 2 * ended >= self.given.len() {
                break;
            }
        }
        gathered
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
                    (Err(Setback::Failed(why)), _) => self.agenda.finish(block, Fate::Failed(why)),
                    (Err(Setback::Halted(reason @ MatchError::Suspended { .. })), _) => {
                        self.suspension.get_or_insert(reason);
                    }
                    (Err(Setback::Halted(error)), _) => return Err(RunError::Match(error)),
                },
            }
        }
        Ok(())
    }
}
