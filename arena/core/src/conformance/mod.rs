//! What holds for every game, checked by seeded random play.
//!
//! A game's test is one line: `conformance::check(my_game()).unwrap()`.

mod encoding;
mod invariant;
mod moves;
mod secrecy;
mod trial;

use serde_json::Value;

use crate::{Definition, Game, Schemas, Seed, Settings};
use invariant::{Broken, ensure, to_value};
pub use invariant::{Failure, Invariant};
use trial::Trial;

/// Runs the suite with the game's default config, at every seat count.
pub fn check<G: Game>(definition: Definition<G>) -> Result<(), Failure> {
    Suite::new(definition).run()
}

/// The suite, for checking another config or another number of matches.
pub struct Suite<G: Game> {
    definition: Definition<G>,
    settings: Settings,
    matches: u64,
    max_moves: u64,
}

impl<G: Game> Suite<G> {
    /// The suite as [`check`] runs it.
    pub fn new(definition: Definition<G>) -> Self {
        let settings = definition.facts.fixed.clone();
        Self { definition, settings, matches: 32, max_moves: 1_000_000 }
    }

    /// Sets a config key.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self
    }

    /// Sets how many matches are played; the default is 32.
    #[must_use]
    pub fn matches(self, matches: u64) -> Self {
        Self { matches, ..self }
    }

    /// Sets after how many moves a match counts as endless; the default is a million.
    #[must_use]
    pub fn max_moves(self, max_moves: u64) -> Self {
        Self { max_moves, ..self }
    }

    /// Plays the matches, and stops at the first failure.
    pub fn run(self) -> Result<(), Failure> {
        let facts = &self.definition.facts;
        let fail = |place: String, Broken(invariant, detail)| Failure { invariant, place, detail };
        let schemas = Schemas::of::<G>(&facts.fixed);
        let (config, seat_counts) =
            self.config(&schemas).map_err(|broken| fail("the config".into(), broken))?;

        let mut redeal_mattered = false;
        for (number, &seats) in (0..self.matches).zip(seat_counts.iter().cycle()) {
            let seed = Seed::from_number(number);
            let mut trial = Trial::new(&self.definition, &schemas, &config, seats, seed);
            trial.run(self.max_moves).map_err(|broken| {
                fail(format!("seed {number}, {seats} seats, move {}", trial.moves()), broken)
            })?;
            redeal_mattered |= trial.redeal_mattered;
        }
        let detail =
            || "redeal changed nothing; write it, or define the game without_secrets".into();
        ensure(redeal_mattered || !facts.has_secrets, Invariant::SecretsAreKept, detail)
            .map_err(|broken| fail("every match".into(), broken))
    }

    /// The config as a record would bring it back, and the seat counts that can play it.
    fn config(&self, schemas: &Schemas) -> Result<(G::Config, Vec<usize>), Broken> {
        let parse = |value| {
            let parsed = schemas.config.parse::<G::Config>(value);
            parsed.map_err(|violation| Broken(Invariant::SchemasHold, violation.to_string()))
        };
        let config = parse(to_value(&parse(self.settings.clone().into())?))?;
        let seats = self.definition.facts.seats.clone();
        let seats: Vec<_> =
            seats.filter(|&seats| G::check_config(&config, seats).is_ok()).collect();
        ensure(!seats.is_empty(), Invariant::SchemasHold, || "no seat count can play it".into())?;
        Ok((config, seats))
    }
}
