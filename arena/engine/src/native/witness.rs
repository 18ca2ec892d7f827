//! A game's witness, fed with JSON.

use std::sync::Arc;

use arena_core::{Game, Seat, Seed};
use arena_protocol::{Json, Tagged};

use super::typed_match::TypedMatch;
use super::variant::TypedVariant;
use crate::{GameFailure, Match, Witness};

pub(super) struct TypedWitness<G: Game> {
    pub(super) variant: Arc<TypedVariant<G>>,
    pub(super) witness: Box<dyn arena_core::Witness<G>>,
}

impl<G: Game> Witness for TypedWitness<G> {
    fn hear(&mut self, player: Option<Seat>, event: &Tagged) {
        if let Ok(event) = event.parse() {
            self.witness.hear(player, &event);
        }
    }

    fn reconstruct(&self, state: &Json) -> Result<Box<dyn Match>, GameFailure> {
        let game = state
            .parse()
            .ok()
            .and_then(|state| self.witness.reconstruct(&self.variant.config, &state));
        let game = game.ok_or_else(|| {
            GameFailure("no match fits this state and the events before it".into())
        })?;
        Ok(Box::new(TypedMatch::of(&self.variant, game, &Seed::from_number(0))))
    }
}
