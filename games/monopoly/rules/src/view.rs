//! What a seat or a spectator knows, for bots. Agents get it as the JSON of `view_json`.

use arena_core::{Seat, SeatSet};

use crate::decision::Decision;
use crate::state::State;
use crate::{Cash, Config, Space, SpaceSet, Terms};

/// The public state of a match. It cannot reach the dice or the decks.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) state: &'a State,
    pub(crate) seat: Option<Seat>,
}

impl View<'_> {
    /// The viewer's seat; a spectator has none.
    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }

    /// The match's settings.
    pub fn config(&self) -> &Config {
        &self.state.config
    }

    /// The players who are not bankrupt.
    pub fn solvent(&self) -> SeatSet {
        self.state.solvent
    }

    /// A player's cash.
    pub fn cash(&self, seat: Seat) -> Cash {
        self.state[seat].cash
    }

    /// A player's net worth, by the edition's formula.
    pub fn net_worth(&self, seat: Seat) -> Cash {
        self.state.net_worth(seat)
    }

    /// Where a player's token is.
    pub fn position(&self, seat: Seat) -> Space {
        self.state[seat].position
    }

    /// Whether a player is in jail.
    pub fn in_jail(&self, seat: Seat) -> bool {
        self.state[seat].jail.is_some()
    }

    /// A player's deeds.
    pub fn deeds(&self, seat: Seat) -> SpaceSet {
        self.state[seat].deeds
    }

    /// The deeds that are mortgaged.
    pub fn mortgaged(&self) -> SpaceSet {
        self.state.mortgaged
    }

    /// The houses on a street; 5 is a hotel.
    pub fn houses(&self, space: Space) -> u8 {
        self.state.level(space)
    }

    /// What a visitor who rolled `dice` would owe on `space`.
    pub fn rent(&self, space: Space, dice: u8) -> Cash {
        self.state.rent(space, dice)
    }

    /// The deed that is on sale or up for auction.
    pub fn on_sale(&self) -> Option<Space> {
        match self.state.decision {
            Decision::Buy(space) => Some(space),
            Decision::Auction(auction) => Some(auction.space),
            _ => None,
        }
    }

    /// The trade that awaits an answer: who put it, and on what terms.
    pub fn proposal(&self) -> Option<(Seat, Terms)> {
        let Decision::Trade(proposal) = self.state.decision else { return None };
        Some((proposal.from, proposal.terms))
    }
}
