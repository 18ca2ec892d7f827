//! The luck of the dice: each player's prospects after the throw that came, less their mean over all 36.

use arena_core::{Analysis, Seat, SeatSet};

use super::prospects::{Holdings, THOUSAND, Weights, potential};
use crate::board::Kind;
use crate::config::MAX_SEATS;
use crate::movement::SALARY;
use crate::space::SPACES;
use crate::state::State;
use crate::{Cash, Roll, Space, SpaceSet};

const TOTALS: std::ops::RangeInclusive<u8> = 2..=12;
const USUAL_TOTAL: u8 = 7;

/// Each seat's chance to win.
type Chances = [f64; MAX_SEATS];

/// In how many of the 36 throws the dice make `total`.
fn ways(total: u8) -> f64 {
    f64::from(6 - total.abs_diff(USUAL_TOTAL))
}

fn shares(strengths: [f64; MAX_SEATS]) -> Chances {
    let per_strength = strengths.iter().sum::<f64>().recip();
    strengths.map(|strength| strength * per_strength)
}

/// A state, as the estimate sees it.
struct Board<'a> {
    state: &'a State,
    weights: &'a Weights,
    rents: [Cash; SPACES],
    holdings: [Holdings; MAX_SEATS],
    strengths: [f64; MAX_SEATS],
    for_sale: SpaceSet,
    urgency: f64,
}

impl<'a> Board<'a> {
    fn of(state: &'a State, weights: &'a Weights) -> Self {
        let turns_left = f64::from(state.config.max_turns.saturating_sub(state.turn.number));
        let mut board = Self {
            state,
            weights,
            rents: [0; SPACES],
            holdings: Default::default(),
            strengths: Default::default(),
            for_sale: SpaceSet::ALL,
            urgency: (100.0 / (turns_left + 8.0)).sqrt(),
        };
        for seat in state.solvent.iter() {
            for deed in state[seat].deeds.iter() {
                board.rents[deed.index()] = state.rent(deed, USUAL_TOTAL);
            }
            let holdings = Holdings::of(state, seat, &board.rents);
            board.holdings[seat.index()] = holdings;
            board.strengths[seat.index()] = holdings.strength(weights, board.urgency, 0.0);
            board.for_sale = board.for_sale - state[seat].deeds;
        }
        board.for_sale = board.for_sale.iter().filter(|space| space.price() > 0).collect();
        board
    }

    /// What it adds to the mover's strength that their next throw may end on each space.
    fn lures(&self) -> [f64; SPACES] {
        let Self { state, weights, .. } = self;
        let mover = state.turn.seat;
        let reserve = f64::from(self.holdings[mover.index()].liquid) + THOUSAND;
        let mut lures = self.rents.map(|rent| -weights.rent_ahead * f64::from(rent) / reserve);
        state[mover].deeds.iter().for_each(|deed| lures[deed.index()] = 0.0);
        self.for_sale.iter().for_each(|deed| lures[deed.index()] = weights.deeds_ahead);
        lures
    }

    fn jail_bonus(&self) -> f64 {
        let others = self.state.solvent.without(self.state.turn.seat).iter();
        let danger: Cash = others.map(|seat| self.holdings[seat.index()].rents).sum();
        self.weights.jail_when_safe * (f64::from(danger) / THOUSAND).sqrt()
            + self.weights.jail_when_buying * self.for_sale.len() as f64 / SPACES as f64
    }

    /// The chances once the mover has gone on by `total`. Cards are not looked into.
    fn after_moving(&self, total: u8, lures: &[f64; SPACES]) -> Chances {
        let Self { state, weights, urgency, .. } = *self;
        let mover = state.turn.seat;
        let from = state[mover].position;
        let space = from.ahead(total);
        let mut strengths = self.strengths;
        let mut own = self.holdings[mover.index()].paid(if space < from { SALARY } else { 0 });
        let lure = |total| ways(total) / 36.0 * lures[space.ahead(total).index()];
        let mut bonus: f64 = TOTALS.map(lure).sum();
        match (space.kind(), state.owner(space)) {
            (Kind::GoToJail, _) => bonus = self.jail_bonus(),
            (Kind::Tax(amount), _) => own = own.paid(-amount),
            (_, Some(owner)) if owner != mover => {
                let rent = state.rent(space, total).min(own.liquid);
                own = own.paid(-rent);
                strengths[owner.index()] =
                    self.holdings[owner.index()].paid(rent).strength(weights, urgency, 0.0);
            }
            _ if self.for_sale.contains(space) && own.liquid >= space.price() => {
                own = own.buying(space, state[mover].deeds);
                bonus += weights.blocking * self.blocked_by_buying(space);
            }
            _ => {}
        }
        strengths[mover.index()] = own.strength(weights, urgency, bonus);
        shares(strengths)
    }

