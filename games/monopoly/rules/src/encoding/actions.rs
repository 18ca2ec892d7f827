//! Action ids: the moves without parameters, bids, work on each deed, counter-offers and trades.

use arena_core::Seat;

use super::trades::{Market, Trade};
use crate::board::{self, DEED_COUNT};
use crate::building::HOTEL;
use crate::decision::Decision;
use crate::state::State;
use crate::trade::Lot;
use crate::{Action, Cash, Offer, Space, Terms};

const PLAIN: [(&str, Action); 11] = [
    ("roll", Action::Roll),
    ("end turn", Action::EndTurn),
    ("pay bail", Action::PayBail),
    ("use jail card", Action::UseJailCard),
    ("buy", Action::BuyProperty),
    ("decline", Action::DeclineProperty),
    ("pass bid", Action::PassBid),
    ("accept trade", Action::AcceptTrade),
    ("reject trade", Action::RejectTrade),
    ("reject trade for turn", Action::RejectTradeForTurn),
    ("declare bankruptcy", Action::DeclareBankruptcy),
];

#[derive(Clone, Copy)]
enum Bid {
    /// So much more than the high bid.
    Raise(Cash),
    PercentOfPrice(Cash),
    AllCash,
}

const BIDS: [Bid; 11] = {
    use Bid::*;
    [
        Raise(1),
        Raise(10),
        Raise(50),
        Raise(100),
        PercentOfPrice(50),
        PercentOfPrice(75),
        PercentOfPrice(100),
        PercentOfPrice(125),
        PercentOfPrice(150),
        PercentOfPrice(200),
        AllCash,
    ]
};

/// Each has an id for every deed, so that an id's deed is found as in the observation. Railroads and
/// utilities are always masked for the first two.
const WORK: [&str; 4] = ["build", "sell house", "mortgage", "unmortgage"];
/// A counter-offer is the same trade, for this much more cash.
const COUNTERS: [Cash; 3] = [50, 150, 400];

const FIRST_BID: usize = PLAIN.len();
const FIRST_BUILD: usize = FIRST_BID + BIDS.len();
const FIRST_SALE: usize = FIRST_BUILD + DEED_COUNT;
const FIRST_MORTGAGE: usize = FIRST_SALE + DEED_COUNT;
const FIRST_UNMORTGAGE: usize = FIRST_MORTGAGE + DEED_COUNT;
const FIRST_COUNTER: usize = FIRST_UNMORTGAGE + DEED_COUNT;
const FIRST_TRADE: usize = FIRST_COUNTER + COUNTERS.len();

impl Bid {
    fn name(self) -> String {
        match self {
            Self::Raise(step) => format!("bid {step} more"),
            Self::PercentOfPrice(percent) => format!("bid {percent}%"),
            Self::AllCash => "bid all cash".into(),
        }
    }

    fn amount(self, state: &State, me: Seat) -> Option<Cash> {
        let Decision::Auction(auction) = state.decision else { return None };
        let amount = match self {
            Self::Raise(step) => auction.high_bid + step,
            Self::PercentOfPrice(percent) => auction.space.price() * percent / 100,
            Self::AllCash => state[me].cash,
        };
        (auction.min_bid()..=state[me].cash).contains(&amount).then_some(amount)
    }
}

fn counter_offer(state: &State, me: Seat, more_cash: Cash) -> Option<Terms> {
    let Decision::Trade(proposal) = state.decision else { return None };
    let terms = proposal.terms.reversed();
    let gain = terms.request_cash - terms.offer_cash + more_cash;
    let terms = Terms::of(
        Lot { cash: (-gain).max(0), ..terms.offered() },
        Lot { cash: gain.max(0), ..terms.requested() },
    );
    state.check_terms(me, proposal.from, &terms).is_ok().then_some(terms)
}

pub(super) struct ActionIds {
    deeds: Vec<Space>,
    trades: Vec<Trade>,
}

