//! `arena holdem`: hand histories in the PHH format.

#![doc(hidden)]

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use arena_cli::{Commands, Context, printable};
use arena_holdem::phh::{self, Hand};
use clap::Subcommand;
use serde_json::{Value, json};

/// The `holdem` subcommand, for [`arena_cli::Cli::commands`].
#[derive(Subcommand)]
#[non_exhaustive]
pub enum Holdem {
    /// Read and write Hold'em hand histories in the PHH format
    #[command(subcommand)]
    #[doc(hidden)]
    Holdem(Command),
}

#[doc(hidden)]
#[derive(Subcommand)]
pub enum Command {
    /// Play hand histories through the rules, and print each hand's finishing stacks
    #[command(after_help = "Example:
  arena holdem replay hands.phhs --json")]
    Replay {
        /// Files of one hand (.phh) or of many (.phhs)
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,

        /// Print a line of JSON per hand
        #[arg(long)]
        json: bool,
    },
    /// Print the hands of a match as a .phhs file, with every card face up
    #[command(after_help = "Example:
  arena holdem export match.json > hands.phhs")]
    Export {
        /// A record file, or the id of a stored match
        #[arg(value_name = "FILE|ID")]
        source: String,
    },
}

impl Commands for Holdem {
    fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Holdem(Command::Replay { files, json }) => replay(context, &files, json),
            Self::Holdem(Command::Export { source }) => export(context, &source),
        }
    }
}

/// A bad hand or file does not stop the others from being played.
fn replay(context: &Context, files: &[PathBuf], json: bool) -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    let (mut problems, mut played, mut failed) = (Vec::new(), 0, 0);
    for path in files {
        let read = |text: String| {
            let hint =
                if text.starts_with('{') { " (`arena holdem export` takes records)" } else { "" };
            phh::read(&text).with_context(|| format!("{} is not PHH{hint}", path.display()))
        };
        let hands = context.read_text(path).and_then(read).unwrap_or_else(|error| {
            problems.push(format!("{error:#}"));
            Vec::new()
        });
        for hand in &hands {
            let file = (files.len() > 1).then_some(path.as_path());
            writeln!(
                out,
                "{}",
                if json {
                    as_json(file, hand).to_string()
                } else {
                    printable(&in_words(file, hand))
                }
            )?;
        }
        played += hands.len();
        failed += hands.iter().filter(|hand| hand.finishing_stacks.is_err()).count();
    }
    out.flush()?;
    problems
        .extend((failed > 0).then(|| format!("{failed} of {played} hands could not be played")));
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok(())
}

fn as_json(file: Option<&Path>, hand: &Hand) -> Value {
    let mut line =
        json!({"hand": hand.name.parse::<u64>().map_or_else(|_| json!(hand.name), Value::from)});
    match &hand.finishing_stacks {
        Ok(stacks) => line["finishing_stacks"] = json!(stacks),
        Err(error) => line["error"] = json!(error),
    }
    if let Some(file) = file {
        line["file"] = json!(file.to_string_lossy());
    }
    line
}

fn in_words(file: Option<&Path>, hand: &Hand) -> String {
    let list = |stacks: &[f64]| stacks.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    let result = match &hand.finishing_stacks {
        Ok(stacks) => {
            let stacks: Vec<_> = stacks.iter().map(|&chips| chips as f64).collect();
            match hand.recorded_stacks.as_ref().filter(|recorded| **recorded != stacks) {
                Some(recorded) => format!("{} (the file says {})", list(&stacks), list(recorded)),
                None => list(&stacks),
            }
        }
        Err(error) => format!("error: {error}"),
    };
    let file = file.map(|file| format!("{}, ", file.display())).unwrap_or_default();
    format!("{file}hand {}: {result}", hand.name)
}

fn export(context: &Context, source: &str) -> Result<()> {
    let played = context.load_match(source)?;
    ensure!(
        played.game() == "texas_holdem",
        "that is a match of {}, not texas_holdem",
        played.game()
    );
    Ok(write!(
        io::stdout(),
        "{}",
        phh::export(&played.config()?, &played.names(), &played.events()?)
    )?)
}
