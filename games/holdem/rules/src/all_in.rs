//! What the cards to come are worth once the betting is over.

use arena_core::Stream;
use arrayvec::ArrayVec;

use crate::Card;
use crate::betting::Betting;
use crate::card::best_hand;
use crate::chips::{MAX_SEATS, PerSeat};
use crate::deal::Deal;

/// The sample is unbiased, and leaves this fraction of the run-out's variance.
const RUN_OUTS: u64 = 256;

/// Every stack after the showdown, averaged over the ways that the board could be completed.
pub(crate) fn expected_stacks(betting: &Betting, deal: &Deal, random: &mut Stream) -> PerSeat {
    let seen = &deal.board()[..betting.street.board_len()];
    let mut stub = deal.stub(seen.len(), betting.dealt);
    let mut totals = [0; MAX_SEATS];
    for _ in 0..RUN_OUTS {
        let run_out = random.deal(&mut stub, deal.board().len() - seen.len());
        let board: ArrayVec<Card, 5> = seen.iter().chain(run_out).copied().collect();
        let mut settled = betting.clone();
        settled.settle(|seat| best_hand(&deal.hole(seat), &board));
        totals.iter_mut().zip(settled.stacks).for_each(|(total, stack)| *total += stack);
    }
    totals.map(|total| (total + RUN_OUTS / 2) / RUN_OUTS)
}
