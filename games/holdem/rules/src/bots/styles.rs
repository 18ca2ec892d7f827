//! Quick bots that look only at the cards that they have now.

use arena_core::{Bot, Stream};

use super::moves::{check_or_call, check_or_fold, raise_by, to_call};
use super::starting_hands::top_share;
use crate::card::best_hand;
use crate::{Action, Card, Holdem, Offer, View};

/// Hands are graded by the share of all hands that are as good.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The worst hand with which it calls a small bet.
    calls: f64,
    /// The worst with which it bets.
    bets: f64,
    /// How often in a hundred it bets without such a hand.
    bluffs: u32,
    /// Its bet, as a share of the pot.
    size: f64,
}

/// Tight and passive.
pub(super) const ROCK: Style = Style { calls: 0.3, bets: 0.08, bluffs: 0, size: 0.5 };
/// Selective and aggressive.
pub(super) const GRINDER: Style = Style { calls: 0.6, bets: 0.4, bluffs: 12, size: 0.7 };
/// Loose and aggressive.
pub(super) const MANIAC: Style = Style { calls: 0.95, bets: 0.65, bluffs: 45, size: 1.2 };

impl Bot<Holdem> for Style {
    fn act(&mut self, view: &View<'_>, offers: &[Offer], random: &mut Stream) -> Action {
        let hole = view.hole().expect("a seat that must act has cards");
        let grade =
            if view.board().is_empty() { top_share(hole) } else { made_hand(hole, view.board()) };
        // It wants more of a hand the more that is asked for it: twice as much at eight big blinds.
        let asked = to_call(offers) as f64 / view.big_blind() as f64;
        let grade = grade * (1.0 + 3.0 * asked / 8.0).sqrt();
        let bluffs = asked <= 1.0 && random.chance(self.bluffs);
        if bluffs || grade * (if asked > 1.0 { 3.0 } else { 1.0 }) <= self.bets {
            raise_by(self.size, view, offers)
        } else if grade <= self.calls {
            check_or_call(offers)
        } else {
            check_or_fold(offers)
        }
    }
}

fn made_hand(hole: [Card; 2], board: &[Card]) -> f64 {
    let on_board = |card: &Card| board.iter().any(|other| other.rank() == card.rank());
    let is_pocket_pair = hole[0].rank() == hole[1].rank();
    let pair =
        hole.iter().filter(|card| is_pocket_pair || on_board(card)).map(|card| card.rank()).max();
    let top = board.iter().map(|card| card.rank()).max();
    let gain = best_hand(&hole, board).category() as i32 - best_hand(&[], board).category() as i32;
    match (gain, pair) {
        (2.., _) => 0.03,
        (_, Some(_)) if pair >= top => 0.12,
        (1, _) | (_, Some(_)) => 0.3,
        _ if hole.iter().any(|card| Some(card.rank()) > top) => 0.6,
        _ => 0.9,
    }
}
