//! `arena games`

use std::io::{self, Write};

use anyhow::Result;
use arena_core::{GameType, Settings};
use clap::Args;
use serde_json::{Value, json};

use crate::Context;
use crate::terminal::{print_json, table};

/// List the games with their seats, bots and settings
#[derive(Args)]
pub(crate) struct Games {
    /// Print JSON, with each game's rules and schemas too
    #[arg(long)]
    json: bool,
}

impl Games {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if self.json {
            let games: Result<Vec<_>> = context.registry.iter().map(describe).collect();
            return Ok(print_json(&games?)?);
        }
        for (index, game) in context.registry.iter().enumerate() {
            let setup = game.set_up(&Settings::new(), game.default_seats())?;
            let is_free = |(key, _): &(String, Value)| {
                game.schemas().config.json()["properties"][key]["const"].is_null()
            };
            let settings =
                setup.config().into_iter().filter(is_free).map(|(key, value)| match value {
                    Value::String(word) => format!("{key}={word}"),
                    other => format!("{key}={other}"),
                });
            let rows = [
                ["bots".into(), game.bots().join(", ")],
                ["settings".into(), settings.collect::<Vec<_>>().join(" ")],
            ];
            let (gap, facts) =
                (if index > 0 { "\n" } else { "" }, table(["seats", &game.seats_in_words()], rows));
            writeln!(io::stdout(), "{gap}{}: {}\n{facts}", game.name(), setup.rules().name)?;
        }
        Ok(())
    }
}

fn describe(game: &GameType) -> Result<Value> {
    let setup = game.set_up(&Settings::new(), game.default_seats())?;
    let schemas =
        game.schemas().named().map(|(name, schema)| (name.to_owned(), schema.json().clone()));
    Ok(json!({
        "name": game.name(),
        "revision": game.revision(),
        "min_seats": game.seats().start(),
        "max_seats": game.seats().end(),
        "default_seats": game.default_seats(),
        "bots": game.bots(),
        "config": setup.config(),
        "rules": setup.rules(),
        "schemas": Settings::from_iter(schemas),
    }))
}
