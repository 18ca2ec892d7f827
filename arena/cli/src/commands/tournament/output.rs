//! A tournament's tables and files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use arena_pages::report;
use arena_tournament::{Figure, GameInfo, Results, Row, Standings};
use clap::Args;

use crate::Context;
use crate::terminal::{note, print_json, printable, table};

#[derive(Args)]
pub(crate) struct Output {
    /// Also write a page with plots, the head-to-head matrix and the costliest hands
    #[arg(long, value_name = "FILE.html")]
    pub(super) report: Option<PathBuf>,

    /// Also write the tables for a spreadsheet
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,

    /// Print the standings as JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Output {
    pub(crate) fn check_paths(&self, context: &Context, file: Option<&Path>) -> Result<()> {
        let outputs = [("--report", self.report.as_deref()), ("--csv", self.csv.as_deref())];
        context.check_outputs(&outputs, &[("the tournament file", file)])
    }

    pub(super) fn write_local(&self, context: &Context, results: &Results) -> Result<()> {
        let store = &context.open_store()?;
        let sources = report::Sources::new(store, &context.registry, report::Links::Commands);
        self.write(
            &results.standings,
            self.report.as_ref().map(|_| report::page(results, &sources)),
        )?;
        results.notes().iter().for_each(|sentence| note(sentence));
        Ok(())
    }

    /// One that fails does not keep the others from being written.
    pub(super) fn write(&self, standings: &Standings, page: Option<String>) -> Result<()> {
        let save = |path: &Path, bytes: &[u8]| {
            let again = format!("`arena tournament --show {}`", standings.tournament_id);
            std::fs::write(path, bytes).with_context(|| {
                format!("{} cannot be written; try another path with {again}", path.display())
            })
        };
        let page = self
            .report
            .as_deref()
            .zip(page)
            .map_or(Ok(()), |(path, page)| save(path, page.as_bytes()));
        let csv = self.csv.as_deref().map_or(Ok(()), |path| save(path, &standings.to_csv()));
        let shown = if self.json {
            print_json(standings)
        } else {
            write_standings(&mut io::stdout(), standings)
        };
        page.and(csv).and(shown.map_err(Into::into))
    }
}

fn write_standings(out: &mut impl Write, standings: &Standings) -> io::Result<()> {
    writeln!(out, "Tournament {}", standings.tournament_id)?;
    standings.seed.iter().try_for_each(|seed| writeln!(out, "Seed {seed}"))?;
    for (info, rows) in standings.tables() {
        let seats = if info.seats == 1 { "seat" } else { "seats" };
        write!(out, "\n{}: {} matches of {} {seats}", info.game, info.matches, info.seats)?;
        if info.capped > 0 {
            write!(out, ", {} ended by the turn limit", info.capped)?;
        }
        writeln!(out, "\n{}", ranking(Some(info), rows))?;
        if !info.is_payoff() && !info.by_seat.is_empty() {
            let seats: Vec<_> = info.by_seat.iter().map(|seat| info.score(seat.value)).collect();
            writeln!(out, "  Wins by seat: {}", seats.join(", "))?;
        }
        info.notes(rows).iter().try_for_each(|note| writeln!(out, "  {note}"))?;
    }
    if standings.games.len() > 1 && standings.overall.len() > 1 {
        writeln!(
            out,
            "\nOverall: one fit to all the games\n{}",
            ranking(None, &standings.overall)
        )?;
    }
    let is_provisional = standings.games.values().flatten().any(|row| row.provisional);
    writeln!(
        out,
        "\nBrackets hold the places that are still possible, and 95% intervals{}.",
        if is_provisional { "; ? marks one as provisional" } else { "" }
    )?;
    for row in standings.agents().filter(|row| !row.spend.is_nothing()) {
        writeln!(out, "{} used {}", printable(&row.agent), row.spend)?;
    }
    writeln!(out)?;
    standings.findings.iter().try_for_each(|finding| writeln!(out, "{}", printable(finding)))
}

fn ranking(game: Option<&GameInfo>, rows: &[Row]) -> String {
    let cells = |row: &Row| {
        let range = if row.best_place < row.worst_place {
            format!("[{}]", row.places())
        } else {
            String::new()
        };
        let mut cells = vec![
            (">#".to_owned(), row.place.to_string()),
            (String::new(), range),
            ("Agent".into(), row.label()),
        ];
        let mut add = |heading: &str, figure: Figure, format: &dyn Fn(f64) -> String| {
            let figure = Some(figure).filter(|_| row.blocks > 0);
            let mark = if row.provisional { "?" } else { "" };
            let interval = figure
                .and_then(Figure::interval)
                .map(|(low, high)| format!("[{}, {}]{mark}", format(low), format(high)));
            cells.push((
                format!(">{heading}"),
                figure.map_or("-".into(), |figure| format(figure.value)),
            ));
            cells.push((String::new(), interval.unwrap_or_default()));
        };
        match game {
            None => add("Rating", row.rating(), &|elo| format!("{elo:.0}")),
            Some(info) => {
                add(info.heading(), row.merit(), &|score| info.score(score));
                let if_played = |text: String| if row.blocks > 0 { text } else { "-".into() };
                if rows.iter().any(|row| row.without_luck.is_some()) {
                    cells.push((">With luck".into(), if_played(info.score(row.score))));
                }
                if !info.is_payoff() {
                    let place = row.mean_place.map_or(0.0, |place| place.value);
                    cells.push((">Place".into(), if_played(format!("{place:.2}"))));
                }
                if rows.iter().any(|row| row.cross_play.is_some()) {
                    cells.push((
                        ">Cross-play".into(),
                        row.cross_play.map_or("-".into(), |it| info.score(it.value)),
                    ));
                }
                for role in Row::roles(rows) {
                    let score =
                        row.by_role.get(role).map_or("-".into(), |&score| info.score(score));
                    cells.push((format!(">As {}", printable(role)), score));
                }
                cells.push((">Rating".into(), if_played(format!("{:.0}", row.rating))));
            }
        }
        cells.extend([
            (">Matches".into(), row.matches.to_string()),
            (">Faults".into(), row.faults.to_string()),
        ]);
        cells.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let headings = rows.first().map(|row| cells(row).0).unwrap_or_default();
    table(&headings, rows.iter().map(|row| cells(row).1))
}