    /// The potential of the group that another player could complete with `deed`.
    fn blocked_by_buying(&self, deed: Space) -> f64 {
        let rest = deed.group() - deed.into();
        let mut others = self.state.solvent.without(self.state.turn.seat).iter();
        let is_wanted = others.any(|seat| self.state[seat].deeds.includes(rest));
        if is_wanted { f64::from(potential(deed.group())) / THOUSAND } else { 0.0 }
    }
}

/// The deeds are dealt alike to every seat, so each seat's chance is the same on average.
pub(super) fn count_opening_deal(state: &State, weights: &Weights, analysis: &mut Analysis) {
    let chances = shares(Board::of(state, weights).strengths);
    let even = (state.players.len() as f64).recip();
    for seat in state.seats().iter() {
        analysis.add_luck(seat, weights.scale * (chances[seat.index()] - even));
    }
}

/// Everyone's chances after each throw that the mover can make.
pub(super) struct Throws {
    seats: SeatSet,
    scale: f64,
    /// By the total less two.
    moved: [Chances; 11],
    /// For a prisoner, the chances after any throw but doubles.
    held: Option<Chances>,
}

impl Throws {
    pub(super) fn of(state: &State, weights: &Weights) -> Self {
        let board = Board::of(state, weights);
        let lures = board.lures();
        let held = || {
            let mover = state.turn.seat.index();
            let mut strengths = board.strengths;
            strengths[mover] *= board.jail_bonus().exp();
            shares(strengths)
        };
        Self {
            seats: state.solvent,
            scale: weights.scale,
            moved: std::array::from_fn(|index| board.after_moving(index as u8 + 2, &lures)),
            held: state.is_held_without_doubles().then(held),
        }
    }

    fn after(&self, total: u8, is_double: bool) -> &Chances {
        self.held.as_ref().filter(|_| !is_double).unwrap_or(&self.moved[usize::from(total) - 2])
    }

    fn luck(&self, roll: Roll, seat: Seat) -> f64 {
        let chance = |total, is_double| self.after(total, is_double)[seat.index()];
        let of_total = |total: u8| {
            let doubles = f64::from(total.is_multiple_of(2));
            doubles * chance(total, true) + (ways(total) - doubles) * chance(total, false)
        };
        self.scale * (chance(roll.total, roll.doubles) - TOTALS.map(of_total).sum::<f64>() / 36.0)
    }

    pub(super) fn count(&self, roll: Roll, analysis: &mut Analysis) {
        self.seats.iter().for_each(|seat| analysis.add_luck(seat, self.luck(roll, seat)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::CLASSIC_WEIGHTS;

    #[test]
    fn the_luck_of_the_36_throws_adds_up_to_nothing_in_and_out_of_jail() {
        let mut state = State::new(serde_json::from_str("{}").unwrap(), 2);
        let [mover, owner] = [0, 1].map(Seat::new);
        state.convey(Space::at(16).group(), Some(owner));
        state[mover].position = Space::JAIL;
        for jail in [None, Some(0)] {
            state[mover].jail = jail;
            let throws = Throws::of(&state, &Weights::new(&CLASSIC_WEIGHTS));
            let all =
                (0..36).map(|faces| throws.luck(Roll::of(faces / 6 + 1, faces % 6 + 1), mover));
            assert!(all.sum::<f64>().abs() < 1e-12);
            assert!(throws.luck(Roll::of(4, 4), mover) < throws.luck(Roll::of(2, 2), mover));
        }
    }
}
