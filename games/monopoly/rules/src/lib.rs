//! Monopoly and Clawpoly: one engine, two presets.
//!
//! A match is a public `State` and the secret `Luck` of its dice and decks. Views and bots get only
//! the first. Each chapter of the rule book is a module that adds its methods to those two.

mod action;
mod auction;
mod board;
mod bots;
mod building;
mod cards;
mod config;
mod debt;
mod event;
mod game;
mod jail;
mod luck;
mod managing;
mod mortgage;
mod movement;
mod rent;
mod space;
mod standings;
mod state;
#[cfg(test)]
mod tests;
mod trade;
mod view;
mod view_json;
mod words;

use arena_core::Definition;

pub use action::{Action, Offer, Operation, Terms};
pub use cards::Deck;
pub use config::{Config, Edition};
pub use event::{Assets, CashChanges, Ending, Event, Finish, JailCause, Place, Release};
pub use game::Monopoly;
pub use luck::Roll;
pub use space::{Space, SpaceSet};
pub use view::View;

/// An amount of money.
pub type Cash = i32;

const MAX_SEATS: usize = 8;

/// The game `monopoly`, with its bots.
pub fn monopoly() -> Definition<Monopoly> {
    let game = Definition::new("monopoly", 2..=MAX_SEATS).default_seats(4);
    bots::add_to(game.fixed("edition", "classic"))
}

/// The game `clawpoly`, with its bots.
pub fn clawpoly() -> Definition<Monopoly> {
    bots::add_to(Definition::new("clawpoly", 4..=4).fixed("edition", "clawpoly"))
}
