//! The games that a binary offers.

use arena_core::Settings;

use crate::{GameType, Setup, SetupError};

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
            let known = self.iter().map(|game| game.name().into()).collect();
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
        let mut settings = game.manifest().added_settings.clone();
        settings.extend(config.clone());
        match game.manifest().revision {
            now if now == revision => game.set_up(&settings, seats),
            now => Err(SetupError::OtherRules { game: game.name().into(), then: revision, now }),
        }
    }

    /// Every game.
    pub fn iter(&self) -> impl Iterator<Item = &GameType> {
        self.0.iter()
    }
}
