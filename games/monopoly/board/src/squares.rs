//! What the squares and their groups are called, by `game-state.json` and by the program.

use arena_monopoly::{Space, SpaceSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What happens on a square.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Safe,
    Property,
    Railroad,
    Utility,
    Tax,
    Chance,
    CommunityChest,
    GoToJail,
}

/// Deeds that go together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Group {
    Purple,
    #[serde(rename = "Light Blue")]
    LightBlue,
    Pink,
    Orange,
    Red,
    Yellow,
    Green,
    #[serde(rename = "Dark Blue")]
    DarkBlue,
    Railroads,
    Utilities,
}

/// Each square's name in the file, its name in the program, and its kind.
static SQUARES: [(&str, &str, Kind); 40] = {
    use Kind::*;
    [
        ("Go", "=== GO ===", Safe),
        ("Mediterranean Ave", "Mediterranean ave. (P)", Property),
        ("Community Chest", "Community Chest i", CommunityChest),
        ("Baltic Ave", "Baltic ave. (P)", Property),
        ("Income Tax", "Income Tax", Tax),
        ("Reading Railroad", "Reading RR", Railroad),
        ("Oriental Ave", "Oriental ave. (L)", Property),
        ("Chance", "Chance i", Chance),
        ("Vermont Ave", "Vermont ave. (L)", Property),
        ("Connecticut Ave", "Connecticut ave. (L)", Property),
        ("Just Visiting/Jail", "Just Visiting", Safe),
        ("St. Charles Place", "St. Charles pl. (V)", Property),
        ("Electric Company", "Electric Co.", Utility),
        ("States Ave", "States ave. (V)", Property),
        ("Virginia Ave", "Virginia ave. (V)", Property),
        ("Pennsylvania Railroad", "Pennsylvania RR", Railroad),
        ("St. James Place", "St. James pl. (O)", Property),
        ("Community Chest", "Community Chest ii", CommunityChest),
        ("Tennessee Ave", "Tennessee ave. (O)", Property),
        ("New York Ave", "New York ave. (O)", Property),
        ("Free Parking", "Free Parking", Safe),
        ("Kentucky Ave", "Kentucky ave. (R)", Property),
        ("Chance", "Chance ii", Chance),
        ("Indiana Ave", "Indiana ave. (R)", Property),
        ("Illinois Ave", "Illinois ave. (R)", Property),
        ("B&O Railroad", "B&O RR", Railroad),
        ("Atlantic Ave", "Atlantic ave. (Y)", Property),
        ("Ventnor Ave", "Ventnor ave. (Y)", Property),
        ("Water Works", "Water Works", Utility),
        ("Marvin Gardens", "Marvin Gardens (Y)", Property),
        ("Go to Jail", "GO TO JAIL", GoToJail),
        ("Pacific Ave", "Pacific ave. (G)", Property),
        ("North Carolina Ave", "N. Carolina ave. (G)", Property),
        ("Community Chest", "Community Chest iii", CommunityChest),
        ("Pennsylvania Ave", "Pennsylvania ave. (G)", Property),
        ("Short Line Railroad", "Short Line RR", Railroad),
        ("Chance", "Chance iii", Chance),
        ("Park Place", "Park place (D)", Property),
        ("Luxury Tax", "Luxury Tax", Tax),
        ("Boardwalk", "Boardwalk (D)", Property),
    ]
};

pub(crate) fn name(space: Space) -> &'static str {
    SQUARES[space.index()].0
}

pub(crate) fn printed_name(space: Space) -> &'static str {
    SQUARES[space.index()].1
}

pub(crate) fn kind(space: Space) -> Kind {
    SQUARES[space.index()].2
}

pub(crate) fn group(space: Space) -> Option<Group> {
    use Group::*;
    match kind(space) {
        Kind::Railroad => Some(Railroads),
        Kind::Utility => Some(Utilities),
        // Each half of a side has one colour.
        Kind::Property => {
            Some([Purple, LightBlue, Pink, Orange, Red, Yellow, Green, DarkBlue][space.index() / 5])
        }
        _ => None,
    }
}

/// The squares that go by `text`. There are three for `Chance` and for `Community Chest`.
pub(crate) fn called(text: &str) -> SpaceSet {
    let is_called = |&space: &Space| text == printed_name(space) || text == name(space);
    SpaceSet::ALL.iter().filter(is_called).collect()
}

/// The first of `squares` at or after square number `from`.
pub(crate) fn nearest(squares: SpaceSet, from: usize) -> Option<Space> {
    let from = from % SpaceSet::ALL.len();
    squares.iter().min_by_key(|space| (space.index() < from, space.index()))
}
