//! The stacks and the forced bets with which a history's hand begins.

use arena_core::{Seat, SeatSet};

use super::amount::Denomination;
use super::history::History;
use crate::Chips;
use crate::betting::Betting;
use crate::chips::{MAX_SEATS, PerSeat};

/// What stands for a stack that is not known. No amount in a hand comes near it.
const UNKNOWN_STACK: Chips = 100_000_000_000_000_000;

pub(super) struct Seating {
    pub(super) stacks: PerSeat,
    /// The seats whose stacks are not known.
    pub(super) unknown: SeatSet,
    /// The betting, with the first player to act.
    pub(super) betting: Betting,
}

pub(super) fn seat_players(
    history: &History,
    denomination: Denomination,
) -> Result<Seating, String> {
    let seats = history.starting_stacks.len();
    if !(2..=MAX_SEATS).contains(&seats) {
        return Err(format!("starting_stacks: a hand has 2 to {MAX_SEATS} players, not {seats}"));
    }
    let chips = |field: &str, amount: f64| {
        denomination.chips(amount).map_err(|problem| format!("{field}: {problem}"))
    };
    let mut stacks = [0; MAX_SEATS];
    for (stack, &amount) in stacks.iter_mut().zip(&history.starting_stacks) {
        *stack =
            if amount == f64::INFINITY { UNKNOWN_STACK } else { chips("starting_stacks", amount)? };
    }
    let min_bet = chips("min_bet", history.min_bet)?;
    if min_bet == 0 || stacks[..seats].contains(&0) {
        return Err("min_bet and every starting stack must be more than 0".into());
    }

    let mut betting = Betting::new(stacks, Seat::new(seats - 1), min_bet);
    for (seat, ante) in by_payer("antes", &history.antes, seats)? {
        if history.ante_trimming_status {
            betting.post_ante(seat, chips("antes", ante)?);
        } else {
            betting.post_dead_ante(seat, chips("antes", ante)?);
        }
    }
    betting.return_uncalled();
    let field = "blinds_or_straddles";
    let blinds = by_payer(field, &history.blinds_or_straddles, seats)?;
    for &(seat, blind) in blinds.iter().filter(|(_, blind)| *blind > 0.0 || blind.is_nan()) {
        betting.post_blind(seat, chips(field, blind)?);
    }
    for &(seat, blind) in blinds.iter().filter(|(_, blind)| *blind < 0.0) {
        betting.post_late(seat, chips(field, -blind)?);
    }
    betting.open();
    let is_unknown = |seat: &Seat| stacks[seat.index()] == UNKNOWN_STACK;
    Ok(Seating { stacks, unknown: betting.dealt.iter().filter(is_unknown).collect(), betting })
}

/// Heads-up, the format lists the forced bets in reverse.
fn by_payer(field: &str, amounts: &[f64], seats: usize) -> Result<Vec<(Seat, f64)>, String> {
    if amounts.len() != seats {
        return Err(format!("{field}: {} amounts for {seats} players", amounts.len()));
    }
    let payer = |index: usize| Seat::new(if seats == 2 { 1 - index } else { index });
    Ok(amounts.iter().enumerate().map(|(index, &amount)| (payer(index), amount)).collect())
}
