//! Which of a hosted tournament's blocks can be played now, and which will have to go without someone.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use arena_runtime::store::StoreError;
use arena_runtime::tournament::{Block, Ending, Fate};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Running;
use super::block::Legs;
use crate::host::{Kind, Live};
use crate::lobby::{Claim, Entrant};
use crate::{Arena, lock};

/// How often entrants are looked at, when no block has ended.
const TICK: Duration = Duration::from_millis(100);
/// How many blocks the quick entrants may get ahead of the slow.
const WINDOW: usize = 4096;
const MAX_TABLES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Here,
    /// At as many tables as it plays at once.
    Busy,
    /// It is being waited for.
    Away,
    Absent,
}

pub(super) struct Director {
    arena: Arena,
    running: Arc<Running>,
    /// By agent; a built-in bot has none.
    entries: Vec<Option<Entrant>>,
    /// In schedule order.
    pending: VecDeque<Block>,
    playing: JoinSet<Result<(Block, Fate), StoreError>>,
    /// The latest round of which a block has begun.
    front: u32,
    /// By block, the matches that the last server left unfinished.
    resumed: HashMap<u32, Arc<Live>>,
}

impl Director {
    pub(super) fn new(arena: &Arena, running: Arc<Running>) -> Self {
        let members =
            running.plan.terms.agents.iter().map(|agent| arena.lobby.named(agent.remote_name()?));
        Self {
            entries: members
                .map(|member| member.map(|member| Entrant::new(arena, member)))
                .collect(),
            resumed: arena.host.legs_of(running.id),
            arena: arena.clone(),
            running,
            pending: VecDeque::new(),
            playing: JoinSet::new(),
            front: 0,
        }
    }

    pub(super) async fn run(mut self) -> Result<Ending, StoreError> {
        let (running, id) = (self.running.clone(), self.running.id);
        let last_stored = self.arena.db.read(move |store| store.last_block(id)).await?;
        let last_begun = last_stored.max(self.resumed.keys().max().copied());
        loop {
            self.take_rounds(last_begun).await?;
            if let Some(ending) = lock(&running.agenda).ending() {
                return Ok(ending);
            }
            let is_late = running.plan.terms.until.is_some_and(|until| until.time_left().is_zero());
            let is_over = is_late || running.is_called_off.initialized();
            let has_skipped = self.seat(is_over);
            if is_over {
                self.playing.shutdown().await;
                for live in self.arena.host.legs_of(id).values() {
                    live.abandon("its tournament ended first").await;
                }
                return Ok(Ending::Until);
            }
            tokio::select! {
                Some(played) = self.playing.join_next() => {
                    let (block, fate) = played.map_err(std::io::Error::from)??;
                    self.finish(block, fate);
                }
                () = sleep(if has_skipped { Duration::ZERO } else { TICK }) => {}
            }
        }
    }

    /// Fills the window. Blocks that an earlier server began go on where they were.
    async fn take_rounds(&mut self, last_begun: Option<u32>) -> Result<(), StoreError> {
        while self.pending.len() < WINDOW
            || self.pending.back().map(|block| block.index) < last_begun
        {
            let round = lock(&self.running.agenda).next_round();
            if round.is_empty() {
                break;
            }
            for block in round {
                let (id, index) = (self.running.id, block.index);
                let stored = match Some(index) <= last_begun {
                    true => self.arena.db.read(move |store| store.block(id, index)).await?,
                    false => Vec::new(),
                };
                let live = self.resumed.remove(&index);
                let first_leg = stored.first().map(|leg| leg.seats.clone());
                let Some(seats) =
                    first_leg.or(live.as_ref().map(|live| lock(&live.terms).seats.clone()))
                else {
                    self.pending.push_back(block);
                    continue;
                };
                let block = block.without(|agent, seat| {
                    self.entries[agent].is_some() && seats[seat].agent_id.is_none()
                });
                self.front = self.front.max(block.round);
                if stored.len() == seats.len() {
                    self.finish(block, Fate::Played(stored));
                } else {
                    let claims = self.entries_of(&block).map(Entrant::claim).collect();
                    self.begin(block, claims, live);
                }
            }
        }
        Ok(())
    }

    fn entries_of(&self, block: &Block) -> impl Iterator<Item = &Entrant> {
        block.entrants().filter_map(|agent| self.entries[agent].as_ref())
    }

    fn presence(&self, agent: usize) -> Presence {
        let wait = self.running.plan.terms.wait.map_or(Duration::MAX, |wait| wait.0);
        match self.entries[agent].as_ref().map(|entry| (entry.member.away_for(), entry.has_room()))
        {
            Some((Some(away), _)) if away >= wait => Presence::Absent,
            Some((Some(_), _)) => Presence::Away,
            Some((None, false)) => Presence::Busy,
            Some((None, true)) | None => Presence::Here,
        }
    }

    /// Begins every block that can be played, unless it `is_over`. One that its absentees leave without a
    /// purpose is kept for them until play has moved on. Says whether any was then skipped.
    fn seat(&mut self, is_over: bool) -> bool {
        let mut presences: Vec<_> =
            (0..self.entries.len()).map(|agent| self.presence(agent)).collect();
        let mut deserted = Vec::new();
        for whole in std::mem::take(&mut self.pending) {
            let block = whole.without(|agent, _| presences[agent] == Presence::Absent);
            let is_short = block.entrants().count() < whole.entrants().count();
            let has_room =
                || self.playing.len() < MAX_TABLES && self.arena.has_room(Kind::Tournament);
            if is_short && !lock(&self.running.agenda).wants(&block) {
                deserted.push((self.pending.len(), block));
                self.pending.push_back(whole);
            } else if !is_over
                && block.entrants().all(|agent| presences[agent] == Presence::Here)
                && has_room()
            {
                let claims = self.entries_of(&block).map(Entrant::claim).collect();
                block.entrants().for_each(|agent| presences[agent] = self.presence(agent));
                self.begin(block, claims, None);
            } else {
                self.pending.push_back(whole);
            }
        }
        let is_idle = self.playing.is_empty() && deserted.len() == self.pending.len();
        // With nobody left to hold up, a tournament that has a deadline stays open until then.
        let passed = match self.running.plan.terms.until {
            None if is_idle => u32::MAX,
            _ => self.front + u32::from(is_over || is_idle),
        };
        deserted.retain(|(_, block)| block.round < passed);
        let has_skipped = !deserted.is_empty();
        for (position, block) in deserted.into_iter().rev() {
            self.pending.remove(position);
            self.finish(block, Fate::Skipped);
        }
        has_skipped
    }

    fn begin(&mut self, block: Block, claims: Vec<Claim>, live: Option<Arc<Live>>) {
        self.front = self.front.max(block.round);
        let members = block
            .entrants()
            .filter_map(|agent| Some((agent, self.entries[agent].as_ref()?.member.clone())));
        let legs = Legs {
            arena: self.arena.clone(),
            running: self.running.clone(),
            members: members.collect(),
            _claims: claims,
        };
        self.playing.spawn(legs.play(block, live));
    }

    fn finish(&self, block: Block, fate: Fate) {
        lock(&self.running.agenda).finish(block, fate);
        self.running.blocks_finished.fetch_add(1, Ordering::Relaxed);
    }
}
