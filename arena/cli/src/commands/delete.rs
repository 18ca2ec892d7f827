//! `arena delete`

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use arena_store::{Deleted, Deletion};
use bytesize::ByteSize;
use clap::{ArgGroup, Args};
use uuid::Uuid;

use crate::terminal::note;
use crate::{Context, wrong_usage};

/// Delete stored matches and tournaments, and free their space. Ratings and balances stand
#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true), after_help = "Examples:
  arena delete ID
  arena delete --older-than 90days --dry-run")]
pub(crate) struct Delete {
    /// A match, or a tournament with all its matches
    #[arg(value_name = "ID", group = "what")]
    ids: Vec<Uuid>,

    /// Delete all that is older than this, such as 90days, and not in play. A tournament is as old as its
    /// latest match
    #[arg(long, value_name = "AGE", value_parser = age, group = "what")]
    older_than: Option<Duration>,

    /// Say how much would be deleted, and delete nothing
    #[arg(long)]
    dry_run: bool,
}

/// Whoever means months by `3m` would otherwise delete nearly everything.
fn age(text: &str) -> Result<Duration, String> {
    if text.trim_end().ends_with('m') {
        return Err("write months or minutes in full, such as 3months".into());
    }
    humantime::parse_duration(text).map_err(|_| "write an age such as 12hours or 90days".into())
}

impl Delete {
    pub(super) fn run(mut self, context: &Context) -> Result<()> {
        let store = context.open_store()?;
        let cutoff = |age| SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH);
        let mut deletion = match self.older_than {
            Some(age) => store.choose_older_than(cutoff(age))?,
            None => Deletion::default(),
        };
        self.ids.sort();
        self.ids.dedup();
        for id in self.ids {
            let chosen = store.choose_by_id(id, &mut deletion)?;
            chosen.map_err(|why| wrong_usage(format!("{why}; nothing was deleted")))?;
        }
        let Deleted { tournaments, matches } = store.count(&deletion)?;
        let amounts = format!("matches: {matches}, tournaments: {tournaments}");
        if self.dry_run {
            return Ok(writeln!(io::stdout(), "Would delete {amounts}.")?);
        }
        store.delete(&deletion)?;
        writeln!(io::stdout(), "Deleted {amounts}.")?;
        match store.free_space()? {
            Some(bytes) => writeln!(io::stdout(), "The store is {} smaller.", ByteSize(bytes))?,
            None => note(
                "Later matches will reuse the space. To shrink this store's file, run the command once \
                 with the server stopped.",
            ),
        }
        Ok(())
    }
}
