//! What a seat or a spectator is shown.

use arena_core::Seat;
use arrayvec::ArrayVec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Bid;
use crate::config::{Cup, FACES, MAX_DICE, MAX_SEATS};

/// Bids only rise, so a round has room for them all without the heap.
pub(crate) type Bids = ArrayVec<PlacedBid, { MAX_SEATS * MAX_DICE * FACES as usize }>;

/// A match of Liar's Dice, as one viewer may know it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct View {
    pub(crate) phase: Phase,
    /// The round, from 1. Each ends with a challenge.
    pub(crate) round: u32,
    /// How many dice are in play.
    pub(crate) total_dice: u8,
    /// Who must act. Absent once the match is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) current_turn: Option<Seat>,
    /// The bid to beat or to challenge. Absent until the round is opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) current_bid: Option<PlacedBid>,
    /// This round's bids, in order. Absent until the round is opened.
    #[serde(default, skip_serializing_if = "ArrayVec::is_empty")]
    #[schemars(with = "Vec<PlacedBid>")]
    pub(crate) round_bids: Bids,
    /// Every player, in seat order.
    #[schemars(with = "Vec<Player>")]
    pub(crate) players: ArrayVec<Player, MAX_SEATS>,
    /// Your seat. Absent for a spectator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) your_player_id: Option<Seat>,
    /// The faces of your dice. Absent if you have none.
    #[serde(default, skip_serializing_if = "ArrayVec::is_empty")]
    #[schemars(with = "Vec<u8>")]
    pub(crate) your_dice: Cup,
    /// How many they are. Absent if you have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) your_dice_count: Option<u8>,
    /// The last player with dice, once the match is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) winner: Option<Seat>,
}

/// Whether the match goes on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    Bidding,
    Done,
}

/// A bid, and who made it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct PlacedBid {
    pub(crate) bidder: Seat,
    #[serde(flatten)]
    pub(crate) bid: Bid,
}

/// What everyone knows of a player.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Player {
    pub(crate) id: Seat,
    pub(crate) status: Status,
    /// How many dice they have.
    pub(crate) dice_count: u8,
}

/// Whether a player has any dice.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Alive,
    Eliminated,
}

/// For bots, which are given a `View` and no JSON.
impl View {
    /// The faces of the viewer's dice.
    pub fn your_dice(&self) -> &[u8] {
        &self.your_dice
    }

    /// How many dice each seat has, in seat order.
    pub fn dice_counts(&self) -> impl Iterator<Item = (Seat, u8)> {
        self.players.iter().map(|player| (player.id, player.dice_count))
    }

    /// This round's bids in order, each with its bidder.
    pub fn round_bids(&self) -> impl DoubleEndedIterator<Item = (Seat, Bid)> {
        self.round_bids.iter().map(|placed| (placed.bidder, placed.bid))
    }

    /// The bid to beat or to challenge.
    pub fn current_bid(&self) -> Option<Bid> {
        self.current_bid.map(|placed| placed.bid)
    }
}
