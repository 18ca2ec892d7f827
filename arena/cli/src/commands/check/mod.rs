//! `arena check`

mod rules;
mod tap;

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use arena_agents::AgentSpec;
use arena_agents::llm::Models;
use arena_agents::match_loop::{Options, new_header, play};
use arena_core::{Seed, Settings};
use arena_engine::{Entry, GameType};
use arena_referee::Timeout;
use clap::Args;
use parking_lot::Mutex;

use super::grants::GrantOptions;
use super::options::ModelOptions;
use crate::signals::until_interrupted;
use crate::terminal::printable;
use crate::{Context, wrong_usage};
use tap::{Findings, Tap};

/// From two seats, against a bot that plays well and one that does anything.
const MIN_MATCHES: u32 = 2;
const MAX_MATCHES: u32 = 10;
const STDERR_LINES: usize = 10;

/// Say what is wrong with an agent's answers or, without an agent, with the games of a plug-in
#[derive(Args)]
#[command(after_help = "Examples:
  arena check 'cmd:python3 examples/bot.py'
  arena check http://localhost:9000/play --game texas_holdem
  arena check --plugin 'python3 game.py'")]
pub(crate) struct Check {
    /// cmd:COMMAND, llm:PROVIDER/MODEL or a webhook's URL
    agent: Option<AgentSpec>,

    /// Try every game of this catalogue, and say which play
    #[arg(long, value_name = "NAME", conflicts_with_all = ["agent", "games"])]
    catalogue: Option<String>,

    /// A game to play [default: every game]
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,

    /// How many moves to ask for in each game
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    moves: u32,

    /// The time for a move [default: 2s; 60s for a webhook, 120s for a model]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Timeout>,

    /// The time that a program may take to start [default: 5s]
    #[arg(long, value_name = "TIME")]
    startup: Option<Timeout>,

    #[command(flatten)]
    model_options: ModelOptions,

    #[command(flatten)]
    grants: GrantOptions,
}

impl Check {
    pub(super) fn run(mut self, context: &Context) -> Result<()> {
        let Some(mut agent) = self.agent.take() else {
            return match &self.catalogue {
                Some(prefix) => rules::check_catalogue(context, prefix),
                None => rules::check_games(context, &self.games),
            };
        };
        self.grants.prepare(context, std::slice::from_mut(&mut agent), &[])?;
        let named = self.games.iter().map(|name| context.registry.get(name).map_err(wrong_usage));
        let mut games = named.collect::<Result<Vec<_>>>()?;
        if games.is_empty() {
            games = context.games_for(&agent)?;
        }
        let models = self.model_options.models(context, [&agent])?;
        let mut faulty = 0;
        for game in &games {
            let findings = until_interrupted(self.examine(&agent, game, &models))?
                .context("interrupted")??;
            write_findings(&mut io::stdout(), game, &findings)?;
            faulty += usize::from(!findings.problems.is_empty());
        }
        ensure!(faulty == 0, "{} has problems in {faulty} of {} games", agent.name(), games.len());
        Ok(())
    }

    async fn examine(
        &self,
        agent: &AgentSpec,
        game: &GameType,
        models: &Models,
    ) -> Result<Findings> {
        let spec = AgentSpec { timeout: self.timeout, startup: self.startup, ..agent.clone() };
        let setup = game.set_up(&Settings::new(), game.manifest().default_seats)?;
        let findings = Arc::<Mutex<Findings>>::default();
        let found = || findings.lock();
        for number in 0..MAX_MATCHES {
            let (moves, is_stuck) = {
                let found = found();
                (found.moves, found.is_stuck)
            };
            if is_stuck || moves >= self.moves {
                break;
            }
            let budget = self.moves.div_ceil(MIN_MATCHES).min(self.moves - moves);
            let mut player = spec.seated(models);
            player.agent =
                player.agent.map(|agent| Box::new(Tap::new(agent, findings.clone(), budget)) as _);
            let opponent = |seat: usize| {
                AgentSpec::bot(["house", "random"][(seat + number as usize) % 2]).seated(models)
            };
            let mut players: Vec<_> = (0..setup.seats() - 1).map(opponent).collect();
            let seat = number as usize % setup.seats();
            players.insert(seat, player);

            let mut seated: Vec<_> = players.iter_mut().collect();
            let seats = seated.iter().map(|seated| seated.record.clone()).collect();
            let header = new_header(&setup, Seed::from_number(number.into()), seats);
            let mut record = play(&setup, header, &mut seated, Options::default()).await?;
            let mut found = found();
            found.matches += 1;
            found.stderr = record.stderr.swap_remove(seat);
            // A built-in bot has no messages to watch.
            for line in record.log.lines().filter(|_| spec.bot_name().is_some()) {
                match &line.entry {
                    Entry::Action { seat: mover, .. } if mover.index() == seat => found.moves += 1,
                    Entry::Fault { seat: mover, code, message } if mover.index() == seat => {
                        found.note(code, message, None, None)
                    }
                    _ => {}
                }
            }
        }
        Ok(std::mem::take(&mut found()))
    }
}

fn write_findings(out: &mut impl Write, game: &GameType, findings: &Findings) -> io::Result<()> {
    let Findings { moves, matches, slowest, problems, stderr, .. } = findings;
    let verdict = if problems.is_empty() { "ok" } else { "FAILED" };
    let name = game.name();
    let slowest = slowest.as_secs_f64() * 1000.0;
    writeln!(
        out,
        "{name}: {verdict} (moves: {moves}, matches: {matches}, slowest answer: {slowest:.0} ms)"
    )?;
    for problem in problems {
        let times = if problem.count > 1 {
            format!(", {} times; the first", problem.count)
        } else {
            String::new()
        };
        writeln!(out, "  {}{times}: {}", problem.code, printable(&problem.message))?;
        for (label, text) in [("was offered", &problem.offers), ("answered", &problem.answer)] {
            if let Some(text) = text {
                writeln!(out, "    {label:>11}: {}", printable(text))?;
            }
        }
    }
    if !problems.is_empty() && !stderr.is_empty() {
        writeln!(out, "  Its stderr ends:")?;
        for line in stderr.lines().skip(stderr.lines().count().saturating_sub(STDERR_LINES)) {
            writeln!(out, "    | {:.200}", printable(line))?;
        }
    }
    Ok(())
}
