//! `arena replay`

use std::io::{self, BufWriter, Write};

use anyhow::{Context as _, Result};
use arena_runtime::replay::verify;
use clap::Args;

use crate::Context;
use crate::play_by_play::{PlayByPlay, write_ending};
use crate::terminal::print_json;

/// Show a finished match, or check it against the rules
#[derive(Args)]
pub(crate) struct Replay {
    /// A record file, or the id of a stored match
    #[arg(value_name = "FILE|ID")]
    source: String,

    /// Play the moves again from the seed, and fail unless every event and the result agree
    #[arg(long)]
    verify: bool,

    /// Show the agents' thoughts too
    #[arg(long)]
    thoughts: bool,

    /// Print the whole record, which can be saved as a record file
    #[arg(long, conflicts_with = "verify")]
    json: bool,
}

impl Replay {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let record = context.load_match(&self.source)?.0;
        if self.json {
            return Ok(print_json(&record)?);
        }
        let mut out = BufWriter::new(io::stdout());
        if self.verify {
            let verified = verify(&context.registry, &record);
            let actions = verified.with_context(|| format!("{} does not verify", self.source))?;
            writeln!(
                out,
                "Verified: the seed and the {actions} moves give the recorded events and result."
            )?;
        } else {
            let game = context.registry.get(&record.summary.game).ok().cloned();
            let mut story = PlayByPlay::new(game, record.summary.names(), self.thoughts);
            record.log.iter().try_for_each(|line| story.write(&mut out, line))?;
            write_ending(&mut out, &record, usize::MAX)?;
        }
        Ok(out.flush()?)
    }
}
