//! How a match ended.

use arena_protocol::{Payoff, Seat, SeatSet};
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
    /// Each seat's team, as a number. It is empty if each played for itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub teams: Vec<u8>,
    /// Each seat's role, in a game that has roles.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
}

/// How one seat finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The place, from 1. Seats that tie share the better place.
    pub rank: u32,
    /// What the seat won or lost, in the game's unit.
    pub payoff: Payoff,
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
            Standing {
                rank: above as u32 + 1,
                payoff: (below as i64 - above as i64).into(),
                luck: 0,
            }
        };
        Self {
            standings: merits.iter().map(standing).collect(),
            turns,
            capped: false,
            teams: Vec::new(),
            roles: Vec::new(),
        }
    }

    /// Replaces the payoffs, for a game that is played for amounts.
    #[must_use]
    pub fn paying(self, payoffs: impl IntoIterator<Item = i64>) -> Self {
        self.paying_fractions(payoffs.into_iter().map(Payoff::from))
    }

    /// As [`Outcome::paying`], for amounts that need not be whole.
    #[must_use]
    pub fn paying_fractions(mut self, payoffs: impl IntoIterator<Item = Payoff>) -> Self {
        for (standing, payoff) in self.standings.iter_mut().zip(payoffs) {
            standing.payoff = payoff;
        }
        self
    }

    /// Says which team each seat was in. Seats with the same number played together.
    #[must_use]
    pub fn with_teams(self, teams: impl IntoIterator<Item = u8>) -> Self {
        Self { teams: teams.into_iter().collect(), ..self }
    }

    /// Says which role each seat had. Tournaments give scores by role.
    #[must_use]
    pub fn with_roles(self, roles: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { roles: roles.into_iter().map(Into::into).collect(), ..self }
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

    /// Whether the two played against each other, and not in one team.
    pub fn are_opponents(&self, a: Seat, b: Seat) -> bool {
        a != b
            && self.teams.get(a.index()).is_none_or(|team| self.teams.get(b.index()) != Some(team))
    }

    /// How many teams, or seats without one, are in first place. More than one is a draw.
    pub fn winning_sides(&self) -> usize {
        let winners = self.winners().iter();
        let is_first_of_side = |&seat: &Seat| {
            winners
                .clone()
                .take_while(|&other| other != seat)
                .all(|other| self.are_opponents(seat, other))
        };
        winners.clone().filter(is_first_of_side).count()
    }

    /// Whether `seat` is in first place. Where it had no opponent, that takes a payoff above zero.
    pub fn has_won(&self, seat: Seat) -> bool {
        let standing = self.standings[seat.index()];
        let has_opponent =
            SeatSet::all(self.standings.len()).iter().any(|other| self.are_opponents(seat, other));
        standing.rank == 1 && (has_opponent || standing.payoff.get() > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_the_better_place_and_payoffs_sum_to_zero() {
        let outcome = Outcome::ranked([5, 9, 9, 1], 3);
        let places: Vec<_> =
            outcome.standings.iter().map(|s| (s.rank, s.payoff.get() as i64)).collect();
        assert_eq!(places, [(3, -1), (1, 2), (1, 2), (4, -3)]);
        assert_eq!(outcome.winning_sides(), 2);
        assert_eq!(outcome.with_teams([0, 1, 1, 0]).winning_sides(), 1);
    }
}
