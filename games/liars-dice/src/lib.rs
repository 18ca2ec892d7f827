//! Liar's Dice for 2 to 6 seats: the game to read first.
//!
//! `game` is the rules, and `config` its settings. `action`, `view` and `event` are what agents send and are sent, and their
//! doc comments become the published schemas. `words` is for people and models, `bots` play, and
//! `analysis` counts figures for a tournament's report. `encoding` and `witness` serve training and search.

mod action;
mod analysis;
mod bots;
mod config;
mod encoding;
mod event;
mod game;
mod view;
mod witness;
mod words;

use arena_core::Definition;
use serde::Deserialize;

pub use action::{Action, Bid, Offer};
pub use config::Config;
pub use event::Event;
pub use game::LiarsDice;
pub use view::View;

/// The game `liars_dice`, with its bots. Tournaments play it heads-up and score the share of wins.
pub fn liars_dice() -> Definition<LiarsDice> {
    Definition::new("liars_dice", 2..=config::MAX_SEATS)
        .bot("house", bots::House)
        .bot("honest", bots::honest)
        .bot("hopeful", bots::hopeful)
        .analyst::<analysis::DiceAnalyst>(&[])
        .portable_bots()
        .encoding(encoding::VERSION, encoding::DiceEncoding::new)
        .witness::<witness::DiceWitness>()
        .text_view(|state| words::describe(&View::deserialize(state).ok()?))
        .habits(&["bid", "challenge"])
        .memorable("challenge", &[])
        .highlights("challenges", &["challenge"])
        .drawing(&[
            ("drawing.js", include_str!("../drawing/drawing.js")),
            ("drawing.css", include_str!("../drawing/drawing.css")),
        ])
}
