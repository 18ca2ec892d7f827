//! What a visitor owes.

use arena_core::Seat;

use crate::board::Kind;
use crate::state::State;
use crate::{Cash, Space};

/// By the number of railroads that the owner holds.
pub(crate) const RAILROAD_RENTS: [Cash; 4] = [25, 50, 100, 200];
/// What the dice are multiplied by, with one utility and with both.
pub(crate) const UTILITY_FACTOR: Cash = 4;
pub(crate) const TOP_UTILITY_FACTOR: Cash = 10;

/// The average throw, for quoting a utility's rent.
pub(crate) const AVERAGE_ROLL: u8 = 7;

impl Space {
    /// The rents on the deed: a street's with no house, one to four and a hotel; a railroad's by
    /// the number owned; a utility's factors, alone and with the other. Other spaces have none.
    pub fn rents(self) -> &'static [Cash] {
        match self.kind() {
            Kind::Street { rents, .. } => rents,
            Kind::Railroad => &RAILROAD_RENTS,
            Kind::Utility => &[UTILITY_FACTOR, TOP_UTILITY_FACTOR],
            _ => &[],
        }
    }
}

impl State {
    /// What `seat` would owe after each of the 36 throws, leaving out cards and jail.
    pub(crate) fn rents_ahead(&self, seat: Seat) -> impl Iterator<Item = Cash> + Clone {
        let totals = (1..=6).flat_map(|die1| (1..=6).map(move |die2| die1 + die2));
        totals.map(move |total| self.owed(seat, self[seat].position.ahead(total), total))
    }

    pub(crate) fn owed(&self, visitor: Seat, space: Space, dice: u8) -> Cash {
        if self[visitor].deeds.contains(space) { 0 } else { self.rent(space, dice) }
    }

    /// The rent on `space` after a roll of `dice`. A mortgaged deed earns nothing, but still counts
    /// towards its group.
    #[inline]
    pub(crate) fn rent(&self, space: Space, dice: u8) -> Cash {
        let Some(owner) = self.owner(space).filter(|_| !self.mortgaged.contains(space)) else {
            return 0;
        };
        let held = self[owner].deeds & space.group();
        let has_all = held == space.group();
        match (space.kind(), self.levels[space.index()]) {
            (Kind::Street { rents, .. }, 0) if has_all => 2 * rents[0],
            (Kind::Street { rents, .. }, level) => rents[usize::from(level)],
            (Kind::Railroad, _) => RAILROAD_RENTS[held.len() - 1],
            _ if has_all => TOP_UTILITY_FACTOR * Cash::from(dice),
            _ => UTILITY_FACTOR * Cash::from(dice),
        }
    }
}
