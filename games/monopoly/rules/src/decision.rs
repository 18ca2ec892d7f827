//! What a match may be waiting for.

use arena_core::{Seat, SeatSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cash, Roll, Space, SpaceSet, Terms};

/// What the match is waiting for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Decision {
    /// The player whose turn it is may manage, trade, and roll or end the turn.
    Turn,
    Buy(Space),
    Auction(Auction),
    Debt(Debt),
    Trade(Proposal),
    /// The new owner of mortgaged deeds may lift the mortgages without paying the interest again.
    Transfer(Seat, SpaceSet),
    Over,
}

/// Something that must be dealt with before the turn goes on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    Charge(Debt),
    Auction(Space),
    /// A new owner's choice whether to lift these mortgages.
    Transfer(Seat, SpaceSet),
    /// The move that follows a forced fine, once that is paid.
    Move(Roll),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Auction {
    pub(crate) space: Space,
    /// Who must bid or pass.
    pub(crate) bidder: Seat,
    /// Who has not passed.
    pub(crate) bidders: SeatSet,
    pub(crate) high_bid: Cash,
    pub(crate) leader: Option<Seat>,
}

impl Auction {
    pub(crate) fn min_bid(&self) -> Cash {
        self.high_bid + 1
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Debt {
    pub(crate) debtor: Seat,
    /// Who is owed; nobody for the bank.
    pub(crate) creditor: Option<Seat>,
    pub(crate) amount: Cash,
    pub(crate) cause: Cause,
}

/// What a debt is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    Rent(Space),
    Tax(Space),
    Card,
    Bail,
    TransferFee,
}

/// Terms that await an answer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proposal {
    pub(crate) from: Seat,
    pub(crate) to: Seat,
    pub(crate) terms: Terms,
    /// How many counter-offers led to these terms.
    pub(crate) counters: u8,
}
