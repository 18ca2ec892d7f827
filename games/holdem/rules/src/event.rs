//! What happens in a match.

use std::collections::BTreeMap;

use arena_core::Seat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Card, Chips, Format, Street};

/// An event of Hold'em. The envelope's `player` says who acts or is paid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A hand begins.
    #[non_exhaustive]
    NewHand {
        /// Its number, from 1.
        hand_num: u32,
        /// The most hands that the match has.
        max_hands: u32,
        /// Who has the button.
        dealer: Seat,
        /// Every stack before the antes and blinds.
        chips: BTreeMap<Seat, Chips>,
        /// This hand's small blind.
        small_blind: Chips,
        /// This hand's big blind.
        big_blind: Chips,
    },
    /// A player pays the ante.
    #[non_exhaustive]
    Ante {
        /// The chips paid. They do not count as a bet.
        amount: Chips,
    },
    /// A player posts a blind or acts.
    #[non_exhaustive]
    PlayerAction {
        /// What they do.
        action: Move,
        /// The chips that it adds. Absent for a fold or a check.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        amount: Option<Chips>,
        /// Their total for this street afterwards.
        total_bet: Chips,
    },
    /// You are dealt your hole cards. Nobody else is sent this.
    #[non_exhaustive]
    CardsDealt {
        /// The two cards.
        cards: [Card; 2],
    },
    /// Community cards are turned over.
    #[non_exhaustive]
    CommunityCards {
        /// The new cards only.
        cards: Vec<Card>,
        /// The street that they open.
        phase: Street,
    },
    /// A player takes back chips that nobody matched. They were never part of the pot.
    #[non_exhaustive]
    UncalledBet {
        /// The chips returned.
        amount: Chips,
    },
    /// A hand ends.
    #[non_exhaustive]
    HandResult {
        /// Its number.
        hand: u32,
        /// How it was decided.
        reason: Ending,
        /// Everyone who won all or part of a pot.
        winners: Vec<Seat>,
        /// The chips in all the pots.
        pot: Chips,
        /// The main pot, then each side pot.
        pots: Vec<PotShare>,
        /// What each winner takes.
        payouts: BTreeMap<Seat, Chips>,
        /// The hands shown down. Folded hands, and a winner's whom nobody called, stay hidden.
        hands: BTreeMap<Seat, ShownHand>,
        /// Every stack afterwards.
        chips: BTreeMap<Seat, Chips>,
        /// In the cash format, what each seat has won over all hands so far.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        net_chips: Option<BTreeMap<Seat, i64>>,
    },
    /// The match ends.
    #[non_exhaustive]
    MatchResult {
        /// The winner's player id, or an empty string if first place is shared.
        winner: String,
        /// Everyone in first place.
        winners: Vec<Seat>,
        /// Whether first place is shared.
        is_draw: bool,
        /// How many hands were played.
        hand: u32,
        /// Why it ended.
        reason: Ending,
        /// Every stack at the end.
        chips: BTreeMap<Seat, Chips>,
        /// In the cash format, what each seat has won over all hands.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        net_chips: Option<BTreeMap<Seat, i64>>,
        /// `cash` in the cash format, and otherwise absent.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        format: Option<Format>,
    },
}

/// What a player does with their chips or cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "these are the words of the game")]
pub enum Move {
    SmallBlind,
    BigBlind,
    Fold,
    Check,
    Call,
    Raise,
    #[serde(rename = "allin")]
    AllIn,
}

/// Why a hand or a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Of a hand: all but one folded.
    AllFolded,
    /// Of a hand: cards were compared.
    Showdown,
    /// Of a match: its last hand was played.
    MaxHandsReached,
    /// Of a match: one seat has all the chips.
    OpponentEliminated,
}

/// One pot and who won it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PotShare {
    /// Its size.
    pub chips: Chips,
    /// Who divides it.
    pub winners: Vec<Seat>,
}

/// A hand at the showdown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ShownHand {
    /// The hole cards.
    pub cards: [Card; 2],
    /// What they make with the board, such as `Two Pair`.
    pub hand: String,
}
