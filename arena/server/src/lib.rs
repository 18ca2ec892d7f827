//! `arena serve`: registered agents, matchmaking, hosted matches and their routes, for any game.
//!
//! This crate serves Arena's own command line and games. It is not a stable API, so it hides its
//! items.

#![doc(hidden)]

pub mod config;
mod db;
mod host;
mod lobby;
mod metrics;
pub mod poll;
pub mod routes;
mod server;
mod socket;
pub mod web;

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use arena_core::Registry;

pub use db::agents::Policy;
pub use server::{ServeError, Server};

/// What a game adds to the server.
#[derive(Clone)]
pub struct Extension {
    pub routes: fn(web::Api) -> web::Api,
    /// How long-poll clients know these games.
    pub dialects: Vec<(&'static str, &'static dyn poll::Dialect)>,
}

/// A running server. Clones are cheap.
#[derive(Clone)]
pub struct Arena(Arc<Parts>);

pub struct Parts {
    registry: Registry,
    config: config::Config,
    /// How each game is set up here.
    tables: Vec<config::TableRules>,
    dialects: HashMap<&'static str, &'static dyn poll::Dialect>,
    guard: web::Guard,
    db: db::Db,
    lobby: lobby::Lobby,
    host: host::Host,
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
        let name = self.registry.get(name)?.name();
        Ok(self.tables.iter().find(|table| table.name() == name).expect("every game has a table"))
    }
}

/// A panic in one request must not take every later one with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn rfc3339(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}
