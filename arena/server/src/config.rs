//! The operator's settings. docs/server.md describes each.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use arena_agents::llm::Budget;
use arena_agents::{MODEL_TIMEOUT, REMOTE_TIMEOUT};
use arena_core::Settings;
use arena_protocol::ClientMessage;
use arena_referee::{TimeBank, TimeControl, Timeout};
use arena_submissions::BuildLimits;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) registration: Registration,
    /// Whether entrants may hand in code.
    pub submissions: bool,
    pub(crate) timeout: Option<Timeout>,
    pub clock: Option<TimeBank>,
    pub(crate) rating_wait: Timeout,
    pub(crate) standby_wait: Timeout,
    pub(crate) hosts: Vec<String>,
    pub(crate) origins: Vec<String>,
    pub(crate) behind_proxy: bool,
    #[serde(alias = "plugin", deserialize_with = "arena_tournament::toml_file::one_or_several")]
    pub plugins: Vec<String>,
    pub(crate) games: BTreeMap<String, GameConfig>,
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
    pub(crate) aliases: BTreeMap<String, String>,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            budget: Budget::Tokens(2_000_000),
            concurrency: NonZeroUsize::new(4).expect("four is not zero"),
            timeout: MODEL_TIMEOUT,
            aliases: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", rename_all = "snake_case")]
pub(crate) enum Registration {
    Open,
    Invitation,
    Closed,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GameConfig {
    pub(crate) offered: Option<bool>,
    api: Settings,
    pub(crate) seats: Option<usize>,
    pub(crate) config: Settings,
    pub(crate) stake: Option<u32>,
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
    pub(crate) idle_practice: Timeout,
    pub(crate) matches_per_agent: NonZeroU32,
    pub(crate) live_matches: NonZeroU32,
    pub(crate) rated_per_day: u32,
    pub(crate) challenges_per_day: u32,
    pub(crate) versions_per_entrant: u32,
    pub(crate) ladder_matches: u32,
    pub(crate) build_time: Timeout,
    #[serde(deserialize_with = "memory_size")]
    pub(crate) submission_memory: u64,
}

fn memory_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    arena_programs::memory_size(&String::deserialize(deserializer)?).map_err(de::Error::custom)
}

impl Default for Config {
    fn default() -> Self {
        Self {
            registration: Registration::Open,
            submissions: false,
            timeout: None,
            clock: None,
            rating_wait: Timeout(Duration::from_secs(3)),
            standby_wait: Timeout(Duration::from_secs(10)),
            hosts: Vec::new(),
            origins: Vec::new(),
            behind_proxy: false,
            plugins: Vec::new(),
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
            idle_practice: Timeout(Duration::from_secs(24 * 60 * 60)),
            matches_per_agent: count(32),
            live_matches: count(10_000),
            rated_per_day: 30,
            challenges_per_day: 20,
            versions_per_entrant: 100,
            ladder_matches: 100,
            build_time: Timeout(Duration::from_secs(120)),
            submission_memory: 1 << 30,
        }
    }
}

impl Limits {
    pub(crate) fn for_builds(&self) -> BuildLimits {
        BuildLimits { time: self.build_time.0, memory_bytes: self.submission_memory }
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

impl Config {
    pub fn from_toml(text: &str) -> Result<Self, String> {
        let config: Self = arena_tournament::toml_file::parse(text)?;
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

    /// The games that it has settings for.
    pub fn game_names(&self) -> impl Iterator<Item = &String> {
        self.games.keys()
    }

    pub(crate) fn game(&self, name: &str) -> GameConfig {
        let chosen = self.games.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        chosen.map(|(_, chosen)| chosen.clone()).unwrap_or_default()
    }

    /// What the file has under `[games.GAME.api]`, for that game's own routes.
    pub fn api_settings<T: DeserializeOwned>(&self, game: &str) -> Result<T, String> {
        serde_json::from_value(self.game(game).api.into())
            .map_err(|error| format!("[games.{game}.api]: {error}"))
    }

    /// The settings that the file gives `game`.
    pub fn game_settings(&self, game: &str) -> Settings {
        self.game(game).config
    }

    /// The limits on a registered agent's time. A match that sets either has none of the server's.
    pub(crate) fn time_limits(
        &self,
        timeout: Option<Timeout>,
        clock: Option<TimeBank>,
    ) -> (Option<Timeout>, Option<TimeBank>) {
        if timeout.is_none() && clock.is_none() {
            (self.timeout, self.clock)
        } else {
            (timeout, clock)
        }
    }

    /// Those limits for an agent that is connected.
    pub(crate) fn time_control(
        &self,
        timeout: Option<Timeout>,
        clock: Option<TimeBank>,
    ) -> TimeControl {
        let (timeout, clock) = self.time_limits(timeout, clock);
        TimeControl::new(timeout, clock, REMOTE_TIMEOUT)
    }
}
