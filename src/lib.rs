//! The games of the `arena` command and of the Python package.

/// The command line, with every game of this repository.
pub fn cli() -> arena_cli::Cli {
    arena_cli::Cli::new()
        .game(arena_holdem::texas_holdem())
        .game(arena_monopoly::monopoly())
        .game(arena_monopoly::clawpoly())
        .game(arena_liars_dice::liars_dice())
        .catalogue("openspiel", "arena.catalogues.openspiel")
        .catalogue("textarena", "arena.catalogues.textarena")
        .extension(arena_monopoly_api::extension())
        .extension(arena_monopoly_board::extension())
        .switch(arena_holdem_cli::ALL_IN_EQUITY)
        .commands::<arena_holdem_cli::Holdem>()
        .commands::<arena_monopoly_board::Monop>()
}
