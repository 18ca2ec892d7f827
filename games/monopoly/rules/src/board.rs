//! What is printed on the board and the deeds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::space::SPACES;
use crate::{Cash, Edition, Space, SpaceSet};

/// One of the two decks of 16 cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deck {
    /// Chance; in Clawpoly, Wild Card.
    Chance,
    /// Community Chest; in Clawpoly, Supply Cache.
    CommunityChest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Go,
    /// `rents` are for no house, one to four, and a hotel.
    Street {
        group: Group,
        price: Cash,
        rents: [Cash; 6],
    },
    Railroad,
    Utility,
    Tax(Cash),
    Draw(Deck),
    Jail,
    FreeParking,
    GoToJail,
}

/// A colour group of streets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Group {
    Brown,
    LightBlue,
    Pink,
    Orange,
    Red,
    Yellow,
    Green,
    DarkBlue,
}

/// Each space's classic name, its Clawpoly name, and what it is.
#[rustfmt::skip]
static BOARD: [(&str, &str, Kind); SPACES] = {
    use Group::*;
    use Kind::*;
    const fn street(group: Group, price: Cash, rents: [Cash; 6]) -> Kind {
        Street { group, price, rents }
    }
    [
        ("GO", "Launch", Go),
        ("Mediterranean Avenue", "Rust Lane", street(Brown, 60, [2, 10, 30, 90, 160, 250])),
        ("Community Chest", "Supply Cache", Draw(Deck::CommunityChest)),
        ("Baltic Avenue", "Copper Row", street(Brown, 60, [4, 20, 60, 180, 320, 450])),
        ("Income Tax", "Treasury Tax", Tax(200)),
        ("Reading Railroad", "Signal Rail", Railroad),
        ("Oriental Avenue", "Azure Avenue", street(LightBlue, 100, [6, 30, 90, 270, 400, 550])),
        ("Chance", "Wild Card", Draw(Deck::Chance)),
        ("Vermont Avenue", "Skyline Avenue", street(LightBlue, 100, [6, 30, 90, 270, 400, 550])),
        ("Connecticut Avenue", "Harbor Avenue", street(LightBlue, 120, [8, 40, 100, 300, 450, 600])),
        ("Jail / Just Visiting", "Lockup / Visiting", Jail),
        ("St. Charles Place", "Prism Plaza", street(Pink, 140, [10, 50, 150, 450, 625, 750])),
        ("Electric Company", "Spark Works", Utility),
        ("States Avenue", "Coral Avenue", street(Pink, 140, [10, 50, 150, 450, 625, 750])),
        ("Virginia Avenue", "Orchid Avenue", street(Pink, 160, [12, 60, 180, 500, 700, 900])),
        ("Pennsylvania Railroad", "Central Rail", Railroad),
        ("St. James Place", "Forge Street", street(Orange, 180, [14, 70, 200, 550, 750, 950])),
        ("Community Chest", "Supply Cache", Draw(Deck::CommunityChest)),
        ("Tennessee Avenue", "Ember Avenue", street(Orange, 180, [14, 70, 200, 550, 750, 950])),
        ("New York Avenue", "Neon Avenue", street(Orange, 200, [16, 80, 220, 600, 800, 1000])),
        ("Free Parking", "Rest Stop", FreeParking),
        ("Kentucky Avenue", "Crimson Avenue", street(Red, 220, [18, 90, 250, 700, 875, 1050])),
        ("Chance", "Wild Card", Draw(Deck::Chance)),
        ("Indiana Avenue", "Garnet Avenue", street(Red, 220, [18, 90, 250, 700, 875, 1050])),
        ("Illinois Avenue", "Alloy Avenue", street(Red, 240, [20, 100, 300, 750, 925, 1100])),
        ("B&O Railroad", "Freight Rail", Railroad),
        ("Atlantic Avenue", "Tide Avenue", street(Yellow, 260, [22, 110, 330, 800, 975, 1150])),
        ("Ventnor Avenue", "Vista Avenue", street(Yellow, 260, [22, 110, 330, 800, 975, 1150])),
        ("Water Works", "Hydro Works", Utility),
        ("Marvin Gardens", "Solar Gardens", street(Yellow, 280, [24, 120, 360, 850, 1025, 1200])),
        ("Go To Jail", "Go To Lockup", GoToJail),
        ("Pacific Avenue", "Jade Avenue", street(Green, 300, [26, 130, 390, 900, 1100, 1275])),
        ("North Carolina Avenue", "Cedar Avenue", street(Green, 300, [26, 130, 390, 900, 1100, 1275])),
        ("Community Chest", "Supply Cache", Draw(Deck::CommunityChest)),
        ("Pennsylvania Avenue", "Canopy Avenue", street(Green, 320, [28, 150, 450, 1000, 1200, 1400])),
        ("Short Line Railroad", "Express Rail", Railroad),
        ("Chance", "Wild Card", Draw(Deck::Chance)),
        ("Park Place", "Zenith Place", street(DarkBlue, 350, [35, 175, 500, 1100, 1300, 1500])),
        ("Luxury Tax", "Prestige Tax", Tax(100)),
        ("Boardwalk", "Apex Walk", street(DarkBlue, 400, [50, 200, 600, 1400, 1700, 2000])),
    ]
};

