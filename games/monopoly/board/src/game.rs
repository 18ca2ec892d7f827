//! Who is playing, where they stand and what they own.

use std::collections::BTreeMap;

use arena_monopoly::{Cash, Space, SpaceSet};
use serde::{Deserialize, Serialize};

pub(crate) const HOTEL: u8 = 5;

/// A player's number, from 1. The program renumbers later seats when a player resigns.
pub(crate) type Seat = u8;

/// After a late join some seats are missing from `players`, though their deeds may be known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Game {
    /// In seat order.
    pub(crate) players: Vec<Player>,
    pub(crate) current: Option<Seat>,
    /// Those that the bank does not have.
    pub(crate) deeds: BTreeMap<Space, Deed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Player {
    pub(crate) name: String,
    pub(crate) seat: Seat,
    pub(crate) money: Cash,
    pub(crate) location: Space,
    /// In jail, how many rolls have failed to get the player out.
    pub(crate) jail: Option<u8>,
    pub(crate) cards: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deed {
    pub(crate) owner: Seat,
    pub(crate) mortgaged: bool,
    pub(crate) houses: u8,
}

/// What one player hands to another.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Goods {
    pub(crate) money: Cash,
    pub(crate) cards: u8,
    pub(crate) deeds: SpaceSet,
}

impl Game {
    pub(crate) fn player(&self, seat: Seat) -> Option<&Player> {
        self.players.iter().find(|player| player.seat == seat)
    }

    pub(crate) fn player_mut(&mut self, seat: Seat) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.seat == seat)
    }

    pub(crate) fn mover(&self) -> Option<&Player> {
        self.player(self.current?)
    }

    pub(crate) fn mover_mut(&mut self) -> Option<&mut Player> {
        self.player_mut(self.current?)
    }

    pub(crate) fn seat_of(&self, name: &str) -> Option<Seat> {
        self.players.iter().find(|player| player.name == name).map(|player| player.seat)
    }

    pub(crate) fn name_of(&self, seat: Seat) -> String {
        self.player(seat).map_or_else(|| format!("player {seat}"), |player| player.name.clone())
    }

    pub(crate) fn owner(&self, space: Space) -> Option<Seat> {
        self.deeds.get(&space).map(|deed| deed.owner)
    }

    pub(crate) fn estate(&self, seat: Seat) -> SpaceSet {
        self.deeds.iter().filter(|(_, deed)| deed.owner == seat).map(|(&space, _)| space).collect()
    }

    /// Buildings and a mortgage stay with a deed unless the bank takes it.
    pub(crate) fn convey(&mut self, space: Space, to: Option<Seat>) {
        if let Some(owner) = to {
            let unbuilt = Deed { owner, mortgaged: false, houses: 0 };
            self.deeds.entry(space).or_insert(unbuilt).owner = owner;
        } else {
            self.deeds.remove(&space);
        }
    }

    /// The program lets a player offer any sum, and its own arithmetic wraps.
    pub(crate) fn credit(&mut self, seat: Seat, amount: Cash) {
        if let Some(player) = self.player_mut(seat) {
            player.money = player.money.wrapping_add(amount);
        }
    }

    pub(crate) fn charge(&mut self, seat: Seat, amount: Cash) {
        self.credit(seat, amount.wrapping_neg());
    }

    pub(crate) fn hand_over(&mut self, from: Seat, to: Seat, goods: Goods) {
        self.charge(from, goods.money);
        self.credit(to, goods.money);
        if let Some(giver) = self.player_mut(from) {
            giver.cards = giver.cards.saturating_sub(goods.cards);
        }
        if let Some(taker) = self.player_mut(to) {
            taker.cards = taker.cards.saturating_add(goods.cards);
        }
        goods.deeds.iter().for_each(|space| self.convey(space, Some(to)));
    }

    /// Takes a player out. What they still own goes to the bank, and later seats move up.
    pub(crate) fn remove(&mut self, seat: Seat) {
        self.players.retain(|player| player.seat != seat);
        self.deeds.retain(|_, deed| deed.owner != seat);
        let seats = self.players.iter_mut().map(|player| &mut player.seat);
        let owners = self.deeds.values_mut().map(|deed| &mut deed.owner);
        for later in seats.chain(owners).chain(&mut self.current).filter(|later| **later > seat) {
            *later -= 1;
        }
        if self.current.is_some() && self.mover().is_none() {
            self.current = self.players.first().map(|player| player.seat);
        }
    }
}
