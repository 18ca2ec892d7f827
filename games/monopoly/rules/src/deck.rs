//! The cards of the two decks.

use crate::{Cash, Deck, Edition, Space};

#[derive(Debug, PartialEq)]
pub(crate) struct Card {
    /// The story. What the card does is worded from its effect, so the two cannot disagree.
    pub(crate) flavour: &'static str,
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

    pub(crate) fn jail_card(self) -> Option<&'static Card> {
        self.cards().iter().find(|card| card.effect == Effect::GetOutOfJail)
    }
}

impl Card {
    pub(crate) fn text(&self, edition: Edition) -> String {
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
