//! What happens in a match.

use std::collections::BTreeMap;

use arena_core::Seat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Bid;

/// An event of Liar's Dice. The envelope's `player` says who acts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A round after the first begins.
    #[non_exhaustive]
    RoundStart {
        /// Its number.
        round: u32,
        /// How many dice each player who is still in has.
        dice_counts: BTreeMap<Seat, u8>,
    },
    /// You roll your dice. Nobody else is sent this.
    #[non_exhaustive]
    DiceRolled {
        /// Their faces.
        dice: Vec<u8>,
    },
    /// A player bids.
    Bid(Bid),
    /// A player challenges the last bid, and all dice are shown.
    #[non_exhaustive]
    Challenge {
        /// Who challenges.
        challenger: Seat,
        /// Who made the bid.
        bidder: Seat,
        /// The bid's quantity.
        bid_quantity: u8,
        /// The bid's face.
        bid_face: u8,
        /// How many dice count as that face.
        actual_count: u8,
        /// Whether the bid was true.
        bid_met: bool,
        /// The dice of each player who was in.
        all_dice: BTreeMap<Seat, Vec<u8>>,
        /// Who loses a die.
        loser: Seat,
    },
    /// A player has lost their last die.
    #[non_exhaustive]
    PlayerEliminated {
        /// Who is out.
        player: Seat,
    },
    /// Only one player has dice.
    #[non_exhaustive]
    GameOver {
        /// That player.
        winner: Seat,
    },
}
