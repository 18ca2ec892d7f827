//! The one thread that hands a tournament's blocks to its crew, and stores and tallies what comes back.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;
use uuid::Uuid;

use super::crew::News;
use super::{
    Agenda, Block, Cause, Ending, Fate, Plan, Results, Setback, Stop, Task, Terms, Withdrawal,
};
use crate::agent::Stall;
use crate::play::MatchError;
use crate::record::Summary;
use crate::store::{Store, StoreError};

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
pub struct Progress<'a> {
    pub matches: u64,
    pub undecided_pairs: usize,
    /// Oldest first.
    pub withdrawals: &'a [Withdrawal],
}

pub(super) struct Coordinator<'a> {
    id: Uuid,
    store: &'a mut Store,
    agenda: Agenda,
    /// The plan's, with the withdrawals and versions that have become known since.
    terms: Terms,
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
    pub(super) fn new(
        id: Uuid,
        plan: &Arc<Plan>,
        store: &'a mut Store,
    ) -> Result<Self, StoreError> {
        Ok(Self {
            id,
            first_unknown: store.last_block(id)?.map_or(0, |last| last + 1),
            store,
            agenda: Agenda::new(plan.clone()),
            terms: plan.terms.clone(),
            waiting: VecDeque::new(),
            given: HashMap::new(),
            matches: 0,
            suspension: None,
        })
    }

    pub(super) fn count_stored_blocks(&mut self) -> Result<(), StoreError> {
        while self.next_task()?.is_some_and(|task| task.block.index < self.first_unknown) {}
        Ok(())
    }

    /// The results and, if a model cut the tournament short, why.
    pub(super) fn conclude(mut self, ending: Ending) -> (Results, Option<MatchError>) {
        for gone in &self.terms.withdrawals {
            self.agenda.withdraw(gone.agent, gone.cause);
        }
        (self.agenda.results(self.id, ending), self.suspension)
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
            // An earlier run may have given a withdrawn entrant's seat to a filler.
            let begun = block.without(|agent, seat| {
                legs.first()
                    .is_some_and(|leg| leg.seats[seat].agent != self.terms.agents[agent].name())
            });
            if legs.len() == block.circle.len() {
                self.agenda.finish(begun, Fate::Played(legs));
                continue;
            }
            let block = self.without_withdrawn(&begun);
            let is_short = block.entrants().count() < begun.entrants().count();
            if is_short && !(legs.is_empty() && self.agenda.wants(&block)) {
                self.agenda.finish(block, Fate::Skipped);
                continue;
            }
            let task = Task { first_leg: legs.len(), block };
            self.given.insert(task.block.index, legs);
            return Ok(Some(task));
        }
    }

    /// `block` with fillers for its withdrawn entrants. The agenda learns of those here, so that it
    /// counts all that they had played, even in a tournament that is only being shown again.
    fn without_withdrawn(&mut self, block: &Block) -> Block {
        let withdrawal = |agent| self.terms.withdrawals.iter().find(|gone| gone.agent == agent);
        for gone in block.entrants().filter_map(withdrawal) {
            self.agenda.withdraw(gone.agent, gone.cause);
        }
        block.without(|agent, _| withdrawal(agent).is_some())
    }

    fn withdraw(&mut self, withdrawal: Withdrawal) -> Result<(), StoreError> {
        if self.terms.withdrawals.iter().all(|gone| gone.agent != withdrawal.agent) {
            self.terms.withdrawals.push(withdrawal);
            self.terms.store(self.store.connection(), self.id)?;
        }
        Ok(())
    }

    /// Whether each program in a match was the entrant's one version. Workers on other machines have
    /// their own copies, and then the first match to come in says which version that is.
    fn check_versions(&mut self, summary: &Summary) -> Result<bool, StoreError> {
        for seat in summary.seats.iter().filter(|seat| seat.version.is_some()) {
            let agents = &mut self.terms.agents;
            let Some(agent) = agents.iter().position(|agent| agent.name() == seat.agent) else {
                continue;
            };
            if agents[agent].version.is_none() {
                agents[agent].version.clone_from(&seat.version);
                self.terms.store(self.store.connection(), self.id)?;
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

    /// Keeps up to `room` blocks with the workers, and returns once they have all gone.
    pub(super) fn direct(
        &mut self,
        (stop, deadline): (&Stop, Option<Instant>),
        room: usize,
        tasks: UnboundedSender<Task>,
        news: Receiver<News>,
        mut progress: impl FnMut(Progress<'_>),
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
                withdrawals: &self.terms.withdrawals,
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

    fn hear(&mut self, reported: Vec<News>) -> Result<(), RunError> {
        let mut news = Vec::with_capacity(reported.len());
        for report in reported {
            match &report {
                News::Leg(_, packed) if !self.check_versions(&packed.summary)? => {}
                _ => news.push(report),
            }
        }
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
                News::End(block, played) => self.end_block(block, played)?,
            }
        }
        Ok(())
    }

    fn end_block(&mut self, block: Block, played: Result<(), Setback>) -> Result<(), RunError> {
        let legs = self.given.remove(&block.index).unwrap_or_default();
        match played {
            Ok(()) if legs.len() == block.circle.len() => {
                self.agenda.finish(block, Fate::Played(legs))
            }
            // Its matches had another version of an entrant.
            Ok(()) => self.skip(&block),
            Err(Setback::Withdrawn(withdrawal)) => {
                self.withdraw(withdrawal)?;
                // The others can still play a block that had not begun.
                if legs.is_empty() { self.waiting.push_front(block) } else { self.skip(&block) }
            }
            Err(Setback::Failed(why)) => self.agenda.finish(block, Fate::Failed(why)),
            Err(Setback::Halted(reason @ MatchError::Suspended { .. })) => {
                self.suspension.get_or_insert(reason);
            }
            Err(Setback::Halted(error)) => return Err(RunError::Match(error)),
        }
        Ok(())
    }

    fn skip(&mut self, block: &Block) {
        let block = self.without_withdrawn(block);
        self.agenda.finish(block, Fate::Skipped);
    }
}
