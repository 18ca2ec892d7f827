//! All that the tracker knows.

use std::collections::{BTreeMap, VecDeque};

use arena_monopoly::{Cash, Space, SpaceSet};
use serde::{Deserialize, Serialize};

use super::questions::Questions;
use crate::game::{Game, Goods, Seat};
use crate::game_state::{LogEntry, MAX_LOG};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tracker {
    pub(super) game: Game,
    pub(super) stage: Stage,
    /// Those whose resignation was guessed from a change of seats.
    pub(super) presumed_gone: Vec<String>,
    pub(super) questions: Questions,
    pub(super) pending: Pending,
    pub(super) listing: Option<Listing>,
    pub(super) log: VecDeque<LogEntry>,
    /// When the line in hand was said.
    #[serde(skip)]
    pub(super) time: String,
    #[serde(skip)]
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Stage {
    Seating,
    #[default]
    Playing,
    Over,
}

/// The table that the program is printing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Listing {
    Holdings { of: Seat, listed: SpaceSet },
    Tokens { last: Seat },
    Offer,
}

/// What has been said so far in the command under way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pending {
    pub(super) roll: u8,
    pub(super) landlord: Option<Seat>,
    /// The deeds whose names begin with the last answer.
    pub(super) deeds_meant: SpaceSet,
    pub(super) order: Option<Order>,
    /// The two sides of a trade.
    pub(super) offers: Vec<(Seat, Goods)>,
    /// Who answers in the mover's place, until the trade is accepted or refused.
    pub(super) consenting: Option<String>,
    pub(super) heir: Option<Seat>,
}

/// Houses to buy or sell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) is_buying: bool,
    pub(super) counts: BTreeMap<Space, u8>,
    pub(super) total: Cash,
}

impl Tracker {
    pub(super) fn note(&mut self, text: String) {
        if self.log.len() >= MAX_LOG {
            self.log.pop_front();
        }
        let player = self.game.mover().map(|player| player.name.clone());
        self.log.push_back(LogEntry { timestamp: self.time.clone(), text, player });
    }

    /// Forgets the game, but not the inputs that the program has yet to read.
    pub(super) fn reset(&mut self, stage: Stage) {
        let Self { questions, time, warnings, .. } = std::mem::take(self);
        *self = Self { stage, questions, time, warnings, ..Self::default() };
    }
}
