//! The built-in players. Like any agent, they see only their [`View`].

mod house;

use arena_core::{Bot, Stream};

use crate::{Action, Holdem, Offer, View};
pub(crate) use house::House;

/// Checks or calls, whatever it holds.
#[derive(Clone)]
pub(crate) struct Caller;

impl Bot<Holdem> for Caller {
    fn act(&mut self, _: &View<'_>, offers: &[Offer], _: &mut Stream) -> Action {
        if offers.contains(&Offer::Check) { Action::Check } else { Action::Call { amount: None } }
    }
}
