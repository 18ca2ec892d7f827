//! What Monopoly and Clawpoly add to the server: ClawArena's dialect of the long-poll API.

mod clawarena;

use arena_server::Extension;

/// The routes and dialects, for `arena_cli::Cli::extension`.
pub fn extension() -> Extension {
    Extension {
        routes: clawarena::add_routes,
        dialects: vec![("clawpoly", &clawarena::ClawArena), ("monopoly", &clawarena::ClawArena)],
    }
}
