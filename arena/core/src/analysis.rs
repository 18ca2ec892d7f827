//! What a game can say of a match beyond its result: how much was luck, and where the rest came from.

use serde::{Deserialize, Serialize};

use crate::{Game, Seat, Seed};

/// Follows the matches of tournaments and ladders. It sees every secret, and no agent sees what it finds.
///
/// Luck is counted as in MIVAT: at each chance event, the change in an estimate of each seat's result, less
/// the change that was to be expected. Any estimate leaves scores unbiased, and a good one makes them steadier.
pub trait Analyst<G: Game>: Send + 'static {
    /// The figures that it counts, which [`Analysis::count`] knows by their place in this list.
    fn breakdowns() -> Vec<Breakdown>
    where
        Self: Sized;

    /// In a game that is scored by its payoffs, what one turn can do. An analyst that gives this calls
    /// [`Analysis::end_turn`], and verdicts then need far fewer matches.
    fn turn_range(_config: &G::Config, _seats: usize) -> Option<TurnRange>
    where
        Self: Sized,
    {
        None
    }

    /// Takes a match in which nobody has moved. `weights` are those of its definition, unless they are being
    /// fitted. Any sampling draws from `seed`, under a name that the rules do not use.
    fn new(game: &G, weights: &[f64], seed: &Seed, analysis: &mut Analysis) -> Self
    where
        Self: Sized;

    /// Takes note of `game` before a move. The move may yet be refused, so this counts nothing.
    fn before_move(&mut self, game: &G, action: &G::Action);

    /// Counts the move that was last noted, which has led to `game`.
    fn after_move(&mut self, game: &G, seat: Seat, action: &G::Action, analysis: &mut Analysis);
}

/// One figure of the report on how an agent plays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Breakdown {
    /// The heading of the figures that belong together.
    pub group: String,
    /// Its name under that heading.
    pub name: String,
    /// What it is measured in.
    pub unit: Unit,
}

impl Breakdown {
    /// Figures of one unit under one heading.
    pub fn group(group: &str, unit: Unit, names: &[&str]) -> Vec<Self> {
        let figure =
            |&name: &&str| Self { group: group.into(), name: name.into(), unit: unit.clone() };
        names.iter().map(figure).collect()
    }
}

/// How the amounts and occasions of [`Analysis::count`] make a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// The share of occasions on which the amount was 1, and not 0.
    Share,
    /// The game's own measure, from payoffs and turns.
    Payoff,
    /// The amount in a match, in what is named here. Occasions do not matter.
    PerMatch(String),
}

/// What one turn can do to the gap between two seats' payoffs, in the unit of those.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TurnRange {
    /// The most that the gap can change by.
    pub largest: f64,
    /// The standard deviation of that change between usual agents, for a forecast.
    pub usual: f64,
    /// The most turns that a match has.
    pub turns: u32,
}

impl TurnRange {
    /// A range with these fields.
    pub fn new(largest: f64, usual: f64, turns: u32) -> Self {
        Self { largest, usual, turns }
    }
}

/// What an [`Analyst`] has found in one match. This is part of the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    #[doc(hidden)]
    pub seats: Vec<SeatAnalysis>,
    /// The payoff that counts as one in the game's measure.
    #[serde(skip)]
    unit: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct SeatAnalysis {
    pub luck: f64,
    /// The result of each turn less its luck, in the game's measure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<i64>,
    /// The amount and the occasions of each breakdown.
    pub counts: Vec<(i64, u32)>,
    #[serde(skip)]
    luck_in_turn: f64,
}

impl Analysis {
    #[doc(hidden)]
    pub fn new(seats: usize, breakdowns: usize, unit: f64) -> Self {
        let seat = SeatAnalysis { counts: vec![(0, 0); breakdowns], ..SeatAnalysis::default() };
        Self { seats: vec![seat; seats], unit }
    }

    /// Puts `amount` of the seat's result down to chance: a payoff or, where the share of wins is the
    /// measure, a part of one win. Whatever the agents do, its expectation must be zero.
    #[inline]
    pub fn add_luck(&mut self, seat: Seat, amount: f64) {
        let seat = &mut self.seats[seat.index()];
        seat.luck += amount;
        seat.luck_in_turn += amount;
    }

    /// Ends a turn, in which each seat won its `payoff`, with the luck that was added since the last. The
    /// first that ends is turn 1.
    pub fn end_turn(&mut self, payoff: impl Fn(Seat) -> i64) {
        for (index, seat) in self.seats.iter_mut().enumerate() {
            let earned = payoff(Seat::new(index)) as f64 - std::mem::take(&mut seat.luck_in_turn);
            seat.turns.push((100.0 * earned / self.unit).round() as i64);
        }
    }

    /// Adds an occasion with this `amount` to the breakdown at `place` in the analyst's list.
    #[inline]
    pub fn count(&mut self, seat: Seat, place: usize, amount: impl Into<i64>) {
        let (total, occasions) = &mut self.seats[seat.index()].counts[place];
        *total += amount.into();
        *occasions += 1;
    }

    /// Rounds the luck to what is worth storing.
    #[doc(hidden)]
    pub fn rounded(mut self) -> Self {
        self.seats.iter_mut().for_each(|seat| seat.luck = (seat.luck * 1e4).round() / 1e4);
        self
    }
}

/// An analyst with its type erased.
#[doc(hidden)]
pub struct Analysing<G: Game> {
    pub breakdowns: Vec<Breakdown>,
    pub weights: &'static [f64],
    pub turn_range: fn(&G::Config, usize) -> Option<TurnRange>,
    pub start: StartAnalyst<G>,
}

type StartAnalyst<G> = fn(&G, &[f64], &Seed, &mut Analysis) -> Box<dyn Analyst<G>>;

impl<G: Game> Analysing<G> {
    pub(crate) fn by<A: Analyst<G>>(weights: &'static [f64]) -> Self {
        Self {
            breakdowns: A::breakdowns(),
            weights,
            turn_range: A::turn_range,
            start: |game, weights, seed, analysis| Box::new(A::new(game, weights, seed, analysis)),
        }
    }
}
