//! What a line of the program's output says, taken by itself.

use arena_monopoly::{Cash, Space, SpaceSet};
use serde::{Deserialize, Serialize};

use super::cards::Card;
use crate::game::Seat;

pub(super) const MAX_SEATS: Seat = 9;

/// A player, as the program writes one: `alice (1)`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Who<'a> {
    pub(super) name: &'a str,
    pub(super) seat: Seat,
}

/// Where a token is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Jail,
    /// Usually one square, but tables cut names short.
    OneOf(SpaceSet),
}

#[derive(PartialEq)]
pub(super) enum Line<'a> {
    Asks(Question),
    AsksBid(&'a str),
    AsksConsent(&'a str),
    /// A street and its buildings, asking how many to buy or sell.
    AsksHouses(Space, u8),
    /// It has no line end of its own, so it is seen only after its answer.
    AskedFile {
        has_restored: bool,
    },
    Rejects(Rejection<'a>),
    NotANumber,
    /// The command that was just given is not possible now.
    Refuses,

    RollsForStart(Who<'a>),
    Seated(Who<'a>),
    GoesFirst(Who<'a>),
    Banner {
        who: Who<'a>,
        money: Cash,
        place: Place,
    },
    TurnOf(&'a str),
    Wins(&'a str),
    Abandoned,

    Rolls(u8),
    Lands(SpaceSet),
    Gains(Cash),
    Loses(Cash),
    Card(Card),
    Jailed,
    FailedRollsSoFar(u8),
    StaysInJail,
    LeavesJail {
        bail: Cash,
    },

    ForSale,
    Auction,
    SoldTo(Who<'a>, Cash),
    OwnedByMover,
    OwnedBy(&'a str),
    Mortgaged,
    Rent {
        amount: Cash,
        houses: Option<u8>,
    },
    Owes(&'a str, Cash),

    OnlyChoice(Space),
    Mortgages(Cash),
    Unmortgages(Cash),
    Building {
        is_buying: bool,
    },
    BuildingTotal(Cash),
    Gives(Who<'a>),
    TradeDone,
    WouldResignTo(&'a str),
    Resigns {
        to_bank: bool,
    },

    Holdings(Who<'a>),
    Header {
        lists_players: bool,
    },
    Purse {
        money: Option<Cash>,
        cards: Option<u8>,
    },
    Rows(Rows<'a>),

    /// Of no interest even to the log.
    Filler,
    Remark,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Question {
    PlayerCount,
    Name(Seat),
    Command,
    Buy,
    ConfirmBuilding,
    ConfirmTrade,
    Deed,
    Heir,
    Houses(arena_monopoly::Space),
    // The program's next lines say all that follows from these.
    YesOrNo,
    Choice,
    Number,
}

/// The program has read an input, and waits for another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rejection<'a> {
    From(&'a str),
    Of(&'a str),
    Help,
}

/// One line of a table.
#[derive(PartialEq)]
pub(super) struct Rows<'a> {
    /// `print` has two squares to a line.
    pub(super) deeds: Vec<DeedRow>,
    pub(super) token: Option<Token<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct DeedRow {
    pub(super) space: Space,
    pub(super) owner: Option<Seat>,
    pub(super) mortgaged: bool,
    /// Shown only while one player has the whole group.
    pub(super) houses: Option<u8>,
}

/// What `where` adds to a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Token<'a> {
    pub(super) who: Who<'a>,
    pub(super) place: Place,
    pub(super) is_current: bool,
}

impl Line<'_> {
    /// Whether it belongs in the log, unlike questions and tables.
    pub(super) fn is_news(&self) -> bool {
        use Line::*;
        let asks = matches!(self, Asks(_) | AsksBid(_) | AsksConsent(_) | AsksHouses(..));
        let frames = matches!(self, Building { .. } | AskedFile { .. } | NotANumber | Filler);
        let restates = matches!(self, Banner { .. } | FailedRollsSoFar(_) | Holdings(_));
        let lists = matches!(self, Header { .. } | Purse { .. } | Rows(_) | Gives(_));
        !(asks || frames || restates || lists)
    }
}
