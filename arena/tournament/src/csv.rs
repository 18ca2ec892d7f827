//! The tables of a tournament, for a spreadsheet.

use serde::Serialize;

use crate::{Row, Standings};

#[derive(Serialize)]
struct Line<'a> {
    game: &'a str,
    place: usize,
    agent: String,
    rating: f64,
    low: f64,
    high: f64,
    best_place: usize,
    worst_place: usize,
    measure: &'a str,
    score: f64,
    score_low: Option<f64>,
    score_high: Option<f64>,
    without_luck: Option<f64>,
    mean_place: Option<f64>,
    provisional: bool,
    blocks: u64,
    matches: u64,
    faults: u64,
    missed: u64,
    absent: bool,
    tokens: u64,
    usd: f64,
    without_luck_low: Option<f64>,
    without_luck_high: Option<f64>,
    status: Option<&'static str>,
}

impl Standings {
    /// A line for each agent overall, and then in each game.
    pub fn to_csv(&self) -> Vec<u8> {
        let games = self.tables().map(|(info, rows)| (&*info.game, &*info.measure, rows));
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (game, measure, rows) in
            [("overall", "comparisons won", &self.overall[..])].into_iter().chain(games)
        {
            rows.iter()
                .try_for_each(|row| writer.serialize(line(game, measure, row)))
                .expect("memory can be written");
        }
        writer.into_inner().expect("memory can be written")
    }
}

/// `text` as a cell that a spreadsheet will not run as a formula.
pub fn text_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{text}")
}

fn line<'a>(game: &'a str, measure: &'a str, row: &Row) -> Line<'a> {
    let Row {
        place, rating, low, high, best_place, worst_place, score, score_low, score_high, ..
    } = *row;
    let Row { provisional, blocks, matches, faults, missed, absent, spend, .. } = *row;
    Line {
        game,
        place,
        agent: text_cell(&row.agent),
        rating,
        low,
        high,
        best_place,
        worst_place,
        measure,
        score,
        score_low,
        score_high,
        without_luck: row.without_luck.map(|figure| figure.value),
        mean_place: row.mean_place.map(|figure| figure.value),
        provisional,
        blocks,
        matches,
        faults,
        missed,
        absent,
        tokens: spend.tokens(),
        usd: spend.usd,
        without_luck_low: row.without_luck.and_then(|figure| figure.low),
        without_luck_high: row.without_luck.and_then(|figure| figure.high),
        status: row.status(),
    }
}
