//! `arena tournament`

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use arena_runtime::agent::AgentSpec;
use arena_runtime::llm::Models;
use arena_runtime::store::Store;
use arena_runtime::tournament::{self, GameRequest, Plan, Request, Standings, Stop, Suspension};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use uuid::Uuid;

use super::options::{MatchOptions, ModelOptions, setting};
use crate::signals::until_interrupted;
use crate::standings::{write_estimate, write_standings};
use crate::terminal::{note, print_json};
use crate::{Context, wrong_usage};

const SETTLED_BY_RESUMING: [&str; 9] =
    ["file", "games", "settings", "seats", "blocks", "seed", "persistent", "on_fault", "dry_run"];
const MAX_JOBS: i64 = 1024;

/// Play agents against each other in every seat, and rank them
#[derive(Args)]
#[command(after_help = "Examples:
  arena tournament
  arena tournament --agent mine='cmd:python3 examples/bot.py' --agent bot:house
  arena tournament --game texas_holdem --seats 6 --set texas_holdem.ante=10 --blocks 200
  arena tournament examples/tournament.toml")]
pub(crate) struct Tournament {
    /// A tournament file. Flags override it; --agent adds to its agents
    #[arg(value_name = "FILE.toml")]
    file: Option<PathBuf>,

    /// A game to play [default: every game]
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,

    /// An entrant: bot:NAME, cmd:COMMAND, llm:PROVIDER/MODEL or a webhook's URL, perhaps after
    /// NAME= [default: every built-in bot]
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<AgentSpec>,

    /// Keep this agent's program running from match to match
    #[arg(long, value_name = "NAME")]
    persistent: Vec<String>,

    /// Change a setting of one game
    #[arg(long = "set", value_name = "GAME.KEY=VALUE", value_parser = game_setting)]
    settings: Vec<(String, String, Value)>,

    /// The seats at each table, of one game or of all
    #[arg(long, value_name = "[GAME=]N", value_parser = seat_count)]
    seats: Vec<(Option<String>, usize)>,

    /// Blocks per line-up and game; a block is one deal in every seat rotation [default: 60]
    #[arg(long, value_name = "N")]
    blocks: Option<u32>,

    /// Matches played at once; the result does not depend on it [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,

    #[command(flatten)]
    options: MatchOptions,

    #[command(flatten)]
    model_options: ModelOptions,

    /// Play nothing, and estimate the models' calls, tokens and cost
    #[arg(long)]
    dry_run: bool,

    /// Go on with an unfinished tournament. --agent replaces the entrant of its name
    #[arg(long, value_name = "ID", conflicts_with_all = SETTLED_BY_RESUMING)]
    resume: Option<Uuid>,

    /// Print the standings as JSON
    #[arg(long)]
    json: bool,
}

fn game_setting(text: &str) -> Result<(String, String, Value), &'static str> {
    const FORM: &str = "write it as GAME.KEY=VALUE";
    let (path, value) = setting(text).map_err(|_| FORM)?;
    let (game, key) = path.split_once('.').ok_or(FORM)?;
    Ok((game.into(), key.into(), value))
}

fn seat_count(text: &str) -> Result<(Option<String>, usize), &'static str> {
    let (game, count) =
        text.split_once('=').map_or((None, text), |(game, n)| (Some(game.into()), n));
    Ok((game, count.parse().map_err(|_| "write it as N or GAME=N")?))
}

