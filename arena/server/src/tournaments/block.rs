//! One block of a hosted tournament: its legs, one after another.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arena_agents::AgentSpec;
use arena_core::Seed;
use arena_referee::{SeatRecord, Summary, TimeControl};
use arena_store::{HostedMatch, Leg, MatchKind, SharedStore, StoreError};
use arena_tournament::{Block, Plan};
use uuid::Uuid;

use crate::Config;
use crate::accounts::{Account, Claim};
use crate::hosting::{Host, LiveMatch, new_match};

/// An entrant that answers nothing in a match, and lets this many deadlines pass or its time bank run
/// out, counts as away.
const DEADLINES_UNTIL_ASLEEP: u32 = 2;
/// Unless it is heard from, it gets another chance after this many waits.
const WAITS_ASLEEP: u32 = 10;

/// What all the blocks of one tournament are played with.
pub(super) struct HostedTournament {
    pub(super) id: Uuid,
    pub(super) plan: Arc<Plan>,
    pub(super) store: SharedStore,
    pub(super) config: Arc<Config>,
    pub(super) host: Arc<Host>,
}

pub(super) struct HostedBlock {
    pub(super) tournament: Arc<HostedTournament>,
    pub(super) block: Block,
    /// The accounts of its registered entrants, by their index among the tournament's agents.
    pub(super) accounts: HashMap<usize, Arc<Account>>,
    /// They keep the entrants from other tables between legs.
    pub(super) _claims: Vec<Claim>,
}

impl HostedBlock {
    /// Returns all its legs, or else why one is void. A block that has begun is played out, with default
    /// actions for whoever leaves: otherwise leaving would be a way out of a bad one. `resumed` is a leg
    /// that is in play already.
    pub(super) async fn play(
        &self,
        resumed: Option<Arc<LiveMatch>>,
    ) -> Result<Result<Vec<Summary>, String>, StoreError> {
        if let Some(live) = resumed
            && let Err(void) = ended(&live).await
        {
            return Ok(Err(void));
        }
        let mut legs = self.stored_legs().await?;
        let unplayed: Vec<_> = self.block.legs().zip(0..).skip(legs.len()).collect();
        for ((seed, seating), number) in unplayed {
            let hosted = self.hosted_leg(number, seed, &seating);
            let time = self.tournament.config.time_control(hosted.timeout, hosted.clock);
            let live = self
                .tournament
                .host
                .start(self.tournament.plan.setup(&self.block).clone(), hosted)
                .await?;
            if let Err(void) = ended(&live).await {
                return Ok(Err(void));
            }
            legs = self.stored_legs().await?;
            legs.last().inspect(|summary| self.note_sleepers(summary, &seating, time));
        }
        Ok(Ok(legs))
    }

    async fn stored_legs(&self) -> Result<Vec<Summary>, StoreError> {
        let tournament = self.tournament.id;
        let index = self.block.index;
        self.tournament.store.read(move |store| store.legs(tournament, index)).await
    }

    fn hosted_leg(&self, number: u32, seed: Seed, seating: &[Option<usize>]) -> HostedMatch {
        let HostedTournament { id, plan, .. } = &*self.tournament;
        let seats = seating.iter().map(|&agent| self.seat_record(agent)).collect();
        let mut hosted = new_match(MatchKind::Tournament, plan.setup(&self.block), seats);
        hosted.header.seed = seed;
        hosted.on_fault = plan.terms.on_fault;
        // All the registered entrants of a tournament have the same limits on time.
        if let Some(&agent) = self.accounts.keys().next() {
            hosted.timeout = plan.terms.agents[agent].timeout;
            hosted.clock = plan.terms.agents[agent].clock;
        }
        let wait = plan.terms.wait.expect("the tournament is hosted");
        hosted.leg = Some(Leg { tournament: *id, block: self.block.index, number, wait });
        hosted
    }

    fn seat_record(&self, agent: Option<usize>) -> SeatRecord {
        let Some(agent) = agent else { return AgentSpec::filler().seat_record() };
        // The terms of an earlier release have no ids.
        let agent_id = self.accounts.get(&agent).map(|account| account.id);
        SeatRecord { agent_id, ..self.tournament.plan.terms.agents[agent].seat_record() }
    }

    fn note_sleepers(&self, summary: &Summary, seating: &[Option<usize>], time: TimeControl) {
        let deadlines = time.move_limit * DEADLINES_UNTIL_ASLEEP;
        let long_silence = time.bank.map_or(deadlines, |bank| bank.start.min(deadlines));
        let wait = self.tournament.plan.terms.wait.map_or(Duration::ZERO, |wait| wait.0);
        for (SeatRecord { faults, thinking, .. }, agent) in summary.header.seats.iter().zip(seating)
        {
            let is_silent = u64::from(*faults) == thinking.decisions
                && Duration::from_micros(thinking.micros) >= long_silence;
            if let Some(account) =
                agent.and_then(|agent| self.accounts.get(&agent)).filter(|_| is_silent)
            {
                account.note_asleep(wait * WAITS_ASLEEP);
            }
        }
    }
}

/// Waits for the end of a match. The error says that it is void.
async fn ended(live: &LiveMatch) -> Result<(), String> {
    match live.has_result.wait().await {
        true => Ok(()),
        false => Err(format!("match {} is void", live.hosted.lock().header.match_id)),
    }
}
