//! The operator's settings. docs/server.md describes each.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use arena_core::{Registry, Settings, Setup, Stakes};
use arena_protocol::ClientMessage;
use arena_runtime::agent::{MODEL_TIMEOUT, REMOTE_TIMEOUT, Timeout};
use arena_runtime::llm::{Budget, DEFAULT_CONCURRENCY, Model};
use serde::{Deserialize, Serialize};

/// An opening balance is ten stakes, and must fit in 32 bits.
const MAX_STAKE: u32 = 100_000_000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) registration: Registration,
    pub(crate) timeout: Timeout,
    pub(crate) rating_wait: Timeout,
    pub(crate) standby_wait: Timeout,
    pub(crate) hosts: Vec<String>,
    pub(crate) origins: Vec<String>,
    pub(crate) behind_proxy: bool,
    games: BTreeMap<String, GameConfig>,
    pub(crate) models: ModelConfig,
    pub(crate) limits: Limits,
    /// Set by `--frontend`.
    #[serde(skip)]
    pub serves_frontend: bool,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelConfig {
    pub(crate) budget: Budget,
    pub(crate) concurrency: NonZeroUsize,
    pub(crate) timeout: Timeout,
    aliases: BTreeMap<String, String>,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            budget: Budget::Tokens(2_000_000),
            concurrency: DEFAULT_CONCURRENCY,
            timeout: MODEL_TIMEOUT,
            aliases: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Registration {
    Open,
    Invitation,
    Closed,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GameConfig {
    offered: Option<bool>,
    pub(crate) api: Settings,
    seats: Option<usize>,
    pub(crate) config: Settings,
    stake: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    pub(crate) agents: u32,
    pub(crate) agents_per_invitation: u32,
    pub(crate) registrations_per_hour: NonZeroU32,
    pub(crate) requests_per_second: NonZeroU32,
    pub(crate) connections_per_address: NonZeroU32,
    pub(crate) messages_per_second: NonZeroU32,
    pub(crate) message_bytes: NonZeroU32,
    pub(crate) unread_messages: NonZeroU32,
    pub(crate) stall: Timeout,
    pub(crate) silence: Timeout,
    pub(crate) matches_per_agent: NonZeroU32,
    pub(crate) live_matches: NonZeroU32,
    pub(crate) rated_per_day: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            registration: Registration::Open,
            timeout: REMOTE_TIMEOUT,
            rating_wait: Timeout(Duration::from_secs(3)),
            standby_wait: Timeout(Duration::from_secs(10)),
            hosts: Vec::new(),
            origins: Vec::new(),
            behind_proxy: false,
            games: BTreeMap::new(),
            models: ModelConfig::default(),
            limits: Limits::default(),
            serves_frontend: false,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).expect("no default is zero");
        Self {
            agents: 100_000,
            agents_per_invitation: 10,
            registrations_per_hour: count(120),
            requests_per_second: count(200),
            connections_per_address: count(2000),
            messages_per_second: count(50),
            message_bytes: count(ClientMessage::MAX_BYTES as u32),
            unread_messages: count(256),
            stall: Timeout(Duration::from_secs(10)),
            silence: Timeout(Duration::from_secs(120)),
            matches_per_agent: count(32),
            live_matches: count(10_000),
            rated_per_day: 30,
        }
    }
}

impl TryFrom<String> for Registration {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match word.to_lowercase().as_str() {
            "open" => Ok(Self::Open),
            "invitation" => Ok(Self::Invitation),
            "closed" => Ok(Self::Closed),
            _ => Err(r#"registration is "open", "invitation" or "closed""#),
        }
    }
}

/// One game as the matchmaker seats it.
pub(crate) struct TableRules {
    pub(crate) setup: Setup,
    pub(crate) stakes: Option<Stakes>,
}

impl TableRules {
    pub(crate) fn name(&self) -> &'static str {
        self.setup.game().name()
    }
}

impl Config {
    pub fn from_toml(text: &str) -> Result<Self, String> {
        let config: Self = arena_runtime::toml_file::parse(text)?;
        if let Some(host) = config
            .hosts
            .iter()
            .find(|host| host.rsplit(']').next().is_some_and(|end| end.contains([':', '/'])))
        {
            return Err(format!("hosts: write {host:?} as a bare name, such as \"arena.example\""));
        }
        match config
            .origins
            .iter()
            .find(|origin| origin.split_once("://").is_none_or(|(_, site)| site.contains('/')))
        {
            Some(origin) => Err(format!(
                "origins: write {origin:?} as a browser sends it, such as \"http://localhost:3000\""
            )),
            None => Ok(config),
        }
    }

    pub(crate) fn game(&self, name: &str) -> GameConfig {
        let chosen = self.games.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        chosen.map(|(_, chosen)| chosen.clone()).unwrap_or_default()
    }

    pub(crate) fn aliases<'a>(
        &'a self,
        defaults: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<BTreeMap<String, Model>, String> {
        let read = |(alias, text): (&str, &str)| {
            let model = text.strip_prefix("llm:").unwrap_or(text).parse();
            let checked = model.and_then(|model: Model| {
                self.models.budget.check(model.is_configured().then_some(&model)).map(|()| model)
            });
            checked
                .map(|model| (alias.to_owned(), model))
                .map_err(|problem| format!("[models.aliases] {alias}: {problem}"))
        };
        let own = self.models.aliases.iter().map(|(alias, text)| (alias.as_str(), text.as_str()));
        defaults.chain(own).collect::<BTreeMap<_, _>>().into_iter().map(read).collect()
    }

    pub(crate) fn tables(&self, registry: &Registry) -> Result<Vec<TableRules>, String> {
        for name in self.games.keys() {
            registry.get(name).map_err(|error| format!("[games.{name}]: {error}"))?;
        }
        let table = |game: &arena_core::GameType| {
            let name = game.name();
            let GameConfig { seats, config, stake, .. } = self.game(name);
            let setup = game.set_up(&config, seats.unwrap_or(game.default_seats()));
            let stakes = match (game.stakes(), stake) {
                (None, Some(_)) => return Err(format!("[games.{name}]: it has no stakes")),
                (_, Some(MAX_STAKE..)) => {
                    return Err(format!("[games.{name}]: a stake is less than {MAX_STAKE}"));
                }
                (Some(stakes), Some(stake)) => Some(Stakes::new(stakes.currency, stake)),
                (stakes, None) => stakes,
            };
            let setup = setup.map_err(|error| format!("[games.{name}]: {error}"))?;
            Ok(TableRules { setup, stakes })
        };
        registry
            .iter()
            .filter(|game| self.game(game.name()).offered != Some(false))
            .map(table)
            .collect()
    }
}
