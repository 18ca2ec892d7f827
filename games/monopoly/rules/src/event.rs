//! What happens in a match. Every event is public.

use std::borrow::Cow;
use std::collections::BTreeMap;

use arena_core::Seat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cash, Deck, Roll, Space};

pub(crate) type Events = arena_core::Events<Event>;

/// What each player gains or, if negative, loses.
pub type CashChanges = BTreeMap<Seat, Cash>;

/// An event of Monopoly or Clawpoly. "The player" is the envelope's `player`. Every movement of cash
/// is in the `cash_changes` of exactly one event, as a signed amount by player id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "a field without a comment means what its name says")]
pub enum Event {
    /// The player is dealt deeds before the first turn.
    #[non_exhaustive]
    OpeningDeal { deeds: Vec<Place> },
    /// The player's turn begins. Rolls after doubles are part of the same turn.
    #[non_exhaustive]
    TurnStarted {
        /// Counted over all players, from 0.
        turn_number: u32,
        /// What the player has.
        cash: Cash,
    },
    /// The player rolls: to move, to leave jail, or for a utility's rent.
    DiceRolled(Roll),
    /// The player's token arrives on a space. Going to jail is `player_jailed` instead.
    #[non_exhaustive]
    PlayerMoved {
        #[serde(flatten)]
        place: Place,
        /// The spaces moved, negative if backwards; null if a card named the space.
        steps: Option<i8>,
    },
    /// The player passes or reaches GO.
    #[non_exhaustive]
    PassedGo { salary: Cash, cash_changes: CashChanges },
    /// The player buys the deed that they landed on.
    #[non_exhaustive]
    PropertyPurchased {
        #[serde(flatten)]
        place: Place,
        price: Cash,
        cash_changes: CashChanges,
    },
    /// The player does not buy the deed that they landed on.
    #[non_exhaustive]
    PropertyDeclined {
        #[serde(flatten)]
        place: Place,
    },
    /// A deed is put up for auction. If nobody bids, the bank keeps it.
    #[non_exhaustive]
    AuctionStarted {
        #[serde(flatten)]
        place: Place,
        starting_bid: Cash,
    },
    /// The player bids.
    #[non_exhaustive]
    AuctionBid {
        #[serde(flatten)]
        place: Place,
        amount: Cash,
    },
    /// The player leaves the auction.
    #[non_exhaustive]
    AuctionPassed {
        #[serde(flatten)]
        place: Place,
    },
    /// The player wins the auction and pays.
    #[non_exhaustive]
    AuctionWon {
        #[serde(flatten)]
        place: Place,
        bid: Cash,
        cash_changes: CashChanges,
    },
    /// The player pays rent.
    #[non_exhaustive]
    RentPaid {
        #[serde(flatten)]
        place: Place,
        amount: Cash,
        to_player: Seat,
        cash_changes: CashChanges,
    },
    /// The player pays a tax.
    #[non_exhaustive]
    TaxPaid {
        #[serde(flatten)]
        place: Place,
        amount: Cash,
        cash_changes: CashChanges,
    },
    /// The player draws a card.
    #[non_exhaustive]
    CardDrawn { deck: Deck, description: String },
    /// The player pays or receives what the last card said; once per player if several do.
    #[non_exhaustive]
    CardEffect { cash_changes: CashChanges },
    /// The player builds a house.
    #[non_exhaustive]
    HouseBuilt {
        #[serde(flatten)]
        place: Place,
        /// The houses now on the street.
        houses: u8,
        cost: Cash,
        cash_changes: CashChanges,
    },
    /// The player replaces four houses with a hotel.
    #[non_exhaustive]
    HotelBuilt {
        #[serde(flatten)]
        place: Place,
        cost: Cash,
        cash_changes: CashChanges,
    },
    /// The player sells buildings from one street to the bank.
    #[non_exhaustive]
    BuildingSold {
        #[serde(flatten)]
        place: Place,
        refund: Cash,
        remaining_houses: u8,
        cash_changes: CashChanges,
    },
    /// The player mortgages a deed.
    #[non_exhaustive]
    PropertyMortgaged {
        #[serde(flatten)]
        place: Place,
        value: Cash,
        cash_changes: CashChanges,
    },
    /// The player lifts a mortgage.
    #[non_exhaustive]
    PropertyUnmortgaged {
        #[serde(flatten)]
        place: Place,
        cost: Cash,
        cash_changes: CashChanges,
    },
    /// The player pays the interest on mortgaged deeds that they have just received.
    #[non_exhaustive]
    TransferFeePaid { amount: Cash, cash_changes: CashChanges },
    /// The player proposes a trade.
    #[non_exhaustive]
    TradeProposed {
        receiver: Seat,
        /// What the proposer would give.
        offered: Assets,
        /// What the proposer would get.
        requested: Assets,
        /// Whether it answers a proposal by the receiver, which it replaces.
        is_counter: bool,
    },
    /// The player accepts a trade, and it is carried out.
    #[non_exhaustive]
    TradeAccepted {
        proposer: Seat,
        /// What the proposer gives.
        offered: Assets,
        /// What the proposer gets.
        requested: Assets,
        cash_changes: CashChanges,
    },
    /// The player refuses a trade.
    #[non_exhaustive]
    TradeRejected {
        proposer: Seat,
        /// Whether the two will trade no more in this turn.
        for_turn: bool,
    },
    /// The player is put in jail, on space 10.
    #[non_exhaustive]
    PlayerJailed { reason: JailCause },
    /// The player leaves jail.
    #[non_exhaustive]
    PlayerFreed {
        method: Release,
        /// The total that they now move by, if they have rolled already.
        roll: Option<u8>,
        cash_changes: CashChanges,
    },
    /// The player owes more than their cash, and must raise it or go bankrupt.
    #[non_exhaustive]
    DebtOpened {
        amount: Cash,
        /// Who is owed; null for the bank.
        creditor: Option<Seat>,
        /// What the player has.
        cash: Cash,
    },
    /// The player is out. Their buildings were sold in the events before this one.
    #[non_exhaustive]
    PlayerBankrupt {
        /// Who takes the estate; null for the bank.
        creditor: Option<Seat>,
        estate: Assets,
        cash_changes: CashChanges,
    },
    /// The match ends.
    #[non_exhaustive]
    GameOver {
        winner: Seat,
        reason: Ending,
        total_turns: u32,
        /// Every player, the winner first.
        standings: Vec<Finish>,
    },
}

