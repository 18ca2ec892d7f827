//! The house bot. It puts its opponents on a range, from how often they have been seen to bet and to
//! fold, and weighs its equity against that range with the price and its position.

use arena_core::{Bot, Remark, Seat, Stream};

use super::equity::Equity;
use super::moves::{check_or_call, check_or_fold, raise_by, to_call};
use super::reads::Reads;
use super::starting_hands::top_share;
use crate::{Action, Holdem, Offer, Street, View};

/// The share of hands that it opens with, by how many players are still to act.
const OPENING_RANGES: [f64; 6] = [0.35, 0.6, 0.4, 0.26, 0.19, 0.14];
/// How much of its equity it expects to cash, in and out of position, while cards are to come.
const REALISED: (f64, f64) = (1.0, 0.82);
/// A bluff, as a share of the pot.
const BLUFF: f64 = 0.5;

#[derive(Clone, Default)]
pub(super) struct House {
    reads: Reads,
    /// Of the last decision, for explaining it.
    equity: Option<f64>,
    plan: &'static str,
}

impl Bot<Holdem> for House {
    fn act(&mut self, view: &View<'_>, offers: &[Offer], random: &mut Stream) -> Action {
        let me = view.seat().expect("a bot has a seat");
        self.reads.update(view, me);
        let action;
        (action, self.plan) = self.decide(view, me, offers, random);
        match action {
            Action::Raise { amount } => {
                self.reads.note_raise(view.street(), amount >= view.chips(me) + view.bet(me))
            }
            Action::AllIn => self.reads.note_raise(view.street(), true),
            _ => {}
        }
        action
    }

    fn explain(&self, view: &View<'_>, _: &Action) -> Remark {
        let holding = match (self.equity, view.hole()) {
            (Some(equity), _) => format!(
                "About {:.0}% against the best {:.0}% of hands",
                equity * 100.0,
                (self.reads.range * 100.0).ceil()
            ),
            (None, hole) => {
                format!("A hand in the top {:.0}%", (hole.map_or(1.0, top_share) * 100.0).ceil())
            }
        };
        Remark::default()
            .thinking("valuation", format!("{holding}, pot {}: {}.", view.pot(), self.plan))
    }
}

impl House {
    fn decide(
        &mut self,
        view: &View<'_>,
        me: Seat,
        offers: &[Offer],
        random: &mut Stream,
    ) -> (Action, &'static str) {
        let hole = view.hole().expect("a seat that must act has cards");
        let street = view.street();
        let after_me =
            |last| view.live().clockwise_from(last).skip_while(|&seat| seat != me).count() - 1;
        let pot = view.pot() as f64;
        let call = to_call(offers) as f64;
        let folds = self.reads.fold_rate(street);
        self.equity = None;
        if street == Street::Preflop && view.current_bet() <= view.big_blind() {
            let behind = after_me(view.last_to_act());
            let range = OPENING_RANGES[behind.min(OPENING_RANGES.len() - 1)] * (0.6 + 1.5 * folds);
            return match top_share(hole) {
                share if share <= range => (
                    raise_by(if folds < 0.2 { 1.0 } else { 0.7 }, view, offers),
                    "good enough to open from here",
                ),
                share if share <= range * 1.8 && behind <= 1 => {
                    (check_or_call(offers), "worth a cheap flop")
                }
                _ => (check_or_fold(offers), "too weak to open from here"),
            };
        }

        let equities = Equity::deal(view, hole, random);
        let range = self.reads.range;
        let equity = *self.equity.insert(equities.against(range));
        // How far it is ahead of the hands that would call: 0 at an even share, 1 if it cannot lose.
        let par = 1.0 / view.live().len() as f64;
        let edge = (equities.against(range * (1.0 - folds)) - par) / (1.0 - par);
        let has_position = after_me(view.button()) == 0;
        let is_heads_up = view.live().len() == 2;
        if edge > if call > 0.0 { 0.5 } else { 0.05 } {
            // Those who seldom fold are made to pay more.
            let size = if folds < 0.2 && edge > 0.4 { 4.0 * edge } else { 0.65 + edge / 2.0 };
            return (raise_by(size, view, offers), "ahead of what would call");
        }
        if call == 0.0 {
            let pays =
                is_heads_up && street != Street::Preflop && folds * range > BLUFF / (1.0 + BLUFF);
            return match pays && random.chance(if has_position { 80 } else { 50 }) {
                true => (raise_by(BLUFF, view, offers), "they fold often enough to bluff"),
                false => (Action::Check, "not enough to bet"),
            };
        }
        let is_last_bet = street == Street::River
            || !offers.iter().any(|offer| matches!(offer, Offer::Raise { .. }));
        let realised = match (is_last_bet, has_position) {
            (true, _) => 1.0,
            (false, true) => REALISED.0,
            (false, false) => REALISED.1,
        };
        // What an opponent has bet beyond this seat's stack cannot be won.
        let out_of_reach = view.current_bet().saturating_sub(view.bet(me) + view.chips(me)) as f64;
        match equity * realised > call / (pot - out_of_reach + call) {
            true => (check_or_call(offers), "the pot pays for a call"),
            false => (Action::Fold, "too little for the price"),
        }
    }
}
