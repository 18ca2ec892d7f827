//! Options that `play` and `tournament` share.

use arena_core::Seed;
use arena_runtime::agent::Timeout;
use arena_runtime::play::OnFault;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;

#[derive(Args)]
pub(super) struct MatchOptions {
    /// Repeat a run: a number, or the seed that it printed [default: secret and random]
    #[arg(long)]
    pub(super) seed: Option<Seed>,

    /// The time for a move, such as 500ms, or `none` for a debugger [default: 2s, or 60s for a webhook]
    #[arg(long, value_name = "TIME")]
    pub(super) timeout: Option<Timeout>,

    /// The time that a program may take to start, on top of its first move [default: 5s]
    #[arg(long, value_name = "TIME")]
    pub(super) startup: Option<Timeout>,

    /// What is played for an agent that fails to move: the game's default action, or a random one
    #[arg(long, value_name = "ACTION", value_parser = on_fault())]
    pub(super) on_fault: Option<OnFault>,
}

fn on_fault() -> impl TypedValueParser<Value = OnFault> {
    let choose = |word: String| if word == "random" { OnFault::Random } else { OnFault::Default };
    PossibleValuesParser::new(["default", "random"]).map(choose)
}

/// Reads `KEY=VALUE`. The value is JSON if it can be, and otherwise a string.
pub(super) fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    let json = value.parse().or_else(|_| value.to_lowercase().parse());
    Ok((key.trim().to_lowercase(), json.unwrap_or_else(|_| value.trim().into())))
}
