//! Where a seat wins and loses, and how often it enters, raises and folds.

use arena_core::{Analysis, Breakdown, Seat, SeatSet, Unit};

use crate::betting::Betting;
use crate::{Chips, Move, Street};

/// The places in [`all`] at which each group begins, and those of the last group's figures.
const BY_POSITION: usize = 0;
const BY_STREET: usize = 4;
const BY_SHOWDOWN: usize = 8;
const ENTERS: usize = 10;
const RAISES: usize = 11;
const RE_RAISES: usize = 12;
const FOLDS: usize = 13;

pub(super) fn all() -> Vec<Breakdown> {
    let positions = ["Button", "Small blind", "Big blind", "Other seats"];
    let streets = ["Preflop", "Flop", "Turn", "River"];
    let habits =
        ["Enters the pot", "Raises preflop", "Re-raises preflop", "Folds to a bet after the flop"];
    [
        Breakdown::group("Result in each position", Unit::Payoff, &positions),
        Breakdown::group("Result, divided by where the betting ended", Unit::Payoff, &streets),
        Breakdown::group("Result, divided by showdown", Unit::Payoff, &["With", "Without"]),
        Breakdown::group("How often it", Unit::Share, &habits),
    ]
    .concat()
}

/// What the seats have done before the flop of one hand.
#[derive(Default)]
pub(super) struct Habits {
    acted: SeatSet,
    entered: SeatSet,
    raised: SeatSet,
}

impl Habits {
    /// Takes a move for which `seat` had `owed` to call.
    pub(super) fn note(
        &mut self,
        seat: Seat,
        street: Street,
        played: Move,
        owed: Chips,
        has_raised: bool,
        analysis: &mut Analysis,
    ) {
        if street != Street::Preflop {
            if owed > 0 {
                analysis.count(seat, FOLDS, played == Move::Fold);
            }
            return;
        }
        if !self.raised.without(seat).is_empty() {
            analysis.count(seat, RE_RAISES, has_raised);
        }
        self.acted = self.acted.with(seat);
        if !matches!(played, Move::Fold | Move::Check) {
            self.entered = self.entered.with(seat);
        }
        if has_raised {
            self.raised = self.raised.with(seat);
        }
    }

    /// `betting` is as the hand's last move left it.
    pub(super) fn end_hand(
        self,
        betting: &Betting,
        payoff: impl Fn(Seat) -> i64,
        analysis: &mut Analysis,
    ) {
        let (small_blind, big_blind) = betting.blind_seats();
        for seat in betting.dealt.iter() {
            let payoff = payoff(seat);
            let named = [betting.button, small_blind, big_blind];
            let position = named.iter().position(|&it| it == seat).unwrap_or(named.len());
            analysis.count(seat, BY_POSITION + position, payoff);
            // Every hand is an occasion for each part, so that the parts add up to the whole result.
            let mut divide = |first: usize, parts: usize, own: usize| {
                for part in 0..parts {
                    analysis.count(seat, first + part, if part == own { payoff } else { 0 });
                }
            };
            divide(BY_STREET, 4, betting.street as usize);
            let shows_down = betting.live.len() > 1 && betting.live.contains(seat);
            divide(BY_SHOWDOWN, 2, usize::from(!shows_down));
        }
        for seat in self.acted.iter() {
            analysis.count(seat, ENTERS, self.entered.contains(seat));
            analysis.count(seat, RAISES, self.raised.contains(seat));
        }
    }
}
