//! What a bot says and thinks, from the figures behind its decision.

use arena_core::{Remark, Seat};

use super::{Mind, worth};
use crate::state::Decision;
use crate::{Action, Terms};

impl Mind<'_> {
    pub(super) fn remark(&self, action: &Action) -> Remark {
        let (state, remark) = (self.state, Remark::default());
        match (&state.decision, action) {
            (&Decision::Buy(space), _) => {
                let (name, worth) =
                    (space.name(state.config.edition), worth::deed(state, self.me, space));
                let (price, spare) = (space.price(), self.cash() - self.reserve());
                let thought = format!(
                    "{name} costs ${price} and is worth ${worth} to me; I can spare ${}.",
                    spare.max(0)
                );
                remark.thinking("valuation", thought)
            }
            (Decision::Auction(auction), Action::PassBid) => {
                let limit = self.price_limit(auction.space).max(0);
                remark.thinking("valuation", format!("My limit was ${limit}."))
            }
            (_, Action::ProposeTrade { to_agent_id, terms }) => {
                self.weigh(Seat::new(usize::from(*to_agent_id)), terms)
            }
            (Decision::Trade(proposal), Action::CounterTrade { terms }) => {
                let paid = |terms: &Terms| terms.request_cash - terms.offer_cash;
                let more = paid(terms) - paid(&proposal.terms.reversed());
                self.weigh(proposal.from, terms)
                    .saying("negotiation", format!("Make it ${more} better and we have a deal."))
            }
            (Decision::Trade(proposal), _) => self.weigh(proposal.from, &proposal.terms.reversed()),
            _ => remark,
        }
    }

    fn weigh(&self, partner: Seat, terms: &Terms) -> Remark {
        let (mine, theirs) = self.gains(partner, terms);
        Remark::default().thinking(
            "trade_evaluation",
            format!("This trade is worth {mine:+} to me and {theirs:+} to them."),
        )
    }
}
