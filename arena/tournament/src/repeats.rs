//! Telling a new block from a copy of an earlier one, in a game without chance.
//!
//! Agents that choose at random also repeat themselves now and then, and leaving those blocks out would
//! favour their rare moves. So blocks are left out only while a line-up has always played each opening alike.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use arena_referee::Summary;
use itertools::Itertools;

use crate::Block;

/// After this many copies in a row, a line-up is taken to have nothing new to show.
const MAX_COPIES_IN_A_ROW: u32 = 20;

/// What one line-up has played.
#[derive(Clone, Default)]
pub(crate) struct Repeats {
    /// A hash of the moves that followed each opening.
    moves_after: HashMap<u64, u64>,
    /// Whether it has played one opening in two ways.
    has_chance: bool,
    copies_in_a_row: u32,
    has_copied: bool,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Repeats {
    /// Takes the next block, and says whether it counts.
    pub(crate) fn is_evidence(&mut self, block: &Block, legs: &[Summary]) -> bool {
        if self.has_chance {
            return true;
        }
        // The legs of a block may come in any order, and are still the same matches.
        let seated =
            || block.legs().map(|(_, seating)| seating).zip(legs).sorted_by(|a, b| a.0.cmp(&b.0));
        let opening =
            hash(seated().map(|(seating, leg)| (seating, &leg.opening_digest)).collect_vec());
        let moves = hash(seated().map(|(_, leg)| &leg.moves_digest).collect_vec());
        let earlier = self.moves_after.insert(opening, moves);
        let is_copy = earlier == Some(moves);
        self.copies_in_a_row = if is_copy { self.copies_in_a_row + 1 } else { 0 };
        self.has_copied |= is_copy;
        self.has_chance = earlier.is_some() && !is_copy;
        // After copies, the first block that differs was picked for differing, and is no fair sample either.
        earlier.is_none() || !self.has_copied
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.copies_in_a_row >= MAX_COPIES_IN_A_ROW
    }
}
