//! How a match ended.

use arena_protocol::{Seat, SeatSet};
use serde::{Deserialize, Serialize};

/// The result of a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// How each seat finished, in seat order.
    pub standings: Vec<Standing>,
    /// How many turns, hands or rounds were played.
    pub turns: u32,
    /// Whether a limit on turns ended a match that the rules had not yet decided.
    pub capped: bool,
}

/// How one seat finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The place, from 1. Seats that tie share the better place.
    pub rank: u32,
    /// What the seat won or lost, in the game's unit.
    pub payoff: i64,
    /// The part of the payoff that the game puts down to chance alone. Its expectation is zero.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub luck: i64,
}

fn is_zero(amount: &i64) -> bool {
    *amount == 0
}

impl Outcome {
    /// Ranks the seats by `merits`, greatest first. A seat's payoff is the number of seats that it
    /// beat less the number that beat it.
    pub fn ranked<M: Ord>(merits: impl IntoIterator<Item = M>, turns: u32) -> Self {
        let merits: Vec<M> = merits.into_iter().collect();
        let standing = |merit: &M| {
            let above = merits.iter().filter(|other| *other > merit).count();
            let below = merits.iter().filter(|other| *other < merit).count();
            Standing { rank: above as u32 + 1, payoff: below as i64 - above as i64, luck: 0 }
        };
        Self { standings: merits.iter().map(standing).collect(), turns, capped: false }
    }

    /// Replaces the payoffs, for a game that is played for amounts.
    #[must_use]
    pub fn paying(mut self, payoffs: impl IntoIterator<Item = i64>) -> Self {
        for (standing, payoff) in self.standings.iter_mut().zip(payoffs) {
            standing.payoff = payoff;
        }
        self
    }

    /// Says in the result how much of each payoff was luck. Tournaments take that out, unless the game has
    /// an [`Analyst`](crate::Analyst).
    #[must_use]
    pub fn with_luck(mut self, luck: impl IntoIterator<Item = i64>) -> Self {
        for (standing, luck) in self.standings.iter_mut().zip(luck) {
            standing.luck = luck;
        }
        self
    }

    /// Says whether a limit on turns ended the match.
    #[must_use]
    pub fn capped(self, capped: bool) -> Self {
        Self { capped, ..self }
    }

    /// The seats in first place.
    pub fn winners(&self) -> SeatSet {
        let first = self.standings.iter().enumerate().filter(|(_, standing)| standing.rank == 1);
        first.map(|(index, _)| Seat::new(index)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_the_better_place_and_payoffs_sum_to_zero() {
        let outcome = Outcome::ranked([5, 9, 9, 1], 3);
        let places: Vec<_> = outcome.standings.iter().map(|s| (s.rank, s.payoff)).collect();
        assert_eq!(places, [(3, -1), (1, 2), (1, 2), (4, -3)]);
        assert_eq!(outcome.winners().len(), 2);
    }
}
