//! From what the operator asked for to a tournament that is known to be playable.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

use arena_core::{Registry, Seed, Settings};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Until;
use super::plan::{ALL_IN_EQUITY, Contest, Plan, Terms};
use crate::agent::{AgentKind, AgentSpec, Timeout};
use crate::llm::Budget;
use crate::play::OnFault;

const MAX_AGENTS: usize = 256;
const DEFAULT_MAX_MATCHES: u64 = 50_000;
/// Models cost money, and so get fewer unless a budget holds them.
const DEFAULT_MAX_MODEL_MATCHES: u64 = 1_000;
const DEFAULT_PAYOFF_MARGIN: f64 = 5.0;
const DEFAULT_SHARE_MARGIN: f64 = 0.03;
const DEFAULT_WAIT: Timeout = Timeout(Duration::from_secs(60));

/// A tournament as asked for, by a file, by flags or over HTTP. What is left out has a default.
#[derive(Default)]
pub struct Request {
    /// None means every game.
    pub games: Vec<Placed<GameRequest>>,
    /// None means each game's built-in bots.
    pub agents: Vec<Placed<AgentSpec>>,
    /// The name of the one agent that plays the others.
    pub gauntlet: Option<Placed<String>>,
    pub blocks: Option<Placed<u32>>,
    pub max_matches: Option<Placed<u64>>,
    pub until: Option<Placed<Until>>,
    pub seed: Option<Placed<Seed>>,
    pub fresh_deals: bool,
    pub all_in_equity: Option<Placed<()>>,
    /// For agents without one of their own.
    pub timeout: Option<Timeout>,
    pub startup: Option<Timeout>,
    pub on_fault: Option<OnFault>,
    pub budget: Option<Budget>,
    /// Whether a server plays it.
    pub is_hosted: bool,
    /// How long the server waits for an entrant who is away.
    pub wait: Option<Timeout>,
}

/// One game of a tournament.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GameRequest {
    pub name: String,
    pub seats: Option<usize>,
    /// Settings of the game.
    #[serde(default)]
    pub config: Settings,
    /// Its say in the overall ranking: 1 by default.
    pub weight: Option<f64>,
    /// The lead, in the game's measure, within which two agents are equal.
    pub margin: Option<f64>,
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
    /// Puts this value's place before an error.
    pub(super) fn blame<U>(&self, result: Result<U, impl Display>) -> Result<U, PlanError> {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        result.map_err(|problem| PlanError(format!("{place}{problem}")))
    }

    pub(super) fn ensure(&self, holds: bool, problem: impl Display) -> Result<(), PlanError> {
        self.blame(if holds { Ok(()) } else { Err(problem) })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub(super) String);

impl Request {
    /// Refuses anything that could not be played, before any match is.
    pub fn check(mut self, registry: &Registry) -> Result<Plan, PlanError> {
        self.default_to_all_games(registry);
        let games = self.settled_games(registry)?;
        let types = || games.iter().filter_map(|game| registry.get(&game.name).ok());
        for (agent, game) in self.agents.iter().cartesian_product(types()) {
            agent.blame(agent.value.bot_name().map(|name| game.bot(name)).transpose())?;
        }
        if self.agents.is_empty() {
            let bots = types().flat_map(|game| game.bots()).unique();
            self.agents = bots.map(|name| AgentSpec::bot(name).into()).collect();
        }
        let agents = self.settled_agents()?;
        self.check_limits()?;

        let has_models = agents.iter().any(|agent| agent.model().is_some());
        let usual = match has_models && self.budget.is_none() {
            true => DEFAULT_MAX_MODEL_MATCHES,
            false => DEFAULT_MAX_MATCHES,
        };
        let is_open_ended = self.blocks.is_none() && self.until.is_none();
        // A server's clock runs on while it is down.
        let fixed = |until: Until| match self.is_hosted {
            true => Until::At(SystemTime::now() + until.time_left()),
            false => until,
        };
        let terms = Terms {
            revisions: types().map(|game| game.revision()).collect(),
            challenger: self.challenger(&agents)?,
            games,
            agents,
            blocks: self.blocks.as_ref().map(|blocks| blocks.value),
            max_matches: self.max_matches.map(|most| most.value).or(is_open_ended.then_some(usual)),
            until: self.until.map(|until| fixed(until.value)),
            seed: self.seed.map_or_else(crate::secret_seed, |seed| seed.value),
            fresh_deals: self.fresh_deals,
            on_fault: self.on_fault.unwrap_or_default(),
            budget: self.budget,
            wait: self.is_hosted.then(|| self.wait.unwrap_or(DEFAULT_WAIT)),
            secret_files: Vec::new(),
            withdrawals: Vec::new(),
        };
        let plan = Plan::of(terms, registry)?;
        if let Some(blocks) = self.blocks {
            let most = plan.most_rounds();
            let problem = format!("blocks must be from 1 to {most} with these line-ups");
            blocks.ensure((1..=most).contains(&blocks.value), problem)?;
        }
        if let Some(name) = self.gauntlet {
            let idle = plan.contests.iter().find(|Contest { pairs, .. }| pairs.is_empty());
            let problem = |game| format!("{} has nobody to play at {game}", name.value);
            name.blame(idle.map_or(Ok(()), |contest| Err(problem(contest.name()))))?;
        }
        Ok(plan)
    }

