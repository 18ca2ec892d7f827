//! Built-in players, which play on the typed side with no JSON.

use arena_protocol::Seat;

use crate::{Game, Seed, Stream};

/// A built-in player of `G`. One is made for each seat of each match.
///
/// A bot that neither remembers nor explains can be a function with the arguments of [`Bot::act`].
pub trait Bot<G: Game>: Send {
    /// Chooses a move from what its seat may know. `random` is the bot's own, and tells nothing
    /// about the game's.
    fn act(&mut self, view: &G::View<'_>, offers: &[G::Offer], random: &mut Stream) -> G::Action;

    /// What the bot says and thinks about the move that it has just chosen. This is asked only when
    /// the match is recorded, and takes `&self` so that asking cannot change play.
    fn explain(&self, _view: &G::View<'_>, _action: &G::Action) -> Remark {
        Remark::default()
    }
}

impl<G: Game, F> Bot<G> for F
where
    F: Fn(&G::View<'_>, &[G::Offer], &mut Stream) -> G::Action + Send,
{
    #[inline]
    fn act(&mut self, view: &G::View<'_>, offers: &[G::Offer], random: &mut Stream) -> G::Action {
        self(view, offers, random)
    }
}

/// A registered bot, which can be copied with all that it remembers.
pub trait BuiltInBot<G: Game>: Bot<G> + Sync {
    /// A copy of it.
    fn duplicate(&self) -> Box<dyn BuiltInBot<G>>;
}

impl<G: Game, B: Bot<G> + Clone + Sync + 'static> BuiltInBot<G> for B {
    fn duplicate(&self) -> Box<dyn BuiltInBot<G>> {
        Box::new(self.clone())
    }
}

/// Words that go with a move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Table talk, which everyone hears.
    pub say: Option<String>,
    /// A label for the talk, such as `negotiation`.
    pub say_kind: Option<String>,
    /// Reasoning, which no opponent is sent.
    pub thought: Option<String>,
    /// A label for the thought, such as `valuation`.
    pub thought_kind: Option<String>,
}

impl Remark {
    /// Adds table talk.
    #[must_use]
    pub fn saying(self, kind: &str, text: impl Into<String>) -> Self {
        Self { say: Some(text.into()), say_kind: Some(kind.to_owned()), ..self }
    }

    /// Adds a thought.
    #[must_use]
    pub fn thinking(self, kind: &str, text: impl Into<String>) -> Self {
        Self { thought: Some(text.into()), thought_kind: Some(kind.to_owned()), ..self }
    }
}

/// The randomness of the bot in `seat`, which tells nothing about the game's.
pub fn bot_stream(seed: &Seed, seat: Seat) -> Stream {
    seed.derive("bots", 0).stream("seat", seat.index() as u32)
}

/// Plays any game, uniformly over the offers.
#[derive(Clone)]
pub struct Random;

impl<G: Game> Bot<G> for Random {
    fn act(&mut self, _: &G::View<'_>, offers: &[G::Offer], random: &mut Stream) -> G::Action {
        random.choose(offers).clone().into()
    }
}
