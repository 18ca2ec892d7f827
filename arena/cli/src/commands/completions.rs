//! `arena completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

use crate::Context;

/// Print a script with which a shell completes commands and flags
#[derive(Args)]
#[command(after_help = "Examples:
  source <(arena completions bash)
  arena completions fish > ~/.config/fish/completions/arena.fish")]
pub(crate) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        // The generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut context.command.clone(), "arena", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