/// A space of the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// Its number.
    pub space_id: Space,
    /// Its name.
    pub name: Cow<'static, str>,
}

/// What changes hands in a trade or a bankruptcy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Assets {
    /// Cash.
    pub cash: Cash,
    /// Deeds.
    pub deeds: Vec<Place>,
    /// Cards that get a player out of jail.
    pub jail_cards: u8,
}

/// Why a player goes to jail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JailCause {
    /// They landed on the corner that sends them there.
    LandedOnGoToJail,
    /// A card sent them.
    CardEffect,
    /// They rolled doubles three times in one turn.
    ThreeDoubles,
}

/// How a player leaves jail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Release {
    /// They chose to pay the bail.
    PaidFine,
    /// They played a card.
    UsedCard,
    /// They rolled doubles.
    RolledDoubles,
    /// They had to pay after a third failed roll.
    ForcedPayment,
}

/// Why a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Everyone else is bankrupt.
    LastPlayerStanding,
    /// The turn limit was reached, so net worth decides.
    MaxTurnsReached,
}

/// How a player finished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finish {
    /// Their place, from 1.
    pub rank: u32,
    /// Who it is.
    pub player: Seat,
    /// Their net worth; 0 if bankrupt.
    pub net_worth: Cash,
    /// How many deeds they hold.
    pub properties_owned: usize,
    /// The turn in which they went bankrupt, if they did.
    pub eliminated_on_turn: Option<u32>,
}

/// Cash from the bank or, if negative, to it.
pub(crate) fn gain(seat: Seat, amount: Cash) -> CashChanges {
    [(seat, amount)].into()
}

/// Cash to another player, or to the bank.
pub(crate) fn payment(from: Seat, to: Option<Seat>, amount: Cash) -> CashChanges {
    let changes = [(from, -amount)].into_iter().chain(to.map(|to| (to, amount)));
    changes.filter(|_| amount != 0).collect()
}
