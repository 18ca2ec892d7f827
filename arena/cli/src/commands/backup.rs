//! `arena backup`

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use arena_store::Store;
use arena_store::folder::{DATABASE, create_private_file};
use clap::Args;

use crate::Context;
use crate::terminal::note;

/// Copy the store to one file, even while a server or a tournament is using it
#[derive(Args)]
#[command(after_help = "Example, with the way to restore it:
  arena backup monday.db
  mkdir restored && cp monday.db restored/arena.db && arena serve --data restored")]
pub(crate) struct Backup {
    /// The copy, which must not exist yet
    #[arg(value_name = "FILE")]
    file: PathBuf,
}

impl Backup {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let folder = context.data_folder()?;
        ensure!(folder.join(DATABASE).exists(), "there is no store in {}", folder.display());
        context.check_outputs(&[("the copy", Some(&self.file))], &[])?;
        let failed = || format!("{} cannot be written", self.file.display());
        create_private_file(&self.file).with_context(failed)?;
        // Half a copy could be mistaken for a whole one.
        let remove = |_: &_| drop(std::fs::remove_file(&self.file));
        Store::back_up(&folder, &self.file).inspect_err(remove).with_context(failed)?;
        note(&format!(
            "The store in {} is copied to {}. To restore it, make that the {DATABASE} of an empty folder.",
            folder.display(),
            self.file.display()
        ));
        Ok(())
    }
}
