//! The `arena` command line, for any set of games.
//!
//! Results go to stdout, and progress and errors to stderr. The exit code is 0 on success, 1 on
//! failure and 2 on wrong usage.

mod command_line;
mod commands;
mod context;
mod credentials;
mod outputs;
mod play_by_play;
mod remote;
mod signals;
mod switches;
mod terminal;
mod usage;

pub use command_line::Cli;
#[doc(hidden)]
pub use {
    commands::listening_address,
    context::{Commands, Context, RecordedMatch},
    signals::until_interrupted,
    switches::Switch,
    terminal::{note, printable},
    usage::wrong_usage,
};
