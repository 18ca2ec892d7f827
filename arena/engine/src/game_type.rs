//! A registered game.

use std::sync::Arc;

use arena_core::{Definition, Game, Names, Seat};
use arena_protocol::{Json, Tagged};

use crate::error::guarded;
use crate::native::NativeEngine;
use crate::{Engine, GameFailure, Manifest, SetupError};

/// Any game. Clones are cheap.
#[derive(Clone)]
pub struct GameType(pub(crate) Arc<dyn Engine>);

impl<G: Game> From<Definition<G>> for GameType {
    fn from(definition: Definition<G>) -> Self {
        Self::new(NativeEngine::new(definition))
    }
}

impl GameType {
    pub fn new(engine: impl Engine + 'static) -> Self {
        Self(Arc::new(engine))
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn manifest(&self) -> &Manifest {
        self.0.manifest()
    }

    /// The name of the bot that is called `name` in any letter case.
    pub fn bot(&self, name: &str) -> Result<&str, SetupError> {
        let known = &self.manifest().bots;
        let found = known.iter().find(|bot| bot.eq_ignore_ascii_case(name));
        found.map(String::as_str).ok_or_else(|| SetupError::UnknownBot {
            game: self.name().into(),
            name: name.into(),
            known: known.clone(),
        })
    }

    /// Returns `None` if the game has no words for `event`, as when it is of an earlier revision.
    pub fn narrate(&self, event: &Tagged, player: Option<Seat>, names: &Names) -> Option<String> {
        guarded::<_, GameFailure>(|| Ok(self.0.narrate(event, player, names))).ok()?
    }

    /// Whether its rules run in another process. Its matches cannot be played again without that.
    pub fn is_plugin(&self) -> bool {
        self.manifest().plugin_version.is_some()
    }

    /// Returns `None` if the game cannot put `state` into words.
    pub fn text_view(&self, state: &Json) -> Option<String> {
        let is_able = self.manifest().abilities.text_view;
        guarded::<_, GameFailure>(|| Ok(is_able.then(|| self.0.text_view(state)))).ok()??
    }
}
