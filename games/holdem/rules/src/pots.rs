//! Side pots and odd chips.

use arena_core::{Seat, SeatSet};

use crate::{Chips, PerSeat};

pub(crate) struct Pot {
    pub(crate) chips: Chips,
    contenders: SeatSet,
}

/// The main pot, then the side pots. Only a live stake starts a new pot, so chips that the same
/// seats contend for are divided as one.
pub(crate) fn split(
    stakes: &PerSeat,
    mut dead_money: Chips,
    mut contenders: SeatSet,
) -> impl Iterator<Item = Pot> {
    let mut stakes = *stakes;
    std::iter::from_fn(move || {
        let layer = contenders.iter().map(|seat| stakes[seat.index()]).min()?;
        let deeper: SeatSet = contenders.iter().filter(|s| stakes[s.index()] > layer).collect();
        let mut chips = std::mem::take(&mut dead_money);
        for stake in &mut stakes {
            let taken = if deeper.is_empty() { *stake } else { layer.min(*stake) };
            *stake -= taken;
            chips += taken;
        }
        Some(Pot { chips, contenders: std::mem::replace(&mut contenders, deeper) })
    })
}

impl Pot {
    pub(crate) fn winners<S: Ord>(&self, strength: impl Fn(Seat) -> S) -> SeatSet {
        let best = self.contenders.iter().map(&strength).max();
        self.contenders.iter().filter(|&seat| Some(strength(seat)) == best).collect()
    }

    /// Equal shares. The odd chips go one each to the winners from the button's left.
    pub(crate) fn shares(
        &self,
        winners: SeatSet,
        button: Seat,
    ) -> impl Iterator<Item = (Seat, Chips)> {
        let ways = winners.len() as Chips;
        let (share, odd_chips) = (self.chips / ways, self.chips % ways);
        let in_order = winners.clockwise_from(button).zip(0..);
        in_order.map(move |(seat, place)| (seat, share + Chips::from(place < odd_chips)))
    }
}
