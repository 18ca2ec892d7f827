//! The one coordinator. It hands a tournament's blocks to an executor, and stores and counts what comes
//! back. The standings do not depend on the executor, or on how often the tournament was resumed.

use std::cmp::max_by_key;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use arena_agents::llm::Models;
use arena_agents::match_loop::MatchError;
use arena_referee::{Spend, Stall, Summary};
use arena_store::{SharedStore, StoreError, UnplayedBlock};
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use uuid::Uuid;

use crate::agenda::Agenda;
use crate::executor::Report;
use crate::purse::Purse;
use crate::replies::StoredReplies;
use crate::stored_blocks::{SoFar, StoredBlocks};
use crate::tally::BlockOutcome;
use crate::{
    Assignment, Block, Cause, Ending, Estimate, Executor, Plan, Remaining, Results, Setback, Stop,
    Task, Terms, Withdrawal,
};

/// The coordinator pauses this long, up to ten times, so that reports share a commit.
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
    Executor(#[from] std::io::Error),
}

#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub matches: u64,
    /// How many of those this run has played.
    pub new_matches: u64,
    pub remaining: Remaining,
    pub spent: Spend,
    /// Oldest first.
    pub withdrawals: &'a [Withdrawal],
}

/// A window on a running tournament, for other threads.
#[derive(Clone)]
pub struct LiveStandings {
    id: Uuid,
    agenda: Arc<Mutex<Agenda>>,
}

impl LiveStandings {
    /// The standings change only when this does.
    pub fn blocks_finished(&self) -> u64 {
        self.agenda.lock().blocks_finished()
    }

    /// Fits the ratings, which takes a while.
    pub fn results(&self) -> Results {
        let agenda = self.agenda.lock().clone();
        agenda.results(self.id, Ending::Unfinished)
    }
}

pub struct Coordinator {
    id: Uuid,
    plan: Arc<Plan>,
    store: SharedStore,
    agenda: Arc<Mutex<Agenda>>,
    /// The plan's terms, with the withdrawals and versions that have become known since.
    terms: Terms,
    stored: StoredBlocks,
    /// The rest of the round.
    waiting: VecDeque<Block>,
    /// The tasks that were found while stored blocks were counted, each with its finished legs.
    ready: VecDeque<(Task, Vec<Summary>)>,
    /// The finished legs of each block that the executor has.
    given: HashMap<u32, Vec<Summary>>,
    matches: u64,
    new_matches: u64,
    /// What the stored blocks have cost.
    stored_spend: Spend,
    purse: Option<Purse>,
    /// Whether the budget had no room for the next block.
    is_short: bool,
    suspension: Option<MatchError>,
}

/// The results of an unfinished tournament, from what it has stored.
pub fn results_so_far(
    id: Uuid,
    plan: Arc<Plan>,
    store: SharedStore,
) -> Result<Results, StoreError> {
    let (_, spent) = StoredReplies::open(store.clone(), id)?;
    Coordinator::open(id, plan, store)?.results(Ending::Unfinished, spent)
}

impl Coordinator {
    /// Takes up tournament `id`, new or not, and counts all that is stored of it.
    pub fn open(id: Uuid, plan: Arc<Plan>, store: SharedStore) -> Result<Self, StoreError> {
        let stored = StoredBlocks::open(id, store.clone())?;
        let last_stored = stored.indices.last().copied();
        let mut coordinator = Self {
            id,
            store,
            agenda: Arc::new(Agenda::new(plan.clone(), stored.indices.clone()).into()),
            stored,
            terms: plan.terms.clone(),
            purse: plan.terms.budget.map(Purse::new),
            plan,
            waiting: VecDeque::new(),
            ready: VecDeque::new(),
            given: HashMap::new(),
            matches: 0,
            new_matches: 0,
            stored_spend: Spend::default(),
            is_short: false,
            suspension: None,
        };
        while let Some((task, legs)) = coordinator.find_task()? {
            let is_new = Some(task.block.index) > last_stored;
            coordinator.ready.push_back((task, legs));
            if is_new {
                break;
            }
        }
        Ok(coordinator)
    }

