//! Tournament files, in TOML.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use arena_core::Settings;
use arena_programs::{Grants, memory_size, variable_name};
use itertools::Itertools;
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
    games: Vec<Spanned<TextOr<GameRequest>>>,
    #[serde(default)]
    agents: Vec<Spanned<TextOr<AgentTable>>>,
    blocks: Option<Spanned<u32>>,
    max_matches: Option<Spanned<u64>>,
    until: Option<Spanned<toml::Value>>,
    gauntlet: Option<Spanned<String>>,
    seed: Option<Spanned<toml::Value>>,
    #[serde(default)]
    fresh_deals: bool,
    all_in_equity: Option<Spanned<bool>>,
    timeout: Option<Timeout>,
    startup: Option<Timeout>,
    on_fault: Option<OnFault>,
    budget: Option<Budget>,
    wait: Option<Timeout>,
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
    #[serde(default)]
    trusted: bool,
    #[serde(default)]
    allow_network: bool,
    #[serde(default)]
    allow_env: Vec<String>,
    #[serde(default)]
    allow_read: Vec<PathBuf>,
    #[serde(default)]
    allow_write: Vec<PathBuf>,
    memory: Option<String>,
    processes: Option<NonZeroU32>,
    model: Option<Settings>,
}

struct Source<'a> {
    text: &'a str,
    name: &'a str,
}

impl Source<'_> {
    fn placed<T>(&self, value: Spanned<T>) -> Placed<T> {
        let line = self.text[..value.span().start].matches('\n').count() + 1;
        Placed { value: value.into_inner(), place: Some(format!("{}, line {line}", self.name)) }
    }

    fn read<T, U>(
        &self,
        value: Spanned<T>,
        read: impl Fn(&T) -> Result<U, String>,
    ) -> Result<Placed<U>, PlanError> {
        let written = self.placed(value);
        Ok(Placed { value: written.blame(read(&written.value))?, place: written.place })
    }
}

impl Request {
    /// Reads a tournament file. `name` is what error messages call it.
    pub fn from_toml(text: &str, name: &str) -> Result<Self, PlanError> {
        let file: File =
            toml_file::parse(text).map_err(|error| PlanError(format!("{name}: {error}")))?;
        if text.parse().is_ok_and(|table: toml::Table| table.is_empty()) {
            return Err(PlanError(format!("{name}: it sets nothing; was it saved?")));
        }
        let source = Source { text, name };
        let all_in_equity = file.all_in_equity.filter(|wish| *wish.get_ref());
        Ok(Self {
            games: file.games.into_iter().map(|entry| source.read(entry, game)).try_collect()?,
            agents: file.agents.into_iter().map(|entry| source.read(entry, agent)).try_collect()?,
            gauntlet: file.gauntlet.map(|name| source.placed(name)),
            blocks: file.blocks.map(|blocks| source.placed(blocks)),
            max_matches: file.max_matches.map(|most| source.placed(most)),
            until: file.until.map(|until| source.read(until, quoted_or_bare)).transpose()?,
            seed: file.seed.map(|seed| source.read(seed, quoted_or_bare)).transpose()?,
            fresh_deals: file.fresh_deals,
            all_in_equity: all_in_equity.map(|wish| source.read(wish, |_| Ok(()))).transpose()?,
            timeout: file.timeout,
            startup: file.startup,
            on_fault: file.on_fault,
            budget: file.budget,
            is_hosted: false,
            wait: file.wait,
        })
    }
}

fn quoted_or_bare<T: FromStr<Err: ToString>>(value: &toml::Value) -> Result<T, String> {
    let read = match value {
        toml::Value::String(text) => text.parse(),
        toml::Value::Datetime(time) => time.to_string().parse(),
        other => other.to_string().parse(),
    };
    read.map_err(|error: T::Err| error.to_string())
}

fn game(entry: &TextOr<GameRequest>) -> Result<GameRequest, String> {
    Ok(match entry {
        TextOr::Text(name) => GameRequest { name: name.clone(), ..GameRequest::default() },
        TextOr::Table(game) => game.clone(),
    })
}

fn agent(entry: &TextOr<AgentTable>) -> Result<AgentSpec, String> {
    let table = match entry {
        TextOr::Text(text) => return text.parse(),
        TextOr::Table(table) => table,
    };
    let AgentTable { timeout, startup, persistent, trusted, .. } = *table;
    let grants = Grants {
        network: table.allow_network,
        variables: table.allow_env.iter().map(|name| variable_name(name)).try_collect()?,
        readable: table.allow_read.clone(),
        writable: table.allow_write.clone(),
        memory_bytes: table.memory.as_deref().map(memory_size).transpose()?,
        processes: table.processes,
    };
    let mut spec =
        AgentSpec { timeout, startup, persistent, trusted, grants, ..table.agent.parse()? };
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
