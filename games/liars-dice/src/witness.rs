//! From what a seat has been shown back to a match. Its view lacks only when the others went out.

use arena_core::{Seat, SeatSet, Seed, Witness};
use serde::Deserialize;
use serde_json::Value;

use crate::config::{Cup, MAX_DICE, MAX_SEATS};
use crate::{Config, Event, LiarsDice, View};

#[derive(Default)]
pub(crate) struct DiceWitness {
    later_rounds: u32,
    out_in_round: [u32; MAX_SEATS],
}

impl Witness<LiarsDice> for DiceWitness {
    fn hear(&mut self, _: Option<Seat>, event: &Event) {
        match *event {
            Event::RoundStart { round, .. } => self.later_rounds = round - 1,
            Event::PlayerEliminated { player } => {
                self.out_in_round[player.index()] = self.later_rounds + 1;
            }
            _ => {}
        }
    }

    fn reconstruct(&self, _: &Config, state: &Value) -> Option<LiarsDice> {
        let view = View::deserialize(state).ok()?;
        let mut cups: [Cup; MAX_SEATS] = Default::default();
        for (cup, (_, count)) in cups.iter_mut().zip(view.dice_counts()) {
            cup.extend([1; MAX_DICE].into_iter().take(count.into()));
        }
        *cups.get_mut(view.your_player_id?.index())? = view.your_dice;
        let is_out = |seat: usize| cups[seat].is_empty();
        Some(LiarsDice {
            seed: Seed::from_number(0),
            seats: SeatSet::all(view.players.len()),
            round: view.round,
            out_in_round: std::array::from_fn(|seat| {
                is_out(seat).then_some(self.out_in_round[seat])
            }),
            cups,
            bids: view.round_bids,
            actor: view.current_turn,
        })
    }
}
