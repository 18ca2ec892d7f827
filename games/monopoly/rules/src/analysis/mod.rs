//! Following a match for a tournament: the luck of the dice, and where each player's money comes from.

mod breakdowns;
mod luck;
mod prospects;

use arena_core::{Analysis, Analyst, Breakdown, Seat, Seed};

use crate::{Action, Monopoly};
use breakdowns::Before;
use luck::Throws;
use prospects::Weights;
pub(crate) use prospects::{CLASSIC_WEIGHTS, CLAWPOLY_WEIGHTS};

pub(crate) struct MonopolyAnalyst {
    weights: Weights,
    before: Before,
    /// What each throw would do, if the move that was last noted is a roll.
    throws: Option<Throws>,
}

impl Analyst<Monopoly> for MonopolyAnalyst {
    fn breakdowns() -> Vec<Breakdown> {
        breakdowns::all()
    }

    fn new(game: &Monopoly, weights: &[f64], _: &Seed, analysis: &mut Analysis) -> Self {
        let weights = Weights::new(weights);
        luck::count_opening_deal(&game.state, &weights, analysis);
        Self { weights, before: Before::of(&game.state), throws: None }
    }

    fn before_move(&mut self, game: &Monopoly, action: &Action) {
        self.before = Before::of(&game.state);
        self.throws =
            matches!(action, Action::Roll).then(|| Throws::of(&game.state, &self.weights));
    }

    fn after_move(
        &mut self,
        game: &Monopoly,
        seat: Seat,
        action: &Action,
        analysis: &mut Analysis,
    ) {
        if let Some(throws) = &self.throws {
            throws.count(game.state.moving_roll.expect("the dice were thrown"), analysis);
        }
        self.before.count(&game.state, seat, action, analysis);
    }
}
