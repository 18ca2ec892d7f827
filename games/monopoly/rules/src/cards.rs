//! Drawing from Chance and Community Chest.

use crate::board::{RAILROADS, UTILITIES};
use crate::decision::{Cause, Debt, Task};
use crate::deck::Effect;
use crate::event::{Events, JailCause, gain};
use crate::movement::Arrival;
use crate::{Cash, Deck, Event, Monopoly, SpaceSet};

impl Monopoly {
    pub(crate) fn draw_card(&mut self, deck: Deck, events: &mut Events) {
        let card = self.luck.draw(deck);
        let state = &mut self.state;
        let seat = state.turn.seat;
        let here = state.current().position;
        events.reveal(seat, || Event::CardDrawn {
            deck,
            description: card.text(state.config.edition),
        });

        let next = |set: SpaceSet| set.iter().find(|&space| space > here).or(set.iter().next());
        let debt = |debtor, creditor, amount| Debt { debtor, creditor, amount, cause: Cause::Card };
        let others = state.solvent.without(seat).clockwise_from(seat);
        match card.effect {
            Effect::AdvanceTo(space) => self.advance_to(space, Arrival::Card, events),
            Effect::NearestRailroad => {
                self.advance_to(next(RAILROADS).unwrap_or(here), Arrival::NearestCard, events)
            }
            Effect::NearestUtility => {
                self.advance_to(next(UTILITIES).unwrap_or(here), Arrival::NearestCard, events)
            }
            Effect::GoBack(steps) => self.go_back(steps, events),
            Effect::Collect(amount) => {
                state[seat].cash += amount;
                events.public(seat, || Event::CardEffect { cash_changes: gain(seat, amount) });
            }
            Effect::Pay(amount) => state.charge(debt(seat, None, amount), events),
            Effect::CollectFromEach(amount) => {
                state
                    .agenda
                    .extend(others.map(|other| Task::Charge(debt(other, Some(seat), amount))));
            }
            Effect::PayEach(amount) => {
                state
                    .agenda
                    .extend(others.map(|other| Task::Charge(debt(seat, Some(other), amount))));
            }
            Effect::Repairs { house, hotel } => {
                let (houses, hotels) = state.buildings_on(state[seat].deeds);
                state.charge(
                    debt(seat, None, house * Cash::from(houses) + hotel * Cash::from(hotels)),
                    events,
                );
            }
            Effect::GoToJail => state.send_to_jail(JailCause::CardEffect, events),
            Effect::GetOutOfJail => state[seat].jail_cards.push(deck),
        }
    }
}
