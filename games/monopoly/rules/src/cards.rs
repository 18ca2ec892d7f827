//! Chance and Community Chest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::{RAILROADS, UTILITIES};
use crate::debt::{Cause, Debt};
use crate::event::{Events, JailCause, gain};
use crate::movement::Arrival;
use crate::state::Task;
use crate::{Cash, Edition, Event, Monopoly, Space, SpaceSet};

/// One of the two decks of 16 cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deck {
    /// Chance; in Clawpoly, Wild Card.
    Chance,
    /// Community Chest; in Clawpoly, Supply Cache.
    CommunityChest,
}

#[derive(Debug)]
pub(crate) struct Card {
    /// The story. What the card does is worded from its effect, so the two cannot disagree.
    flavour: &'static str,
    pub(crate) effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    AdvanceTo(Space),
    NearestRailroad,
    NearestUtility,
    GoBack(u8),
    Collect(Cash),
    Pay(Cash),
    CollectFromEach(Cash),
    PayEach(Cash),
    Repairs { house: Cash, hotel: Cash },
    GoToJail,
    GetOutOfJail,
}

const fn card(flavour: &'static str, effect: Effect) -> Card {
    Card { flavour, effect }
}

static CHANCE: [Card; 16] = [
    card("Every light turns green", Effect::AdvanceTo(Space::GO)),
    card("A friend has a spare ticket", Effect::AdvanceTo(Space::at(5))),
    card("A viewing is arranged", Effect::AdvanceTo(Space::at(11))),
    card("You have a lunch to keep", Effect::AdvanceTo(Space::at(24))),
    card("You are invited to a gala", Effect::AdvanceTo(Space::at(39))),
    card("You are late for a train", Effect::NearestRailroad),
    card("Only first class is left", Effect::NearestRailroad),
    card("Your meter must be read", Effect::NearestUtility),
    card("You dropped your keys", Effect::GoBack(3)),
    card("Your shares pay out", Effect::Collect(50)),
    card("A bond falls due", Effect::Collect(150)),
    card("You parked on a hydrant", Effect::Pay(15)),
    card("You host the landlords' dinner", Effect::PayEach(50)),
    card("A storm strips your roofs", Effect::Repairs { house: 25, hotel: 100 }),
    card("The auditors find your second ledger", Effect::GoToJail),
    card("The judge owes you a favour", Effect::GetOutOfJail),
];

static COMMUNITY_CHEST: [Card; 16] = [
    card("A neighbour gives you a lift", Effect::AdvanceTo(Space::GO)),
    card("A forgotten account turns up", Effect::Collect(200)),
    card("An aunt remembers you", Effect::Collect(100)),
    card("Your savings club pays out", Effect::Collect(100)),
    card("An old policy comes good", Effect::Collect(100)),
    card("Your yard sale goes well", Effect::Collect(50)),
    card("You give a talk on bricks", Effect::Collect(25)),
    card("You overpaid last year", Effect::Collect(20)),
    card("Your marrow wins a ribbon", Effect::Collect(10)),
    card("You pass the hat round", Effect::CollectFromEach(10)),
    card("You chip a tooth", Effect::Pay(50)),
    card("You sign up for night classes", Effect::Pay(50)),
    card("You fall off a ladder", Effect::Pay(100)),
    card("The drains need relaying", Effect::Repairs { house: 40, hotel: 115 }),
    card("You built without a permit", Effect::GoToJail),
    card("Your cousin is a lawyer", Effect::GetOutOfJail),
];

impl Deck {
    pub(crate) const BOTH: [Self; 2] = [Self::Chance, Self::CommunityChest];

    pub(crate) fn cards(self) -> &'static [Card; 16] {
        match self {
            Self::Chance => &CHANCE,
            Self::CommunityChest => &COMMUNITY_CHEST,
        }
    }
}

impl Card {
    fn text(&self, edition: Edition) -> String {
        let order = match self.effect {
            Effect::AdvanceTo(space) => format!("move on to {}", space.name(edition)),
            Effect::NearestRailroad => "move on to the next railroad, where rent is doubled".into(),
            Effect::NearestUtility => {
                "move on to the next utility, where rent is ten times a new roll".into()
            }
            Effect::GoBack(steps) => format!("move {steps} spaces back"),
            Effect::Collect(cash) => format!("receive ${cash}"),
            Effect::Pay(cash) => format!("pay ${cash}"),
            Effect::CollectFromEach(cash) => format!("each other player pays you ${cash}"),
            Effect::PayEach(cash) => format!("pay each other player ${cash}"),
            Effect::Repairs { house, hotel } => {
                format!("pay ${house} a house and ${hotel} a hotel")
            }
            Effect::GoToJail => "you are taken to jail, with no salary".into(),
            Effect::GetOutOfJail => "keep this card to leave jail free".into(),
        };
        format!("{}: {order}.", self.flavour)
    }
}

impl Monopoly {
    pub(crate) fn draw_card(&mut self, deck: Deck, events: &mut Events) {
        let (card, state) = (self.luck.draw(deck), &mut self.state);
        let (seat, here) = (state.turn.seat, state.current().position);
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