pub(crate) const RAILROADS: SpaceSet = set(&[5, 15, 25, 35]);
pub(crate) const UTILITIES: SpaceSet = set(&[12, 28]);

/// The streets of each [`Group`].
const STREETS: [SpaceSet; 8] = {
    let mut groups = [SpaceSet::EMPTY; 8];
    let mut index = 0;
    while index < SPACES {
        if let Kind::Street { group, .. } = BOARD[index].2 {
            groups[group as usize] = groups[group as usize].with(Space::at(index));
        }
        index += 1;
    }
    groups
};

/// What every decision looks up, laid out so that it takes no branch.
#[derive(Clone, Copy)]
struct Deed {
    price: Cash,
    house_cost: Cash,
    group: SpaceSet,
}

static DEEDS: [Deed; SPACES] = {
    let mut deeds = [Deed { price: 0, house_cost: 0, group: SpaceSet::EMPTY }; _];
    let mut index = 0;
    while index < SPACES {
        deeds[index] = match BOARD[index].2 {
            Kind::Street { group, price, .. } => {
                Deed { price, house_cost: group.house_cost(), group: group.streets() }
            }
            Kind::Railroad => Deed { price: 200, house_cost: 0, group: RAILROADS },
            Kind::Utility => Deed { price: 150, house_cost: 0, group: UTILITIES },
            _ => deeds[index],
        };
        index += 1;
    }
    deeds
};

const fn set(indices: &[usize]) -> SpaceSet {
    match indices {
        [] => SpaceSet::EMPTY,
        [first, rest @ ..] => set(rest).with(Space::at(*first)),
    }
}

pub(crate) const DEED_COUNT: usize = 28;

/// Every space that can be owned, and each one's place among them.
static OWNABLE: (SpaceSet, [u8; SPACES]) = {
    let mut ownable = (SpaceSet::EMPTY, [0; SPACES]);
    let mut index = 0;
    let mut number = 0;
    while index < SPACES {
        if DEEDS[index].price > 0 {
            ownable.0 = ownable.0.with(Space::at(index));
            ownable.1[index] = number;
            number += 1;
        }
        index += 1;
    }
    assert!(number as usize == DEED_COUNT);
    ownable
};

/// Every space that can be owned.
#[inline]
pub(crate) fn deeds() -> impl Iterator<Item = Space> + Clone {
    OWNABLE.0.iter()
}

/// The streets of the colour groups that lie wholly within `deeds`.
#[inline]
pub(crate) fn full_groups(deeds: SpaceSet) -> SpaceSet {
    let full = STREETS.iter().filter(|streets| deeds.includes(**streets));
    full.fold(SpaceSet::EMPTY, |all, streets| all | *streets)
}

impl Group {
    /// In the order in which money spent on houses comes back.
    pub(crate) const BEST_FIRST: [Self; 8] = {
        use Group::*;
        [Orange, LightBlue, DarkBlue, Red, Yellow, Pink, Green, Brown]
    };

    #[inline]
    pub(crate) const fn streets(self) -> SpaceSet {
        STREETS[self as usize]
    }

    /// It rises by 50 with each side of the board.
    pub(crate) const fn house_cost(self) -> Cash {
        (self as Cash / 2 + 1) * 50
    }
}

impl Space {
    #[inline]
    pub(crate) fn kind(self) -> &'static Kind {
        &BOARD[self.index()].2
    }

    /// The space's name on the board of `edition`.
    pub fn name(self, edition: Edition) -> &'static str {
        let (classic, clawpoly, _) = BOARD[self.index()];
        if edition == Edition::Clawpoly { clawpoly } else { classic }
    }

    /// The printed price; 0 for a space that cannot be owned.
    #[inline]
    pub fn price(self) -> Cash {
        DEEDS[self.index()].price
    }

    /// The cost of a house or hotel here; 0 for anything but a street.
    #[inline]
    pub fn house_cost(self) -> Cash {
        DEEDS[self.index()].house_cost
    }

    /// This deed's place among the deeds, in board order.
    #[inline]
    pub(crate) fn deed_number(self) -> usize {
        OWNABLE.1[self.index()].into()
    }

    /// The deeds that go with this one: its colour group, the railroads or the utilities.
    #[inline]
    pub fn group(self) -> SpaceSet {
        DEEDS[self.index()].group
    }
}
