//! From what the operator asked for to a tournament that is known to be playable.

use std::fmt::Display;

use arena_core::{Registry, Seed, Settings, Setup};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::schedule;
use crate::agent::{AgentSpec, Timeout};
use crate::llm::Budget;
use crate::play::OnFault;

/// Every order of neighbours comes round equally often in this many blocks, at up to 7 seats.
const DEFAULT_BLOCKS: u32 = 60;
const MAX_AGENTS: usize = 256;
const MAX_BLOCKS_IN_ALL: u64 = 100_000_000;

/// A tournament as asked for, by a file or by flags. What is left out has a default.
#[derive(Default)]
pub struct Request {
    /// None means every game.
    pub games: Vec<Placed<GameRequest>>,
    /// None means each game's built-in bots.
    pub agents: Vec<Placed<AgentSpec>>,
    pub blocks: Option<Placed<u32>>,
    pub seed: Option<Seed>,
    /// For agents without one of their own.
    pub timeout: Option<Timeout>,
    pub startup: Option<Timeout>,
    pub on_fault: Option<OnFault>,
    pub budget: Option<Budget>,
    /// Whether a built-in bot sits out the games that do not have it, where otherwise it is refused.
    pub skips_missing_bots: bool,
}

#[derive(Clone, Default)]
pub struct GameRequest {
    pub name: String,
    pub seats: Option<usize>,
    pub config: Settings,
}

/// A value, and where in a file it was written.
#[derive(Clone)]
pub struct Placed<T> {
    pub value: T,
    pub place: Option<String>,
}

impl<T> From<T> for Placed<T> {
    fn from(value: T) -> Self {
        Self { value, place: None }
    }
}

impl<T> Placed<T> {
    pub(super) fn at(place: String, value: T) -> Self {
        Self { value, place: Some(place) }
    }

    /// Puts this value's place before an error.
    pub(super) fn blame<U>(&self, result: Result<U, impl Display>) -> Result<U, PlanError> {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        result.map_err(|problem| PlanError(format!("{place}{problem}")))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub(super) String);

pub struct Plan {
    pub(super) contests: Vec<Contest>,
    /// Their names differ.
    pub(super) agents: Vec<AgentSpec>,
    /// Per line-up and game.
    pub(super) blocks: u32,
    pub(super) seed: Seed,
    pub(super) on_fault: OnFault,
    pub(super) budget: Option<Budget>,
}

/// One game of a tournament.
pub(super) struct Contest {
    pub(super) setup: Setup,
    /// Each holds indices into [`Plan::agents`]. Fillers take the seats that it leaves.
    pub(super) line_ups: Vec<Vec<usize>>,
}

impl Request {
    /// Refuses anything that could not be played, before any match is.
    pub fn check(mut self, registry: &Registry) -> Result<Plan, PlanError> {
        let setups = self.setups(registry)?;
        if self.agents.len() > MAX_AGENTS {
            return Err(PlanError(format!("a tournament has at most {MAX_AGENTS} agents")));
        }
        for (agent, setup) in
            self.agents.iter().cartesian_product(&setups).filter(|_| !self.skips_missing_bots)
        {
            agent.blame(agent.value.bot_name().map(|name| setup.game().bot(name)).transpose())?;
        }
        if self.agents.is_empty() {
            let bots = setups.iter().flat_map(|setup| setup.game().bots()).unique();
            self.agents = bots.map(|name| AgentSpec::bot(name).into()).collect();
        }
        for (agent, budget) in self.agents.iter().cartesian_product(self.budget) {
            agent.blame(budget.check(agent.value.model()))?;
        }
        let agents = self.named_agents()?;

        let contest = |setup: Setup| {
            let can_play = |&index: &usize| {
                agents[index].bot_name().is_none_or(|bot| setup.game().bot(bot).is_ok())
            };
            let entrants: Vec<_> = (0..agents.len()).filter(can_play).collect();
            Contest { line_ups: schedule::line_ups(&entrants, setup.seats()), setup }
        };
        let contests: Vec<_> = setups.into_iter().map(contest).collect();
        let blocks = self.blocks.unwrap_or(DEFAULT_BLOCKS.into());
        let most = MAX_BLOCKS_IN_ALL
            / contests.iter().map(|c| c.line_ups.len() as u64).sum::<u64>().max(1);
        if !(1..=most).contains(&blocks.value.into()) {
            return blocks
                .blame(Err(format!("blocks must be from 1 to {most} with these line-ups")));
        }
        let seed = self.seed.unwrap_or_else(crate::secret_seed);
        Ok(Plan {
            contests,
            agents,
            blocks: blocks.value,
            seed,
            on_fault: self.on_fault.unwrap_or_default(),
            budget: self.budget,
        })
    }