impl Tournament {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let jobs = self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())).unwrap_or(cores);
        let (json, is_dry_run, id) =
            (self.json, self.dry_run, self.resume.unwrap_or_else(Uuid::now_v7));
        let models = Models::new(context.registry.clone(), self.model_options.concurrency);
        let plan = self.into_request(context)?.check(&context.registry).map_err(wrong_usage)?;
        if is_dry_run {
            let estimate = until_interrupted(tournament::estimate(&plan, models))?
                .context("interrupted")??;
            return Ok(if json {
                print_json(&estimate)
            } else {
                write_estimate(&mut io::stdout(), &estimate)
            }?);
        }
        let (stop, resume) = (Stop::default(), format!("`arena tournament --resume {id}`"));
        let standings = play(id, &plan, jobs, models, context.open_store()?, &stop);
        let standings = standings
            .inspect_err(|_| note(&format!("What was played is stored; go on with {resume}.")))?;

        if json {
            print_json(&standings)?;
        } else {
            write_standings(&mut io::stdout(), &standings)?;
        }
        for row in &standings.overall {
            if let Some(id) = row.faulty_match {
                note(&format!("{} was at fault; see why with `arena replay {id}`", row.agent));
            }
        }
        let (played, planned) = (standings.matches, plan.matches());
        ensure!(
            !stop.is_stopped(),
            "interrupted after {played} of {planned} matches, which are stored; go on with {resume}"
        );
        match &standings.suspended {
            Some(Suspension { by_budget: true, .. }) => note(&format!(
                "The budget is used up. These are the {played} of {planned} matches that make \
                 whole rounds; go on with {resume} and a larger --budget."
            )),
            Some(Suspension { reason, .. }) => bail!(
                "{reason}\nThe tournament is suspended after {played} of {planned} matches; go \
                 on with {resume}"
            ),
            None => {}
        }
        if let [first, ..] = &standings.failures[..] {
            bail!("{} blocks were left out; in the first, {first}", standings.failures.len());
        }
        Ok(())
    }

    /// The file's request with the flags laid over it.
    fn into_request(self, context: &Context) -> Result<Request> {
        if let Some(id) = self.resume {
            return self.resumed(context, id);
        }
        let mut request = match &self.file {
            Some(path) => Request::from_toml(&context.read_text(path)?, &path.to_string_lossy())
                .map_err(wrong_usage)?,
            None => Request::default(),
        };
        if !self.games.is_empty() {
            let choose = |name: String| {
                let in_file =
                    request.games.iter().find(|game| game.value.name.eq_ignore_ascii_case(&name));
                in_file
                    .cloned()
                    .unwrap_or_else(|| GameRequest { name, ..GameRequest::default() }.into())
            };
            request.games = self.games.into_iter().map(choose).collect();
        }
        request.default_to_all_games(&context.registry);
        for (game, key, value) in self.settings {
            flagged_game(&mut request, &game)?.config.insert(key, value);
        }
        for (_, seats) in self.seats.iter().filter(|(game, _)| game.is_none()) {
            request.games.iter_mut().for_each(|game| game.value.seats = Some(*seats));
        }
        for (game, seats) in
            self.seats.iter().filter_map(|(game, seats)| Some((game.as_ref()?, seats)))
        {
            flagged_game(&mut request, game)?.seats = Some(*seats);
        }

        request.agents.extend(self.agents.into_iter().map(Into::into));
        for name in self.persistent {
            let names: Vec<_> = request.agents.iter().map(|agent| agent.value.name()).collect();
            let index = names.iter().position(|known| *known == name);
            let unknown = || match names.is_empty() {
                true => wrong_usage(format!("--persistent {name}: add it with --agent {name}=…")),
                false => {
                    wrong_usage(format!("--persistent {name}: the agents are {}", names.join(", ")))
                }
            };
            request.agents[index.ok_or_else(unknown)?].value.persistent = true;
        }
        let MatchOptions { seed, timeout, startup, on_fault } = self.options;
        Ok(Request {
            blocks: self.blocks.map(Into::into).or(request.blocks),
            seed: seed.or(request.seed),
            timeout: timeout.or(request.timeout),
            startup: startup.or(request.startup),
            on_fault: on_fault.or(request.on_fault),
            budget: self.model_options.budget.or(request.budget),
            ..request
        })
    }

    fn resumed(self, context: &Context, id: Uuid) -> Result<Request> {
        let plan = context.open_store()?.plan(id)?;
        let plan = plan.ok_or_else(|| {
            wrong_usage(format!("there is no tournament {id}; see `arena list tournaments`"))
        })?;
        let mut request = Request::from_plan(&plan, &context.registry)?;
        for new in self.agents {
            let old = request.agents.iter_mut().find(|old| old.value.name() == new.name());
            let old = old
                .ok_or_else(|| wrong_usage(format!("{} is not in that tournament", new.name())))?;
            old.value.kind = new.kind;
        }
        for agent in &mut request.agents {
            agent.value.timeout = self.options.timeout.or(agent.value.timeout);
            agent.value.startup = self.options.startup.or(agent.value.startup);
        }
        Ok(Request { budget: self.model_options.budget.or(request.budget), ..request })
    }
}

/// The game that a flag names. What is wrong with it from here on may not be the file's fault.
fn flagged_game<'a>(request: &'a mut Request, name: &str) -> Result<&'a mut GameRequest> {
    let names =
        request.games.iter().map(|game| game.value.name.as_str()).collect::<Vec<_>>().join(", ");
    let game = request.games.iter_mut().find(|game| game.value.name.eq_ignore_ascii_case(name));
    let game = game.ok_or_else(|| {
        wrong_usage(format!("{name:?} is not in this tournament; its games are {names}"))
    })?;
    game.place = None;
    Ok(&mut game.value)
}

/// Runs the tournament behind a progress bar, which shows only on a terminal.
fn play(
    id: Uuid,
    plan: &Plan,
    jobs: NonZeroUsize,
    models: Models,
    mut store: Store,
    stop: &Stop,
) -> Result<Standings> {
    let style =
        ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} matches, {eta} left")?;
    let bar = &ProgressBar::new(plan.matches()).with_style(style);
    let (running, ended) = tokio::sync::oneshot::channel::<()>();
    let standings = std::thread::scope(|scope| {
        let runner = scope.spawn(move || {
            let _running = running;
            tournament::run(id, plan, jobs, models, &mut store, stop, |matches| bar.inc(matches))
        });
        if !matches!(until_interrupted(ended), Ok(Some(_))) {
            stop.stop();
        }
        runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    bar.finish_and_clear();
    Ok(standings?)
}
