//! Playing a plan: workers take blocks in turn, and one thread stores and tallies them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use tokio::sync::watch;
use uuid::Uuid;

use super::Standings;
use super::plan::Plan;
use super::schedule::Block;
use super::standings::Tally;
use crate::agent::AgentSpec;
use crate::play::{MatchError, Options, Player, play};
use crate::store::{Packed, Store, StoreError};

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
    legs: Result<Vec<Packed>, MatchError>,
}

/// Plays `plan` on `jobs` threads, and calls `progress` with each count of finished matches. The
/// standings do not depend on `jobs`. If stopped, they are those of the blocks that were finished.
pub fn run(
    plan: &Plan,
    jobs: NonZeroUsize,
    store: &mut Store,
    stop: &Stop,
    progress: impl FnMut(u64),
) -> Result<Standings, RunError> {
    let id = Uuid::now_v7();
    store.begin_tournament(id, &plan.to_json())?;
    let next_block = &AtomicU32::new(0);
    let (sender, results) = sync_channel(QUEUE);
    let tally = std::thread::scope(|scope| {
        let started = std::iter::repeat_n(sender, jobs.get()).try_for_each(|results| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let worker = Worker::new(plan, id);
            let work = move || runtime.block_on(worker.work(next_block, results, stop));
            std::thread::Builder::new().spawn_scoped(scope, work).map(drop)
        });
        let tally =
            started.map_err(RunError::from).and_then(|()| collect(plan, results, store, progress));
        tally.inspect_err(|_| stop.stop())
    })?;
    let standings = tally.standings(id);
    if !stop.is_stopped() {
        store.finish_tournament(id, &standings)?;
    }
    Ok(standings)
}

fn collect<'a>(
    plan: &'a Plan,
    results: Receiver<Played>,
    store: &mut Store,
    mut progress: impl FnMut(u64),
) -> Result<Tally<'a>, RunError> {
    let mut tally = Tally::new(plan);
    let (mut early, mut next_due) = (BTreeMap::new(), 0);
    while let Ok(first) = results.recv() {
        let batch: Vec<Played> =
            [first].into_iter().chain(results.try_iter().take(QUEUE)).collect();
        store.save(batch.iter().flat_map(|played| played.legs.iter().flatten()))?;
        for Played { index, block, legs } in batch {
            progress(block.circle.len() as u64);
            let legs = match legs {
                Ok(legs) => Ok(legs.into_iter().map(|leg| leg.summary).collect()),
                Err(failure @ MatchError::GamePanicked { .. }) => Err(failure.to_string()),
                Err(error) => return Err(RunError::Match(error)),
            };
            early.insert(index, (block, legs));
        }
        while let Some((block, legs)) = early.remove(&next_due) {
            tally.add(&block, legs);
            next_due += 1;
        }
    }
    early.into_values().for_each(|(block, legs)| tally.add(&block, legs));
    Ok(tally)
}

/// One thread's players. Each worker has its own, so a persistent program runs once per worker.
struct Worker<'a> {
    plan: &'a Plan,
    tournament: Uuid,
    entrants: Vec<Player>,
    fillers: Vec<Player>,
}

impl<'a> Worker<'a> {
    fn new(plan: &'a Plan, tournament: Uuid) -> Self {
        let seats = plan.contests.iter().map(|contest| contest.setup.seats()).max().unwrap_or(0);
        let entrants = plan.agents.iter().map(Player::new).collect();
        let fillers = vec![AgentSpec::filler(); seats].iter().map(Player::new).collect();
        Self { plan, tournament, entrants, fillers }
    }

    async fn work(mut self, next_block: &AtomicU32, results: SyncSender<Played>, stop: &Stop) {
        let mut stopped = stop.0.subscribe();
        loop {
            let index = next_block.fetch_add(1, Ordering::Relaxed);
            let Some(block) = self.plan.block(index) else { break };
            let legs = tokio::select! {
                biased;
                _ = stopped.wait_for(|&stopped| stopped) => return,
                legs = self.play_block(index, &block) => legs,
            };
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
            let options = Options { on_fault: self.plan.on_fault, skip_log, ..Options::default() };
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
