//! A tournament's tables.

use std::io::{self, Write};

use arena_runtime::tournament::{Estimate, Row, Standings};

use crate::terminal::{printable, table};

pub(crate) fn write_standings(out: &mut impl Write, standings: &Standings) -> io::Result<()> {
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    for game in &standings.games {
        let capped = if game.capped > 0 {
            format!(", {} ended by the turn limit", game.capped)
        } else {
            String::new()
        };
        writeln!(out, "{}: {} matches of {} seats{capped}", game.game, game.matches, game.seats)?;
        if game.rows.len() < game.seats {
            writeln!(out, "House bots took the spare seats, and the rest of the winnings.")?;
        }
        let ranking = match game.payoff_label {
            Some(label) => ranking(label, &game.rows, |rate| format!("{rate:+.1}")),
            None => ranking("Wins", &game.rows, percent),
        };
        writeln!(out, "{ranking}\n")?;
    }
    if standings.games.len() > 1 {
        writeln!(
            out,
            "Overall: opponents outscored block by block, averaged over the games played"
        )?;
        writeln!(out, "{}\n", ranking("Outscored", &standings.overall, percent))?;
    }
    for row in standings.overall.iter().filter(|row| !row.spend.is_nothing()) {
        writeln!(out, "{} used {}", printable(&row.agent), row.spend)?;
    }
    writeln!(out, "Tournament {}\nSeed {}", standings.tournament_id, standings.seed)
}

fn ranking(measure: &str, rows: &[Row], format_score: impl Fn(f64) -> String) -> String {
    let cells = rows.iter().map(|row| {
        let place = 1 + rows.iter().filter(|other| other.score > row.score).count();
        [
            place.to_string(),
            row.agent.clone(),
            format_score(row.score),
            row.matches.to_string(),
            row.faults.to_string(),
        ]
    });
    table([">#", "Agent", &format!(">{measure}"), ">Matches", ">Faults"], cells)
}

pub(crate) fn write_estimate(out: &mut impl Write, estimate: &Estimate) -> io::Result<()> {
    writeln!(out, "{} matches would be played.", estimate.matches)?;
    for model in &estimate.models {
        writeln!(out, "{} would use about {}", printable(&model.agent), model.spend)?;
    }
    if !estimate.models.is_empty() {
        writeln!(
            out,
            "That is if they play like the house bot, without reasoning tokens, retries or caching."
        )?;
    }
    Ok(())
}
