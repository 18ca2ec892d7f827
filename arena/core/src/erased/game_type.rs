//! A registered game, with its types hidden.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use arena_protocol::{Json, Seat, Tagged};

use super::setup::TypedSetup;
use crate::definition::Facts;
use crate::{Definition, Game, Names, Schemas, Settings, Setup, SetupError, Stakes};

/// A [`Definition`] of any game. Clones are cheap.
#[derive(Clone)]
pub struct GameType(Arc<dyn AnyGame>);

/// A definition with its schemas, which are derived on first use to keep start-up quick.
pub(super) struct Registered<G: Game> {
    pub(super) definition: Definition<G>,
    schemas: OnceLock<Schemas>,
}

pub(super) trait AnyGame: Send + Sync {
    fn facts(&self) -> &Facts;
    fn bots(&self) -> Vec<&'static str>;
    fn schemas(&self) -> &Schemas;
    fn narrate(&self, event: &Tagged, player: Option<Seat>, names: &Names) -> Option<String>;
    fn set_up(self: Arc<Self>, settings: Settings, seats: usize) -> Result<Setup, String>;
}

impl<G: Game> AnyGame for Registered<G> {
    fn facts(&self) -> &Facts {
        &self.definition.facts
    }

    fn bots(&self) -> Vec<&'static str> {
        self.definition.bots.iter().map(|(name, _)| *name).collect()
    }

    fn schemas(&self) -> &Schemas {
        self.schemas.get_or_init(|| Schemas::of::<G>(&self.facts().fixed))
    }

    fn narrate(&self, event: &Tagged, player: Option<Seat>, names: &Names) -> Option<String> {
        Some(G::narrate(&event.parse().ok()?, player, names))
    }

    fn set_up(self: Arc<Self>, settings: Settings, seats: usize) -> Result<Setup, String> {
        let config = self.schemas().config.parse(settings.into()).map_err(|violation| {
            // Users type config keys, not JSON pointers.
            violation.to_string().trim_start_matches('/').to_owned()
        })?;
        G::check_config(&config, seats)?;
        Ok(Setup::new(GameType(self.clone()), TypedSetup { game: self, config }, seats))
    }
}

impl<G: Game> From<Definition<G>> for GameType {
    fn from(definition: Definition<G>) -> Self {
        Self(Arc::new(Registered { definition, schemas: OnceLock::new() }))
    }
}

impl GameType {
    /// The name that users and agents know the game by.
    pub fn name(&self) -> &'static str {
        self.0.facts().name
    }

    /// The rules revision.
    pub fn revision(&self) -> u32 {
        self.0.facts().revision
    }

    /// How many seats may play.
    pub fn seats(&self) -> RangeInclusive<usize> {
        self.0.facts().seats.clone()
    }

    /// How many seats play unless the user says otherwise.
    pub fn default_seats(&self) -> usize {
        self.0.facts().default_seats
    }

    /// The names of the built-in bots.
    pub fn bots(&self) -> Vec<&'static str> {
        self.0.bots()
    }
}

/// For Arena's own crates.
#[doc(hidden)]
impl GameType {
    pub fn schemas(&self) -> &Schemas {
        self.0.schemas()
    }

    pub fn tournament_defaults(&self) -> &Settings {
        &self.0.facts().tournament_defaults
    }

    pub(super) fn added_settings(&self) -> &Settings {
        &self.0.facts().added_settings
    }

    pub fn text_view(&self, state: &Json) -> Option<String> {
        (self.0.facts().text_view)(&state.parse().ok()?)
    }

    pub fn drawing(&self) -> &'static [(&'static str, &'static str)] {
        self.0.facts().drawing
    }

    pub fn stakes(&self) -> Option<Stakes> {
        self.0.facts().stakes
    }

    /// The sections of a match's summary, each with the types of event that it lists.
    pub fn highlights(&self) -> &[(&'static str, &'static [&'static str])] {
        &self.0.facts().highlights
    }

    /// The bot called `name`, in any letter case.
    pub fn bot(&self, name: &str) -> Result<&'static str, SetupError> {
        let known = self.bots();
        let found = known.iter().copied().find(|bot| bot.eq_ignore_ascii_case(name));
        found.ok_or_else(|| SetupError::UnknownBot { game: self.name(), name: name.into(), known })
    }

    /// How many seats may play, in words.
    pub fn seats_in_words(&self) -> String {
        match self.seats().into_inner() {
            (fewest, most) if fewest == most => format!("{most}"),
            (fewest, most) => format!("{fewest} to {most}"),
        }
    }

    /// `event` in words, unless it is of a rules revision whose shape is no longer known.
    pub fn narrate(&self, event: &Tagged, player: Option<Seat>, names: &Names) -> Option<String> {
        self.0.narrate(event, player, names)
    }

    /// Checks `settings` and `seats`, and fills in the defaults.
    pub fn set_up(&self, settings: &Settings, seats: usize) -> Result<Setup, SetupError> {
        let game = self.name();
        if !self.seats().contains(&seats) {
            return Err(SetupError::Seats { game, asked: seats, allowed: self.seats_in_words() });
        }
        let mut all = self.0.facts().fixed.clone();
        all.extend(settings.clone());
        self.0.clone().set_up(all, seats).map_err(|problem| SetupError::Config { game, problem })
    }
}
