//! Each game's ratings and leaderboard.

use std::collections::BTreeMap;

use arena_core::{Seat, SeatSet};
use arena_referee::{SeatRecord, Summary};
use arena_stats::Glicko;
use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Store;
use crate::error::Result;
use crate::sql::{Id, Sql};

/// An agent's rated matches of one game.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LeaderboardRow {
    pub game: String,
    pub agent_id: Uuid,
    pub agent: String,
    /// The hand-in that played them, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// On an Elo scale, from 1500.
    pub rating: f64,
    /// The low end of a 95% interval for the rating.
    pub low: f64,
    /// Its high end.
    pub high: f64,
    pub matches: u32,
    /// First places, shared ones too.
    pub wins: u32,
    /// The first places that were shared.
    pub draws: u32,
    /// The game's own measure, such as win share or big blinds per 100 hands.
    score: f64,
    /// The score with luck taken out, which is steadier. In a game that counts no luck it is the same.
    without_luck: f64,
    /// How many different agents it has met. A rating from few says little.
    opponents: u32,
    faults: u32,
    /// Its play money, in a game with stakes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance: Option<i64>,
}

/// One seat's result in a game's measure, which is `total / weight`.
#[derive(Clone, Copy)]
pub struct Score {
    pub total: f64,
    /// How much of the total was luck.
    pub luck: f64,
    pub weight: f64,
}

/// An agent's rating after one match, with its 95% interval.
#[derive(Serialize, JsonSchema)]
pub struct RatedMatch {
    match_id: Uuid,
    rating: f64,
    low: f64,
    high: f64,
}

const MATCHES_AT_THE_MEAN: u32 = 10;

impl Store {
    pub fn rating(&self, game: &str, agent: Uuid, version: Option<u32>) -> Result<Glicko> {
        let sql =
            "SELECT rating, deviation FROM ratings WHERE game = ? AND agent = ? AND version = ?";
        let stored = self.db.rows(sql, params![game, Id(agent), version.unwrap_or(0)])?.pop();
        Ok(stored.map_or(Glicko::UNKNOWN, |(mean, deviation)| Glicko { mean, deviation }))
    }

    /// Counts a rated match. `scores` has one for each seat.
    pub(crate) fn rate(&self, summary: &Summary, scores: &[Score]) -> Result<()> {
        let Summary { header, result: outcome, .. } = summary;
        let game = &header.game;
        let agents = &header.agent_ids();
        let before = agents
            .iter()
            .zip(&header.seats)
            .map(|(&agent, seat)| self.rating(game, agent, seat.submission));
        let before = before.collect::<Result<Vec<_>>>()?;
        let ranks: Vec<_> = outcome.standings.iter().map(|standing| standing.rank).collect();
        let after = Glicko::after_match(&before, &ranks, |a, b| {
            outcome.are_opponents(Seat::new(a), Seat::new(b))
        });
        for (seat, &agent) in SeatSet::all(agents.len()).iter().zip(agents) {
            let Glicko { mean, deviation } = after[seat.index()];
            let won = outcome.has_won(seat);
            let drew = won && outcome.winning_sides() > 1;
            let SeatRecord { faults, submission, .. } = header.seats[seat.index()];
            let Score { total, luck, weight } = scores[seat.index()];
            self.db.run(
            "INSERT INTO ratings SELECT ?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8, ?9, ?10, ?11, status = 'playing' AND active_version = ?11
             FROM agents WHERE id = ?2 ON CONFLICT DO UPDATE SET
                rating = ?3, deviation = ?4, matches = matches + 1, wins = wins + ?5, faults = faults + ?6,
                score_total = score_total + ?7, score_weight = score_weight + ?8, draws = draws + ?9,
                luck_total = luck_total + ?10",
            params![game, Id(agent), mean, deviation, won, faults, total, weight, drew, luck, submission.unwrap_or(0)],
        )?;
            self.db.run(
                "UPDATE seats SET rating = ?, deviation = ? WHERE agent = ? AND match_id = ?",
                params![mean, deviation, Id(agent), Id(header.match_id)],
            )?;
            for &opponent in agents.iter().filter(|&&opponent| opponent != agent) {
                let sql = "INSERT OR IGNORE INTO opponents VALUES (?, ?, ?)";
                self.db.run(sql, params![game, Id(agent), Id(opponent)])?;
            }
        }
        Ok(())
    }

