//! From what a seat has been shown back to a match, by playing the hand's betting again.

use arena_core::{Events, Game, Seat, Seed, Witness};
use serde_json::Value;

use crate::chips::MAX_SEATS;
use crate::rebuild::rebuild;
use crate::{Action, Chips, Config, Event, Holdem, Move};

#[derive(Default)]
pub(crate) struct HoldemWitness {
    /// The stacks before this hand's antes and blinds.
    stacks: Vec<Chips>,
    moves: Vec<(Seat, Action)>,
    last_dealt: [(u32, Chips); MAX_SEATS],
}

impl Witness<Holdem> for HoldemWitness {
    fn hear(&mut self, player: Option<Seat>, event: &Event) {
        match *event {
            Event::NewHand { hand_num, ref chips, .. } => {
                self.stacks = chips.values().copied().collect();
                self.moves.clear();
                let dealt =
                    self.last_dealt.iter_mut().zip(&self.stacks).filter(|(_, stack)| **stack > 0);
                dealt.for_each(|(last, &stack)| *last = (hand_num, stack));
            }
            Event::PlayerAction { action, total_bet, .. } => {
                let action = match action {
                    Move::SmallBlind | Move::BigBlind => return,
                    Move::Fold => Action::Fold,
                    Move::Check => Action::Check,
                    Move::Call => Action::Call { amount: None },
                    Move::Raise => Action::Raise { amount: total_bet },
                    Move::AllIn => Action::AllIn,
                };
                self.moves.extend(player.map(|seat| (seat, action)));
            }
            _ => {}
        }
    }

    fn reconstruct(&self, config: &Config, state: &Value) -> Option<Holdem> {
        let seen = rebuild(config, state).filter(|seen| seen.seats.len() == self.stacks.len())?;
        let events = &mut Events::discarded();
        let seed = Seed::from_number(0);
        let button = seen.betting.button;
        let mut game =
            Holdem::start(config, &seed, seen.hand, &self.stacks, button, seen.deal, events);
        for (seat, action) in &self.moves {
            game.to_act().contains(*seat).then(|| game.apply(*seat, action, events).ok())??;
        }
        game.last_dealt = self.last_dealt;
        game.net = seen.net;
        if !game.is_cash() {
            for (net, &stack) in game.net.iter_mut().zip(&self.stacks) {
                *net = stack as i64 - config.starting_chips as i64;
            }
        }
        let agrees = game.betting.stacks == seen.betting.stacks
            && game.betting.street == seen.betting.street
            && game.betting.actor == seen.betting.actor;
        agrees.then_some(game)
    }
}
