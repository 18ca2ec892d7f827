//! Side pots and odd chips.

use arena_core::{Seat, SeatSet};
use arrayvec::ArrayVec;

use crate::Chips;
use crate::chips::{MAX_SEATS, PerSeat};

pub(crate) struct Pot {
    pub(crate) chips: Chips,
    pub(crate) winners: SeatSet,
}

/// The main pot, then the side pots.
pub(crate) type Pots = ArrayVec<Pot, MAX_SEATS>;

/// Cuts the stakes into pots and finds the strongest contenders for each. Only a live stake starts a
/// new pot; folded chips join the pots that they lie in.
pub(crate) fn award<S: Ord>(
    mut stakes: PerSeat,
    mut dead_money: Chips,
    mut contenders: SeatSet,
    strength: impl Fn(Seat) -> S,
) -> Pots {
    let mut pots = Pots::new();
    while let Some(layer) = contenders.iter().map(|seat| stakes[seat.index()]).min() {
        let deeper: SeatSet = contenders.iter().filter(|s| stakes[s.index()] > layer).collect();
        let mut chips = std::mem::take(&mut dead_money);
        for stake in &mut stakes {
            let taken = if deeper.is_empty() { *stake } else { layer.min(*stake) };
            *stake -= taken;
            chips += taken;
        }
        let best = contenders.iter().map(&strength).max();
        let winners = contenders.iter().filter(|&seat| Some(strength(seat)) == best).collect();
        pots.push(Pot { chips, winners });
        contenders = deeper;
    }
    pots
}

/// Pays equal shares, and the odd chips one each from the button's left. Pots with the same winners
/// are divided as one, so that the first winner does not take an odd chip from each.
pub(crate) fn pay(pots: &Pots, button: Seat, stacks: &mut PerSeat) {
    for alike in pots.chunk_by(|a, b| a.winners == b.winners) {
        let chips = alike.iter().map(|pot| pot.chips).sum::<Chips>();
        let winners = alike[0].winners;
        let ways = winners.len() as Chips;
        for (seat, place) in winners.clockwise_from(button).zip(0..) {
            stacks[seat.index()] += chips / ways + Chips::from(place < chips % ways);
        }
    }
}
