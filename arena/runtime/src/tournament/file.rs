//! Tournament files, in TOML.

use std::fmt;
use std::marker::PhantomData;

use arena_core::{Seed, Settings};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::{GameRequest, Placed, PlanError, Request};
use crate::agent::{AgentKind, AgentSpec, Timeout};
use crate::llm::Budget;
use crate::play::OnFault;
use crate::toml_file;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    games: Vec<Spanned<TextOr<GameTable>>>,
    #[serde(default)]
    agents: Vec<Spanned<TextOr<AgentTable>>>,
    blocks: Option<Spanned<u32>>,
    seed: Option<Spanned<toml::Value>>,
    timeout: Option<Timeout>,
    startup: Option<Timeout>,
    on_fault: Option<OnFault>,
    budget: Option<Budget>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GameTable {
    name: String,
    seats: Option<usize>,
    #[serde(default)]
    config: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AgentTable {
    name: Option<String>,
    agent: String,
    timeout: Option<Timeout>,
    startup: Option<Timeout>,
    #[serde(default)]
    persistent: bool,
    model: Option<Settings>,
}

impl Request {
    /// Reads a tournament file. `name` is what error messages call it.
    pub fn from_toml(text: &str, name: &str) -> Result<Self, PlanError> {
        let file: File =
            toml_file::parse(text).map_err(|error| PlanError(format!("{name}: {error}")))?;
        if text.parse().is_ok_and(|table: toml::Table| table.is_empty()) {
            return Err(PlanError(format!("{name}: it sets nothing; was it saved?")));
        }

        let place =
            |start: usize| format!("{name}, line {}", text[..start].matches('\n').count() + 1);
        let games = file.games.into_iter().map(|game| {
            let place = place(game.span().start);
            let game = match game.into_inner() {
                TextOr::Text(name) => GameRequest { name, ..GameRequest::default() },
                TextOr::Table(GameTable { name, seats, config }) => {
                    GameRequest { name, seats, config }
                }
            };
            Placed::at(place, game)
        });
        let agents = file.agents.into_iter().map(|entry| {
            let entry = Placed::at(place(entry.span().start), entry.into_inner());
            Ok(Placed { value: entry.blame(agent(&entry.value))?, place: entry.place })
        });
        let seed = file.seed.map(|seed| {
            let text =
                seed.get_ref().as_str().map_or_else(|| seed.get_ref().to_string(), str::to_owned);
            Placed::at(place(seed.span().start), ()).blame(text.parse::<Seed>())
        });
        Ok(Self {
            games: games.collect(),
            agents: agents.collect::<Result<_, PlanError>>()?,
            blocks: file
                .blocks
                .map(|blocks| Placed::at(place(blocks.span().start), blocks.into_inner())),
            seed: seed.transpose()?,
            timeout: file.timeout,
            startup: file.startup,
            on_fault: file.on_fault,
            budget: file.budget,
            skips_missing_bots: false,
        })
    }
}

fn agent(entry: &TextOr<AgentTable>) -> Result<AgentSpec, String> {
    let table = match entry {
        TextOr::Text(text) => return text.parse(),
        TextOr::Table(table) => table,
    };
    let AgentTable { timeout, startup, persistent, .. } = *table;
    let mut spec = AgentSpec { timeout, startup, persistent, ..table.agent.parse()? };
    if let Some(settings) = &table.model {
        let model = spec.model().ok_or("only an llm: agent has `model` settings")?;
        spec.kind = AgentKind::Llm(Box::new(model.clone().with(settings.clone())?));
    }
    table.name.iter().try_fold(spec, |spec, name| spec.named(name))
}

/// An entry in its short form or as a table. An untagged enum would hide what is wrong with a table.
enum TextOr<T> {
    Text(String),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = TextOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a table")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOr::Text(text.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(TextOr::Table)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}
