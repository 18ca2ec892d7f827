//! Playing a plan: workers take blocks in turn, and one thread stores and tallies them.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use tokio::sync::watch;
use uuid::Uuid;

use super::plan::Plan;
use super::schedule::Block;
use super::standings::Tally;
use super::{Standings, Suspension};
use crate::agent::{AgentSpec, Stall};
use crate::llm::Models;
use crate::play::{MatchError, Options, Player, play};
use crate::store::{Packed, Replies, Store, StoreError};

/// How many finished blocks may wait for the store before the workers do; also the largest commit.
const QUEUE: usize = 256;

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

    pub fn is_stopped(&self) -> bool {
        *self.0.borrow()
    }
}

struct Played {
    index: u32,
    block: Block,
    /// No legs at all if an earlier run played the block.
    legs: Result<Vec<Packed>, MatchError>,
}

/// Which blocks are left to play.
struct Agenda {
    next: AtomicU32,
    finished: HashSet<u32>,
    is_halted: AtomicBool,
}

/// Plays what is unplayed of tournament `id` on `jobs` threads, and calls `progress` with each count
/// of finished matches. The standings do not depend on `jobs`, or on how often it was resumed. If
/// stopped, they are those of the blocks that were finished.
pub fn run(
    id: Uuid,
    plan: &Plan,
    jobs: NonZeroUsize,
    mut models: Models,
    store: &mut Store,
    stop: &Stop,
    progress: impl FnMut(u64),
) -> Result<Standings, RunError> {
    store.begin_tournament(id, &plan.to_json())?;
    let (replies, spent) = Replies::open(store.reopen()?, id)?;
    (models.budget, models.archive) = (plan.budget, Some(Arc::new(replies) as _));
    models.charge(spent);
    let agenda =
        &Agenda { next: 0.into(), finished: store.finished_blocks(id)?, is_halted: false.into() };

    let (sender, results) = sync_channel(QUEUE);
    let standings = std::thread::scope(|scope| {
        let started = std::iter::repeat_n(sender, jobs.get()).try_for_each(|results| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let worker = Worker::new(plan, id, &models);
            let work = move || runtime.block_on(worker.work(agenda, results, stop));
            std::thread::Builder::new().spawn_scoped(scope, work).map(drop)
        });
        let standings = started
            .map_err(RunError::from)
            .and_then(|()| collect(id, plan, results, store, progress));
        standings.inspect_err(|_| stop.stop())
    })?;
    if !stop.is_stopped() && standings.suspended.is_none() {
        store.finish_tournament(id, &standings)?;
    }
    Ok(standings)
}

fn collect(
    id: Uuid,
    plan: &Plan,
    results: Receiver<Played>,
    store: &mut Store,
    mut progress: impl FnMut(u64),
) -> Result<Standings, RunError> {
    let (mut tally, mut suspended) = (Tally::new(plan), None);
    let (mut early, mut next_round, per_round) = (BTreeMap::new(), 0, plan.blocks_per_round());
    while let Ok(first) = results.recv() {
        let batch: Vec<Played> =
            [first].into_iter().chain(results.try_iter().take(QUEUE)).collect();
        store.save(batch.iter().flat_map(|played| played.legs.iter().flatten()))?;
        for Played { index, block, legs } in batch {
            let legs = match legs {
                Ok(legs) if legs.is_empty() => Ok(store.block(id, index)?),
                Ok(legs) => Ok(legs.into_iter().map(|leg| leg.summary).collect()),
                Err(failure @ MatchError::GamePanicked { .. }) => Err(failure.to_string()),
                Err(ref error @ MatchError::Suspended { ref stall, .. }) => {
                    suspended.get_or_insert(Suspension {
                        reason: error.to_string(),
                        by_budget: matches!(stall, Stall::Budget),
                    });
                    continue;
                }
                Err(error) => return Err(RunError::Match(error)),
            };
            progress(block.circle.len() as u64);
            early.insert(index, (block, legs));
        }
        // In whole rounds, so that a tournament that is suspended is evenly played.
        while (next_round..next_round + per_round).rev().all(|index| early.contains_key(&index))
            && !early.is_empty()
        {
            next_round += per_round;
            let later = early.split_off(&next_round);
            std::mem::replace(&mut early, later)
                .into_values()
                .for_each(|(block, legs)| tally.add(&block, legs));
        }
    }
    early
        .into_values()
        .filter(|_| suspended.is_none())
        .for_each(|(block, legs)| tally.add(&block, legs));
    Ok(Standings { suspended, ..tally.standings(id) })
}

/// One thread's players. Each worker has its own, so a persistent program runs once per worker.
struct Worker<'a> {
    plan: &'a Plan,
    tournament: Uuid,
    entrants: Vec<Player>,
    fillers: Vec<Player>,
}

impl<'a> Worker<'a> {
    fn new(plan: &'a Plan, tournament: Uuid, models: &Models) -> Self {
        let seats = plan.contests.iter().map(|contest| contest.setup.seats()).max().unwrap_or(0);
        let players =
            |specs: &[AgentSpec]| specs.iter().map(|spec| Player::new(spec, models)).collect();
        Self {
            plan,
            tournament,
            entrants: players(&plan.agents),
            fillers: players(&vec![AgentSpec::filler(); seats]),
        }
    }

    async fn work(mut self, agenda: &Agenda, results: SyncSender<Played>, stop: &Stop) {
        let mut stopped = stop.0.subscribe();
        while !agenda.is_halted.load(Ordering::Relaxed) {
            let index = agenda.next.fetch_add(1, Ordering::Relaxed);
            let Some(block) = self.plan.block(index) else { break };
            let legs = tokio::select! {
                biased;
                _ = stopped.wait_for(|&stopped| stopped) => return,
                () = async {}, if agenda.finished.contains(&index) => Ok(Vec::new()),
                legs = self.play_block(index, &block) => legs,
            };
            if legs.as_ref().is_err_and(|error| !matches!(error, MatchError::GamePanicked { .. })) {
                agenda.is_halted.store(true, Ordering::Relaxed);
            }
            if results.send(Played { index, block, legs }).is_err() {
                return;
            }
        }
        futures_util::future::join_all(self.entrants.iter_mut().map(Player::close)).await;
    }

    async fn play_block(&mut self, index: u32, block: &Block) -> Result<Vec<Packed>, MatchError> {
        let setup = &self.plan.contests[block.contest].setup;
        let mut legs = Vec::new();
        for ((seed, seating), leg) in block.legs().zip(0..) {
            let mut entrants: Vec<_> = self.entrants.iter_mut().map(Some).collect();
            let mut fillers = self.fillers.iter_mut();
            let seat = |agent: Option<usize>| {
                agent.map_or_else(|| fillers.next(), |agent| entrants[agent].take())
            };
            let mut players: Vec<_> = seating.into_iter().filter_map(seat).collect();

            // Among built-in bots the seed recreates a match, so each line-up keeps one as a sample.
            let is_sample = block.round == 0 && leg == 0;
            let skip_log = !is_sample && players.iter().all(|player| player.agent.is_none());
            let options = Options {
                on_fault: self.plan.on_fault,
                skip_log,
                suspends: true,
                ..Options::default()
            };
            let record = play(setup, seed, &mut players, options).await?;
            let packed = if skip_log {
                Packed::summary_only(record.summary)
            } else {
                Packed::whole(&record)
            };
            legs.push(packed.in_tournament(self.tournament, index, leg));
        }
        Ok(legs)
    }
}
