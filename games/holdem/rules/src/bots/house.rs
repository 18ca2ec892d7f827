//! The house bot: it bets when it is likely ahead and calls when the pot pays for it.

use arena_core::{Bot, Remark, Stream};
use arrayvec::ArrayVec;

use crate::card::best_hand;
use crate::{Action, Card, Chips, Holdem, Offer, View};

/// Run-outs per decision. The estimate's standard error is at most five points.
const SAMPLES: u32 = 100;

#[derive(Clone, Default)]
pub(crate) struct House {
    /// The share of the pot that its cards would win against random hands, at the last decision.
    equity: f64,
}

impl Bot<Holdem> for House {
    fn act(&mut self, view: &View<'_>, offers: &[Offer], random: &mut Stream) -> Action {
        self.equity = equity(view, random);
        let (pot, call) = (view.pot() as f64, to_call(offers) as f64);
        // Whoever bets holds better than random cards, and the more so the larger the bet.
        let pressure = (call / (pot - call).max(1.0)).min(1.5);
        let raised = view.current_bet() > view.big_blind() || !view.board().is_empty();
        let equity = if raised {
            self.equity - 0.8 * pressure * self.equity * (1.0 - self.equity)
        } else {
            self.equity
        };
        // How far ahead of an even share it is: 0 at par, 1 with a hand that cannot lose.
        let par = 1.0 / view.live().len() as f64;
        let edge = (equity - par) / (1.0 - par);

        let needed = if call > 0.0 && raised { 0.5 } else { 0.12 };
        let bluffs = call == 0.0 && view.live().len() == 2 && random.chance(8);
        let size = (pot + call) * if edge > 0.6 { 1.0 } else { 0.7 };
        if (edge > needed || bluffs)
            && let Some(raise) = raise_to(view.current_bet() + size as Chips, offers)
        {
            raise
        } else if call == 0.0 {
            Action::Check
        } else if equity > call / (pot + call) {
            Action::Call { amount: None }
        } else {
            Action::Fold
        }
    }

    fn explain(&self, view: &View<'_>, action: &Action) -> Remark {
        let plan = match action {
            Action::Fold => "too little for the price",
            Action::Check => "not enough to bet",
            Action::Call { .. } => "the pot pays for a call",
            _ if self.equity * view.live().len() as f64 > 1.0 => "worth building the pot",
            _ => "only a bet can win this",
        };
        let (percent, pot) = (self.equity * 100.0, view.pot());
        let thought = format!("About {percent:.0}% against random cards, pot {pot}: {plan}.");
        Remark::default().thinking("valuation", thought)
    }
}

fn to_call(offers: &[Offer]) -> Chips {
    offers.iter().map(|offer| if let Offer::Call { amount } = offer { *amount } else { 0 }).sum()
}

/// The legal raise nearest to `total`.
fn raise_to(total: Chips, offers: &[Offer]) -> Option<Action> {
    offers.iter().find_map(|offer| match *offer {
        Offer::Raise { min, max, .. } => Some(Action::Raise { amount: total.clamp(min, max) }),
        Offer::AllIn => Some(Action::AllIn),
        _ => None,
    })
}

/// Estimates the viewer's share of the pot by dealing out the unseen cards.
fn equity(view: &View<'_>, random: &mut Stream) -> f64 {
    let hole = view.hole().expect("a seat that must act has cards");
    let unseen = |card: &Card| !hole.contains(card) && !view.board().contains(card);
    let mut deck: ArrayVec<Card, 52> = Card::deck().into_iter().filter(unseen).collect();
    let (to_come, opponents) = (5 - view.board().len(), view.live().len() - 1);

    let mut share = 0.0;
    for _ in 0..SAMPLES {
        let (run_out, holes) = random.deal(&mut deck, to_come + 2 * opponents).split_at(to_come);
        let board: ArrayVec<Card, 5> = view.board().iter().chain(run_out).copied().collect();
        let mine = best_hand(&hole, &board);
        let ways =
            holes.chunks(2).map(|theirs| best_hand(theirs, &board)).try_fold(1, |ways, theirs| {
                (theirs <= mine).then_some(ways + u32::from(theirs == mine))
            });
        share += ways.map_or(0.0, |ways| 1.0 / f64::from(ways));
    }
    share / f64::from(SAMPLES)
}
