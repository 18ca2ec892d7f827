//! Monopoly and Clawpoly: one engine, two presets.
//!
//! A match is a public `State` and the secret `Luck` of its dice and decks. Views and bots get only
//! the first. Each chapter of the rule book is a module that adds its methods to those two.

mod action;
mod analysis;
mod auction;
mod board;
mod bots;
mod building;
mod cards;
mod config;
mod debt;
mod decision;
mod deck;
mod encoding;
mod event;
mod game;
mod jail;
mod luck;
mod managing;
mod mortgage;
mod movement;
mod rebuild;
mod rent;
mod space;
mod standings;
mod state;
mod table;
#[cfg(test)]
mod tests;
mod text_view;
mod trade;
mod view;
mod view_json;
mod witness;
mod words;

use arena_core::{Definition, Stakes};

pub use action::{Action, Offer, Operation, Terms};
pub use board::Deck;
pub use config::{Cash, Config, Edition};
pub use event::{Assets, CashChanges, Ending, Event, Finish, JailCause, Place, Release};
pub use luck::Roll;
pub use space::{Space, SpaceSet};
pub use table::Monopoly;
pub use view::View;

/// The game `monopoly`, with its bots.
pub fn monopoly() -> Definition<Monopoly> {
    let game = Definition::new("monopoly", 2..=config::MAX_SEATS).default_seats(4);
    complete(game.fixed("edition", "classic"), &analysis::CLASSIC_WEIGHTS)
}

/// The game `clawpoly`, with its bots.
pub fn clawpoly() -> Definition<Monopoly> {
    let game = Definition::new("clawpoly", 4..=4).stakes(Stakes::new("HP", 10));
    complete(game.fixed("edition", "clawpoly"), &analysis::CLAWPOLY_WEIGHTS)
}

fn complete(game: Definition<Monopoly>, luck_weights: &'static [f64]) -> Definition<Monopoly> {
    const PROPERTY: &[&str] = &[
        "opening_deal",
        "property_purchased",
        "auction_won",
        "trade_accepted",
        "hotel_built",
        "player_bankrupt",
    ];
    const HABITS: &[&str] =
        &["property_declined", "auction_won", "trade_proposed", "trade_accepted", "trade_rejected"];
    const PRESSURE: &[&str] = &["debt_opened", "player_bankrupt"];
    bots::add_to(game)
        .analyst::<analysis::MonopolyAnalyst>(luck_weights)
        .added_setting("raise_cash", false)
        .drawing(&[
            ("drawing.js", include_str!("../drawing/drawing.js")),
            ("drawing.css", include_str!("../drawing/drawing.css")),
            ("board.js", include_str!("../drawing/board.js")),
            ("trade.js", include_str!("../drawing/trade.js")),
        ])
        .perfect_information()
        .rebuild(rebuild::rebuild)
        .witness::<witness::MonopolyWitness>()
        .encoding(encoding::VERSION, encoding::MonopolyEncoding::new)
        .text_view(text_view::text_view)
        .model_default("max_turns", 80)
        .habits(HABITS)
        .memorable("trade_accepted", &[])
        .memorable("auction_won", &[])
        .highlights("property_changes", PROPERTY)
        .highlights("cash_pressure", PRESSURE)
}
