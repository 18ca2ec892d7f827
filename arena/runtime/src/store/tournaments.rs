//! Tournaments: their plans, their blocks and their results.

use std::time::SystemTime;

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, params};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{Store, StoreError, json, parse};
use crate::agent::AgentSpec;
use crate::record::Summary;
use crate::tournament::{Ending, Results, Terms};

pub struct StoredTournament {
    pub terms: Terms,
    /// `None` until it is finished.
    pub results: Option<Results>,
}

/// A tournament in a list.
#[derive(Serialize, JsonSchema)]
pub struct TournamentRow {
    pub tournament_id: String,
    pub started_at: String,
    pub games: Vec<String>,
    pub agents: Vec<String>,
    pub matches: u32,
    pub finished: bool,
    /// Whether a server plays it among registered agents.
    pub hosted: bool,
    /// The agent in first place overall, once it is finished.
    pub first: Option<String>,
}

impl Terms {
    /// A tournament that is resumed keeps its start, and is unfinished again.
    pub fn store(&self, db: &Connection, id: Uuid) -> Result<(), StoreError> {
        let now = crate::rfc3339(SystemTime::now());
        let sql = "INSERT INTO tournaments VALUES (?1, ?2, ?3, NULL)
                   ON CONFLICT DO UPDATE SET terms = ?3, results = NULL";
        db.execute(sql, [id.to_string(), now, json(self)])?;
        Ok(())
    }
}

impl Results {
    /// Marks the tournament as finished.
    pub fn store(&self, db: &Connection) -> Result<(), StoreError> {
        let id = self.standings.tournament_id.to_string();
        db.execute("UPDATE tournaments SET results = ? WHERE id = ?", [&json(self), &id])?;
        // Time may have cut matches short, which a later `--resume` plays again.
        if self.standings.ending != Ending::Until {
            db.execute("DELETE FROM replies WHERE tournament_id = ?", [id])?;
        }
        Ok(())
    }
}

impl Store {
    pub fn tournament(&self, id: Uuid) -> Result<Option<StoredTournament>, StoreError> {
        let sql = "SELECT terms, results FROM tournaments WHERE id = ?";
        let row = self
            .0
            .query_row(sql, [id.to_string()], |row| <(String, Option<String>)>::try_from(row));
        let Some((terms, results)) = row.optional()? else { return Ok(None) };
        Ok(Some(StoredTournament {
            terms: parse(&terms)?,
            results: results.as_deref().map(parse).transpose()?,
        }))
    }

    /// The hosted tournaments that are unfinished.
    pub fn running_tournaments(&self) -> Result<Vec<(Uuid, Terms)>, StoreError> {
        let sql = "SELECT json_array(id, json(terms)) FROM tournaments WHERE results IS NULL";
        let mut query = self.0.prepare(sql)?;
        let unfinished = query.query_and_then([], |row| parse(&row.get::<_, String>(0)?))?;
        unfinished.filter_ok(|(_, terms): &(Uuid, Terms)| terms.is_hosted()).collect()
    }

    /// The latest tournaments, newest first.
    pub fn tournaments(&self, limit: u32) -> Result<Vec<TournamentRow>, StoreError> {
        let mut query = self.0.prepare(
            "SELECT id, started_at, terms,
                    coalesce(results ->> '$.standings.matches',
                             (SELECT count(*) FROM matches WHERE tournament_id = tournaments.id)),
                    results IS NOT NULL,
                    results ->> '$.standings.overall[0].agent'
             FROM tournaments ORDER BY id DESC LIMIT ?",
        )?;
        let rows = query.query_and_then([limit], |row| {
            let (tournament_id, started_at, terms, matches, finished, first) = row.try_into()?;
            let terms: Terms = parse(String::as_str(&terms))?;
            Ok(TournamentRow {
                tournament_id,
                started_at,
                games: terms.games.iter().map(|game| game.name.clone()).collect(),
                agents: terms.agents.iter().map(AgentSpec::name).collect(),
                matches,
                finished,
                hosted: terms.is_hosted(),
                first,
            })
        })?;
        rows.collect()
    }

    /// The finished matches of one block, in the order of their legs.
    pub fn block(&self, tournament: Uuid, block: u32) -> Result<Vec<Summary>, StoreError> {
        let sql = "SELECT summary FROM matches WHERE tournament_id = ? AND block = ? ORDER BY leg";
        let mut query = self.0.prepare_cached(sql)?;
        let rows = query
            .query_map(params![tournament.to_string(), block], |row| row.get::<_, String>(0))?;
        rows.map(|summary| parse(&summary?)).collect()
    }

    /// Whether `agent` has a seat in any stored match of the tournament.
    pub fn has_played(&self, tournament: Uuid, agent: &str) -> Result<bool, StoreError> {
        let sql = "SELECT EXISTS (SELECT 1 FROM matches, json_each(summary, '$.seats')
                                  WHERE tournament_id = ? AND value ->> 'agent' = ?)";
        Ok(self.0.query_row(sql, [&tournament.to_string(), agent], |row| row.get(0))?)
    }

    /// The latest block of which a match is stored.
    pub fn last_block(&self, tournament: Uuid) -> Result<Option<u32>, StoreError> {
        let sql = "SELECT max(block) FROM matches WHERE tournament_id = ?";
        Ok(self.0.query_row(sql, [tournament.to_string()], |row| row.get(0))?)
    }
}
