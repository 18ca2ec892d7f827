//! A hand's share of the pot against a range, by dealing out the unseen cards.

use arena_core::Stream;
use arrayvec::ArrayVec;

use super::starting_hands::top_share;
use crate::card::best_hand;
use crate::{Card, View};

const DEALS: usize = 128;
/// Fewer deals than this would be mostly noise, so no range is taken to be narrower.
const FEWEST: usize = 10;
/// However strong an opponent seems, this share of its hands may be anything.
const BLUFFS: f64 = 0.1;

/// The viewer's share of the pot in each deal, from the main opponent's strongest hand to its weakest.
pub(super) struct Equity([f64; DEALS]);

impl Equity {
    pub(super) fn deal(view: &View<'_>, hole: [Card; 2], random: &mut Stream) -> Self {
        let seen = view.board();
        let opponents = view.live().len() - 1;
        let unseen = |card: &Card| !hole.contains(card) && !seen.contains(card);
        let mut deck: ArrayVec<Card, 52> = Card::deck().into_iter().filter(unseen).collect();
        let mut deals: [_; DEALS] = std::array::from_fn(|_| {
            let (run_out, holes) =
                random.deal(&mut deck, 5 - seen.len() + 2 * opponents).split_at(5 - seen.len());
            let board: ArrayVec<Card, 5> = seen.iter().chain(run_out).copied().collect();
            let mine = best_hand(&hole, &board);
            let mut theirs = holes.chunks(2).map(|theirs| best_hand(theirs, &board));
            let ways = theirs.try_fold(1, |ways, theirs| {
                (theirs <= mine).then_some(ways + u32::from(theirs == mine))
            });
            let made = (!seen.is_empty()).then(|| best_hand(&holes[..2], seen));
            let strength = (made, ((1.0 - top_share([holes[0], holes[1]])) * 1e4) as u32);
            (strength, ways.unwrap_or(0))
        });
        // Sorting by the whole deal leaves no order to chance.
        deals.sort_unstable_by(|a, b| b.cmp(a));
        Self(deals.map(|(_, ways)| if ways == 0 { 0.0 } else { 1.0 / f64::from(ways) }))
    }

    /// Against the strongest `range` of hands, which is a share of them all.
    pub(super) fn against(&self, range: f64) -> f64 {
        let mean = |count: usize| self.0[..count].iter().sum::<f64>() / count as f64;
        (1.0 - BLUFFS) * mean(((range * DEALS as f64) as usize).clamp(FEWEST, DEALS))
            + BLUFFS * mean(DEALS)
    }
}
