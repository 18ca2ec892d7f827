//! One block of a hosted tournament: its legs, one after another.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arena_runtime::agent::AgentSpec;
use arena_runtime::record::{Occupant, Summary};
use arena_runtime::store::StoreError;
use arena_runtime::tournament::{Block, Fate};

use super::Running;
use crate::Arena;
use crate::host::{self, Kind, Leg, Live, MatchTerms};
use crate::lobby::{Claim, Member};

/// An entrant that answers nothing in a match, and lets this many deadlines pass, is as good as away.
const DEADLINES_UNTIL_ASLEEP: u32 = 2;
/// Unless it is heard from, it gets another chance after this many waits.
const WAITS_ASLEEP: u32 = 10;

pub(super) struct Legs {
    pub(super) arena: Arena,
    pub(super) running: Arc<Running>,
    /// By agent.
    pub(super) members: HashMap<usize, Arc<Member>>,
    /// They keep the entrants from other tables between legs.
    pub(super) _claims: Vec<Claim>,
}

impl Legs {
    /// A block that has begun is played out, with default actions for whoever leaves: otherwise leaving
    /// would be a way out of a bad one. `live` is a leg that is in play already.
    pub(super) async fn play(
        self,
        block: Block,
        live: Option<Arc<Live>>,
    ) -> Result<(Block, Fate), StoreError> {
        if let Some(live) = live {
            live.has_ended.wait().await;
        }
        let (tournament, index, plan) = (self.running.id, block.index, &self.running.plan);
        let stored = || self.arena.db.read(move |store| store.block(tournament, index));
        let wait = plan.terms.wait.expect("it is hosted");
        let timeout = self
            .members
            .keys()
            .find_map(|&agent| plan.terms.agents[agent].timeout)
            .unwrap_or(self.arena.config.timeout);
        let mut legs = stored().await?;
        for ((seed, seating), number) in block.legs().zip(0..).skip(legs.len()).collect::<Vec<_>>()
        {
            let (setup, seats) =
                (plan.setup(&block), seating.iter().map(|&agent| self.occupant(agent)).collect());
            let leg = Some(Leg { tournament, block: index, number, wait });
            let terms = MatchTerms {
                seed,
                leg,
                timeout: Some(timeout),
                on_fault: plan.terms.on_fault,
                ..MatchTerms::new(Kind::Tournament, setup, seats)
            };
            let id = terms.identity.match_id;
            host::start(&self.arena, setup.clone(), terms).await.map_err(std::io::Error::other)?;
            if let Some(live) = self.arena.host.live(id) {
                live.has_ended.wait().await;
            }
            legs = stored().await?;
            match legs.get(number as usize) {
                Some(summary) => self.note_sleepers(summary, &seating, timeout.0, wait.0),
                None => return Ok((block, Fate::Failed(format!("match {id} is void")))),
            }
        }
        Ok((block, Fate::Played(legs)))
    }

    fn occupant(&self, agent: Option<usize>) -> Occupant {
        let Some(agent) = agent else { return AgentSpec::filler().occupant() };
        let agent_id = self.members.get(&agent).map(|member| member.id);
        Occupant { agent_id, ..self.running.plan.terms.agents[agent].occupant() }
    }

    fn note_sleepers(
        &self,
        summary: &Summary,
        seating: &[Option<usize>],
        timeout: Duration,
        wait: Duration,
    ) {
        for (Occupant { faults, thinking, .. }, agent) in summary.seats.iter().zip(seating) {
            let is_silent = u64::from(*faults) == thinking.decisions
                && Duration::from_micros(thinking.micros) >= timeout * DEADLINES_UNTIL_ASLEEP;
            if let Some(member) =
                agent.and_then(|agent| self.members.get(&agent)).filter(|_| is_silent)
            {
                member.note_asleep(wait * WAITS_ASLEEP);
            }
        }
    }
}
