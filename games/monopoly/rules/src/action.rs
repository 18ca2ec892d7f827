//! What a seat may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cash, Space, SpaceSet};

pub(crate) const MAX_BATCH: usize = 12;

/// A move in Monopoly or Clawpoly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Roll the dice and move. In jail, try for doubles.
    Roll,
    /// Pay $50 to leave jail, before rolling.
    PayBail,
    /// Play a jail card to leave jail, before rolling.
    UseJailCard,
    /// End your turn, once you have no roll left.
    EndTurn,
    /// Buy the deed that you landed on, at its price.
    BuyProperty,
    /// Do not buy the deed that you landed on. After receiving mortgaged deeds, leave them so.
    DeclineProperty,
    /// In an auction, bid `amount`: more than the high bid and at most your cash.
    Bid {
        /// The bid.
        amount: Cash,
    },
    /// Leave the auction for good.
    PassBid,
    /// Build `count` houses on `space_id`, keeping its colour group even. The fifth is a hotel.
    BuildHouse {
        /// The street.
        space_id: Space,
        /// How many, on this street alone.
        #[serde(default = "one")]
        count: u8,
    },
    /// Sell `count` houses from `space_id` at half their cost, keeping its colour group even. If the
    /// bank lacks four houses to replace a hotel, `count` 5 sells all the buildings of its group.
    SellHouse {
        /// The street.
        space_id: Space,
        /// How many.
        #[serde(default = "one")]
        count: u8,
    },
    /// Borrow half the price of `space_id`. It earns no rent until the mortgage is lifted.
    Mortgage {
        /// The deed. Its colour group must have no buildings.
        space_id: Space,
    },
    /// Lift the mortgage on `space_id` by repaying the loan and 10% interest.
    Unmortgage {
        /// The deed.
        space_id: Space,
    },
    /// Carry out up to 12 `operations` in order, all or none. Each is a flat object with `action`
    /// (build_house, sell_house, mortgage, unmortgage, or end_turn last), `space_id` and `count`.
    ManageBatch {
        /// The operations.
        #[schemars(length(min = 1, max = MAX_BATCH))]
        operations: Vec<Operation>,
    },
    /// Propose a trade to the seat numbered `to_agent_id`. You give `offer_cash`, `offer_space_ids`
    /// and `offer_jail_cards` for `request_cash`, `request_space_ids` and `request_jail_cards`.
    ProposeTrade {
        /// The other player's seat number: 2 for `p2`.
        to_agent_id: u8,
        /// The terms.
        #[serde(flatten)]
        terms: Terms,
    },
    /// Accept the trade that is proposed to you.
    AcceptTrade,
    /// Refuse the trade that is proposed to you.
    RejectTrade,
    /// Refuse the trade, and any more with that player in this turn.
    RejectTradeForTurn,
    /// Answer a proposal with other terms, written as in propose_trade: the offer is what you give.
    CounterTrade {
        /// The new terms.
        #[serde(flatten)]
        terms: Terms,
    },
    /// Leave the game. Only when selling and mortgaging everything would not cover your debt.
    DeclareBankruptcy,
}

/// A legal move. `manage_batch`, `propose_trade` and `counter_trade` are legal examples: send any
/// other legal operations or terms in their place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "a variant or field without a comment is as in `Action`")]
pub enum Offer {
    Roll,
    PayBail,
    UseJailCard,
    EndTurn,
    #[non_exhaustive]
    BuyProperty {
        /// The deed on sale.
        space_id: Space,
        /// What it costs.
        price: Cash,
    },
    DeclineProperty,
    #[non_exhaustive]
    Bid {
        /// A legal bid.
        amount: Cash,
        /// The lowest legal bid.
        min: Cash,
        /// The highest: all your cash.
        max: Cash,
    },
    PassBid,
    #[non_exhaustive]
    BuildHouse {
        space_id: Space,
        count: u8,
        /// What the building costs.
        cost: Cash,
    },
    #[non_exhaustive]
    SellHouse {
        space_id: Space,
        count: u8,
        /// What the bank pays.
        refund: Cash,
    },
    #[non_exhaustive]
    Mortgage {
        space_id: Space,
        /// What the bank lends.
        value: Cash,
    },
    #[non_exhaustive]
    Unmortgage {
        space_id: Space,
        /// What lifting the mortgage costs now.
        cost: Cash,
    },
    #[non_exhaustive]
    ManageBatch {
        operations: [Operation; 1],
    },
    #[non_exhaustive]
    ProposeTrade {
        to_agent_id: u8,
        #[serde(flatten)]
        terms: Terms,
    },
    AcceptTrade,
    RejectTrade,
    RejectTradeForTurn,
    #[non_exhaustive]
    CounterTrade {
        /// Who proposed the trade.
        to_agent_id: u8,
        /// The proposal as it stands, from your side.
        #[serde(flatten)]
        terms: Terms,
    },
    DeclareBankruptcy,
}

