//! A tournament as it is asked for. A file, the flags and a request to a server all fill in this one type.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use arena_agents::llm::Budget;
use arena_agents::{AgentKind, AgentSpec};
use arena_core::{Seed, Settings};
use arena_programs::{Grants, memory_size, variable_name};
use arena_referee::{OnFault, TimeBank, Timeout};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Until;

/// A tournament, with the keys of a tournament file. What is left out has a default.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Tournament")]
pub struct Spec {
    /// By default, every game.
    #[serde(deserialize_with = "texts_or_tables")]
    pub games: Vec<GameSpec>,
    /// On a server each is `remote:NAME` or `bot:NAME`, and the default is every agent whose policy has
    /// `open_tournaments`, but only one for each invitation.
    #[serde(serialize_with = "as_typed", deserialize_with = "texts_or_tables")]
    #[schemars(with = "Vec<String>")]
    pub agents: Vec<AgentSpec>,
    /// The names of the agents whose blocks may repeat a deal.
    pub trusted: Vec<String>,
    /// The name of the one agent that plays the others.
    pub gauntlet: Option<String>,
    pub blocks: Option<u32>,
    pub max_matches: Option<u64>,
    /// Such as `90m`, or `2027-01-31T18:00:00Z`.
    #[serde(deserialize_with = "quoted_or_bare")]
    #[schemars(with = "Option<String>")]
    pub until: Option<Until>,
    pub fresh_deals: bool,
    /// The time for a move, such as `10s`.
    #[schemars(with = "Option<String>")]
    pub timeout: Option<Timeout>,
    /// Each seat's time for a whole match, such as `30s+100ms`.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeBank>,
    pub on_fault: Option<OnFault>,
    /// How long a server waits for an entrant who is away: `60s` by default.
    #[schemars(with = "Option<String>")]
    pub wait: Option<Timeout>,
    /// The season whose table it counts for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub season: Option<String>,
    /// The commands of plug-ins. Only a file can have them, as the schema of a request leaves them out.
    #[serde(
        alias = "plugin",
        deserialize_with = "crate::toml_file::one_or_several",
        skip_serializing
    )]
    #[schemars(skip)]
    pub plugins: Vec<String>,
    /// This and the next two are not for a server.
    #[serde(deserialize_with = "quoted_or_bare", skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub seed: Option<Seed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub startup: Option<Timeout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub budget: Option<Budget>,
}

/// One game of a tournament.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GameSpec {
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

impl GameSpec {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// An agent in its long form.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AgentTable {
    name: Option<String>,
    agent: String,
    timeout: Option<Timeout>,
    clock: Option<TimeBank>,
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

/// An item of a list, which is written as a short text or as a table.
trait TextOrTable: Sized {
    type Table: DeserializeOwned;

    fn from_text(text: &str) -> Result<Self, String>;

    fn from_table(table: Self::Table) -> Result<Self, String>;
}

impl TextOrTable for GameSpec {
    type Table = Self;

    fn from_text(name: &str) -> Result<Self, String> {
        Ok(Self::named(name))
    }

    fn from_table(table: Self) -> Result<Self, String> {
        Ok(table)
    }
}

impl TextOrTable for AgentSpec {
    type Table = AgentTable;

    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }

    fn from_table(table: AgentTable) -> Result<Self, String> {
        let AgentTable { timeout, clock, startup, persistent, trusted, .. } = table;
        let grants = Grants {
            network: table.allow_network,
            variables: table.allow_env.iter().map(|name| variable_name(name)).try_collect()?,
            readable: table.allow_read,
            writable: table.allow_write,
            memory_bytes: table.memory.as_deref().map(memory_size).transpose()?,
            processes: table.processes,
        };
        let mut agent =
            Self { timeout, clock, startup, persistent, trusted, grants, ..table.agent.parse()? };
        if let Some(settings) = table.model {
            let model = agent.model().ok_or("only an llm: agent has `model` settings")?;
            agent.kind = AgentKind::Llm(Box::new(model.clone().with(settings)?));
        }
        table.name.iter().try_fold(agent, |agent, name| agent.named(name))
    }
}

/// An untagged enum would hide what is wrong with a table.
struct Item<T>(T);

impl<'de, T: TextOrTable> Deserialize<'de> for Item<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ItemVisitor(PhantomData)).map(Self)
    }
}

struct ItemVisitor<T>(PhantomData<T>);

impl<'de, T: TextOrTable> Visitor<'de> for ItemVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a table")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::from_text(text).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_table(Deserialize::deserialize(MapAccessDeserializer::new(map))?)
            .map_err(de::Error::custom)
    }
}

fn texts_or_tables<'de, T: TextOrTable, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Vec::<Item<T>>::deserialize(deserializer)?.into_iter().map(|Item(item)| item).collect())
}

fn as_typed<S: Serializer>(agents: &[AgentSpec], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(agents.iter().map(|agent| match &agent.given_name {
        Some(name) => format!("{name}={}", agent.kind),
        None => agent.kind.to_string(),
    }))
}

/// TOML lets a number or a date go without quotes.
fn quoted_or_bare<'de, T: FromStr<Err: fmt::Display>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let read = |value| match value {
        toml::Value::String(text) => text.parse(),
        toml::Value::Datetime(time) => time.to_string().parse(),
        other => other.to_string().parse(),
    };
    Option::deserialize(deserializer)?.map(read).transpose().map_err(de::Error::custom)
}
