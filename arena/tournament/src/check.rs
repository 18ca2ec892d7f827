//! From a spec to a tournament that is known to be playable.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

use arena_agents::{AgentKind, AgentSpec, secret_seed};
use arena_engine::Registry;
use arena_referee::Timeout;
use itertools::Itertools;

use crate::plan::ALL_IN_EQUITY;
use crate::{GameSpec, Plan, Spec, Terms, Until};

const MAX_AGENTS: usize = 256;
const DEFAULT_MAX_MATCHES: u64 = 50_000;
/// Models cost money, and so get fewer unless a budget holds them.
const DEFAULT_MAX_MODEL_MATCHES: u64 = 1_000;
const DEFAULT_PAYOFF_MARGIN: f64 = 5.0;
const DEFAULT_SHARE_MARGIN: f64 = 0.03;
const DEFAULT_WAIT: Timeout = Timeout(Duration::from_secs(60));

/// Where a tournament is played.
#[derive(Clone, Copy, PartialEq)]
pub enum Venue {
    /// On this machine, or by its workers.
    Local,
    /// On a server, among its registered agents.
    Hosted,
}

/// Why a spec cannot be played, and which of its values is at fault.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct SpecError {
    pub key: &'static str,
    /// Which item, if the key has a list.
    pub(crate) index: Option<usize>,
    problem: String,
}

