//! `arena games`

use std::io::{self, Write};

use anyhow::Result;
use arena_core::Settings;
use arena_server::http::routes::Game;
use clap::Args;
use serde_json::Value;

use crate::Context;
use crate::terminal::{print_json, table};

/// List the games with their seats, bots and settings
#[derive(Args)]
#[command(after_help = "Examples:
  arena games
  arena games --json")]
pub(crate) struct Games {
    /// Print JSON, with each game's rules and schemas too
    #[arg(long)]
    json: bool,
}

impl Games {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let setups = context
            .registry
            .iter()
            .map(|game| game.set_up(&Settings::new(), game.manifest().default_seats));
        let setups = setups.collect::<Result<Vec<_>, _>>()?;
        if self.json {
            return Ok(print_json(
                &setups.iter().map(|setup| Game::of(setup, true)).collect::<Vec<_>>(),
            )?);
        }
        for (index, setup) in setups.iter().enumerate() {
            let game = setup.game();
            let is_free = |(key, _): &(String, Value)| {
                game.manifest().schemas.config.json()["properties"][key]["const"].is_null()
            };
            let settings = setup.config().clone().into_iter().filter(is_free).map(
                |(key, value)| match value {
                    Value::String(word) => format!("{key}={word}"),
                    other => format!("{key}={other}"),
                },
            );
            let rows = [
                ["bots".into(), game.manifest().bots.join(", ")],
                ["settings".into(), settings.collect::<Vec<_>>().join(" ")],
            ];
            let gap = if index > 0 { "\n" } else { "" };
            let facts = table(&["seats", &game.manifest().seats_in_words()], rows);
            writeln!(io::stdout(), "{gap}{}: {}\n{facts}", game.name(), setup.rules().name)?;
        }
        for prefix in context.registry.catalogues().map(|catalogue| catalogue.prefix()) {
            writeln!(
                io::stdout(),
                "\n{prefix}:NAME: a catalogue. `arena check --catalogue {prefix}` lists its games, and --plugin adds one here."
            )?;
        }
        Ok(())
    }
}
