//! What `--dry-run` prints.

use std::io::{self, Write};
use std::time::Duration;

use arena_referee::{Spend, dollars};
use arena_tournament::{Estimate, SECONDS_PER_CALL};
use indicatif::HumanDuration;

use crate::terminal::table;

pub(super) fn write(out: &mut impl Write, estimate: &Estimate) -> io::Result<()> {
    estimate.outlook.iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    if estimate.models.is_empty() {
        return writeln!(out, "Up to {} matches would be played, by no model.", estimate.matches);
    }
    let row = |name: &str, matches: Option<u64>, spend: Spend| {
        vec![
            name.to_owned(),
            matches.map(|matches| matches.to_string()).unwrap_or_default(),
            spend.calls.to_string(),
            spend.tokens().to_string(),
            if spend.usd > 0.0 { dollars(spend.usd) } else { "-".into() },
        ]
    };
    let games = estimate.games.iter().map(|game| row(&game.game, Some(game.matches), game.spend));
    let total = row("Total", Some(estimate.matches), estimate.spend);
    let models = estimate.models.iter().map(|model| row(&model.agent, None, model.spend));
    let headings = ["At most", ">Matches", ">Calls", ">Tokens", ">Cost"].map(String::from);
    writeln!(out, "\n{}\n", table(&headings, games.chain(models).chain([total])))?;
    writeln!(
        out,
        "At {SECONDS_PER_CALL} s a call, that takes about {}.\nThe figures hold if the models play like the house \
         bot, without reasoning tokens, retries or caching.",
        HumanDuration(Duration::from_secs(estimate.seconds))
    )
}