/// The place of one value in a spec.
#[derive(Clone, Copy)]
struct Place(&'static str, Option<usize>);

impl Place {
    fn error(self, problem: impl Display) -> SpecError {
        SpecError { key: self.0, index: self.1, problem: problem.to_string() }
    }

    fn ensure(self, holds: bool, problem: impl Display) -> Result<(), SpecError> {
        if holds { Ok(()) } else { Err(self.error(problem)) }
    }
}

impl Spec {
    /// Fills an empty list of games with every game.
    pub fn default_to_all_games(&mut self, registry: &Registry) {
        if self.games.is_empty() {
            self.games = registry.iter().map(|game| GameSpec::named(game.name())).collect();
        }
    }

    /// Refuses anything that could not be played, before any match is.
    pub fn check(mut self, registry: &Registry, venue: Venue) -> Result<Plan, SpecError> {
        self.default_to_all_games(registry);
        let games = self.settled_games(registry)?;
        let types = || games.iter().filter_map(|game| registry.get(&game.name).ok());
        for ((index, agent), game) in self.agents.iter().enumerate().cartesian_product(types()) {
            let bot = agent.bot_name().map(|name| game.bot(name)).transpose();
            bot.map_err(|unknown| Place("agents", Some(index)).error(unknown))?;
        }
        if self.agents.is_empty() {
            let bots = types().flat_map(|game| &game.manifest().bots).unique();
            self.agents = bots.map(|name| AgentSpec::bot(name)).collect();
        }
        let agents = self.settled_agents(venue)?;
        self.check_limits(venue)?;

        let has_models = agents.iter().any(|agent| agent.model().is_some());
        let usual_limit = match has_models && self.budget.is_none() {
            true => DEFAULT_MAX_MODEL_MATCHES,
            false => DEFAULT_MAX_MATCHES,
        };
        let is_open_ended = self.blocks.is_none() && self.until.is_none();
        let terms = Terms {
            revisions: types().map(|game| game.manifest().revision).collect(),
            challenger: self.challenger(&agents)?,
            games,
            agents,
            blocks: self.blocks,
            max_matches: self.max_matches.or(is_open_ended.then_some(usual_limit)),
            until: self.until.map(|until| match venue {
                // A server's clock runs on while it is down.
                Venue::Hosted => Until::At(SystemTime::now() + until.time_left()),
                Venue::Local => until,
            }),
            seed: self.seed.unwrap_or_else(secret_seed),
            fresh_deals: self.fresh_deals,
            on_fault: self.on_fault.unwrap_or_default(),
            budget: self.budget,
            wait: (venue == Venue::Hosted).then(|| self.wait.unwrap_or(DEFAULT_WAIT)),
            secret_files: Vec::new(),
            withdrawals: Vec::new(),
        };
        let plan = Plan::of(terms, registry).map_err(|error| Place("games", None).error(error))?;
        self.check_schedule(&plan).map(|()| plan)
    }

    /// The games with every default filled in.
    fn settled_games(&self, registry: &Registry) -> Result<Vec<GameSpec>, SpecError> {
        let mut games: Vec<GameSpec> = Vec::new();
        for (index, game) in self.games.iter().enumerate() {
            let place = Place("games", Some(index));
            let game = self.settled_game(game, registry).map_err(|problem| place.error(problem))?;
            let is_new = games.iter().all(|other| other.name != game.name);
            place.ensure(is_new, format!("{} is listed twice", game.name))?;
            games.push(game);
        }
        let has_equity = games.iter().any(|game| game.config.contains_key(ALL_IN_EQUITY));
        let problem = "none of these games has all-in equity";
        Place("all_in_equity", None).ensure(has_equity || !self.all_in_equity, problem)?;
        Ok(games)
    }

    fn settled_game(&self, asked: &GameSpec, registry: &Registry) -> Result<GameSpec, String> {
        let game = registry.get(&asked.name).map_err(|error| error.to_string())?;
        let name = game.name();
        let mut settings = game.manifest().tournament_defaults.clone();
        settings.extend(asked.config.clone());
        let seats = asked.seats.unwrap_or(game.manifest().default_seats);
        let mut setup = game.set_up(&settings, seats).map_err(|error| error.to_string())?;
        if self.all_in_equity {
            settings.insert(ALL_IN_EQUITY.into(), true.into());
            setup = game.set_up(&settings, seats).unwrap_or(setup);
        }

        let weight = asked.weight.unwrap_or(1.0);
        if !(0.001..=1000.0).contains(&weight) {
            return Err(format!("the weight of {name} must be from 0.001 to 1000"));
        }
        let (usual, most, wanted) = match setup.payoff_label() {
            Some(label) => (DEFAULT_PAYOFF_MARGIN, f64::MAX, format!("0 or more {label}")),
            None => (DEFAULT_SHARE_MARGIN, 0.99, "a share of the wins, such as 0.03".into()),
        };
        let margin = asked.margin.unwrap_or(usual);
        if !(0.0..=most).contains(&margin) {
            return Err(format!("the margin of {name} must be {wanted}"));
        }
        Ok(GameSpec {
            name: name.into(),
            seats: Some(seats),
            config: setup.config().clone(),
            weight: Some(weight),
            margin: Some(margin),
        })
    }

    /// The same agent may be entered twice, and is then numbered; a given name is used once.
    fn settled_agents(&self, venue: Venue) -> Result<Vec<AgentSpec>, SpecError> {
        let mut agents: Vec<AgentSpec> = Vec::new();
        for (index, entered) in self.agents.iter().enumerate() {
            let place = Place("agents", Some(index));
            self.check_entrant(entered, &agents, venue).map_err(|problem| place.error(problem))?;
            let mut agent = entered.clone();
            let name = agent.name();
            let is_taken = |name: &String| agents.iter().any(|other| other.name() == *name);
            if is_taken(&name) {
                place.ensure(
                    agent.given_name.is_none(),
                    format!("two agents are called {name:?}"),
                )?;
                agent.given_name =
                    (2..).map(|copy| format!("{name} #{copy}")).find(|name| !is_taken(name));
            }
            agent.timeout = agent.timeout.or(self.timeout);
            agent.clock = agent.clock.or(self.clock);
            agent.startup = agent.startup.or(self.startup);
            agents.push(agent);
        }
        for (index, name) in self.trusted.iter().enumerate() {
            // The names of registered agents are the same in any letter case.
            let is_meant = |agent: &&mut AgentSpec| {
                agent.is_called(name)
                    || venue == Venue::Hosted && agent.name().to_lowercase() == name.to_lowercase()
            };
            let unknown = || {
                Place("trusted", Some(index))
                    .error(format!("{name:.64} is trusted, but is no entrant"))
            };
            agents.iter_mut().find(is_meant).ok_or_else(unknown)?.trusted = true;
        }
        Ok(agents)
    }

    fn check_entrant(
        &self,
        agent: &AgentSpec,
        earlier: &[AgentSpec],
        venue: Venue,
    ) -> Result<(), String> {
        let name = agent.name();
        let kind = &agent.kind;
        let is_same_account = |other: &AgentSpec| {
            other.remote_name().map(str::to_lowercase) == agent.remote_name().map(str::to_lowercase)
        };
        Err(match (kind, venue) {
            _ if earlier.len() >= MAX_AGENTS => {
                format!("a tournament has at most {MAX_AGENTS} agents")
            }
            (AgentKind::Remote(_), Venue::Local) => {
                format!("{kind} plays only on a server; add --server URL")
            }
            (AgentKind::Remote(_), _) if agent.timeout.is_some() || agent.clock.is_some() => {
                format!("a server has one timeout for all, and one clock; {name} has its own")
            }
            (AgentKind::Remote(_), _) if earlier.iter().any(is_same_account) => {
                format!("{kind} is entered twice")
            }
            (AgentKind::Cmd(_) | AgentKind::Webhook(_) | AgentKind::Llm(_), Venue::Hosted) => {
                format!(
                    "a server seats only remote:NAME and bot:NAME; take {name} there with `arena connect`"
                )
            }
            _ if !agent.is_program() && !agent.grants.is_default() => {
                format!("{name} is no cmd: program, so it takes no grants or limits")
            }
            _ => return self.budget.map_or(Ok(()), |budget| budget.check(agent.model())),
        })
    }

    fn challenger(&self, agents: &[AgentSpec]) -> Result<Option<usize>, SpecError> {
        let Some(name) = &self.gauntlet else { return Ok(None) };
        let unknown = || {
            let names = agents.iter().map(AgentSpec::name).join(", ");
            Place("gauntlet", None).error(format!("the gauntlet's {name:?} is not among {names}"))
        };
        agents.iter().position(|agent| agent.is_called(name)).ok_or_else(unknown).map(Some)
    }

    fn check_limits(&self, venue: Venue) -> Result<(), SpecError> {
        let problem = "the limit of matches must be at least 1";
        Place("max_matches", None).ensure(self.max_matches != Some(0), problem)?;
        if let Some(until) = self.until.filter(|until| until.time_left().is_zero()) {
            return Err(Place("until", None).error(format!("{} has passed", String::from(until))));
        }
        let problem = "a hosted tournament takes no seed, since its entrants could guess it";
        Place("seed", None).ensure(self.seed.is_none() || venue == Venue::Local, problem)
    }

    fn check_schedule(&self, plan: &Plan) -> Result<(), SpecError> {
        let most = plan.most_rounds();
        let problem = format!("blocks must be from 1 to {most} with these line-ups");
        let fits = self.blocks.is_none_or(|blocks| (1..=most).contains(&blocks));
        Place("blocks", None).ensure(fits, problem)?;
        let idle = plan.contests.iter().find(|contest| contest.pairs.is_empty());
        match self.gauntlet.as_ref().zip(idle) {
            Some((name, contest)) => Err(Place("gauntlet", None)
                .error(format!("{name} has nobody to play at {}", contest.name()))),
            None => Ok(()),
        }
    }
}
