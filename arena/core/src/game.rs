//! The trait that every game implements.

use std::borrow::Cow;
use std::ops::Index;

use arena_protocol::{Json, Rules, Seat, SeatSet};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Audience, Events, Outcome, Seed, Stream, Viewer};

/// One match of a game: a deterministic state machine with no clock and no I/O.
///
/// `Action`, `Offer` and `Event` are enums marked `#[serde(tag = "type", content = "data")]`. The
/// published schemas derive from the associated types, and their doc comments become the
/// descriptions that agents read. [`conformance`](crate::conformance) lists what must hold.
///
/// Some words are the arena's own, and a game that takes one panics on its first use: the action
/// `chat`, the events `chat` and `thought`, and the config keys `seed_hash` and `agent_seed`.
/// Config keys are of small letters, digits and `_`.
pub trait Game: Clone + Send + 'static {
    /// The settings of a match. It is read from an object of the keys that the user set, so it
    /// needs defaults, and it must read back what it writes. A game without any uses [`NoConfig`].
    type Config: Clone + Serialize + DeserializeOwned + JsonSchema + Send + Sync;

    /// A move.
    type Action: Serialize + DeserializeOwned + JsonSchema;

    /// A legal move as agents are shown it: an action, perhaps with more fields such as its bounds.
    /// A game without such fields uses `Action` here.
    type Offer: Clone + Serialize + JsonSchema + Into<Self::Action> + Send;

    /// All that one viewer may know. It may borrow the game, so that making it costs nothing.
    type View<'a>: Serialize + JsonSchema;

    /// Something that happened.
    type Event: Serialize + DeserializeOwned + JsonSchema + Send;

    /// The rules in words.
    fn rules(config: &Self::Config) -> Rules;

    /// Starts a match. All its chance must come from streams of `seed`.
    fn new(
        config: &Self::Config,
        seats: usize,
        seed: &Seed,
        events: &mut Events<Self::Event>,
    ) -> Self;

    /// The seats that must act: several for sealed moves, none once the match is over.
    fn to_act(&self) -> SeatSet;

    /// Adds at least one offer to the empty `offers`. `seat` is one that must act.
    fn offers(&self, seat: Seat, offers: &mut Vec<Self::Offer>);

    /// Plays `action` for `seat`, which is one that must act. A refusal leaves the match as it was
    /// and emits nothing.
    fn apply(
        &mut self,
        seat: Seat,
        action: &Self::Action,
        events: &mut Events<Self::Event>,
    ) -> Result<(), Refusal>;

    /// A legal and harmless move for a seat that must act and has failed to.
    fn default_action(&self, seat: Seat) -> Self::Action;

    /// What `viewer` may know now.
    fn view(&self, viewer: Viewer) -> Self::View<'_>;

    /// The number of the current turn, hand or round. It never falls. A match pauses only where
    /// this changes.
    fn turn(&self) -> u32;

    /// The result, once no seat must act.
    fn outcome(&self) -> Option<Outcome>;

    /// Draws everything that `viewer` cannot know anew from `random`: hidden cards, sealed moves,
    /// the order of decks and all future chance. Only a game that is defined
    /// [`without_secrets`](crate::Definition::without_secrets) conforms without it.
    fn redeal(&mut self, _viewer: Viewer, _random: &mut Stream) {}

    /// Says why `config` cannot be played by this many seats, if it cannot.
    fn check_config(_config: &Self::Config, _seats: usize) -> Result<(), String> {
        Ok(())
    }

    /// One public word on how `seat` stands, such as `folded`.
    fn status(&self, _seat: Seat) -> &'static str {
        "active"
    }

    /// How much `seat` is known to have, such as chips or net worth, for charts and for finding its
    /// costliest turns.
    fn wealth(&self, _seat: Seat) -> Option<i64> {
        None
    }

    /// What `seat` is known to have won in the finished turns, in a game whose payoffs add up turn by
    /// turn. Training and look-ahead then need not wait for the end of the match.
    fn payoff_so_far(&self, _seat: Seat) -> i64 {
        0
    }

    /// Who hears what `speaker`, who must act, says now. `None` is nobody. It is asked only in a game
    /// that has [talk](crate::Definition::talk).
    fn listeners(&self, _speaker: Seat) -> Option<Audience> {
        Some(Audience::Everyone)
    }

    /// `event` as a line of the play-by-play.
    fn narrate(event: &Self::Event, player: Option<Seat>, names: &Names) -> String {
        format!("{} {}", player.map_or("-", |seat| &names[seat]), Json::of(event))
    }
}

/// Config keys and their values.
pub type Settings = serde_json::Map<String, serde_json::Value>;

/// The game has no settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NoConfig {}

/// Why an action was not played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// A stable `snake_case` name for the cause, for programs.
    pub code: &'static str,
    /// The cause in words. It is sent to the seat, so it must give no secret away.
    pub message: Cow<'static, str>,
}

impl Refusal {
    /// A refusal. With a literal message it does not allocate.
    #[inline]
    pub fn new(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into() }
    }

    /// Refuses unless `allowed`.
    #[inline]
    pub fn unless(allowed: bool, code: &'static str, message: &'static str) -> Result<(), Self> {
        if allowed { Ok(()) } else { Err(Self::new(code, message)) }
    }
}

/// What to call each seat in a play-by-play.
#[derive(Clone, Debug)]
pub struct Names(Vec<String>);

impl<S: Into<String>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

impl Index<Seat> for Names {
    type Output = str;

    /// Events come from files too, so a seat that does not exist is no reason to panic.
    fn index(&self, seat: Seat) -> &str {
        self.0.get(seat.index()).map_or("?", String::as_str)
    }
}