    /// Has the budget go by `estimate` for the models that have not played.
    #[must_use]
    pub fn expecting(mut self, estimate: Option<&Estimate>) -> Self {
        if let Some((purse, estimate)) = self.purse.as_mut().zip(estimate) {
            purse.expect(&estimate.per_block);
        }
        self
    }

    pub fn live_standings(&self) -> LiveStandings {
        LiveStandings { id: self.id, agenda: self.agenda.clone() }
    }

    /// Has `executor` play what is unplayed. If a model cut that short, the reason comes with the results.
    pub fn run(
        mut self,
        executor: Box<dyn Executor + '_>,
        mut models: Models,
        stop: &Stop,
        progress: impl FnMut(Progress<'_>),
    ) -> Result<(Results, Option<MatchError>), RunError> {
        self.store_terms()?;
        let (replies, spent) = StoredReplies::open(self.store.clone(), self.id)?;
        models.budget = self.terms.budget;
        models.archive = Some(Arc::new(replies));
        // Workers, and earlier releases, have left only their matches to say what was spent.
        models.carry_over(max_by_key(self.stored_spend, spent, |spend| spend.calls));

        let (tasks, queue) = unbounded_channel();
        let (reporter, reports) = channel();
        let plan = self.plan.clone();
        let capacity = executor.capacity(&plan);
        let assignment = Assignment {
            id: self.id,
            plan: &plan,
            models: models.clone(),
            stop,
            reports: reporter,
        };
        let ending = std::thread::scope(|scope| {
            let executing = std::thread::Builder::new()
                .spawn_scoped(scope, || executor.run(assignment, queue))?;
            let ending = self.direct(stop, &models, capacity, tasks, &reports, progress);
            let ending = ending.inspect_err(|_| stop.interrupt());
            executing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            ending
        })?;

        let spent = models.spent();
        let results = self.results(ending, spent)?;
        if ending.is_final() || ending == Ending::Budget {
            let id = self.id;
            let stored = results.clone();
            self.store.write_now(move |store| {
                store.set_results(id, &stored)?;
                match ending {
                    // Matches may have been cut short, which a later `--resume` plays again.
                    Ending::Until | Ending::Budget => Ok(()),
                    _ => StoredReplies::close(store, id, spent),
                }
            })?;
        }
        Ok((results, self.suspension))
    }

    /// A tournament that has grown may stop before the rounds of all that it had stored, so those blocks are
    /// counted here.
    fn results(&self, ending: Ending, spent: Spend) -> Result<Results, StoreError> {
        let mut agenda = self.agenda.lock().clone();
        let ahead =
            agenda.stored_ahead().to_vec().into_iter().map(|index| self.plan.block_at(index));
        for block in self.waiting.iter().cloned().chain(ahead) {
            if let (block, SoFar::Over(outcome)) = self.stored.read(&self.plan, block)? {
                agenda.count_out_of_turn(&block, outcome);
            }
        }
        for gone in &self.terms.withdrawals {
            agenda.withdraw(gone.agent, gone.cause);
        }
        let mut results = agenda.results(self.id, ending);
        results.standings.count_spend(spent);
        Ok(results)
    }

    fn store_terms(&self) -> Result<(), StoreError> {
        let id = self.id;
        let terms = self.terms.clone();
        self.store.write_now(move |store| store.set_terms(id, &terms))
    }

    /// Keeps up to `capacity` blocks with the executor, and returns once that has gone.
    fn direct(
        &mut self,
        stop: &Stop,
        models: &Models,
        capacity: usize,
        tasks: UnboundedSender<Task>,
        reports: &Receiver<Report>,
        mut progress: impl FnMut(Progress<'_>),
    ) -> Result<Ending, RunError> {
        let deadline = self.terms.until.map(|until| Instant::now() + until.time_left());
        let mut tasks = Some(tasks);
        loop {
            while let Some(tasks) = tasks.as_ref().filter(|_| self.given.len() < capacity)
                && let Some(task) = self.next_task(models.spent())?
            {
                // If the executor has gone, its reports end too.
                drop(tasks.send(task));
            }
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                stop.call_time();
            }
            if self.given.is_empty() || stop.is_stopped() || self.suspension.is_some() {
                tasks = None;
            }
            let Self { matches, new_matches, .. } = *self;
            let remaining = self.agenda.lock().remaining(matches);
            let withdrawals = &self.terms.withdrawals;
            let spent = models.spent();
            progress(Progress { matches, new_matches, remaining, spent, withdrawals });
            match reports.recv_timeout(ATTENTION) {
                Ok(first) => self.hear(self.gather(first, reports))?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(self.agenda.lock().ending().unwrap_or(match &self.suspension {
            Some(MatchError::Suspended { stall: Stall::Budget, .. }) => Ending::Budget,
            Some(_) => Ending::Outage,
            None if stop.is_time_up() => Ending::Until,
            None if self.is_short && !stop.is_stopped() => Ending::Budget,
            None => Ending::Unfinished,
        }))
    }

    /// The next task, if there is one and the budget has room for it beside what is `spent`.
    fn next_task(&mut self, spent: Spend) -> Result<Option<Task>, StoreError> {
        let next =
            self.ready.pop_front().map_or_else(|| self.find_task(), |ready| Ok(Some(ready)))?;
        let Some((task, legs)) = next else { return Ok(None) };
        self.is_short =
            self.purse.as_mut().is_some_and(|purse| !purse.admit(&self.plan, &task.block, spent));
        if self.is_short {
            self.ready.push_front((task, legs));
            return Ok(None);
        }
        self.given.insert(task.block.index, legs);
        Ok(Some(task))
    }

    /// The next block that must be played, and its finished legs. Those that an earlier run dealt with are
    /// counted on the way.
    fn find_task(&mut self) -> Result<Option<(Task, Vec<Summary>)>, StoreError> {
        loop {
            if self.waiting.is_empty() {
                self.waiting = self.agenda.lock().next_round().into();
            }
            let Some(block) = self.waiting.pop_front() else { return Ok(None) };
            let (begun, legs) = match self.stored.read(&self.plan, block)? {
                (block, SoFar::Over(outcome)) => {
                    if let BlockOutcome::Played(legs) = &outcome {
                        self.matches += legs.len() as u64;
                        let seats = legs.iter().flat_map(|leg| &leg.header.seats);
                        self.stored_spend += seats.map(|seat| seat.spend).sum();
                    }
                    self.count(block, outcome);
                    continue;
                }
                (block, SoFar::Begun(legs)) => (block, legs),
            };
            self.matches += legs.len() as u64;
            let block = self.without_withdrawn(&begun);
            let is_short = block.entrants().count() < begun.entrants().count();
            let task = self.agenda.lock().task(block, legs.len());
            if is_short && !(legs.is_empty() && task.is_wanted_among(&task.block)) {
                self.count(task.block, BlockOutcome::Skipped { legs_played: legs.len() });
                continue;
            }
            return Ok(Some((task, legs)));
        }
    }

    fn count(&mut self, block: Block, outcome: BlockOutcome) {
        if let (Some(purse), BlockOutcome::Played(legs)) = (&mut self.purse, &outcome) {
            purse.learn(&self.plan, &block, legs);
        }
        self.agenda.lock().finish(block, outcome);
    }

    /// `block` with fillers for its withdrawn entrants. The agenda learns of those here, so that it
    /// counts all that they had played, even in a tournament that is only being shown again.
    fn without_withdrawn(&self, block: &Block) -> Block {
        let withdrawal = |agent| self.terms.withdrawals.iter().find(|gone| gone.agent == agent);
        for gone in block.entrants().filter_map(withdrawal) {
            self.agenda.lock().withdraw(gone.agent, gone.cause);
        }
        block.without(|agent, _| withdrawal(agent).is_some())
    }

    fn withdraw(&mut self, withdrawal: Withdrawal) -> Result<(), StoreError> {
        if self.terms.withdrawals.iter().all(|gone| gone.agent != withdrawal.agent) {
            self.terms.withdrawals.push(withdrawal);
            self.store_terms()?;
        }
        Ok(())
    }

    /// Whether each program in a match was the entrant's one version. Workers on other machines have
    /// their own copies, and then the first match to come in says which version that is.
    fn check_versions(&mut self, summary: &Summary) -> Result<bool, StoreError> {
        for seat in summary.header.seats.iter().filter(|seat| seat.version.is_some()) {
            let agents = &mut self.terms.agents;
            let Some(agent) = agents.iter().position(|agent| agent.name() == seat.agent) else {
                continue;
            };
            if agents[agent].version.is_none() {
                agents[agent].version.clone_from(&seat.version);
                self.store_terms()?;
            } else if agents[agent].version != seat.version {
                let explanation = format!(
                    "Two workers have different files for {}, and two versions are never pooled.",
                    seat.agent
                );
                self.withdraw(Withdrawal { agent, cause: Cause::OtherVersion, explanation })?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Collects more reports, but stops before the executor could run out of blocks.
    fn gather(&self, first: Report, reports: &Receiver<Report>) -> Vec<Report> {
        let mut gathered = vec![first];
        for _ in 0..10 {
            std::thread::sleep(GATHERING);
            gathered.extend(reports.try_iter());
            let ended = gathered.iter().filter(|report| matches!(report, Report::End(..))).count();
            if 2 * ended >= self.given.len() {
                break;
            }
        }
        gathered
    }

    fn hear(&mut self, reports: Vec<Report>) -> Result<(), RunError> {
        let mut accepted = Vec::with_capacity(reports.len());
        for report in reports {
            match &report {
                Report::Match(_, packed) if !self.check_versions(&packed.summary)? => {}
                _ => accepted.push(report),
            }
        }
        for report in self.store_reports(accepted)? {
            match report {
                Report::Match(block, packed) => self.add_leg(block, packed.summary),
                Report::StoredMatch(block, summary) => self.add_leg(block, *summary),
                Report::End(block, ending) => self.end_block(block, ending)?,
            }
        }
        Ok(())
    }

    /// Stores the reports in one commit, and hands them back. A hosted block that is reported as failed
    /// is stored as unplayed, since its entrants have seen its deal.
    fn store_reports(&self, reports: Vec<Report>) -> Result<Vec<Report>, StoreError> {
        let id = self.id;
        let is_hosted = self.terms.is_hosted();
        self.store.write_now(move |store| {
            for report in &reports {
                let (block, failure) = match report {
                    Report::Match(_, packed) => {
                        match is_hosted {
                            true => store.insert_workers_match(packed)?,
                            false => store.insert_match(packed)?,
                        }
                        continue;
                    }
                    Report::End(block, Err(Setback::Deserted)) => (block, None),
                    Report::End(block, Err(Setback::Failed(why))) if is_hosted => {
                        (block, Some(why.clone()))
                    }
                    Report::StoredMatch(..) | Report::End(..) => continue,
                };
                let unplayed = UnplayedBlock { present: block.entrants().collect(), failure };
                store.insert_unplayed_block(id, block.index, &unplayed)?;
            }
            Ok(reports)
        })
    }

    fn add_leg(&mut self, block: u32, summary: Summary) {
        self.matches += 1;
        self.new_matches += 1;
        self.given.entry(block).or_default().push(summary);
    }

    fn end_block(&mut self, block: Block, ending: Result<(), Setback>) -> Result<(), RunError> {
        let legs = self.given.remove(&block.index).unwrap_or_default();
        self.purse.iter_mut().for_each(|purse| purse.release(&block));
        match ending {
            Ok(()) if legs.len() == block.seating.legs() => {
                self.count(block, BlockOutcome::Played(legs))
            }
            // A block that ends without all its legs had another version of an entrant in some.
            Ok(()) | Err(Setback::Deserted) => self.skip(&block, legs.len()),
            Err(Setback::Withdrawn(withdrawal)) => {
                self.withdraw(withdrawal)?;
                // The others can still play a block that had not begun.
                if legs.is_empty() {
                    self.waiting.push_front(block)
                } else {
                    self.skip(&block, legs.len())
                }
            }
            Err(Setback::Failed(why)) => self.count(block, BlockOutcome::Failed(why)),
            Err(Setback::Halted(reason @ MatchError::Suspended { .. })) => {
                self.suspension.get_or_insert(reason);
            }
            Err(Setback::Halted(error)) => return Err(RunError::Match(error)),
        }
        Ok(())
    }

    fn skip(&mut self, block: &Block, legs_played: usize) {
        self.count(self.without_withdrawn(block), BlockOutcome::Skipped { legs_played });
    }
}
