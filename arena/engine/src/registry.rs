//! The games that a binary offers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arena_core::Settings;

use crate::{GameType, Setup, SetupError};

/// Games that are loaded when they are named, as `PREFIX:NAME`.
pub trait Catalogue: Send + Sync {
    fn prefix(&self) -> &str;

    /// The whole names of its games.
    fn names(&self) -> Result<Vec<String>, String>;

    fn load(&self, name: &str) -> Result<GameType, String>;
}

/// Games by name, in the order in which they were added. Clones share those that are added later.
#[derive(Clone, Default)]
pub struct Registry {
    built_in: Vec<GameType>,
    added: Arc<Mutex<Added>>,
    catalogues: Vec<Arc<dyn Catalogue>>,
}

#[derive(Default)]
struct Added {
    /// They are never removed, and so last as long as the process.
    games: Vec<&'static GameType>,
    /// Why a catalogue could not load each of these names.
    failures: BTreeMap<String, String>,
}

impl Registry {
    /// Adds a game.
    ///
    /// # Panics
    /// If its name is taken.
    #[must_use]
    pub fn with(mut self, game: impl Into<GameType>) -> Self {
        let game = game.into();
        assert!(self.find(game.name()).is_none(), "{} is registered twice", game.name());
        self.built_in.push(game);
        self
    }

    #[must_use]
    pub fn with_catalogue(mut self, catalogue: impl Catalogue + 'static) -> Self {
        self.catalogues.push(Arc::new(catalogue));
        self
    }

    /// The same games, but no name loads another. It is for a process that hears names from strangers.
    #[must_use]
    pub fn closed(&self) -> Self {
        Self { catalogues: Vec::new(), ..self.clone() }
    }

    /// Adds a game while the process runs, unless its name is taken.
    pub fn add(&self, game: GameType) -> Result<&GameType, SetupError> {
        if self.find(game.name()).is_some() {
            return Err(SetupError::Unloaded {
                name: game.name().into(),
                why: "that name is taken".into(),
            });
        }
        let game = Box::leak(Box::new(game));
        self.added().games.push(game);
        Ok(game)
    }

    /// The catalogue whose games begin with `prefix`, in any letter case.
    pub fn catalogue(&self, prefix: &str) -> Option<&dyn Catalogue> {
        self.catalogues().find(|catalogue| catalogue.prefix().eq_ignore_ascii_case(prefix))
    }

    pub fn catalogues(&self) -> impl Iterator<Item = &dyn Catalogue> {
        self.catalogues.iter().map(|catalogue| &**catalogue)
    }

    /// The game called `name`, in any letter case.
    pub fn get(&self, name: &str) -> Result<&GameType, SetupError> {
        if let Some(game) = self.find(name) {
            return Ok(game);
        }
        let Some(catalogue) = name.split_once(':').and_then(|(prefix, _)| self.catalogue(prefix))
        else {
            let known = self.iter().map(|game| game.name().into()).collect();
            return Err(SetupError::UnknownGame { name: name.to_owned(), known });
        };
        let failed_before = self.added().failures.get(name).cloned();
        match failed_before.map_or_else(|| catalogue.load(name), Err) {
            Ok(game) => self.find(game.name()).map_or_else(|| self.add(game), Ok),
            Err(why) => {
                self.added().failures.insert(name.into(), why.clone());
                Err(SetupError::Unloaded { name: name.into(), why })
            }
        }
    }

    fn find(&self, name: &str) -> Option<&GameType> {
        self.iter().find(|game| game.name().eq_ignore_ascii_case(name))
    }

    fn added(&self) -> MutexGuard<'_, Added> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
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
        let name = || game.name().into();
        match (game.manifest().revision, &game.manifest().plugin_version) {
            (now, _) if now == revision => game.set_up(&settings, seats),
            (_, Some(now)) => Err(SetupError::OtherPlugin { game: name(), now: now.clone() }),
            (now, None) => Err(SetupError::OtherRules { game: name(), then: revision, now }),
        }
    }

    /// Every game, but of catalogues only those that are loaded.
    pub fn iter(&self) -> impl Iterator<Item = &GameType> {
        self.built_in.iter().chain(self.added().games.clone())
    }
}
