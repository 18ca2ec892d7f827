//! Playing blocks, one at a time.

use std::time::Duration;

use arena_agents::llm::Models;
use arena_agents::match_loop::{MatchError, OnOutage, Options, new_header, play};
use arena_agents::{AgentSpec, SeatedAgent};
use arena_core::Seed;
use arena_engine::Setup;
use arena_programs::Stamps;
use arena_referee::Record;
use arena_store::PackedMatch;
use itertools::Itertools;

use crate::{Block, Cause, Plan, Setback, Withdrawal};

/// The waits before each new try at a match that an entrant has failed to start.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];

/// Each job has a runner with its own agents, so a persistent program runs once for each job.
pub struct BlockRunner<'a> {
    plan: &'a Plan,
    models: Models,
    /// By agent. One that has several seats of a match has a copy for each.
    entrants: Vec<Vec<SeatedAgent>>,
    fillers: Vec<SeatedAgent>,
    /// The one processor that its jailed programs share.
    pub core: Option<usize>,
}

/// One match of a block.
struct Leg<'a> {
    setup: &'a Setup,
    seed: Seed,
    /// The agents in seat order; `None` is a filler.
    seating: Vec<Option<usize>>,
    skip_log: bool,
}

impl<'a> BlockRunner<'a> {
    pub fn new(plan: &'a Plan, models: &Models) -> Self {
        let mut models = models.clone();
        models.is_patient = true;
        let seats = plan.contests.iter().map(|contest| contest.setup.seats()).max().unwrap_or(0);
        let ready = |specs: &[AgentSpec]| specs.iter().map(|spec| spec.seated(&models)).collect();
        Self {
            plan,
            entrants: plan.terms.agents.iter().map(|spec| vec![spec.seated(&models)]).collect(),
            fillers: ready(&vec![AgentSpec::filler(); seats]),
            models,
            core: None,
        }
    }

    /// Gives each leg to `finished` with its number.
    pub async fn play(
        &mut self,
        block: &Block,
        first_leg: usize,
        mut finished: impl FnMut(u32, PackedMatch),
    ) -> Result<(), Setback> {
        let has_only_bots = block.entrants().all(|agent| self.entrants[agent][0].agent.is_none());
        // A record must open without the plug-in that it was played with.
        let can_be_recreated = has_only_bots && !self.plan.setup(block).game().is_plugin();
        for ((seed, seating), number) in block.legs().zip(0..).skip(first_leg) {
            // Among built-in bots the seed recreates a match, so each line-up keeps one as a sample.
            let is_sample = block.round == 0 && number == 0;
            let skip_log = can_be_recreated && !is_sample;
            let leg = Leg { setup: self.plan.setup(block), seed, seating, skip_log };
            let record = self.play_with_retries(&leg).await?;
            let packed = match skip_log {
                true => PackedMatch::summary_only(record.summary),
                false => PackedMatch::whole(&record),
            };
            finished(number, packed);
        }
        Ok(())
    }

    async fn play_with_retries(&mut self, leg: &Leg<'_>) -> Result<Record, Setback> {
        let mut pauses = RETRY_PAUSES.into_iter();
        loop {
            let withdrawal = match self.play_once(leg).await {
                Err(Setback::Withdrawn(withdrawal)) => withdrawal,
                played => return played,
            };
            let Some(pause) = pauses.next() else { return Err(Setback::Withdrawn(withdrawal)) };
            tokio::time::sleep(pause).await;
            let spec = &self.plan.terms.agents[withdrawal.agent];
            self.entrants[withdrawal.agent] = vec![spec.seated(&self.models)];
        }
    }

    /// A match counts only if its programs' files were the entered ones from its start to its end.
    async fn play_once(&mut self, leg: &Leg<'_>) -> Result<Record, Setback> {
        let agents = &self.plan.terms.agents;
        let seated = || leg.seating.iter().flatten().copied();
        let stamps = |agent: usize| -> Option<Option<Stamps>> {
            agents[agent].program.as_ref().map(|program| program.stamps_if_unchanged())
        };
        let before = seated().filter_map(|agent| Some((agent, stamps(agent)?))).collect_vec();
        if let Some(&(agent, _)) = before.iter().find(|(_, stamps)| stamps.is_none()) {
            return Err(has_changed(agent, &agents[agent]));
        }

        for agent in seated() {
            let seats = seated().filter(|&other| other == agent).count();
            let copies = &mut self.entrants[agent];
            copies.resize_with(copies.len().max(seats), || agents[agent].seated(&self.models));
        }
        let mut entrants: Vec<_> =
            self.entrants.iter_mut().map(|copies| copies.iter_mut()).collect();
        let mut fillers = self.fillers.iter_mut();
        let seat = |agent: &Option<usize>| {
            agent.map_or_else(|| fillers.next(), |agent| entrants[agent].next())
        };
        let mut in_seats: Vec<_> = leg.seating.iter().filter_map(seat).collect();
        let options = Options {
            on_fault: self.plan.terms.on_fault,
            on_outage: OnOutage::Suspend,
            models: Some(&self.models),
            skip_log: leg.skip_log,
            is_analysed: true,
            core: self.core,
            ..Options::default()
        };
        let header =
            new_header(leg.setup, leg.seed, in_seats.iter().map(|it| it.record.clone()).collect());
        let played = play(leg.setup, header, &mut in_seats, options).await;

        if let Some((agent, _)) =
            before.into_iter().find(|(agent, then)| stamps(*agent).as_ref() != Some(then))
        {
            return Err(has_changed(agent, &agents[agent]));
        }
        played.map_err(|error| {
            // A model that cannot start has a wrong key or name. Going on would spend money on a field
            // that its operator did not mean.
            let is_to_blame = |&agent: &usize| {
                matches!(&error, MatchError::CannotStart { agent: name, .. } if *name == agents[agent].name())
                    && agents[agent].model().is_none()
            };
            match seated().find(is_to_blame) {
                Some(agent) => Setback::Withdrawn(Withdrawal {
                    agent,
                    cause: Cause::CannotStart,
                    explanation: error.to_string(),
                }),
                None => error.into(),
            }
        })
    }

    pub async fn close(mut self) {
        futures_util::future::join_all(self.entrants.iter_mut().flatten().map(SeatedAgent::close))
            .await;
    }
}

fn has_changed(agent: usize, spec: &AgentSpec) -> Setback {
    let explanation = format!(
        "{} has changed since it was entered, and two versions are never pooled. Its files are {}.",
        spec.name(),
        spec.file_names()
    );
    Setback::Withdrawn(Withdrawal { agent, cause: Cause::OtherVersion, explanation })
}
