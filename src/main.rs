//! The `arena` binary: the games, and the command line that plays them.

use std::process::ExitCode;

fn main() -> ExitCode {
    arena_cli::Cli::new()
        .game(arena_holdem::texas_holdem())
        .game(arena_monopoly::monopoly())
        .game(arena_monopoly::clawpoly())
        .game(arena_liars_dice::liars_dice())
        .extension(arena_monopoly_api::extension())
        .extension(arena_monopoly_board::extension())
        .switch(arena_holdem_cli::ALL_IN_EQUITY)
        .commands::<arena_holdem_cli::Holdem>()
        .commands::<arena_monopoly_board::Monop>()
        .run()
}
