//! Net worth, and the end of a match.

use std::cmp::Reverse;

use arena_core::{Outcome, Seat};

use crate::decision::Decision;
use crate::event::{Ending, Events, Finish};
use crate::state::State;
use crate::{Cash, Edition, Event, Space};

impl State {
    /// Cash, deeds at their price or, if mortgaged, their mortgage value, and buildings at cost. In
    /// Clawpoly buildings count half.
    pub(crate) fn net_worth(&self, seat: Seat) -> Cash {
        let player = &self[seat];
        let value = |space: Space| {
            if self.mortgaged.contains(space) { space.mortgage_value() } else { space.price() }
        };
        let buildings = self.building_cost(player.deeds);
        let buildings =
            if self.config.edition == Edition::Clawpoly { buildings / 2 } else { buildings };
        player.cash + player.deeds.iter().map(value).sum::<Cash>() + buildings
    }

    /// Those still in rank by net worth, then cash, then seat; the bankrupt by how long they lasted.
    pub(crate) fn standings(&self) -> Outcome {
        let merit = |seat: Seat| {
            let outlasted_by = self[seat].bankruptcy.map_or(0, |bankruptcy| bankruptcy.survivors);
            (Reverse(outlasted_by), self.net_worth(seat), self[seat].cash, Reverse(seat))
        };
        Outcome::ranked(self.seats().iter().map(merit), self.turn.number + 1)
            .capped(self.solvent.len() > 1)
    }

    pub(crate) fn finish(&mut self, events: &mut Events) {
        self.decision = Decision::Over;
        self.agenda.clear();
        events.public(None, || {
            let outcome = self.standings();
            let finish = |seat: Seat| Finish {
                rank: outcome.standings[seat.index()].rank,
                player: seat,
                net_worth: self.net_worth(seat),
                properties_owned: self[seat].deeds.len(),
                eliminated_on_turn: self[seat].bankruptcy.map(|bankruptcy| bankruptcy.turn),
            };
            let mut standings: Vec<_> = self.seats().iter().map(finish).collect();
            standings.sort_by_key(|finish| finish.rank);
            Event::GameOver {
                winner: standings[0].player,
                reason: if outcome.capped {
                    Ending::MaxTurnsReached
                } else {
                    Ending::LastPlayerStanding
                },
                total_turns: outcome.turns,
                standings,
            }
        });
    }
}
