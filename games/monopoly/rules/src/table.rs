//! A match: all that is public, and the dice and decks that are not.

use crate::luck::Luck;
use crate::state::State;

/// A match of Monopoly or Clawpoly.
#[derive(Clone, Debug)]
pub struct Monopoly {
    pub(crate) state: State,
    pub(crate) luck: Luck,
}