    /// Lists the agent's active version on the leaderboards, and no other.
    pub(crate) fn update_listing(&self, agent: Uuid) -> Result<()> {
        let sql = "UPDATE ratings SET is_listed = (SELECT status = 'playing' AND active_version = version FROM agents WHERE id = ?1)
                   WHERE agent = ?1";
        self.db.run(sql, [Id(agent)]).map(drop)
    }

    /// By the low end of the interval, so that a lucky start tops nobody.
    pub fn leaderboard(&self, game: &str, offset: u32, limit: u32) -> Result<Vec<LeaderboardRow>> {
        let order = format!("rating - {} * deviation DESC", Glicko::Z_95);
        let page = format!(
            "SELECT * FROM ratings WHERE game = ? AND is_listed ORDER BY {order}, agent LIMIT ? OFFSET ?"
        );
        self.leaderboard_rows(&page, &order, params![game, limit, offset])
    }

    /// The leaderboard of a game without opponents, whose ratings never move. It is by the mean score,
    /// but a few matches count for little: each agent also has some at the mean of all.
    pub fn leaderboard_by_score(
        &self,
        game: &str,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<LeaderboardRow>> {
        let page = format!(
            "SELECT *, (matches * score_total / score_weight + {MATCHES_AT_THE_MEAN} * avg(score_total / score_weight) OVER ())
                       / (matches + {MATCHES_AT_THE_MEAN}) AS merit
             FROM ratings WHERE game = ? AND is_listed ORDER BY merit DESC, agent LIMIT ? OFFSET ?"
        );
        self.leaderboard_rows(&page, "merit DESC", params![game, limit, offset])
    }

    pub fn leaderboard_row(&self, game: &str, agent: Uuid) -> Result<Option<LeaderboardRow>> {
        let one = "SELECT * FROM ratings WHERE game = ? AND agent = ? AND is_listed";
        Ok(self.leaderboard_rows(one, "game", params![game, Id(agent)])?.pop())
    }

    /// The agent's row for each game and version.
    pub fn ratings_of(&self, agent: Uuid) -> Result<Vec<LeaderboardRow>> {
        self.leaderboard_rows("SELECT * FROM ratings WHERE agent = ?", "game, version", [Id(agent)])
    }

    fn leaderboard_rows(
        &self,
        ratings: &str,
        order: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<LeaderboardRow>> {
        let sql = format!(
        "SELECT game, agent, name, nullif(version, 0), rating, deviation, matches, wins, draws, faults, coalesce(score_total / score_weight, 0.0),
                coalesce((score_total - luck_total) / score_weight, 0.0),
                (SELECT count(*) FROM opponents WHERE (game, agent) = (chosen.game, chosen.agent))
         FROM ({ratings}) AS chosen JOIN agents ON agents.id = agent ORDER BY {order}, agent"
    );
        let standing = |(
            game,
            Id(agent_id),
            agent,
            version,
            mean,
            deviation,
            matches,
            wins,
            draws,
            faults,
            score,
            without_luck,
            opponents,
        )| {
            let (low, high) = Glicko { mean, deviation }.interval();
            LeaderboardRow {
                game,
                agent_id,
                agent,
                version,
                rating: mean,
                low,
                high,
                matches,
                wins,
                draws,
                score,
                without_luck,
                opponents,
                faults,
                balance: None,
            }
        };
        Ok(self.db.rows(&sql, params)?.into_iter().map(standing).collect())
    }

    /// That of one version.
    pub fn rating_history(
        &self,
        agent: Uuid,
        version: Option<u32>,
    ) -> Result<BTreeMap<String, Vec<RatedMatch>>> {
        let sql = "SELECT game, match_id, rating, deviation FROM seats JOIN hosted ON id = match_id
               WHERE agent = ? AND version = ? AND rating IS NOT NULL ORDER BY match_id DESC LIMIT 1000";
        let mut history = BTreeMap::<_, Vec<_>>::new();
        for (game, Id(match_id), mean, deviation) in
            self.db.rows(sql, (Id(agent), version.unwrap_or(0)))?.into_iter().rev()
        {
            let (low, high) = Glicko { mean, deviation }.interval();
            history.entry(game).or_default().push(RatedMatch { match_id, rating: mean, low, high });
        }
        Ok(history)
    }
}
