//! `arena monop track` follows a game of monop-irc and keeps `game-state.json` and a board page up
//! to date. The server offers its own matches in the same form.
//!
//! Messages come from a `channel`, go through the `tracker`, and end in `files`.

#![doc(hidden)]

mod channel;
mod command;
mod files;
mod fuzzing;
mod game;
mod game_state;
mod matches;
mod page;
mod progress;
mod session;
mod squares;
mod tracker;

pub use command::Monop;
pub use fuzzing::follow_lines;
pub use matches::extension;
