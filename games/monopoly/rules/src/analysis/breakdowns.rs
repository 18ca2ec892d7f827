//! Rent by colour group, and what trades and auctions bring.

use arena_core::{Analysis, Breakdown, Seat, Unit};

use crate::board::Kind;
use crate::config::MAX_SEATS;
use crate::decision::{Auction, Decision};
use crate::state::State;
use crate::trade::Lot;
use crate::{Action, Cash, Space};

/// In the order of [`group_of`].
const GROUPS: [&str; 10] = [
    "Brown",
    "Light blue",
    "Pink",
    "Orange",
    "Red",
    "Yellow",
    "Green",
    "Dark blue",
    "Railroads",
    "Utilities",
];

/// The places in [`all`] at which the rents begin, and those of the last two figures.
const RENT_RECEIVED: usize = 0;
const RENT_PAID: usize = GROUPS.len();
const TRADES: usize = 2 * GROUPS.len();
const AUCTIONS: usize = TRADES + 1;

pub(super) fn all() -> Vec<Breakdown> {
    let dollars = || Unit::PerMatch("dollars".into());
    [
        Breakdown::group("Rent received", dollars(), &GROUPS),
        Breakdown::group("Rent paid", dollars(), &GROUPS),
        Breakdown::group("Gain at printed prices", dollars(), &["Trades", "Auctions"]),
    ]
    .concat()
}

fn group_of(space: Space) -> usize {
    match space.kind() {
        Kind::Street { group, .. } => *group as usize,
        Kind::Railroad => GROUPS.len() - 2,
        _ => GROUPS.len() - 1,
    }
}

/// The match before a move. Matches among bots make no events, so a move is known by what it changed.
pub(super) struct Before {
    decision: Decision,
    mover: Seat,
    cash: [Cash; MAX_SEATS],
}

impl Before {
    pub(super) fn of(state: &State) -> Self {
        let mut cash = [0; MAX_SEATS];
        cash.iter_mut().zip(&state.players).for_each(|(cash, player)| *cash = player.cash);
        Self { decision: state.decision, mover: state.turn.seat, cash }
    }

    /// Counts what `action` of `seat` did, which has led to `state`.
    pub(super) fn count(
        &self,
        state: &State,
        seat: Seat,
        action: &Action,
        analysis: &mut Analysis,
    ) {
        match (self.decision, action) {
            (_, Action::DeclareBankruptcy) => {}
            (Decision::Turn, Action::Roll) | (Decision::Debt(_), _) if seat == self.mover => {
                self.count_rent(state, analysis)
            }
            (Decision::Trade(proposal), Action::AcceptTrade) => {
                let price = |lot: Lot| {
                    let value = |deed: Space| match state.mortgaged.contains(deed) {
                        true => deed.mortgage_value(),
                        false => deed.price(),
                    };
                    lot.cash + lot.deeds.iter().map(value).sum::<Cash>()
                };
                let gain = price(proposal.terms.requested()) - price(proposal.terms.offered());
                analysis.count(proposal.from, TRADES, gain);
                analysis.count(proposal.to, TRADES, -gain);
            }
            (Decision::Auction(Auction { space, high_bid, .. }), _) => {
                let bid = if let Action::Bid { amount } = action { *amount } else { high_bid };
                if let Some(winner) = state.owner(space) {
                    analysis.count(winner, AUCTIONS, space.price() - bid);
                }
            }
            _ => {}
        }
    }

    /// Whatever a roll, or a move that settles the mover's debt, brings the owner of their space is rent.
    fn count_rent(&self, state: &State, analysis: &mut Analysis) {
        let space = state[self.mover].position;
        let Some(owner) = state.owner(space).filter(|&owner| owner != self.mover) else { return };
        let rent = state[owner].cash - self.cash[owner.index()];
        analysis.count(owner, RENT_RECEIVED + group_of(space), rent);
        analysis.count(self.mover, RENT_PAID + group_of(space), rent);
    }
}