    /// Fills an empty list of games with every game.
    pub fn default_to_all_games(&mut self, registry: &Registry) {
        if self.games.is_empty() {
            let request = |name: &str| GameRequest { name: name.into(), ..GameRequest::default() };
            self.games = registry.iter().map(|game| request(game.name()).into()).collect();
        }
    }

    /// The games with every default filled in.
    fn settled_games(&self, registry: &Registry) -> Result<Vec<GameRequest>, PlanError> {
        let mut games: Vec<GameRequest> = Vec::new();
        for request in &self.games {
            let GameRequest { name, seats, config, weight, margin } = request.value.clone();
            let game = request.blame(registry.get(&name))?;
            let name = game.name();
            request.ensure(
                games.iter().all(|game| game.name != name),
                format!("{name} is listed twice"),
            )?;
            let mut settings = game.tournament_defaults().clone();
            settings.extend(config);
            let seats = seats.unwrap_or(game.default_seats());
            let mut setup = request.blame(game.set_up(&settings, seats))?;
            if self.all_in_equity.is_some() {
                settings.insert(ALL_IN_EQUITY.into(), true.into());
                setup = game.set_up(&settings, seats).unwrap_or(setup);
            }

            let weight = weight.unwrap_or(1.0);
            request.ensure(
                (0.001..=1000.0).contains(&weight),
                format!("the weight of {name} must be from 0.001 to 1000"),
            )?;
            let (usual, most, wanted) = match setup.payoff_label() {
                Some(label) => (DEFAULT_PAYOFF_MARGIN, f64::MAX, format!("0 or more {label}")),
                None => (DEFAULT_SHARE_MARGIN, 0.99, "a share of the wins, such as 0.03".into()),
            };
            let margin = margin.unwrap_or(usual);
            request.ensure(
                (0.0..=most).contains(&margin),
                format!("the margin of {name} must be {wanted}"),
            )?;
            let (seats, weight, margin) = (Some(seats), Some(weight), Some(margin));
            games.push(GameRequest {
                name: name.into(),
                seats,
                config: setup.config(),
                weight,
                margin,
            });
        }
        if let Some(wish) = &self.all_in_equity {
            let applies = games.iter().any(|game| game.config.contains_key(ALL_IN_EQUITY));
            wish.ensure(applies, "none of these games has all-in equity")?;
        }
        Ok(games)
    }

    /// The same agent may be entered twice, and is then numbered; a given name is used once.
    fn settled_agents(&self) -> Result<Vec<AgentSpec>, PlanError> {
        let mut agents: Vec<AgentSpec> = Vec::new();
        for entry in &self.agents {
            entry.ensure(
                agents.len() < MAX_AGENTS,
                format!("a tournament has at most {MAX_AGENTS} agents"),
            )?;
            let mut agent = entry.value.clone();
            let name = agent.name();
            match &agent.kind {
                AgentKind::Bot(_) => {}
                AgentKind::Remote(registered) => {
                    let kind = &agent.kind;
                    let problem = format!("{kind} plays only on a server; add --server URL");
                    entry.ensure(self.is_hosted, problem)?;
                    let problem = format!("a server has one timeout for all; {name} has its own");
                    entry.ensure(agent.timeout.is_none(), problem)?;
                    let mut others = agents.iter().filter_map(AgentSpec::remote_name);
                    let is_new =
                        others.all(|other| other.to_lowercase() != registered.to_lowercase());
                    entry.ensure(is_new, format!("{kind} is entered twice"))?;
                }
                _ => {
                    let problem = format!(
                        "a server seats only remote:NAME and bot:NAME; take {name} there with \
                         `arena connect`"
                    );
                    entry.ensure(!self.is_hosted, problem)?;
                }
            }
            let problem = format!("{name} is no cmd: program, so it takes no grants or limits");
            entry.ensure(agent.is_program() || agent.grants.is_default(), problem)?;
            entry.blame(self.budget.map(|budget| budget.check(agent.model())).transpose())?;
            let is_taken = |name: &String| agents.iter().any(|other| other.name() == *name);
            if is_taken(&name) {
                entry.ensure(
                    agent.given_name.is_none(),
                    format!("two agents are called {name:?}"),
                )?;
                agent.given_name =
                    (2..).map(|copy| format!("{name} #{copy}")).find(|name| !is_taken(name));
            }
            agent.timeout = agent.timeout.or(self.timeout);
            agent.startup = agent.startup.or(self.startup);
            agents.push(agent);
        }
        Ok(agents)
    }

    fn challenger(&self, agents: &[AgentSpec]) -> Result<Option<usize>, PlanError> {
        let Some(name) = &self.gauntlet else { return Ok(None) };
        let found = agents.iter().position(|agent| agent.is_called(&name.value));
        let names = agents.iter().map(AgentSpec::name).join(", ");
        name.blame(found.ok_or(format!("the gauntlet's {:?} is not among {names}", name.value)))
            .map(Some)
    }

    fn check_limits(&self) -> Result<(), PlanError> {
        if let Some(most) = &self.max_matches {
            most.ensure(most.value > 0, "the limit of matches must be at least 1")?;
        }
        if let Some(until) = &self.until {
            let problem = format!("{} has passed", String::from(until.value));
            until.ensure(!until.value.time_left().is_zero(), problem)?;
        }
        let problem = "a hosted tournament takes no seed, since its entrants could guess it";
        self.seed.iter().try_for_each(|seed| seed.ensure(!self.is_hosted, problem))
    }
}
