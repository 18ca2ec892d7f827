//! The luck of the cards. A seat's equity is its share of the pot if nobody folded from here on. The
//! next cards leave that the same on average, so any stake that is known before them, times the change in
//! equity, has an expectation of zero.

use arena_core::{Analysis, Seat, Seed, Stream};
use arrayvec::ArrayVec;
use rs_poker::core::SevenCardAccum;

use crate::betting::Betting;
use crate::bots::top_share;
use crate::card::accumulated;
use crate::chips::MAX_SEATS;
use crate::deal::Deal;
use crate::{Card, Config, Holdem, Street};

/// The weights of the hole cards' three terms, and then those of each street's three.
pub(crate) const WEIGHTS: [f64; 12] = include!("weights.in");
const TERMS: usize = 3;

/// An equity is sampled from this many run-outs for each big blind at stake, within the limits below.
/// Sampling leaves it unbiased.
const RUN_OUTS_PER_BLIND: f64 = 3.0;
const FEWEST_RUN_OUTS: usize = 16;
const MOST_RUN_OUTS: usize = 128;

type Equities = [f64; MAX_SEATS];

pub(super) struct Luck {
    weights: [f64; WEIGHTS.len()],
    /// Whether only the run-outs of all-in hands count.
    is_all_in_only: bool,
    seed: Seed,
    hand: u32,
    big_blind: f64,
}

impl Luck {
    pub(super) fn new(config: &Config, weights: &[f64], seed: &Seed) -> Self {
        Self {
            weights: weights.try_into().expect("each term has a weight"),
            is_all_in_only: config.all_in_equity,
            seed: *seed,
            hand: 0,
            big_blind: 0.0,
        }
    }

    /// Counts how much better each seat's hole cards are than the table's mean.
    pub(super) fn begin_hand(&mut self, game: &Holdem, analysis: &mut Analysis) {
        self.hand = game.hand;
        self.big_blind = game.config.blinds(game.hand).1 as f64;
        if self.is_all_in_only {
            return;
        }
        let worth = |seat: Seat| {
            let strength = 1.0 - top_share(game.deal.hole(seat));
            let terms = [strength, strength.powi(4), strength.powi(16)];
            self.big_blind * self.weighed(0, terms)
        };
        let dealt = game.betting.dealt;
        let worths: ArrayVec<f64, MAX_SEATS> = dealt.iter().map(worth).collect();
        let mean = worths.iter().sum::<f64>() / worths.len() as f64;
        dealt.iter().zip(worths).for_each(|(seat, worth)| analysis.add_luck(seat, worth - mean));
    }

    /// Counts the cards that follow a finished round of `betting`: the next street or, if nobody can bet
    /// any more, the rest of the board.
    pub(super) fn deal_on(&self, betting: &Betting, deal: &Deal, analysis: &mut Analysis) {
        let Some(next) = betting.street.next().filter(|_| betting.live.len() > 1) else { return };
        let pot = betting.pot() as f64;
        let (stake, dealt_to) = match betting.is_all_in() {
            true => (pot, Street::River),
            false if self.is_all_in_only => return,
            false => (self.stake(betting, next), next),
        };
        // The count of run-outs may depend on the pot, but not on the weights that are being fitted.
        let run_outs = (RUN_OUTS_PER_BLIND * pot / self.big_blind) as usize;
        let run_outs = run_outs.clamp(FEWEST_RUN_OUTS, MOST_RUN_OUTS);
        let [before, after] = [betting.street, dealt_to].map(|street| {
            // A street's equity is sampled alike before and after it, so that most of the error cancels.
            let random = || self.seed.stream("luck", 4 * self.hand + street as u32);
            equities(betting, deal, street, run_outs, random)
        });
        for seat in betting.live.iter() {
            analysis.add_luck(seat, stake * (after[seat.index()] - before[seat.index()]));
        }
    }

    /// What a whole share of equity is worth while more bets can follow.
    fn stake(&self, betting: &Betting, next: Street) -> f64 {
        let pot = betting.pot() as f64;
        let stacks = betting.able.iter().map(|seat| betting.stacks[seat.index()]);
        let behind = stacks.min().unwrap_or(0) as f64;
        let terms = [pot, behind.min(2.0 * pot), behind.min(self.big_blind)];
        self.weighed(next as usize, terms)
    }

    fn weighed(&self, group: usize, terms: [f64; TERMS]) -> f64 {
        terms.iter().zip(&self.weights[TERMS * group..]).map(|(term, weight)| term * weight).sum()
    }
}

/// Each live seat's equity once `street` has been dealt. It is exact from the turn on.
fn equities(
    betting: &Betting,
    deal: &Deal,
    street: Street,
    run_outs: usize,
    random: impl FnOnce() -> Stream,
) -> Equities {
    let seen = &deal.board()[..street.board_len()];
    let so_far = |seat: Seat| {
        (seat, accumulated(accumulated(SevenCardAccum::new(), seen), &deal.hole(seat)))
    };
    let hands: ArrayVec<_, MAX_SEATS> = betting.live.iter().map(so_far).collect();
    let mut shares = [0.0; MAX_SEATS];
    let mut show_down = |run_out: &[Card]| {
        let rank = |(_, hand): &(Seat, SevenCardAccum)| accumulated(*hand, run_out).rank();
        let ranks: ArrayVec<_, MAX_SEATS> = hands.iter().map(rank).collect();
        let best = ranks.iter().max().expect("two seats are live");
        let share = 1.0 / ranks.iter().filter(|&rank| rank == best).count() as f64;
        for ((seat, _), rank) in hands.iter().zip(&ranks) {
            shares[seat.index()] += if rank == best { share } else { 0.0 };
        }
    };
    let stub = || deal.stub(seen.len(), betting.dealt);
    let count = match deal.board().len() - seen.len() {
        0 => {
            show_down(&[]);
            1
        }
        1 => stub().chunks(1).map(show_down).count(),
        to_come => {
            let mut stub = stub();
            let mut random = random();
            (0..run_outs).for_each(|_| show_down(random.deal(&mut stub, to_come)));
            run_outs
        }
    };
    shares.map(|share| share / count as f64)
}
