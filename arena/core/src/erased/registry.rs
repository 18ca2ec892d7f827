//! The games that a binary offers.

use crate::{GameType, Settings, Setup};

/// Why a match cannot be set up as asked. Each message names the valid choices.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it all")]
pub enum SetupError {
    #[error("there is no game {name:?}; the games are {}", known.join(", "))]
    UnknownGame { name: String, known: Vec<&'static str> },
    #[error("{game} has no bot {name:?}; its bots are {}", known.join(", "))]
    #[non_exhaustive]
    UnknownBot { game: &'static str, name: String, known: Vec<&'static str> },
    #[error("{game} seats {allowed}, not {asked}")]
    #[non_exhaustive]
    Seats { game: &'static str, asked: usize, allowed: String },
    #[error("{game} config: {problem}")]
    #[non_exhaustive]
    Config { game: &'static str, problem: String },
    #[error("the rules of {game} have changed from revision {then} to {now}")]
    #[non_exhaustive]
    OtherRules { game: &'static str, then: u32, now: u32 },
}

/// Games by name, in the order in which they were added.
#[derive(Clone, Default)]
pub struct Registry(Vec<GameType>);

impl Registry {
    /// Adds a game.
    ///
    /// # Panics
    /// If its name is taken.
    #[must_use]
    pub fn with(mut self, game: impl Into<GameType>) -> Self {
        let game = game.into();
        assert!(self.get(game.name()).is_err(), "{} is registered twice", game.name());
        self.0.push(game);
        self
    }

    /// The game called `name`, in any letter case.
    pub fn get(&self, name: &str) -> Result<&GameType, SetupError> {
        self.iter().find(|game| game.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = self.iter().map(GameType::name).collect();
            SetupError::UnknownGame { name: name.to_owned(), known }
        })
    }

    /// Sets up what was stored, unless the game's rules are no longer of that `revision`.
    pub fn set_up_again(
        &self,
        game: &str,
        revision: u32,
        config: &Settings,
        seats: usize,
    ) -> Result<Setup, SetupError> {
        let game = self.get(game)?;
        let mut settings = game.added_settings().clone();
        settings.extend(config.clone());
        match game.revision() {
            now if now == revision => game.set_up(&settings, seats),
            now => Err(SetupError::OtherRules { game: game.name(), then: revision, now }),
        }
    }

    /// Every game.
    pub fn iter(&self) -> impl Iterator<Item = &GameType> {
        self.0.iter()
    }
}
