//! One hand as a file gives it, and as it ends.

use serde::Deserialize;

use super::Amount;

/// How a hand stands after its last action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Played {
    /// Each player's stack, or `None` where the file does not know it.
    pub stacks: Vec<Option<Amount>>,
    /// What each player has gained. A loss is negative, and so is a share of a pot that is not paid yet.
    pub gains: Vec<Amount>,
    /// Why the pot cannot be paid, or `None` if the hand is finished.
    pub unfinished: Option<String>,
    /// What is left in the middle, which is 0 if the hand is finished.
    pub pot: Amount,
}

/// The fields that a replay needs. Files carry many more.
#[derive(Deserialize)]
pub(super) struct History {
    /// Whether a seat that is short of the ante wins only as much of the others' antes.
    #[serde(default)]
    pub(super) ante_trimming_status: bool,
    pub(super) antes: Vec<f64>,
    /// A negative amount is the blind of a player who has joined late.
    pub(super) blinds_or_straddles: Vec<f64>,
    pub(super) min_bet: f64,
    /// `inf` is a stack that is not known.
    pub(super) starting_stacks: Vec<f64>,
    pub(super) actions: Vec<String>,
}
