//! `arena site`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use arena_pages::static_site::{self, FOLDERS, Written};
use clap::Args;

use crate::terminal::note;
use crate::{Context, wrong_usage};

/// A folder that has this file is a site, and may be written over.
const MARKER: &str = ".arena-site";

/// Write the standings, each agent's page and replays of the notable matches, for any web host
#[derive(Args)]
#[command(
    after_help = "It reads the data folder, even while a server runs, and writes only what that shows to anyone.

Examples:
  arena site public --data contest"
)]
pub(crate) struct Site {
    /// A new or empty folder, or a site that is to be brought up to date
    folder: PathBuf,

    /// Only the tournaments of this season [default: all that are finished]
    #[arg(long, value_name = "NAME")]
    season: Option<String>,
}

impl Site {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let Self { folder, season } = self;
        let store = context.open_store()?;
        let is_free = fs::read_dir(&folder).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_free || folder.join(MARKER).exists(),
            wrong_usage(format!("{} has other files; name a new folder", folder.display()))
        );
        let write = || {
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(MARKER), "")?;
            FOLDERS
                .map(|name| folder.join(name))
                .iter()
                .filter(|old| old.exists())
                .try_for_each(fs::remove_dir_all)?;
            static_site::write(&store, &context.registry, season, &folder)
        };
        let Written { tournaments, agents, matches } =
            write().with_context(|| format!("{} cannot be written", folder.display()))?;
        note(&format!(
            "{} leads to {tournaments} tournaments, {agents} agents and {matches} replays.",
            folder.join("index.html").display()
        ));
        Ok(())
    }
}
