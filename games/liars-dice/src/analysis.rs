//! How each seat bluffs and challenges, for a tournament's report.

use arena_core::{Analysis, Analyst, Breakdown, Seat, Seed, Unit};

use crate::{Action, LiarsDice};

/// The places of the figures in [`DiceAnalyst::breakdowns`].
const CHALLENGES_MADE: usize = 0;
const CHALLENGES_WON: usize = 1;
const BLUFFS_CAUGHT: usize = 2;
const OWN_BLUFFS: usize = 3;
const OWN_BLUFFS_CAUGHT: usize = 4;

/// It counts no luck, since what a hand is worth depends almost wholly on how it is played.
pub(crate) struct DiceAnalyst {
    /// Who made the bid that is being answered, and whether it is true.
    answered: Option<(Seat, bool)>,
}

impl Analyst<LiarsDice> for DiceAnalyst {
    fn breakdowns() -> Vec<Breakdown> {
        let answering =
            ["Bids that it challenges", "Challenges that it wins", "False bids that it catches"];
        let bidding = ["Its bids that are false", "Its false bids that are caught"];
        [
            Breakdown::group("Challenging", Unit::Share, &answering),
            Breakdown::group("Bluffing", Unit::Share, &bidding),
        ]
        .concat()
    }

    fn new(_: &LiarsDice, _: &[f64], _: &Seed, _: &mut Analysis) -> Self {
        Self { answered: None }
    }

    fn before_move(&mut self, game: &LiarsDice, _: &Action) {
        self.answered = game.last_bid_and_its_truth();
    }

    fn after_move(&mut self, _: &LiarsDice, seat: Seat, action: &Action, analysis: &mut Analysis) {
        let Some((bidder, is_true)) = self.answered else { return };
        let challenges = *action == Action::Challenge;
        analysis.count(seat, CHALLENGES_MADE, challenges);
        analysis.count(bidder, OWN_BLUFFS, !is_true);
        if challenges {
            analysis.count(seat, CHALLENGES_WON, !is_true);
        }
        if !is_true {
            analysis.count(seat, BLUFFS_CAUGHT, challenges);
            analysis.count(bidder, OWN_BLUFFS_CAUGHT, challenges);
        }
    }
}
