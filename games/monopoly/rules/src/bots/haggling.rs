//! How a bot finds, prices and answers trades.

use std::cell::LazyCell;

use arena_core::Seat;

use super::Mind;
use super::worth::Trader;
use crate::board::{Group, RAILROADS, full_groups};
use crate::decision::Proposal;
use crate::trade::{Lot, MAX_COUNTERS};
use crate::{Action, Cash, SpaceSet, Terms};

/// By how many points of the joint gain each further proposal is more generous.
const CONCESSION: Cash = 12;
/// After this many proposals a bot starts again from its opening price.
const PATIENCE: u32 = 8;

impl Mind<'_> {
    /// What `terms` gain it and `partner`, in that order.
    pub(super) fn gains(&self, partner: Seat, terms: &Terms) -> (Cash, Cash) {
        let gives = terms.offered();
        let gets = terms.requested();
        (
            Trader::new(self.state, self.me).gain(gives, gets),
            Trader::new(self.state, partner).gain(gets, gives),
        )
    }

    /// How much of a partner's gain counts against its own, in per cent. With more players in, a
    /// trade between two is mostly at the cost of the rest; and it matters less as play drags on.
    fn envy(&self) -> Cash {
        let opponents = self.state.solvent.len() as Cash - 1;
        let weariness = (self.state.turn.number as Cash / 8).min(60);
        self.style.rivalry * (100 - weariness) / 100 / opponents
    }

    /// By how much `gains` exceed the least that it would settle for.
    fn surplus(&self, (mine, theirs): (Cash, Cash)) -> Cash {
        mine - theirs.max(0) * self.envy() / 100 - self.style.margin
    }

    /// Its best trade: deeds that it wants, for cash or for deeds that the partner wants.
    pub(super) fn proposal(&self, attempts: u32) -> Option<Action> {
        let state = self.state;
        let mine = state[self.me].deeds - state.developed;
        let share = self.style.greed - (attempts % PATIENCE) as Cash * CONCESSION;
        let mut best: Option<(Cash, Seat, Terms)> = None;
        let me = LazyCell::new(|| Trader::new(state, self.me));
        for partner in state.trade_partners() {
            let them = LazyCell::new(|| Trader::new(state, partner));
            let theirs = state[partner].deeds - state.developed;
            for wanted in sought(mine, theirs) {
                let swaps = sought(theirs, mine)
                    .filter(|given| given.iter().all(|deed| (deed.group() & wanted).is_empty()));
                for given in swaps.chain([SpaceSet::EMPTY]) {
                    let Some((merit, terms)) = self.price(*me, *them, given, wanted, share) else {
                        continue;
                    };
                    if best.is_none_or(|(best, ..)| merit > best) {
                        best = Some((merit, partner, terms));
                    }
                }
            }
        }
        best.map(|(_, partner, terms)| Action::ProposeTrade {
            to_agent_id: partner.index() as u8,
            terms,
        })
    }

    /// Adds the cash that leaves it `share` of the joint gain. Also returns the smaller of the two
    /// gains, since the trade that is best for its worse-off side is likeliest to be made.
    fn price(
        &self,
        me: Trader<'_>,
        partner: Trader<'_>,
        given: SpaceSet,
        wanted: SpaceSet,
        share: Cash,
    ) -> Option<(Cash, Terms)> {
        let my_gain = me.swap(given, wanted);
        let their_gain = partner.swap(wanted, given);
        let mine = my_gain(0);
        let theirs = their_gain(0);
        if mine + theirs <= 0 {
            return None;
        }
        let swap = Terms::of(Lot::deeds(given), Lot::deeds(wanted));
        let terms = self.with_payment(partner.seat, swap, mine - (mine + theirs) * share / 100)?;
        let payment = terms.offer_cash - terms.request_cash;
        let mine = my_gain(payment);
        let theirs = their_gain(-payment);
        // Only a bot that asks for more than the whole gain offers a partner a loss.
        let is_worth_asking = theirs > 0 || share > 100;
        (self.surplus((mine, theirs)) >= 0 && is_worth_asking).then_some((mine.min(theirs), terms))
    }

    /// `terms` with `payment` from it, or to it if negative, as far as the payer's cash goes.
    fn with_payment(&self, partner: Seat, mut terms: Terms, payment: Cash) -> Option<Terms> {
        let state = self.state;
        let most = self.cash() - state.transfer_fee(terms.request_space_ids) - self.style.reserve;
        let least = state.transfer_fee(terms.offer_space_ids) - state[partner].cash;
        let payment = payment.min(most.max(0)).max(least) / 5 * 5;
        (terms.offer_cash, terms.request_cash) = (payment.max(0), (-payment).max(0));
        state.check_terms(self.me, partner, &terms).is_ok().then_some(terms)
    }

    pub(super) fn answer(&self, proposal: &Proposal) -> Action {
        let partner = proposal.from;
        let terms = proposal.terms.reversed();
        let surplus = self.surplus(self.gains(partner, &terms));
        let cash_left = self.cash() - terms.offer_cash;
        if surplus >= 0 && (terms.offer_cash == 0 || cash_left >= self.style.reserve) {
            return Action::AcceptTrade;
        }
        if !self.style.haggles || proposal.counters + 1 >= MAX_COUNTERS {
            return Action::RejectTrade;
        }
        let payment = terms.offer_cash - terms.request_cash + surplus.min(0) - 25;
        let suits_both = |terms: &Terms| {
            let gains = self.gains(partner, terms);
            self.surplus(gains) >= 0 && gains.1 > 0
        };
        let counter = self.with_payment(partner, terms, payment).filter(suits_both);
        counter.map_or(Action::RejectTrade, |terms| Action::CounterTrade { terms })
    }
}

/// The lots among `theirs` that a holder of `mine` is after: each completes a colour group or, where
/// nothing does, brings one within a street of it or adds to two railroads.
fn sought(mine: SpaceSet, theirs: SpaceSet) -> impl Iterator<Item = SpaceSet> {
    let completing = full_groups(mine | theirs);
    let groups = Group::BEST_FIRST.into_iter().map(Group::streets).chain([RAILROADS]);
    groups.filter_map(move |group| {
        let held = group & mine;
        let lot = group & theirs;
        let enough = if group == RAILROADS { 2 } else { 1 };
        let helps = completing.is_empty() || completing.includes(group);
        (helps && !lot.is_empty() && held.len() >= enough).then_some(lot)
    })
}