    /// The request that gives a stored plan again.
    pub fn from_plan(json: &str, registry: &Registry) -> Result<Self, PlanError> {
        #[derive(Deserialize)]
        struct Stored {
            games: Vec<StoredGame>,
            agents: Vec<AgentSpec>,
            blocks: u32,
            seed: Seed,
            on_fault: OnFault,
            budget: Option<Budget>,
        }
        #[derive(Deserialize)]
        struct StoredGame {
            game: String,
            revision: u32,
            seats: usize,
            config: Settings,
        }
        let plan: Stored =
            serde_json::from_str(json).map_err(|error| PlanError(error.to_string()))?;
        let game = |StoredGame { game, revision, seats, config }| match registry.get(&game) {
            Ok(now) if now.revision() != revision => {
                Err(PlanError(format!("the rules of {game} have changed since")))
            }
            _ => Ok(GameRequest { name: game, seats: Some(seats), config }.into()),
        };
        Ok(Self {
            games: plan.games.into_iter().map(game).collect::<Result<_, _>>()?,
            agents: plan.agents.into_iter().map(Into::into).collect(),
            blocks: Some(plan.blocks.into()),
            seed: Some(plan.seed),
            on_fault: Some(plan.on_fault),
            budget: plan.budget,
            skips_missing_bots: true,
            ..Self::default()
        })
    }

    /// Fills an empty list of games with every game.
    pub fn default_to_all_games(&mut self, registry: &Registry) {
        if self.games.is_empty() {
            let request = |name: &str| GameRequest { name: name.into(), ..GameRequest::default() };
            self.games = registry.iter().map(|game| request(game.name()).into()).collect();
        }
    }

    fn setups(&mut self, registry: &Registry) -> Result<Vec<Setup>, PlanError> {
        self.default_to_all_games(registry);
        let mut setups: Vec<Setup> = Vec::new();
        for request in &self.games {
            let game = request.blame(registry.get(&request.value.name))?;
            if setups.iter().any(|setup| setup.game().name() == game.name()) {
                return request.blame(Err(format!("{} is listed twice", game.name())));
            }
            let mut config = game.tournament_defaults().clone();
            config.extend(request.value.config.clone());
            let seats = request.value.seats.unwrap_or(game.default_seats());
            setups.push(request.blame(game.set_up(&config, seats))?);
        }
        Ok(setups)
    }

    /// The same agent may be entered twice, and is then numbered; a given name is used once.
    fn named_agents(&self) -> Result<Vec<AgentSpec>, PlanError> {
        let mut agents: Vec<AgentSpec> = Vec::new();
        for entry in &self.agents {
            let mut agent = entry.value.clone();
            let (name, is_taken) =
                (agent.name(), |name: &String| agents.iter().any(|other| other.name() == *name));
            if is_taken(&name) {
                if agent.given_name.is_some() {
                    return entry.blame(Err(format!("two agents are called {name:?}")));
                }
                agent.given_name =
                    (2..).map(|copy| format!("{name} #{copy}")).find(|name| !is_taken(name));
            }
            agent.timeout = agent.timeout.or(self.timeout);
            agent.startup = agent.startup.or(self.startup);
            agents.push(agent);
        }
        Ok(agents)
    }
}

impl Plan {
    pub fn matches(&self) -> u64 {
        let per_round =
            self.contests.iter().map(|contest| contest.line_ups.len() * contest.setup.seats());
        per_round.sum::<usize>() as u64 * u64::from(self.blocks)
    }

    /// The stored form.
    pub(super) fn to_json(&self) -> Value {
        let game = |Contest { setup, .. }: &Contest| {
            let game = setup.game();
            json!({
                "game": game.name(),
                "revision": game.revision(),
                "seats": setup.seats(),
                "config": setup.config(),
            })
        };
        json!({
            "games": self.contests.iter().map(game).collect::<Value>(),
            "agents": self.agents,
            "blocks": self.blocks,
            "seed": self.seed,
            "on_fault": self.on_fault,
            "budget": self.budget,
        })
    }
}
