//! `arena._native`: the engine and the command line, for the package in `python/arena`.
//!
//! Views, actions and settings cross as JSON text. What users call, and its documentation, is in Python.

mod batch;
mod errors;
mod exclusive;
mod game;
mod table;
mod text_match;
mod witness;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use arena_programs::WardenCommand;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        batch::Batch,
        game::{Game, add_plugin, describe, game_names},
        table::Table,
        text_match::TextMatch,
        witness::Witness,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `arena` command, and returns its exit code.
    #[pyfunction]
    fn run_command(
        py: Python<'_>,
        words: Vec<OsString>,
        python: PathBuf,
        warden_arguments: Vec<OsString>,
    ) -> u8 {
        py.detach(|| {
            arena::cli().run_with(words, Some(WardenCommand::Interpreter(python, warden_arguments)))
        })
    }

    #[pyfunction]
    fn serve_as_warden() {
        arena_programs::serve_as_warden()
    }
}
