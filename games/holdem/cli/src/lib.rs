//! `arena holdem`: hand histories in the PHH format.

#![doc(hidden)]

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use arena_cli::{Commands, Context, Switch, printable};
use arena_holdem::phh::{self, Amount, Hand, Played};
use clap::Subcommand;
use serde_json::{Value, json};

/// The flag of the setting `all_in_equity`, for [`arena_cli::Cli::switch`].
pub const ALL_IN_EQUITY: Switch = Switch {
    key: "all_in_equity",
    flag: "all-in-equity",
    help: "In Hold'em, take out only the luck of all-in run-outs, which needs no fitted weights",
};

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
    /// Print the hands of a match or a tournament as a .phhs file, with every card face up
    #[command(after_help = "Example:
  arena holdem export match.json > hands.phhs")]
    Export {
        /// A record file, or the id of a stored match or tournament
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
    let mut problems = Vec::new();
    let mut played = 0;
    let mut failed = 0;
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
        failed += hands.iter().filter(|hand| hand.played.is_err()).count();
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
    match &hand.played {
        Ok(Played { stacks, unfinished: None, .. }) => line["finishing_stacks"] = json!(stacks),
        Ok(Played { stacks, unfinished: Some(why), pot, .. }) => {
            line["unfinished"] = json!(why);
            line["stacks"] = json!(stacks);
            line["pot"] = json!(pot);
        }
        Err(error) => line["error"] = json!(error),
    }
    if let Some(played) = hand.played.as_ref().ok().filter(|played| played.stacks.contains(&None)) {
        line["gains"] = json!(played.gains);
    }
    if let Some(file) = file {
        line["file"] = json!(file.to_string_lossy());
    }
    line
}

fn in_words(file: Option<&Path>, hand: &Hand) -> String {
    let result = match &hand.played {
        Ok(played) => stacks_in_words(played, hand.recorded_stacks.as_deref()),
        Err(error) => format!("error: {error}"),
    };
    let file = file.map(|file| format!("{}, ", file.display())).unwrap_or_default();
    format!("{file}hand {}: {result}", hand.name)
}

/// A stack that is not known is shown as `?` and its change, such as `?+4.5`.
fn stacks_in_words(played: &Played, recorded: Option<&[f64]>) -> String {
    let word = |(stack, gain): (&Option<Amount>, &Amount)| match stack {
        Some(stack) => stack.to_string(),
        None => format!("?{:+}", gain.to_f64()),
    };
    let stacks = played.stacks.iter().zip(&played.gains).map(word).collect::<Vec<_>>().join(" ");
    let as_written = |stack: &Option<Amount>| stack.map_or(f64::INFINITY, Amount::to_f64);
    let differs =
        |recorded: &&[f64]| !played.stacks.iter().map(as_written).eq(recorded.iter().copied());
    match (&played.unfinished, recorded.filter(differs)) {
        (Some(why), _) => format!("{stacks} and {} in the pot ({why})", played.pot),
        (None, Some(recorded)) => {
            let recorded: Vec<_> = recorded.iter().map(f64::to_string).collect();
            format!("{stacks} (the file says {})", recorded.join(" "))
        }
        (None, None) => stacks,
    }
}

fn export(context: &Context, source: &str) -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    let mut hands = 0;
    for played in context.load_matches(source, Some("texas_holdem"))? {
        let played = played?;
        let game = played.game();
        ensure!(game == "texas_holdem", "that is a match of {game}, not texas_holdem");
        for hand in phh::export_hands(&played.config()?, &played.names(), &played.events()?) {
            hands += 1;
            write!(out, "{}[{hands}]\n{hand}", if hands > 1 { "\n" } else { "" })?;
        }
    }
    ensure!(hands > 0, "it has no hand of texas_holdem");
    Ok(out.flush()?)
}
