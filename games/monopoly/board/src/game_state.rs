//! The format of `game-state.json`.

use std::time::SystemTime;

use arena_monopoly::{Cash, Space, SpaceSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::game::{self, Deed, Game, HOTEL};
use crate::squares::{self, Group, Kind};

pub(crate) const MAX_LOG: usize = 100;

/// A game of Monopoly, as its board page reads it.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct GameState {
    /// When this was last known to be current.
    #[schemars(extend("format" = "date-time"))]
    pub(crate) last_updated: String,
    /// An index into `players`; -1 while it is nobody's turn.
    #[schemars(range(min = -1))]
    current_player: i32,
    /// Those who are still in the game, in seat order.
    players: Vec<BoardPlayer>,
    #[schemars(length(equal = 40))]
    pub(crate) squares: Vec<BoardSquare>,
    /// The latest lines, oldest first.
    #[schemars(length(max = MAX_LOG))]
    pub(crate) log: Vec<LogEntry>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct BoardPlayer {
    name: String,
    /// The seat, from 1.
    number: u8,
    /// Negative while in debt.
    money: Cash,
    /// 10 in jail.
    location: Space,
    in_jail: bool,
    /// The failed rolls of this stay in jail.
    jail_turns: u8,
    go_jail_free_cards: u8,
    properties: SpaceSet,
    num_railroads: usize,
    num_utilities: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoardSquare {
    pub(crate) id: Space,
    pub(crate) name: String,
    #[serde(rename = "type")]
    kind: Kind,
    /// An index into `players`; -1 for nobody.
    #[schemars(range(min = -1))]
    owner: i32,
    cost: Cash,
    mortgaged: bool,
    /// 5 is a hotel.
    #[schemars(range(max = HOTEL))]
    houses: u8,
    /// Whether this is a street whose owner has its whole colour group.
    monopoly: bool,
    group: Option<Group>,
    /// A street's with no house, one to four, and a hotel; a railroad's by the number owned; what a
    /// utility multiplies the dice by, alone and with the other; otherwise `[0]`.
    rent: Vec<Cash>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LogEntry {
    #[schemars(extend("format" = "date-time"))]
    pub(crate) timestamp: String,
    pub(crate) text: String,
    /// The name of the player whom it concerns.
    pub(crate) player: Option<String>,
}

pub(crate) fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

impl GameState {
    pub(crate) fn new(game: &Game, log: Vec<LogEntry>) -> Self {
        let index = |seat| {
            let found = game.players.iter().position(|player| Some(player.seat) == seat);
            found.map_or(-1, |index| index as i32)
        };
        let player = |player: &game::Player| {
            let properties = game.estate(player.seat);
            let count = |kind| properties.iter().filter(|&it| squares::kind(it) == kind).count();
            BoardPlayer {
                name: player.name.clone(),
                number: player.seat,
                money: player.money,
                location: player.location,
                in_jail: player.jail.is_some(),
                jail_turns: player.jail.unwrap_or_default(),
                go_jail_free_cards: player.cards,
                properties,
                num_railroads: count(Kind::Railroad),
                num_utilities: count(Kind::Utility),
            }
        };
        let square = |id: Space| {
            let deed = game.deeds.get(&id);
            let kind = squares::kind(id);
            BoardSquare {
                id,
                name: squares::name(id).to_owned(),
                kind,
                owner: index(game.owner(id)),
                cost: id.price(),
                mortgaged: deed.is_some_and(|deed| deed.mortgaged),
                houses: deed.map_or(0, |deed| deed.houses),
                monopoly: kind == Kind::Property
                    && deed.is_some_and(|deed| game.estate(deed.owner).includes(id.group())),
                group: squares::group(id),
                rent: if id.rents().is_empty() { vec![0] } else { id.rents().to_vec() },
            }
        };
        Self {
            last_updated: timestamp(SystemTime::now()),
            current_player: index(game.current),
            players: game.players.iter().map(player).collect(),
            squares: SpaceSet::ALL.iter().map(square).collect(),
            log,
        }
    }

    pub(crate) fn game(&self) -> Game {
        let seat = |index| Some(self.players.get(usize::try_from(index).ok()?)?.number);
        let player = |player: &BoardPlayer| game::Player {
            name: player.name.clone(),
            seat: player.number,
            money: player.money,
            location: player.location,
            jail: player.in_jail.then_some(player.jail_turns),
            cards: player.go_jail_free_cards,
        };
        let deed = |&BoardSquare { id, owner, mortgaged, houses, .. }| {
            Some((id, Deed { owner: seat(owner)?, mortgaged, houses: houses.min(HOTEL) }))
        };
        Game {
            players: self.players.iter().map(player).collect(),
            current: seat(self.current_player),
            deeds: self.squares.iter().filter_map(deed).collect(),
        }
    }
}
