//! The flags that say what is to be played, laid over a tournament file.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use arena_agents::AgentSpec;
use arena_referee::Timeout;
use arena_tournament::{
    Cause, Ending, GameSpec, NewLimits, Plan, Spec, SpecFile, Terms, Until, Venue,
};
use clap::Args;
use serde_json::Value;
use uuid::Uuid;

use super::versions::Field;
use crate::commands::grants::{GrantOptions, named};
use crate::commands::options::{MatchOptions, ModelOptions, setting};
use crate::{Context, Switch, switches, wrong_usage};

pub(super) const SETTLED_AT_THE_START: [&str; 12] = [
    "file",
    "games",
    "gauntlet",
    "settings",
    "seats",
    "weights",
    "margins",
    "fresh_deals",
    "wait",
    "season",
    "seed",
    "on_fault",
];

#[derive(Args)]
pub(super) struct Choices {
    /// A tournament file. Flags override it; --agent adds to its agents
    #[arg(value_name = "FILE.toml")]
    pub(super) file: Option<PathBuf>,

    /// A game to play [default: every game]
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,

    /// An entrant: bot:NAME, cmd:COMMAND, llm:PROVIDER/MODEL or a webhook's URL, perhaps after
    /// NAME= [default: the built-in bots]
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<AgentSpec>,

    /// Play only this agent against the others
    #[arg(long, value_name = "NAME")]
    gauntlet: Option<String>,

    /// Keep this agent's program running from match to match
    #[arg(long, value_name = "NAME")]
    persistent: Vec<String>,

    /// Change a setting of one game
    #[arg(long = "set", value_name = "GAME.KEY=VALUE", value_parser = game_setting)]
    settings: Vec<(String, String, Value)>,

    /// The seats at each table, of one game or of all
    #[arg(long, value_name = "[GAME=]N")]
    seats: Vec<PerGame<usize>>,

    /// A game's say in the overall ranking [default: 1]
    #[arg(long = "weight", value_name = "GAME=N")]
    weights: Vec<PerGame<f64>>,

    /// The lead within which two agents are equal, in the game's measure [default: 5 for a payoff,
    /// 0.03 for a share of the wins]
    #[arg(long = "margin", value_name = "[GAME=]N")]
    margins: Vec<PerGame<f64>>,

    /// Play exactly this many blocks per line-up and game; a block is one deal in every seat rotation
    /// [default: until every pair is decided]
    #[arg(long, value_name = "N")]
    blocks: Option<u32>,

    /// Play no more than this many matches [default: 50000 without --blocks or
    /// --until; 1000 for models without a --budget]
    #[arg(long, value_name = "N")]
    max_matches: Option<u64>,

    /// Stop after this long, such as 90m, or at a moment, such as 2027-01-31T18:00:00Z
    #[arg(long, value_name = "TIME")]
    until: Option<Until>,

    /// Deal every match anew, where otherwise a block repeats its deal in every seat
    #[arg(long)]
    fresh_deals: bool,

    /// How long a server waits for an entrant who is away [default: 60s]
    #[arg(long, value_name = "TIME", requires = "server")]
    wait: Option<Timeout>,

    /// Count it for the table of this season [default: none; `main` with --every]
    #[arg(long, value_name = "NAME")]
    season: Option<String>,

    #[command(flatten)]
    options: MatchOptions,

    #[command(flatten)]
    pub(super) model_options: ModelOptions,

    #[command(flatten)]
    grants: GrantOptions,
}

fn game_setting(text: &str) -> Result<(String, String, Value), &'static str> {
    const FORM: &str = "write it as GAME.KEY=VALUE";
    // The name of a catalogue's game may end in parameters, which have `=` and `.` of their own.
    let name_end = text
        .find(").")
        .filter(|&end| text[..end].split('=').next().is_some_and(|start| start.contains('(')));
    let (game, rest) = name_end
        .map_or(text.split_once('.'), |end| Some((&text[..=end], &text[end + 2..])))
        .ok_or(FORM)?;
    let (key, value) = setting(rest).map_err(|_| FORM)?;
    Ok((game.trim().into(), key, value))
}

/// A number for one game, or for all.
#[derive(Clone)]
struct PerGame<T>(Option<String>, T);

impl<T: FromStr> FromStr for PerGame<T> {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (game, number) =
            text.rsplit_once('=').map_or((None, text), |(game, n)| (Some(game.into()), n));
        Ok(Self(game, number.parse().map_err(|_| "write it as N or GAME=N")?))
    }
}

/// A flag that names a game wins over one that does not.
fn set_per_game<T: Copy>(
    spec: &mut Spec,
    mut flags: Vec<PerGame<T>>,
    field: fn(&mut GameSpec) -> &mut Option<T>,
) -> Result<()> {
    flags.sort_by_key(|PerGame(game, _)| game.is_some());
    for PerGame(game, value) in flags {
        match game {
            Some(game) => *field(flagged_game(spec, &game)?) = Some(value),
            None => spec.games.iter_mut().for_each(|game| *field(game) = Some(value)),
        }
    }
    Ok(())
}

/// The game that a flag names.
fn flagged_game<'a>(spec: &'a mut Spec, name: &str) -> Result<&'a mut GameSpec> {
    let names = spec.games.iter().map(|game| game.name.as_str()).collect::<Vec<_>>().join(", ");
    let game = spec.games.iter_mut().find(|game| game.name.eq_ignore_ascii_case(name));
    game.ok_or_else(|| {
        wrong_usage(format!("{name:?} is not in this tournament; its games are {names}"))
    })
}

