//! `arena list`

use std::io::{self, Write};

use anyhow::Result;
use arena_referee::Summary;
use arena_store::{Damage, TournamentFilter};
use arena_tournament::TournamentRow;
use clap::{Args, ValueEnum};
use uuid::Uuid;

use super::play::result_json;
use crate::Context;
use crate::terminal::{note, print_json, table, to_the_minute};

/// List stored matches or tournaments, newest first
#[derive(Args)]
#[command(after_help = "Examples:
  arena list tournaments
  arena list matches --tournament ID --json")]
pub(crate) struct List {
    what: Listing,

    /// List only the matches of this tournament
    #[arg(long, value_name = "ID")]
    tournament: Option<Uuid>,

    /// List at most this many [default: 20, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Listing {
    Matches,
    Tournaments,
}

impl List {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let store = context.open_store()?;
        let limit = self.limit.unwrap_or(if self.json { u32::MAX } else { 20 });
        let (text, count) = match self.what {
            Listing::Matches => {
                let matches = without_damaged(store.summaries(self.tournament, limit)?);
                if self.json {
                    return Ok(print_json(&matches.iter().map(result_json).collect::<Vec<_>>())?);
                }
                (
                    table(
                        &["Match", "Started", "Game", "Agents, best first"],
                        matches.iter().map(match_row),
                    ),
                    matches.len(),
                )
            }
            Listing::Tournaments => {
                let stored = without_damaged(
                    store
                        .tournaments(&TournamentFilter { limit, ..TournamentFilter::default() })?,
                );
                let tournaments: Vec<_> = stored.into_iter().map(TournamentRow::from).collect();
                if self.json {
                    return Ok(print_json(&tournaments)?);
                }
                let rows = tournaments.iter().map(tournament_row);
                (
                    table(&["Tournament", "Started", ">Matches", "State", "Games", "First"], rows),
                    tournaments.len(),
                )
            }
        };
        if count == 0 {
            note(match self.tournament {
                Some(_) => "No match is stored under that id; see `arena list tournaments`.",
                None => "There are none yet. `arena play` and `arena tournament` store theirs.",
            });
            return Ok(());
        }
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

/// Names each damaged row, and returns the others.
fn without_damaged<T>(rows: Vec<Result<T, Damage>>) -> Vec<T> {
    let name = |damage: &Damage| {
        note(&format!("Left out: {damage}. `arena delete {}` removes it.", damage.id))
    };
    rows.into_iter().filter_map(|row| row.inspect_err(name).ok()).collect()
}

fn match_row(summary: &Summary) -> [String; 4] {
    let mut seats: Vec<_> = summary.header.seats.iter().zip(&summary.result.standings).collect();
    seats.sort_by_key(|(_, standing)| standing.rank);
    let agents: Vec<_> = seats.iter().map(|(seat, _)| seat.agent.as_str()).collect();
    [
        summary.header.match_id.to_string(),
        to_the_minute(&arena_referee::rfc3339(summary.header.started_at)),
        summary.header.game.clone(),
        agents.join(", "),
    ]
}

fn tournament_row(row: &TournamentRow) -> [String; 6] {
    let state = if row.finished { "finished" } else { "unfinished" };
    [
        row.tournament_id.clone(),
        to_the_minute(&row.started_at),
        row.matches.to_string(),
        state.into(),
        row.games.join(", "),
        row.first.clone().unwrap_or_default(),
    ]
}