/// One step of a batch. Each means the same as the action of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
#[schemars(extend("propertyNames" = {"enum": ["action", "space_id", "count"]}))]
#[non_exhaustive]
#[allow(missing_docs, reason = "as in `Action`")]
pub enum Operation {
    BuildHouse {
        space_id: Space,
        #[serde(default = "one")]
        count: u8,
    },
    SellHouse {
        space_id: Space,
        #[serde(default = "one")]
        count: u8,
    },
    Mortgage {
        space_id: Space,
    },
    Unmortgage {
        space_id: Space,
    },
    EndTurn,
}

/// The terms of a trade, from the side of the player who puts them. What is left out is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Terms {
    /// The cash that the proposer gives.
    pub offer_cash: Cash,
    /// The deeds that the proposer gives.
    pub offer_space_ids: SpaceSet,
    /// The jail cards that the proposer gives.
    pub offer_jail_cards: u8,
    /// The cash that the proposer gets.
    pub request_cash: Cash,
    /// The deeds that the proposer gets.
    pub request_space_ids: SpaceSet,
    /// The jail cards that the proposer gets.
    pub request_jail_cards: u8,
}

fn one() -> u8 {
    1
}

impl From<Offer> for Action {
    #[inline]
    fn from(offer: Offer) -> Self {
        match offer {
            Offer::Roll => Self::Roll,
            Offer::PayBail => Self::PayBail,
            Offer::UseJailCard => Self::UseJailCard,
            Offer::EndTurn => Self::EndTurn,
            Offer::BuyProperty { .. } => Self::BuyProperty,
            Offer::DeclineProperty => Self::DeclineProperty,
            Offer::Bid { amount, .. } => Self::Bid { amount },
            Offer::PassBid => Self::PassBid,
            Offer::BuildHouse { space_id, count, .. } => Self::BuildHouse { space_id, count },
            Offer::SellHouse { space_id, count, .. } => Self::SellHouse { space_id, count },
            Offer::Mortgage { space_id, .. } => Self::Mortgage { space_id },
            Offer::Unmortgage { space_id, .. } => Self::Unmortgage { space_id },
            Offer::ManageBatch { operations } => {
                Self::ManageBatch { operations: operations.into() }
            }
            Offer::ProposeTrade { to_agent_id, terms } => Self::ProposeTrade { to_agent_id, terms },
            Offer::AcceptTrade => Self::AcceptTrade,
            Offer::RejectTrade => Self::RejectTrade,
            Offer::RejectTradeForTurn => Self::RejectTradeForTurn,
            Offer::CounterTrade { terms, .. } => Self::CounterTrade { terms },
            Offer::DeclareBankruptcy => Self::DeclareBankruptcy,
        }
    }
}

impl Action {
    /// The same move as a step of a batch, if it can be one.
    #[inline]
    pub(crate) fn operation(&self) -> Option<Operation> {
        Some(match *self {
            Self::BuildHouse { space_id, count } => Operation::BuildHouse { space_id, count },
            Self::SellHouse { space_id, count } => Operation::SellHouse { space_id, count },
            Self::Mortgage { space_id } => Operation::Mortgage { space_id },
            Self::Unmortgage { space_id } => Operation::Unmortgage { space_id },
            Self::EndTurn => Operation::EndTurn,
            _ => return None,
        })
    }
}

impl Operation {
    pub(crate) fn space(self) -> Option<Space> {
        match self {
            Self::BuildHouse { space_id, .. }
            | Self::SellHouse { space_id, .. }
            | Self::Mortgage { space_id }
            | Self::Unmortgage { space_id } => Some(space_id),
            Self::EndTurn => None,
        }
    }

    pub(crate) fn count(self) -> u8 {
        match self {
            Self::BuildHouse { count, .. } | Self::SellHouse { count, .. } => count,
            _ => 1,
        }
    }
}
