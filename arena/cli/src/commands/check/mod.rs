//! `arena check`

mod rules;

use std::io::{self, Write};

use anyhow::{Context as _, Result, ensure};
use arena_agents::AgentSpec;
use arena_agents::check::examine;
use arena_core::Settings;
use arena_referee::Timeout;
use clap::Args;

use super::grants::GrantOptions;
use super::options::ModelOptions;
use crate::signals::until_interrupted;
use crate::terminal::printable;
use crate::{Context, wrong_usage};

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
        let agent = AgentSpec { timeout: self.timeout, startup: self.startup, ..agent };
        let mut faulty = 0;
        for game in &games {
            let setup = game.set_up(&Settings::new(), game.manifest().default_seats)?;
            let examining = examine(&agent, &setup, &models, self.moves, None);
            let findings = until_interrupted(examining)?.context("interrupted")??;
            for line in findings.lines() {
                writeln!(io::stdout(), "{}", printable(&line))?;
            }
            faulty += usize::from(!findings.is_ok());
        }
        ensure!(faulty == 0, "{} has problems in {faulty} of {} games", agent.name(), games.len());
        Ok(())
    }
}
