//! Varied openings. Without them, two agents with no chance of their own play a game with none the same
//! way every time.

use arena_core::{Seed, Settings};
use serde_json::Value;

use crate::{GameFailure, Manifest, Table};

/// The setting that every game has: how many moves are played at random before any agent's.
pub const OPENING_MOVES: &str = "opening_moves";
const USUAL_MOVES: u32 = 2;
const MAX_MOVES: u32 = 100;
/// An opening that ends the match is drawn again, at most this often.
const ATTEMPTS: u32 = 8;

impl Manifest {
    /// The settings that differ in a tournament.
    pub fn tournament_settings(&self) -> Settings {
        let mut settings = self.tournament_defaults.clone();
        if self.abilities.deterministic && !self.has_own_opening() {
            settings.entry(OPENING_MOVES).or_insert(USUAL_MOVES.into());
        }
        settings
    }

    fn has_own_opening(&self) -> bool {
        !self.schemas.config.json()["properties"][OPENING_MOVES].is_null()
    }
}

/// Takes the setting out of `settings`, unless the game has one of that name itself.
pub(crate) fn take_moves(manifest: &Manifest, settings: &mut Settings) -> Result<u32, String> {
    let asked =
        (!manifest.has_own_opening()).then(|| settings.shift_remove(OPENING_MOVES)).flatten();
    let moves =
        asked.as_ref().map_or(Some(0), Value::as_u64).filter(|&moves| moves <= MAX_MOVES.into());
    moves
        .map(|moves| moves as u32)
        .ok_or_else(|| format!("{OPENING_MOVES} is from 0 to {MAX_MOVES}"))
}

/// A match from `start` in which `moves` have been played, or none if every attempt ends it.
pub(crate) fn opened(
    moves: u32,
    seed: &Seed,
    start: impl Fn() -> Result<Table, GameFailure>,
) -> Result<Table, GameFailure> {
    for attempt in (0..ATTEMPTS).take_while(|_| moves > 0) {
        let mut table = start()?;
        let played =
            table.open_at_random(moves, &mut seed.derive("opening", 0).stream("attempt", attempt));
        played.map_err(|error| GameFailure(format!("its opening was not played: {error}")))?;
        if table.outcome().is_none() {
            return Ok(table);
        }
    }
    start()
}
