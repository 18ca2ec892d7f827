//! What Monopoly and Clawpoly add to the server: the frontend's REST and WebSocket API, and
//! ClawArena's dialect of the long polls.

#![doc(hidden)]

mod clawarena;
mod frontend;

use arena_server::Extension;

/// The routes, dialects and model aliases, for `arena_cli::Cli::extension`.
pub fn extension() -> Extension {
    Extension {
        routes: |api, config| frontend::add_routes(clawarena::add_routes(api), config),
        models: frontend::ALIASES,
        dialects: vec![("clawpoly", &clawarena::ClawArena), ("monopoly", &clawarena::ClawArena)],
    }
}
