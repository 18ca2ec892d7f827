//! The only secrets of a match: the dice to come and the order of the decks.

use std::collections::VecDeque;

use arena_core::{Seat, Seed, Stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Deck;
use crate::deck::{Card, Effect};

/// A throw of two dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Roll {
    /// The first die.
    pub die1: u8,
    /// The second die.
    pub die2: u8,
    /// Their sum.
    pub total: u8,
    /// Whether they are the same.
    pub doubles: bool,
}

impl Roll {
    pub(crate) fn of(die1: u8, die2: u8) -> Self {
        Self { die1, die2, total: die1 + die2, doubles: die1 == die2 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Luck {
    /// One stream per seat, so that a seat's dice do not depend on what the others do.
    dice: Vec<Stream>,
    piles: [Pile; 2],
}

#[derive(Clone, Debug)]
struct Pile {
    cards: VecDeque<&'static Card>,
    /// How many cards at the top have never been drawn. The order of the rest has been seen.
    unseen: usize,
}

impl Luck {
    pub(crate) fn new(seed: &Seed, seats: usize) -> Self {
        let pile =
            |deck: Deck| Pile { cards: deck.cards().iter().collect(), unseen: deck.cards().len() };
        let mut luck = Self { dice: Vec::new(), piles: Deck::BOTH.map(pile) };
        luck.reseed(seed, seats);
        luck
    }

    /// Draws all that nobody has seen from `seed`.
    pub(crate) fn reseed(&mut self, seed: &Seed, seats: usize) {
        self.dice = (0..seats as u32).map(|seat| seed.stream("dice", seat)).collect();
        for (pile, deck) in self.piles.iter_mut().zip(Deck::BOTH) {
            let unseen = &mut pile.cards.make_contiguous()[..pile.unseen];
            // A shuffle of the real order would bring that order back for some fixed seeds.
            unseen.sort_unstable_by_key(|card| deck.cards().element_offset(card));
            seed.stream("cards", deck as u32).shuffle(unseen);
        }
    }

    /// Makes the pile of `deck` one with `seen` at its bottom, and without its jail card if that `is_held`.
    pub(crate) fn arrange(&mut self, deck: Deck, seen: &[&'static Card], is_held: bool) {
        let is_in_pile = |card: &&Card| !(is_held && card.effect == Effect::GetOutOfJail);
        let unseen = deck.cards().iter().filter(|card| !seen.contains(card)).filter(is_in_pile);
        self.piles[deck as usize] = Pile {
            unseen: unseen.clone().count(),
            cards: unseen.chain(seen.iter().copied().filter(is_in_pile)).collect(),
        };
    }

    #[inline]
    pub(crate) fn roll(&mut self, seat: Seat) -> Roll {
        let faces = self.dice[seat.index()].below(36) as u8;
        Roll::of(faces / 6 + 1, faces % 6 + 1)
    }

    /// Takes the top card. It goes under the pile, unless it is one to keep.
    pub(crate) fn draw(&mut self, deck: Deck) -> &'static Card {
        let pile = &mut self.piles[deck as usize];
        let card = pile.cards.pop_front().expect("only one card of a deck is ever kept");
        pile.unseen = pile.unseen.saturating_sub(1);
        if card.effect != Effect::GetOutOfJail {
            pile.cards.push_back(card);
        }
        card
    }

    pub(crate) fn return_jail_card(&mut self, deck: Deck) {
        self.piles[deck as usize].cards.extend(deck.jail_card());
    }
}

#[cfg(test)]
impl Luck {
    /// Winds the dice of `seat` on until their next throw is `roll`.
    pub(crate) fn load_dice(&mut self, seat: Seat, roll: Roll) {
        while self.clone().roll(seat) != roll {
            self.roll(seat);
        }
    }

    /// Cuts `deck` so that a card with `effect` is on top.
    pub(crate) fn stack(&mut self, deck: Deck, effect: Effect) {
        let cards = &mut self.piles[deck as usize].cards;
        cards.rotate_left(cards.iter().position(|card| card.effect == effect).unwrap());
    }

    /// How many cards of `deck` nobody has seen, and the rest in order.
    pub(crate) fn known_of(&self, deck: Deck) -> (usize, Vec<&'static Card>) {
        let Pile { cards, unseen } = &self.piles[deck as usize];
        (*unseen, cards.iter().skip(*unseen).copied().collect())
    }

    pub(crate) fn pile_len(&self, deck: Deck) -> usize {
        self.piles[deck as usize].cards.len()
    }
}
