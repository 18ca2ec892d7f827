//! The game as numbers. docs/games/monopoly.md describes the layout.

mod actions;
mod observation;
mod trades;

use arena_core::{Encoding, NoConfig, Observation, Seat};

use crate::{Action, Monopoly, Offer, View};
use actions::ActionIds;

pub(crate) const VERSION: u32 = 1;

pub(crate) struct MonopolyEncoding(ActionIds);

impl MonopolyEncoding {
    pub(crate) fn new(_: NoConfig, _seats: usize) -> Result<Self, String> {
        Ok(Self(ActionIds::new()))
    }
}

fn own_seat(view: &View<'_>) -> Seat {
    view.seat.expect("only seats are encoded")
}

impl Encoding<Monopoly> for MonopolyEncoding {
    fn action_names(&self) -> Vec<String> {
        self.0.names()
    }

    fn observe(&self, view: &View<'_>, observation: &mut Observation<'_>) {
        observation::write(view.state, own_seat(view), observation);
    }

    fn mask(&self, view: &View<'_>, offers: &[Offer], mask: &mut [bool]) {
        self.0.mask(view.state, own_seat(view), offers, mask);
    }

    fn action(&self, view: &View<'_>, id: usize) -> Action {
        self.0.action(view.state, own_seat(view), id).expect("the mask allows the id")
    }
}