impl Choices {
    /// Returns the file with the flags laid over it, and the plan that this makes at `venue`.
    pub(super) fn check(self, context: &Context, venue: Venue) -> Result<(Spec, Plan)> {
        let mut file = match &self.file {
            Some(path) if let Ok(game) = context.registry.get(&path.to_string_lossy()) => {
                return Err(wrong_usage(format!("to choose a game, write --game {}", game.name())));
            }
            Some(path) => {
                let name = path.to_string_lossy().into_owned();
                let switches: Vec<_> =
                    context.switches.iter().map(|(switch, _)| switch.key).collect();
                Some(
                    SpecFile::parse(context.read_text(path)?, name, &switches)
                        .map_err(wrong_usage)?,
                )
            }
            None => None,
        };
        if let Some(file) = &mut file {
            context.add_plugins(&std::mem::take(&mut file.spec.plugins))?;
        }
        let mut spec = self
            .lay_over(file.as_ref().map(|file| file.spec.clone()).unwrap_or_default(), context)?;
        for &(Switch { key, .. }, is_given) in &context.switches {
            if is_given || file.as_ref().is_some_and(|file| file.switches.contains(&key)) {
                switches::turn_on(key, &mut spec.games, &context.registry)?;
            }
        }
        let mut checked = spec.clone();
        if venue == Venue::Hosted && spec.agents.is_empty() {
            // Only the server knows who is registered.
            checked.gauntlet = None;
            checked.trusted.clear();
        }
        match (checked.check(&context.registry, venue), file) {
            (Ok(plan), _) => Ok((spec, plan)),
            (Err(error), Some(file)) => Err(wrong_usage(file.explain(&error, &spec))),
            (Err(error), None) => Err(wrong_usage(error)),
        }
    }

    fn lay_over(self, mut spec: Spec, context: &Context) -> Result<Spec> {
        if !self.games.is_empty() {
            let choose = |name: String| {
                let in_file = spec.games.iter().find(|game| game.name.eq_ignore_ascii_case(&name));
                in_file.cloned().unwrap_or_else(|| GameSpec::named(&name))
            };
            spec.games = self.games.into_iter().map(choose).collect();
        }
        spec.default_to_all_games(&context.registry);
        for (game, key, value) in self.settings {
            flagged_game(&mut spec, &game)?.config.insert(key, value);
        }
        set_per_game(&mut spec, self.seats, |game| &mut game.seats)?;
        set_per_game(&mut spec, self.weights, |game| &mut game.weight)?;
        set_per_game(&mut spec, self.margins, |game| &mut game.margin)?;

        spec.agents.extend(self.agents);
        let mut agents: Vec<_> = spec.agents.iter_mut().collect();
        keep_running(&mut agents, self.persistent)?;
        self.grants.apply(&mut agents)?;
        let MatchOptions { seed, timeout, clock, startup, on_fault } = self.options;
        Ok(Spec {
            gauntlet: self.gauntlet.or(spec.gauntlet),
            blocks: self.blocks.or(spec.blocks),
            max_matches: self.max_matches.or(spec.max_matches),
            until: self.until.or(spec.until),
            seed: seed.or(spec.seed),
            fresh_deals: self.fresh_deals || spec.fresh_deals,
            timeout: timeout.or(spec.timeout),
            clock: clock.or(spec.clock),
            startup: startup.or(spec.startup),
            on_fault: on_fault.or(spec.on_fault),
            budget: self.model_options.budget.or(spec.budget),
            wait: self.wait.or(spec.wait),
            season: self.season.or(spec.season),
            ..spec
        })
    }

    /// Changes what may change when the stored tournament `id` is resumed. `ending` is how it last ended.
    /// Unless `are_programs_here`, only workers have the programs' files.
    pub(super) fn amend(
        self,
        context: &Context,
        id: Uuid,
        terms: &mut Terms,
        ending: Option<Ending>,
        are_programs_here: bool,
    ) -> Result<()> {
        ensure!(
            !terms.is_hosted(),
            wrong_usage("a hosted tournament cannot be resumed once it has ended")
        );
        terms.withdrawals.retain(|gone| gone.cause == Cause::Retired);
        let Self { blocks, max_matches, until, .. } = self;
        let budget = self.model_options.budget;
        terms.change_limits(NewLimits { blocks, max_matches, until, budget }, ending);

        let mut field = Field::of(context, id, terms, self.agents);
        let mut agents = field.agents();
        keep_running(&mut agents, self.persistent)?;
        self.grants.apply(&mut agents)?;
        field.settle(are_programs_here)?;

        for agent in &mut terms.agents {
            agent.timeout = self.options.timeout.or(agent.timeout);
            agent.clock = self.options.clock.or(agent.clock);
            agent.startup = self.options.startup.or(agent.startup);
            terms
                .budget
                .map(|budget| budget.check(agent.model()))
                .transpose()
                .map_err(wrong_usage)?;
        }
        Ok(())
    }
}

fn keep_running(agents: &mut [&mut AgentSpec], names: Vec<String>) -> Result<()> {
    for name in names {
        named(agents, "--persistent", &name)?.into_iter().for_each(|agent| agent.persistent = true);
    }
    Ok(())
}