impl ActionIds {
    pub(super) fn new() -> Self {
        Self { deeds: board::deeds().collect(), trades: Trade::all() }
    }

    pub(super) fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = PLAIN.map(|(name, _)| name.into()).into();
        names.extend(BIDS.map(Bid::name));
        for work in WORK {
            names.extend(self.deeds.iter().map(|deed| format!("{work} {}", deed.index())));
        }
        names.extend(COUNTERS.map(|cash| format!("counter for {cash} more")));
        names.extend(self.trades.iter().map(|trade| trade.name()));
        names
    }

    pub(super) fn mask(&self, state: &State, me: Seat, offers: &[Offer], mask: &mut [bool]) {
        for &offer in offers {
            match offer {
                Offer::BuildHouse { space_id, .. } => {
                    mask[FIRST_BUILD + space_id.deed_number()] = true
                }
                Offer::SellHouse { space_id, .. } => {
                    mask[FIRST_SALE + space_id.deed_number()] = true
                }
                Offer::Mortgage { space_id, .. } => {
                    mask[FIRST_MORTGAGE + space_id.deed_number()] = true
                }
                Offer::Unmortgage { space_id, .. } => {
                    mask[FIRST_UNMORTGAGE + space_id.deed_number()] = true
                }
                Offer::Bid { .. } => {
                    for (is_allowed, bid) in mask[FIRST_BID..].iter_mut().zip(BIDS) {
                        *is_allowed = bid.amount(state, me).is_some();
                    }
                }
                Offer::CounterTrade { .. } => {
                    for (is_allowed, cash) in mask[FIRST_COUNTER..].iter_mut().zip(COUNTERS) {
                        *is_allowed = counter_offer(state, me, cash).is_some();
                    }
                }
                Offer::ProposeTrade { .. } => {
                    let market = Market::new(state, me);
                    for (is_allowed, trade) in mask[FIRST_TRADE..].iter_mut().zip(&self.trades) {
                        *is_allowed = market.proposal(*trade).is_some();
                    }
                }
                // A batch does nothing that single moves cannot.
                Offer::ManageBatch { .. } => {}
                _ => {
                    let action = Action::from(offer);
                    let id = PLAIN.iter().position(|(_, plain)| *plain == action);
                    mask[id.expect("every other move is plain")] = true;
                }
            }
        }
    }

    pub(super) fn action(&self, state: &State, me: Seat, id: usize) -> Option<Action> {
        let deed = |first: usize| self.deeds[id - first];
        Some(match id {
            0..FIRST_BID => PLAIN[id].1.clone(),
            FIRST_BID..FIRST_BUILD => {
                Action::Bid { amount: BIDS[id - FIRST_BID].amount(state, me)? }
            }
            FIRST_BUILD..FIRST_SALE => Action::BuildHouse { space_id: deed(FIRST_BUILD), count: 1 },
            FIRST_SALE..FIRST_MORTGAGE => {
                let space_id = deed(FIRST_SALE);
                Action::SellHouse {
                    space_id,
                    count: if state.is_stuck_hotel(space_id) { HOTEL } else { 1 },
                }
            }
            FIRST_MORTGAGE..FIRST_UNMORTGAGE => Action::Mortgage { space_id: deed(FIRST_MORTGAGE) },
            FIRST_UNMORTGAGE..FIRST_COUNTER => {
                Action::Unmortgage { space_id: deed(FIRST_UNMORTGAGE) }
            }
            FIRST_COUNTER..FIRST_TRADE => Action::CounterTrade {
                terms: counter_offer(state, me, COUNTERS[id - FIRST_COUNTER])?,
            },
            FIRST_TRADE.. => {
                let (partner, terms) =
                    Market::new(state, me).proposal(self.trades[id - FIRST_TRADE])?;
                Action::ProposeTrade { to_agent_id: partner.index() as u8, terms }
            }
        })
    }
}
