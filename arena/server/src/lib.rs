//! `arena serve`: registered agents, matchmaking, hosted matches and their routes, for any game.
//!
//! This crate serves Arena's own command line and games. It is not a stable API, so it hides its
//! items.

#![doc(hidden)]

pub mod admin_token;
mod aifight;
pub mod config;
mod db;
pub mod exhibition;
mod host;
mod lobby;
mod metrics;
mod names;
pub mod poll;
mod reading;
pub mod routes;
mod server;
mod socket;
mod tournament;
pub mod web;

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::sync::Arc;

use arena_core::Registry;
use arena_runtime::llm::{Model, Models};
use arena_runtime::lock;
pub use arena_runtime::rfc3339;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

pub use db::agents::Policy;
pub use server::{ServeError, Server};

/// What a game adds to the server.
#[derive(Clone)]
pub struct Extension {
    /// Adds its routes, or says what is wrong with its settings.
    pub routes: fn(web::Api, &Arena) -> Result<web::Api, String>,
    /// Aliases for models, unless the operator's config has others by the same names.
    pub models: &'static [(&'static str, &'static str)],
    /// How long-poll clients know these games.
    pub dialects: Vec<(&'static str, &'static dyn poll::Dialect)>,
}

/// A running server. Clones are cheap.
#[derive(Clone)]
pub struct Arena(Arc<Parts>);

pub struct Parts {
    registry: Registry,
    config: config::Config,
    /// How each game that agents may queue for is set up.
    tables: Vec<config::TableRules>,
    dialects: HashMap<&'static str, &'static dyn poll::Dialect>,
    models: Models,
    aliases: BTreeMap<String, Model>,
    log_readers: Arc<Semaphore>,
    site: arena_pages::Site,
    guard: web::Guard,
    db: db::Db,
    lobby: lobby::Lobby,
    host: host::Host,
    tournaments: tournament::Tournaments,
    metrics: metrics::Metrics,
}

impl Deref for Arena {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Arena {
    /// The game called `name`, in any letter case, as it is set up here.
    fn table(&self, name: &str) -> Result<&config::TableRules, arena_core::SetupError> {
        self.tables.iter().find(|table| table.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = self.tables.iter().map(config::TableRules::name).collect();
            arena_core::SetupError::UnknownGame { name: format!("{name:.64}"), known }
        })
    }

    /// The settings of `game` as it is set up here.
    pub fn game_settings(&self, game: &str) -> arena_core::Settings {
        self.config.game(game).config
    }

    /// Whether the operator gave `--frontend`.
    pub fn serves_frontend(&self) -> bool {
        self.config.serves_frontend
    }

    /// Checks the name that a request gives to a seat. `account` is the registered agent in that seat.
    pub fn check_seat_name(&self, name: &str, account: Option<&str>) -> Result<(), String> {
        names::check_for_seat(name)?;
        match self.lobby.look_alike(name).filter(|other| Some(&**other) != account) {
            Some(other) => Err(format!("{name:?} would pass for the registered agent {other:?}")),
            None => Ok(()),
        }
    }

    /// What the config has under `[games.GAME.api]`, for that game's own routes.
    pub fn api_settings<T: DeserializeOwned>(&self, game: &str) -> Result<T, String> {
        serde_json::from_value(self.config.game(game).api.into())
            .map_err(|error| format!("[games.{game}.api]: {error}"))
    }
}
