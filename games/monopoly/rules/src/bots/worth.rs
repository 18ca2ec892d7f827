//! What deeds are worth to a player: their price, and the rent that they can be made to earn.

use std::sync::LazyLock;

use arena_core::Seat;

use crate::board::{Group, Kind, RAILROADS, full_groups};
use crate::space::SPACES;
use crate::state::State;
use crate::trade::Lot;
use crate::{Cash, Space, SpaceSet};

/// Of 10,000 rolls, how many end on each space, for a player who leaves jail at once.
#[rustfmt::skip]
pub(crate) const LANDINGS: [Cash; SPACES] = [
    310, 213, 188, 216, 233, 296, 226,  87, 232, 230,
    622, 270, 260, 237, 246, 292, 279, 259, 294, 309,
    288, 284, 105, 274, 319, 307, 271, 268, 281, 259,
      0, 268, 263, 237, 250, 243,  87, 219, 218, 263,
];

/// How many opponents' rolls a rent is counted over, unless the match ends sooner.
const HORIZON: Cash = 40;
/// What holding none to four railroads adds to their prices.
const RAILROAD_BONUS: [Cash; 5] = [0, 20, 110, 330, 800];

/// The rent that `space` earns at `level` in 10,000 rolls.
pub(super) fn income(space: Space, level: u8) -> Cash {
    match space.kind() {
        Kind::Street { rents, .. } => LANDINGS[space.index()] * rents[usize::from(level)],
        _ => 0,
    }
}

/// A colour group as it would be once built up.
struct Prospect {
    streets: SpaceSet,
    cost: Cash,
    /// In 10,000 rolls.
    income: Cash,
}

static PROSPECTS: LazyLock<[Prospect; 8]> = LazyLock::new(|| {
    Group::BEST_FIRST.map(|group| {
        // The third house is the best buy; only cheap houses pay to go further.
        let streets = group.streets();
        let level = if group.house_cost() <= 100 { 4 } else { 3 };
        Prospect {
            streets,
            cost: group.house_cost() * Cash::from(level) * streets.len() as Cash,
            income: streets.iter().map(|street| income(street, level)).sum(),
        }
    })
});

/// A set of deeds with their buildings, valued as far as that does not depend on cash.
#[derive(Clone, Copy)]
struct Holding {
    groups: SpaceSet,
    /// All but the rent of `groups`.
    worth: Cash,
    /// What is built already, and what could be borrowed.
    funds: Cash,
    rolls: Cash,
}

impl Holding {
    fn of(state: &State, deeds: SpaceSet) -> Self {
        let turns_left = (state.config.max_turns - state.turn.number) as Cash;
        let rolls = HORIZON.min(turns_left * 3 / 4);
        let prices: Cash = deeds.iter().map(Space::price).sum();
        let mut worth = prices - state.liabilities(deeds);
        worth += RAILROAD_BONUS[(deeds & RAILROADS).len()] * rolls / HORIZON;
        for Prospect { streets, income, .. } in &*PROSPECTS {
            if (*streets - deeds).len() == 1 {
                let is_pair = (*streets & deeds).len() == 1;
                worth += income * rolls / 10_000 / if is_pair { 16 } else { 8 };
            }
        }
        let funds = state.building_cost(deeds) + prices / 8;
        Self { groups: full_groups(deeds), worth, funds, rolls }
    }

    /// A group earns as far as there is money to build on it, and the best groups get the money.
    fn worth_with(self, cash: Cash) -> Cash {
        let mut worth = self.worth + cash;
        let mut budget = self.funds + cash.max(0);
        if !self.groups.is_empty() {
            for Prospect { streets, cost, income } in &*PROSPECTS {
                if self.groups.includes(*streets) {
                    let funded = budget.min(*cost);
                    budget -= funded;
                    worth += income * self.rolls / 10_000 * (cost + 2 * funded) / (3 * cost);
                }
            }
        }
        worth
    }
}

/// A player, valued once so that many trades can be weighed against that.
#[derive(Clone, Copy)]
pub(super) struct Trader<'a> {
    state: &'a State,
    pub(super) seat: Seat,
    worth: Cash,
}

impl<'a> Trader<'a> {
    pub(super) fn new(state: &'a State, seat: Seat) -> Self {
        let player = &state[seat];
        Self { state, seat, worth: Holding::of(state, player.deeds).worth_with(player.cash) }
    }

    /// What it gains by swapping deeds, for any payment that it makes on top.
    pub(super) fn swap(self, gives: SpaceSet, gets: SpaceSet) -> impl Fn(Cash) -> Cash {
        let player = &self.state[self.seat];
        let holding = Holding::of(self.state, (player.deeds - gives) | gets);
        let cash = player.cash - self.state.transfer_fee(gets);
        move |payment| holding.worth_with(cash - payment) - self.worth
    }

    pub(super) fn gain(self, gives: Lot, gets: Lot) -> Cash {
        const JAIL_CARD: Cash = 40;
        let cards = Cash::from(gets.jail_cards) - Cash::from(gives.jail_cards);
        self.swap(gives.deeds, gets.deeds)(gives.cash - gets.cash) + cards * JAIL_CARD
    }
}

/// What a deed of the bank's is worth to `seat`, keeping it from the others included.
pub(super) fn deed(state: &State, seat: Seat, space: Space) -> Cash {
    let to = |seat| Trader::new(state, seat).gain(Lot::default(), Lot::deeds(space.into()));
    let holders = state
        .solvent
        .without(seat)
        .iter()
        .filter(|&other| !(state[other].deeds & space.group()).is_empty());
    let denied = holders.map(|other| to(other) - space.price()).max().unwrap_or_default();
    to(seat) + denied / 4
}

/// The highest rent that `seat` could be charged.
pub(super) fn worst_rent(state: &State, seat: Seat) -> Cash {
    let threats = (state.developed | RAILROADS) - state[seat].deeds;
    threats.iter().map(|space| state.rent(space, 0)).max().unwrap_or_default()
}
