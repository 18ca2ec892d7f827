//! The built-in players. Like any agent, they see only their [`View`].

mod equity;
mod house;
mod reads;
mod starting_hands;
mod styles;

use arena_core::{Bot, Definition, Stream};

use crate::{Action, Chips, Holdem, Offer, View};

pub(crate) fn add_to(game: Definition<Holdem>) -> Definition<Holdem> {
    game.bot("house", house::House::default())
        .bot("caller", Caller)
        .bot("raiser", Raiser)
        .bot("shover", Shover)
        .bot("rock", styles::ROCK)
        .bot("grinder", styles::GRINDER)
        .bot("maniac", styles::MANIAC)
}

/// Checks or calls, whatever it holds.
#[derive(Clone)]
struct Caller;

impl Bot<Holdem> for Caller {
    fn act(&mut self, _: &View<'_>, offers: &[Offer], _: &mut Stream) -> Action {
        check_or_call(offers)
    }
}

/// Raises the minimum whenever it may.
#[derive(Clone)]
struct Raiser;

impl Bot<Holdem> for Raiser {
    fn act(&mut self, _: &View<'_>, offers: &[Offer], _: &mut Stream) -> Action {
        raise_to(0, offers)
    }
}

/// Goes all in whenever it may.
#[derive(Clone)]
struct Shover;

impl Bot<Holdem> for Shover {
    fn act(&mut self, _: &View<'_>, offers: &[Offer], _: &mut Stream) -> Action {
        if offers.contains(&Offer::AllIn) { Action::AllIn } else { check_or_call(offers) }
    }
}

#[inline]
fn check_or_call(offers: &[Offer]) -> Action {
    if offers.contains(&Offer::Check) { Action::Check } else { Action::Call { amount: None } }
}

fn check_or_fold(offers: &[Offer]) -> Action {
    if offers.contains(&Offer::Check) { Action::Check } else { Action::Fold }
}

fn to_call(offers: &[Offer]) -> Chips {
    offers.iter().map(|offer| if let Offer::Call { amount } = offer { *amount } else { 0 }).sum()
}

/// The legal raise nearest to `total`, or a call if there is none.
fn raise_to(total: Chips, offers: &[Offer]) -> Action {
    let raise = offers.iter().find_map(|offer| match *offer {
        Offer::Raise { min, max, .. } => Some(Action::Raise { amount: total.clamp(min, max) }),
        Offer::AllIn => Some(Action::AllIn),
        _ => None,
    });
    raise.unwrap_or_else(|| check_or_call(offers))
}

/// A raise by this share of the pot as it would be after a call.
fn raise_by(share: f64, view: &View<'_>, offers: &[Offer]) -> Action {
    raise_to(view.current_bet() + (share * (view.pot() + to_call(offers)) as f64) as Chips, offers)
}
