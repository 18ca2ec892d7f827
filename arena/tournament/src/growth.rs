//! Taking a stored tournament further: more blocks, other limits and new entrants.

use arena_agents::llm::Budget;
use arena_agents::{AgentKind, AgentSpec};
use arena_engine::Registry;
use arena_store::{Renumbering, SharedStore, StoreError};
use itertools::Itertools;
use uuid::Uuid;

use crate::check::MAX_AGENTS;
use crate::{Cause, Ending, Plan, Terms, Until, Withdrawal};

/// The limits that were given on resuming a tournament.
pub struct NewLimits {
    pub blocks: Option<u32>,
    pub max_matches: Option<u64>,
    pub until: Option<Until>,
    pub budget: Option<Budget>,
}

impl Terms {
    /// Takes new limits for a tournament that had this `ending`. One that has played its blocks, and is given
    /// another kind of limit, plays on until its pairs are decided.
    pub fn change_limits(&mut self, limits: NewLimits, ending: Option<Ending>) {
        let NewLimits { blocks, max_matches, until, budget } = limits;
        let has_new_count = blocks.is_some() || max_matches.is_some();
        match ending {
            Some(Ending::Blocks) if max_matches.is_some() || until.is_some() => self.blocks = None,
            Some(Ending::Until) if has_new_count => self.until = None,
            _ => {}
        }
        if has_new_count || until.is_some() {
            self.exhausted_field = 0;
        } else if ending == Some(Ending::MaxMatches) && self.has_default_limit && budget.is_none() {
            self.exhausted_field = self.agents.len();
        }
        self.budget = budget.or(self.budget);
        if self.has_default_limit {
            self.has_default_limit = !has_new_count;
            // A first budget lifts the low limit that models have without one.
            let lifted = self.max_matches.max(Some(self.default_limit()));
            self.max_matches = lifted.filter(|_| !has_new_count);
        }
        self.blocks = blocks.or(self.blocks);
        self.max_matches = max_matches.or(self.max_matches);
        self.until = until.or(self.until);
    }

    /// `name` with the first number of a version that no entrant has.
    pub fn next_version_of(&self, name: &str) -> String {
        let is_free = |name: &String| self.agents.iter().all(|agent| agent.name() != *name);
        (2..).map(|version| format!("{name} v{version}")).find(is_free).expect("names are endless")
    }

    /// Enters `newcomers` in a tournament that has played so many `matches`. They get the limits on time that
    /// the whole field has.
    pub fn enter(
        &mut self,
        newcomers: Vec<AgentSpec>,
        matches: u64,
        registry: &Registry,
    ) -> Result<(), String> {
        if newcomers.is_empty() {
            return Ok(());
        }
        self.earlier_fields.push(self.agents.len());
        let field = || self.agents.iter();
        let timeout = field().map(|agent| agent.timeout).all_equal_value().ok().flatten();
        let clock = field().map(|agent| agent.clock).all_equal_value().ok().flatten();
        let startup = field().map(|agent| agent.startup).all_equal_value().ok().flatten();
        for mut agent in newcomers {
            self.check_newcomer(&agent, registry)?;
            agent.timeout = agent.timeout.or(timeout);
            agent.clock = agent.clock.or(clock);
            agent.startup = agent.startup.or(startup);
            self.agents.push(agent);
        }
        if self.has_default_limit {
            self.max_matches = Some(matches + self.default_limit());
        }
        Ok(())
    }

    fn check_newcomer(&self, agent: &AgentSpec, registry: &Registry) -> Result<(), String> {
        let games = self.games.iter().filter_map(|game| registry.get(&game.name).ok());
        for (game, bot) in games.cartesian_product(agent.bot_name()) {
            game.bot(bot).map_err(|unknown| unknown.to_string())?;
        }
        if self.agents.len() >= MAX_AGENTS {
            Err(format!("a tournament has at most {MAX_AGENTS} agents"))
        } else if self.agents.iter().any(|other| other.name() == agent.name()) {
            Err(format!("two agents are called {:?}", agent.name()))
        } else if matches!(agent.kind, AgentKind::Remote(_)) {
            Err(format!("{} plays only on a server", agent.kind))
        } else {
            Ok(())
        }
    }

    /// Keeps `agent` in the tables, but has it play no more.
    pub fn retire(&mut self, agent: usize) {
        let explanation = format!(
            "{} has changed since it played, or its files are not found from this folder. Its results stand, but \
             it meets no later entrant.",
            self.agents[agent].name()
        );
        self.withdrawals.push(Withdrawal { agent, cause: Cause::Retired, explanation });
    }

    pub fn is_retired(&self, agent: usize) -> bool {
        self.withdrawals.iter().any(|gone| gone.agent == agent && gone.cause == Cause::Retired)
    }
}

impl Plan {
    /// Stores this plan in place of `earlier`, which it has grown from. A block's number depends on how many
    /// line-ups there are, so the stored matches get their new numbers in the same commit.
    pub fn store_growth(
        &self,
        id: Uuid,
        earlier: &Plan,
        store: &SharedStore,
    ) -> Result<(), StoreError> {
        let mut renumbering = Renumbering { old_round: 0, new_round: 0, shifts: Vec::new() };
        for (old, new) in earlier.contests.iter().zip(&self.contests) {
            let Renumbering { old_round, new_round, shifts } = &mut renumbering;
            let end = *old_round + old.line_ups.len() as u32;
            shifts.push((*old_round..end, *new_round - *old_round));
            *old_round = end;
            *new_round += new.line_ups.len() as u32;
        }
        if renumbering.old_round == renumbering.new_round {
            return Ok(());
        }
        let terms = self.terms.clone();
        store.write_now(move |store| {
            store.renumber_blocks(id, &renumbering)?;
            store.set_terms(id, &terms)
        })
    }
}
