//! A game with a checked config and seat count, from which any number of matches start.

use std::sync::Arc;

use arena_protocol::{Json, Rules, Seat};

use super::game_type::{AnyGame, Registered};
use super::table::{TypedTable, bot_stream};
use super::traveller::TypedTraveller;
use crate::{Game, GameType, Measure, Outcome, Seed, Settings, Table, Traveller};

/// A game that is ready to be played. Clones are cheap.
#[derive(Clone)]
pub struct Setup {
    game: GameType,
    typed: Arc<dyn AnySetup>,
    seats: usize,
}

pub(super) struct TypedSetup<G: Game> {
    pub(super) game: Arc<Registered<G>>,
    pub(super) config: G::Config,
}

trait AnySetup: Send + Sync {
    fn config(&self) -> Settings;
    fn rules(&self) -> Rules;
    fn payoff_rate(&self) -> Option<(&'static str, i64)>;
    fn start(&self, seed: &Seed, bots: &[Option<&str>], logged: bool) -> Box<dyn Table>;
    fn traveller(&self, bot: &str, seat: Seat, seed: &Seed) -> Option<Box<dyn Traveller>>;
}

impl<G: Game> AnySetup for TypedSetup<G> {
    fn config(&self) -> Settings {
        // A config with no fields may serialise as null.
        Json::of(&self.config).parse().unwrap_or_default()
    }

    fn rules(&self) -> Rules {
        let mut rules = G::rules(&self.config);
        rules.available_actions = self.game.schemas().action_descriptions();
        rules
    }

    fn payoff_rate(&self) -> Option<(&'static str, i64)> {
        match self.game.definition.measure {
            Measure::WinShare => None,
            Measure::PayoffPer100Turns { label, unit } => Some((label, unit(&self.config))),
        }
    }

    fn start(&self, seed: &Seed, bots: &[Option<&str>], logged: bool) -> Box<dyn Table> {
        Box::new(TypedTable::new(self, seed, bots, logged))
    }

    fn traveller(&self, bot: &str, seat: Seat, seed: &Seed) -> Option<Box<dyn Traveller>> {
        let (definition, config) = (&self.game.definition, self.config.clone());
        let (rebuild, bot) = (definition.rebuild.clone()?, definition.make_bot(bot));
        Some(Box::new(TypedTraveller {
            rebuild,
            config,
            seat,
            bot,
            random: bot_stream(seed, seat),
        }))
    }
}

impl Setup {
    pub(super) fn new<G: Game>(game: GameType, typed: TypedSetup<G>, seats: usize) -> Self {
        Self { game, typed: Arc::new(typed), seats }
    }

    pub fn game(&self) -> &GameType {
        &self.game
    }

    pub fn seats(&self) -> usize {
        self.seats
    }

    /// Every setting, with the defaults filled in.
    pub fn config(&self) -> Settings {
        self.typed.config()
    }

    pub fn rules(&self) -> Rules {
        self.typed.rules()
    }

    /// The name of the game's measure, unless it is win share.
    pub fn payoff_label(&self) -> Option<&'static str> {
        self.typed.payoff_rate().map(|(label, _)| label)
    }

    /// A seat's result in the game's measure, as a total and a weight: the measure over many
    /// matches is the sum of the totals divided by the sum of the weights.
    pub fn score(&self, outcome: &Outcome, seat: Seat) -> (f64, f64) {
        let standing = outcome.standings[seat.index()];
        match self.typed.payoff_rate() {
            Some((_, unit)) => (100.0 * standing.payoff as f64, unit as f64 * outcome.turns as f64),
            None if standing.rank == 1 => (1.0 / outcome.winners().len() as f64, 1.0),
            None => (0.0, 1.0),
        }
    }

    /// How much of the total of [`Setup::score`] was luck.
    pub fn luck(&self, outcome: &Outcome, seat: Seat) -> f64 {
        self.typed
            .payoff_rate()
            .map_or(0.0, |_| 100.0 * outcome.standings[seat.index()].luck as f64)
    }

    /// Starts a match. `bots` names the built-in bot of each seat that has one. Unless `logged`, no
    /// event is built and no JSON is made.
    ///
    /// # Panics
    /// If `bots` is not one per seat, or names a bot that [`GameType::bot`] did not return.
    pub fn start(&self, seed: &Seed, bots: &[Option<&str>], logged: bool) -> Box<dyn Table> {
        assert_eq!(bots.len(), self.seats, "one entry per seat");
        self.typed.start(seed, bots, logged)
    }

    /// The bot for `seat` of a match that is played elsewhere, if the game can rebuild one.
    pub fn traveller(&self, bot: &str, seat: Seat, seed: &Seed) -> Option<Box<dyn Traveller>> {
        self.typed.traveller(bot, seat, seed)
    }
}
