//! The trades that have an action id. The partner follows from who holds what, so an id needs none.

use arena_core::Seat;

use crate::board::{self, Group, RAILROADS, UTILITIES};
use crate::state::State;
use crate::trade::Lot;
use crate::{Cash, Space, SpaceSet, Terms};

/// What is paid for a deed, as a percentage of its printed price.
const PRICES: [Cash; 4] = [100, 150, 200, 300];

#[derive(Clone, Copy)]
pub(super) enum Trade {
    /// The deed is bought from its owner.
    Buy { deed: Space, percent: Cash },
    /// The deed is sold to whoever has most of its group, or else most cash.
    Sell { deed: Space, percent: Cash },
    /// All that one has of a group goes for all that another player has of a second, and cash evens
    /// out the printed prices. The partner is the one who has most of the second.
    Swap { give: SpaceSet, get: SpaceSet },
}

/// The colour groups in board order, then the railroads and the utilities.
fn groups() -> Vec<SpaceSet> {
    let mut colours = Group::BEST_FIRST;
    colours.sort_by_key(|&colour| colour as u8);
    colours.into_iter().map(Group::streets).chain([RAILROADS, UTILITIES]).collect()
}

fn price(deeds: SpaceSet) -> Cash {
    deeds.iter().map(Space::price).sum()
}

impl Trade {
    pub(super) fn all() -> Vec<Self> {
        let priced = || board::deeds().flat_map(|deed| PRICES.map(|percent| (deed, percent)));
        let mut trades: Vec<_> =
            priced().map(|(deed, percent)| Self::Buy { deed, percent }).collect();
        trades.extend(priced().map(|(deed, percent)| Self::Sell { deed, percent }));
        for give in groups() {
            trades.extend(
                groups().into_iter().filter(|&get| get != give).map(|get| Self::Swap { give, get }),
            );
        }
        trades
    }

    pub(super) fn name(self) -> String {
        let numbers =
            |group: SpaceSet| group.iter().map(|deed| deed.index().to_string()).collect::<Vec<_>>();
        match self {
            Self::Buy { deed, percent } => format!("offer {percent}% for {}", deed.index()),
            Self::Sell { deed, percent } => format!("ask {percent}% for {}", deed.index()),
            Self::Swap { give, get } => {
                format!("swap {} for {}", numbers(give).join(","), numbers(get).join(","))
            }
        }
    }
}

/// What one player could trade now, and with whom. It is worked out once for a whole mask.
pub(super) struct Market<'a> {
    state: &'a State,
    me: Seat,
    /// The deeds without buildings in their group: the player's own, and those of all who will listen.
    mine: SpaceSet,
    theirs: SpaceSet,
}

impl<'a> Market<'a> {
    pub(super) fn new(state: &'a State, me: Seat) -> Self {
        let theirs =
            state.trade_partners().fold(SpaceSet::EMPTY, |all, seat| all | state[seat].deeds);
        Self {
            state,
            me,
            mine: state[me].deeds - state.developed,
            theirs: theirs - state.developed,
        }
    }

    /// The partner and the terms, if `trade` may be proposed.
    #[inline]
    pub(super) fn proposal(&self, trade: Trade) -> Option<(Seat, Terms)> {
        let has_deeds = match trade {
            Trade::Buy { deed, .. } => self.theirs.contains(deed),
            Trade::Sell { deed, .. } => self.mine.contains(deed),
            Trade::Swap { give, get } => {
                !(self.mine & give).is_empty() && !(self.theirs & get).is_empty()
            }
        };
        has_deeds.then(|| self.terms(trade))?
    }

    fn terms(&self, trade: Trade) -> Option<(Seat, Terms)> {
        let state = self.state;
        let payment = |deed: Space, percent| Lot::cash(deed.price() * percent / 100);
        let (partner, offered, requested) = match trade {
            Trade::Buy { deed, percent } => {
                (state.owner(deed)?, payment(deed, percent), Lot::deeds(deed.into()))
            }
            Trade::Sell { deed, percent } => {
                (self.collector_of(deed.group())?, Lot::deeds(deed.into()), payment(deed, percent))
            }
            Trade::Swap { give, get } => {
                let partner = self.collector_of(get)?;
                let mine = self.mine & give;
                let theirs = state[partner].deeds & get;
                let owed = price(theirs) - price(mine);
                let lot = |deeds, cash: Cash| Lot { cash: cash.max(0), ..Lot::deeds(deeds) };
                (partner, lot(mine, owed), lot(theirs, -owed))
            }
        };
        let terms = Terms::of(offered, requested);
        state.check_terms(self.me, partner, &terms).is_ok().then_some((partner, terms))
    }

    /// Of those who will listen, the one with most of `group`, and among equals the richest.
    fn collector_of(&self, group: SpaceSet) -> Option<Seat> {
        let state = self.state;
        state
            .trade_partners()
            .max_by_key(|&seat| ((state[seat].deeds & group).len(), state[seat].cash))
    }
}
