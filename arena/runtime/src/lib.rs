//! Matches, agents, records and tournaments, for any game.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

pub mod agent;
pub mod gzip;
pub mod http;
pub mod llm;
pub mod play;
pub mod publishing;
pub mod record;
pub mod replay;
pub mod stats;
pub mod store;
pub mod toml_file;
pub mod tournament;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// A panic in one match or request must not take every later one with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A seed that nobody can guess, from the operating system's entropy.
pub fn secret_seed() -> arena_core::Seed {
    rand::random::<[u8; 32]>().into()
}

pub fn json(value: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("our types are plain JSON")
}

/// To the millisecond, in UTC.
pub fn rfc3339(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// The start of an agent's text, for quoting in a message.
fn excerpt(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
