//! All that is public about a match, and the passing of turns.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use arena_core::{Seat, SeatSet};
use arrayvec::ArrayVec;

use crate::config::MAX_SEATS;
use crate::decision::{Decision, Task};
use crate::event::Events;
use crate::space::SPACES;
use crate::{Cash, Config, Deck, Event, Place, Roll, Space, SpaceSet};

pub(crate) const HOUSES: u8 = 32;
pub(crate) const HOTELS: u8 = 12;

/// Enough for a whole estate to await auction, so that the agenda never has to grow.
const AGENDA_ROOM: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) config: Config,
    pub(crate) players: ArrayVec<Player, MAX_SEATS>,
    /// The players who are not bankrupt.
    pub(crate) solvent: SeatSet,
    owners: [Option<Seat>; SPACES],
    /// The houses on each street; 5 is a hotel.
    pub(crate) levels: [u8; SPACES],
    /// The streets of every colour group that has a building.
    pub(crate) developed: SpaceSet,
    pub(crate) mortgaged: SpaceSet,
    pub(crate) bank_houses: u8,
    pub(crate) bank_hotels: u8,
    pub(crate) turn: Turn,
    pub(crate) last_roll: Option<Roll>,
    /// The last roll that was not for a utility's rent.
    pub(crate) moving_roll: Option<Roll>,
    pub(crate) decision: Decision,
    /// What must be dealt with before the turn goes on.
    pub(crate) agenda: VecDeque<Task>,
}

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub(crate) cash: Cash,
    pub(crate) position: Space,
    pub(crate) deeds: SpaceSet,
    /// While in jail, the rolls that have failed.
    pub(crate) jail: Option<u8>,
    pub(crate) jail_cards: ArrayVec<Deck, 2>,
    pub(crate) bankruptcy: Option<Bankruptcy>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bankruptcy {
    pub(crate) turn: u32,
    /// How many players were left, which tells apart two bankruptcies in one turn.
    pub(crate) survivors: usize,
}

/// One player's turn, with all its doubles.
#[derive(Clone, Debug)]
pub(crate) struct Turn {
    pub(crate) number: u32,
    pub(crate) seat: Seat,
    pub(crate) has_rolled: bool,
    pub(crate) must_roll: bool,
    pub(crate) doubles: u8,
    pub(crate) operations: u8,
    pub(crate) proposals: u8,
    /// The players who will hear no more proposals in this turn.
    pub(crate) closed_to_trade: SeatSet,
}

impl Turn {
    pub(crate) fn new(number: u32, seat: Seat) -> Self {
        Self {
            number,
            seat,
            has_rolled: false,
            must_roll: true,
            doubles: 0,
            operations: 0,
            proposals: 0,
            closed_to_trade: SeatSet::EMPTY,
        }
    }
}

impl State {
    pub(crate) fn new(config: Config, seats: usize) -> Self {
        let player = Player {
            cash: config.starting_cash,
            position: Space::GO,
            deeds: SpaceSet::EMPTY,
            jail: None,
            jail_cards: ArrayVec::new(),
            bankruptcy: None,
        };
        Self {
            config,
            players: std::iter::repeat_n(player, seats).collect(),
            solvent: SeatSet::all(seats),
            owners: [None; SPACES],
            levels: [0; SPACES],
            developed: SpaceSet::EMPTY,
            mortgaged: SpaceSet::EMPTY,
            bank_houses: HOUSES,
            bank_hotels: HOTELS,
            turn: Turn::new(0, Seat::new(0)),
            last_roll: None,
            moving_roll: None,
            decision: Decision::Turn,
            agenda: VecDeque::with_capacity(AGENDA_ROOM),
        }
    }

    pub(crate) fn seats(&self) -> SeatSet {
        SeatSet::all(self.players.len())
    }

    /// The player whose turn it is.
    #[inline]
    pub(crate) fn current(&self) -> &Player {
        &self[self.turn.seat]
    }

    /// The player who must act, who need not be the one whose turn it is.
    #[inline]
    pub(crate) fn actor(&self) -> Option<Seat> {
        match &self.decision {
            Decision::Turn | Decision::Buy(_) => Some(self.turn.seat),
            Decision::Auction(auction) => Some(auction.bidder),
            Decision::Debt(debt) => Some(debt.debtor),
            Decision::Trade(proposal) => Some(proposal.to),
            Decision::Transfer(owner, _) => Some(*owner),
            Decision::Over => None,
        }
    }

    #[inline]
    pub(crate) fn owner(&self, space: Space) -> Option<Seat> {
        self.owners[space.index()]
    }

    /// Hands `deeds` to `owner`, or to the bank.
    pub(crate) fn convey(&mut self, deeds: SpaceSet, owner: Option<Seat>) {
        for player in &mut self.players {
            player.deeds = player.deeds - deeds;
        }
        deeds.iter().for_each(|space| self.owners[space.index()] = owner);
        match owner {
            Some(seat) => self[seat].deeds = self[seat].deeds | deeds,
            None => self.mortgaged = self.mortgaged - deeds,
        }
    }

    pub(crate) fn place(&self, space: Space) -> Place {
        Place { space_id: space, name: space.name(self.config.edition).into() }
    }

    pub(crate) fn places(&self, spaces: SpaceSet) -> Vec<Place> {
        spaces.iter().map(|space| self.place(space)).collect()
    }

    pub(crate) fn end_turn(&mut self, events: &mut Events) {
        let number = self.turn.number + 1;
        match self.solvent.after(self.turn.seat) {
            Some(seat) if number < self.config.max_turns => self.begin_turn(number, seat, events),
            _ => self.finish(events),
        }
    }

    pub(crate) fn begin_turn(&mut self, number: u32, seat: Seat, events: &mut Events) {
        self.turn = Turn::new(number, seat);
        events.begin_turn(number);
        events.public(seat, || Event::TurnStarted { turn_number: number, cash: self[seat].cash });
    }
}

impl Index<Seat> for State {
    type Output = Player;

    #[inline]
    fn index(&self, seat: Seat) -> &Player {
        &self.players[seat.index()]
    }
}

impl IndexMut<Seat> for State {
    #[inline]
    fn index_mut(&mut self, seat: Seat) -> &mut Player {
        &mut self.players[seat.index()]
    }
}
