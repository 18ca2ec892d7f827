//! Each game's ratings and leaderboard.

use std::collections::BTreeMap;

use arena_core::{SeatSet, Setup};
use arena_runtime::record::Summary;
use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{Id, Result, Sql};
use crate::lobby::Rating;

/// An agent's rated matches of one game.
#[derive(Serialize, JsonSchema)]
pub(crate) struct LeaderboardRow {
    pub(crate) game: String,
    pub(crate) agent_id: Uuid,
    agent: String,
    /// On an Elo scale, from 1500.
    pub(crate) rating: f64,
    /// The low end of a 95% interval for the rating.
    low: f64,
    /// Its high end.
    high: f64,
    pub(crate) matches: u32,
    /// First places, shared ones too.
    pub(crate) wins: u32,
    /// The first places that were shared.
    pub(crate) draws: u32,
    /// The game's own measure, such as win share or big blinds per 100 hands.
    score: f64,
    /// How many different agents it has met. A rating from few says little.
    opponents: u32,
    faults: u32,
    /// Its play money, in a game with stakes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) balance: Option<i64>,
}

pub(crate) fn rating(db: &Connection, game: &str, agent: Uuid) -> Result<Rating> {
    let sql = "SELECT rating, deviation FROM ratings WHERE game = ? AND agent = ?";
    let stored = db.rows(sql, params![game, Id(agent)])?.pop();
    Ok(stored.map_or(Rating::UNKNOWN, |(mean, deviation)| Rating { mean, deviation }))
}

/// Counts a rated match, whose seats `agents` took.
pub(super) fn rate(
    db: &Connection,
    setup: &Setup,
    summary: &Summary,
    agents: &[Uuid],
) -> Result<()> {
    let (game, outcome) = (&summary.game, &summary.result);
    let before = agents.iter().map(|&agent| rating(db, game, agent)).collect::<Result<Vec<_>>>()?;
    let ranks: Vec<_> = outcome.standings.iter().map(|standing| standing.rank).collect();
    let after = Rating::after_match(&before, &ranks);
    for (seat, &agent) in SeatSet::all(agents.len()).iter().zip(agents) {
        let Rating { mean, deviation } = after[seat.index()];
        let won = ranks[seat.index()] == 1;
        let drew = won && outcome.winners().len() > 1;
        let faults = summary.seats[seat.index()].faults;
        let (total, weight) = setup.score(outcome, seat);
        db.run(
            "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET
                rating = ?3, deviation = ?4, matches = matches + 1, wins = wins + ?5, faults = faults + ?6,
                score_total = score_total + ?7, score_weight = score_weight + ?8, draws = draws + ?9",
            params![game, Id(agent), mean, deviation, won, faults, total, weight, drew],
        )?;
        db.run(
            "UPDATE seats SET rating = ?, deviation = ? WHERE agent = ? AND match_id = ?",
            params![mean, deviation, Id(agent), Id(summary.match_id)],
        )?;
        for &opponent in agents.iter().filter(|&&opponent| opponent != agent) {
            let sql = "INSERT OR IGNORE INTO opponents VALUES (?, ?, ?)";
            db.run(sql, params![game, Id(agent), Id(opponent)])?;
        }
    }
    Ok(())
}

/// By the low end of the interval, so that a lucky start tops nobody.
pub(crate) fn leaderboard(
    db: &Connection,
    game: &str,
    offset: u32,
    limit: u32,
) -> Result<Vec<LeaderboardRow>> {
    let page = format!(
        "SELECT * FROM ratings WHERE game = ? ORDER BY rating - {} * deviation DESC, agent LIMIT \
         ? OFFSET ?",
        Rating::Z_95
    );
    let mut rows = standings(db, &page, params![game, limit, offset])?;
    rows.sort_by(|a, b| b.low.total_cmp(&a.low).then(a.agent_id.cmp(&b.agent_id)));
    Ok(rows)
}

pub(crate) fn standing(db: &Connection, game: &str, agent: Uuid) -> Result<Option<LeaderboardRow>> {
    let one = "SELECT * FROM ratings WHERE game = ? AND agent = ?";
    Ok(standings(db, one, params![game, Id(agent)])?.pop())
}

fn standings(
    db: &Connection,
    ratings: &str,
    params: impl rusqlite::Params,
) -> Result<Vec<LeaderboardRow>> {
    let sql = format!(
        "SELECT game, agent, name, rating, deviation, matches, wins, draws, faults, coalesce(score_total / score_weight, 0.0),
                (SELECT count(*) FROM opponents WHERE (game, agent) = (chosen.game, chosen.agent))
         FROM ({ratings}) AS chosen JOIN agents ON agents.id = agent"
    );
    let standing = |(
        game,
        Id(agent_id),
        agent,
        mean,
        deviation,
        matches,
        wins,
        draws,
        faults,
        score,
        opponents,
    )| {
        let (rating, (low, high), balance) = (mean, Rating { mean, deviation }.interval(), None);
        LeaderboardRow {
            game,
            agent_id,
            agent,
            rating,
            low,
            high,
            matches,
            wins,
            draws,
            score,
            opponents,
            faults,
            balance,
        }
    };
    Ok(db.rows(&sql, params)?.into_iter().map(standing).collect())
}

/// An agent's rating after one match, with its 95% interval.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Rated {
    match_id: Uuid,
    rating: f64,
    low: f64,
    high: f64,
}

pub(crate) fn history(db: &Connection, agent: Uuid) -> Result<BTreeMap<String, Vec<Rated>>> {
    let sql = "SELECT game, match_id, rating, deviation FROM seats JOIN hosted ON id = match_id
               WHERE agent = ? AND rating IS NOT NULL ORDER BY match_id DESC LIMIT 1000";
    let mut history = BTreeMap::<_, Vec<_>>::new();
    for (game, Id(match_id), mean, deviation) in db.rows(sql, [Id(agent)])?.into_iter().rev() {
        let (low, high) = Rating { mean, deviation }.interval();
        history.entry(game).or_default().push(Rated { match_id, rating: mean, low, high });
    }
    Ok(history)
}
