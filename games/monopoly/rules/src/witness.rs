//! What only memory tells of a match: the cards that have gone under each pile, which deck each
//! jail card came from, and who went bankrupt first.

use arena_core::{Seat, Witness};
use serde_json::Value;

use crate::config::MAX_SEATS;
use crate::deck::{Card, Effect};
use crate::rebuild::rebuild;
use crate::state::Bankruptcy;
use crate::{Config, Deck, Event, Monopoly, Release};

#[derive(Default)]
pub(crate) struct MonopolyWitness {
    turn: u32,
    /// For each deck, in the order in which they will come up again.
    seen_cards: [Vec<&'static Card>; 2],
    jail_cards: [Vec<Deck>; MAX_SEATS],
    /// Each with its turn, the earliest first.
    bankruptcies: Vec<(Seat, u32)>,
}

impl MonopolyWitness {
    fn draw(&mut self, seat: Seat, deck: Deck, description: &str) {
        let Some(card) = deck.cards().iter().find(|card| description.starts_with(card.flavour))
        else {
            return;
        };
        let seen = &mut self.seen_cards[deck as usize];
        seen.retain(|other| *other != card);
        match card.effect {
            Effect::GetOutOfJail => self.jail_cards[seat.index()].push(deck),
            _ => seen.push(card),
        }
    }

    fn hand_over_jail_cards(&mut self, giver: Seat, count: u8, taker: Option<Seat>) {
        let held = &mut self.jail_cards[giver.index()];
        for deck in held.drain(..held.len().min(count.into())).collect::<Vec<_>>() {
            match taker {
                Some(taker) => self.jail_cards[taker.index()].push(deck),
                None => self.put_back(deck),
            }
        }
    }

    fn put_back(&mut self, deck: Deck) {
        self.seen_cards[deck as usize].extend(deck.jail_card());
    }
}

impl Witness<Monopoly> for MonopolyWitness {
    fn hear(&mut self, player: Option<Seat>, event: &Event) {
        let Some(seat) = player else { return };
        match event {
            Event::TurnStarted { turn_number, .. } => self.turn = *turn_number,
            Event::CardDrawn { deck, description } => self.draw(seat, *deck, description),
            Event::PlayerFreed { method: Release::UsedCard, .. } => {
                self.jail_cards[seat.index()]
                    .pop()
                    .into_iter()
                    .for_each(|deck| self.put_back(deck));
            }
            Event::TradeAccepted { proposer, offered, requested, .. } => {
                self.hand_over_jail_cards(*proposer, offered.jail_cards, Some(seat));
                self.hand_over_jail_cards(seat, requested.jail_cards, Some(*proposer));
            }
            Event::PlayerBankrupt { creditor, estate, .. } => {
                self.hand_over_jail_cards(seat, estate.jail_cards, *creditor);
                self.bankruptcies.push((seat, self.turn));
            }
            _ => {}
        }
    }

    fn reconstruct(&self, config: &Config, state: &Value) -> Option<Monopoly> {
        let mut game = rebuild(config, state)?;
        let state = &mut game.state;

        // A witness that came late may have missed a card. The guess of `rebuild` then stands.
        let mut holdings = state.players.iter().zip(&self.jail_cards);
        if holdings.all(|(player, seen)| player.jail_cards.len() == seen.len()) {
            for (player, seen) in state.players.iter_mut().zip(&self.jail_cards) {
                player.jail_cards = seen.iter().copied().collect();
            }
        }
        for deck in Deck::BOTH {
            let is_held = state.players.iter().any(|player| player.jail_cards.contains(&deck));
            game.luck.arrange(deck, &self.seen_cards[deck as usize], is_held);
        }

        let was_seen = |seat| self.bankruptcies.iter().any(|&(other, _)| other == seat);
        let unseen =
            state.seats().iter().filter(|&seat| !state.solvent.contains(seat) && !was_seen(seat));
        let in_order: Vec<_> =
            unseen.map(|seat| (seat, 0)).chain(self.bankruptcies.clone()).collect();
        for ((seat, turn), survivors) in in_order.into_iter().zip((0..state.players.len()).rev()) {
            state[seat].bankruptcy = Some(Bankruptcy { turn, survivors });
        }
        Some(game)
    }
}
