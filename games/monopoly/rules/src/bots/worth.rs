//! What deeds are worth to a player: their price, and the rent that they can be made to earn.

use arena_core::Seat;

use crate::board::{Group, Kind, RAILROADS};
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

/// The worth of holding `cash` and `deeds`, buildings included.
pub(super) fn holding(state: &State, cash: Cash, deeds: SpaceSet) -> Cash {
    let turns_left = (state.config.max_turns - state.turn.number) as Cash;
    let rolls = HORIZON.min(turns_left * 3 / 4);
    let prices: Cash = deeds.iter().map(Space::price).sum();
    let mut worth = cash + prices - state.liabilities(deeds);
    worth += RAILROAD_BONUS[(deeds & RAILROADS).len()] * rolls / HORIZON;

    // A group earns as far as there is money to build on it, and the best groups get the money.
    let mut budget = cash.max(0) + state.building_cost(deeds) + prices / 8;
    for group in Group::BEST_FIRST {
        let streets = group.streets();
        let missing = (streets - deeds).len();
        if missing > 1 {
            continue;
        }
        // The third house is the best buy; only cheap houses pay to go further.
        let level = if group.house_cost() <= 100 { 4 } else { 3 };
        let rent =
            streets.iter().map(|street| income(street, level)).sum::<Cash>() * rolls / 10_000;
        if missing == 1 {
            worth += rent / if streets.len() == 2 { 16 } else { 8 };
            continue;
        }
        let cost = group.house_cost() * Cash::from(level) * streets.len() as Cash;
        let funded = budget.min(cost);
        budget -= funded;
        worth += rent * (cost + 2 * funded) / (3 * cost);
    }
    worth
}

/// What `seat` gains by handing over `gives` for `gets`.
pub(super) fn gain(state: &State, seat: Seat, gives: Lot, gets: Lot) -> Cash {
    const JAIL_CARD: Cash = 40;
    let player = &state[seat];
    let cash = player.cash - gives.cash + gets.cash - state.transfer_fee(gets.deeds);
    let cards = Cash::from(gets.jail_cards) - Cash::from(gives.jail_cards);
    let after = holding(state, cash, (player.deeds - gives.deeds) | gets.deeds);
    after - holding(state, player.cash, player.deeds) + cards * JAIL_CARD
}

/// What a deed of the bank's is worth to `seat`, keeping it from the others included.
pub(super) fn deed(state: &State, seat: Seat, space: Space) -> Cash {
    let to = |seat| gain(state, seat, Lot::default(), Lot::deeds(space.into()));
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
