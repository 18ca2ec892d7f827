//! Checks on a game's encoding, with its default options.

use std::sync::Arc;

use arena_protocol::{Seat, Tagged};

use super::invariant::{Broken, Invariant, ensure};
use super::moves::offers;
use crate::encoding::record;
use crate::{Encoding, Encodings, Events, Game, Layout, Settings, Viewer};

pub(super) struct CheckedEncoding<G> {
    layout: Layout,
    encoding: Arc<dyn Encoding<G>>,
}

impl<G: Game> CheckedEncoding<G> {
    pub(super) fn new(encodings: &Encodings<G>, seats: usize, game: &G) -> Result<Self, Broken> {
        let made = encodings.make(&Settings::new(), seats, game);
        let (layout, encoding) = made.map_err(|why| Broken(Invariant::EncodingHolds, why))?;
        Ok(Self { layout, encoding })
    }

    /// The observation of `seat` and, if it must act, the move of each id that it may play.
    pub(super) fn shown(&self, game: &G, seat: Seat) -> String {
        let (_, numbers) = record(&*self.encoding, game, Viewer::Seat(seat));
        let set: Vec<_> =
            numbers.iter().enumerate().filter(|(_, number)| **number != 0.0).collect();
        let moves =
            self.moves(game, seat).into_iter().map(|(id, it)| (id, Tagged::of(&it).to_string()));
        format!("{set:?} {:?}", moves.collect::<Vec<_>>())
    }

    pub(super) fn check(&self, game: &G, seat: Seat) -> Result<(), Broken> {
        let holds = Invariant::EncodingHolds;
        let (sections, numbers) = record(&*self.encoding, game, Viewer::Seat(seat));
        ensure(sections == self.layout.sections, holds, || {
            format!("the sections became {sections:?}")
        })?;
        let stray = numbers.iter().position(|number| !(0.0..=f32::MAX).contains(number));
        ensure(stray.is_none(), holds, || format!("number {stray:?} is negative or not finite"))?;

        let moves = self.moves(game, seat);
        let can_move = !moves.is_empty() || !game.to_act().contains(seat);
        ensure(can_move, holds, || "the mask allows no id".into())?;
        for (id, action) in moves {
            game.clone().apply(seat, &action, &mut Events::discarded()).map_err(|refusal| {
                Broken(holds, format!("{} was refused: {refusal}", self.layout.actions[id]))
            })?;
        }
        Ok(())
    }

    fn moves(&self, game: &G, seat: Seat) -> Vec<(usize, G::Action)> {
        let view = game.view(Viewer::Seat(seat));
        let mut mask = vec![false; self.layout.actions.len()];
        if game.to_act().contains(seat) {
            self.encoding.mask(&view, &offers(game, seat), &mut mask);
        }
        (0..mask.len())
            .filter(|&id| mask[id])
            .map(|id| (id, self.encoding.action(&view, id)))
            .collect()
    }
}
