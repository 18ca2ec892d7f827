//! Tournaments. Their terms and results are JSON whose shape the caller knows.

use std::ops::Range;
use std::time::SystemTime;

use arena_referee::rfc3339;
use rusqlite::params;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{AsJson, DAY_MS, Id, JsonColumn, Sql, now_ms, time_at};
use crate::{Damage, Store};

const KIND: &str = "tournament";

/// A tournament in a list, without its results.
pub struct StoredTournament<Terms> {
    pub id: Uuid,
    pub started_at: String,
    pub terms: Terms,
    pub is_finished: bool,
    pub matches: u32,
    /// The agent that has proven itself first overall, once it is finished.
    pub first: Option<String>,
}

/// Which tournaments are listed. By default that is all but the challenges.
#[derive(Default)]
pub struct TournamentFilter {
    pub season: Option<String>,
    /// Those in which this registered agent was entered, its challenges too.
    pub agent: Option<Uuid>,
    pub before: Option<Uuid>,
    pub limit: u32,
}

/// A block that counts for nobody, and is never played again.
#[derive(Serialize, Deserialize)]
pub struct UnplayedBlock {
    /// The entrants who were there to play it.
    pub present: Vec<usize>,
    /// Why it failed, or `None` if too many entrants were absent.
    pub failure: Option<String>,
}

/// How the numbers of a tournament's blocks change when its rounds get more blocks.
pub struct Renumbering {
    pub old_round: u32,
    pub new_round: u32,
    /// Places in an old round, each with how much later they come in a new one.
    pub shifts: Vec<(Range<u32>, u32)>,
}

impl Store {
    /// Stores a tournament as unfinished. One that is resumed keeps the time of its start.
    pub fn set_terms(&self, id: Uuid, terms: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO tournaments VALUES (?1, ?2, ?3, NULL)
                   ON CONFLICT DO UPDATE SET terms = ?3, results = NULL";
        self.db.run(sql, params![Id(id), rfc3339(SystemTime::now()), AsJson(terms)]).map(drop)
    }

    /// Marks a tournament as finished.
    pub fn set_results(&self, id: Uuid, results: &impl Serialize) -> Result<()> {
        let sql = "UPDATE tournaments SET results = ? WHERE id = ?";
        self.db.run(sql, params![AsJson(results), Id(id)]).map(drop)
    }

    /// Its terms and, once it is finished, its results.
    pub fn tournament<Terms: DeserializeOwned, Results: DeserializeOwned>(
        &self,
        id: Uuid,
    ) -> Result<Option<(Terms, Option<Results>)>> {
        let sql = "SELECT terms, results FROM tournaments WHERE id = ?";
        let row = self.db.rows::<(JsonColumn, Option<JsonColumn>)>(sql, [Id(id)])?.pop();
        let Some((terms, results)) = row else { return Ok(None) };
        let results = results.map(|results| results.parse(KIND, id)).transpose()?;
        Ok(Some((terms.parse(KIND, id)?, results)))
    }

    pub fn unfinished_tournaments<Terms: DeserializeOwned>(
        &self,
    ) -> Result<Vec<Result<(Uuid, Terms), Damage>>> {
        let sql = "SELECT id, terms FROM tournaments WHERE results IS NULL";
        let rows = self.db.rows::<(Id, JsonColumn)>(sql, [])?.into_iter();
        Ok(rows.map(|(Id(id), terms)| Ok((id, terms.parse(KIND, id)?))).collect())
    }

    /// The latest tournaments, newest first.
    pub fn tournaments<Terms: DeserializeOwned>(
        &self,
        TournamentFilter { season, agent, before, limit }: &TournamentFilter,
    ) -> Result<Vec<Result<StoredTournament<Terms>, Damage>>> {
        let sql = "SELECT id, started_at, terms, results IS NOT NULL,
                          coalesce(sound ->> '$.standings.matches',
                                   (SELECT count(*) FROM matches WHERE tournament_id = listed.id)),
                          iif(sound ->> '$.standings.overall[0].worst_place' = 1
                              AND sound ->> '$.standings.overall[1].place' > 1,
                              sound ->> '$.standings.overall[0].agent', NULL)
                   FROM (SELECT *, iif(json_valid(results), results, NULL) AS sound FROM tournaments
                         WHERE id < ?4 AND iif(json_valid(terms),
                             (?2 IS NULL OR terms ->> 'season' = ?2 COLLATE NOCASE)
                             AND iif(?3 IS NULL, terms ->> 'challenged_by' IS NULL,
                                     ?3 IN (SELECT value ->> 'agent_id' FROM json_each(terms, '$.agents'))), 1)
                         ORDER BY id DESC LIMIT ?1) AS listed";
        let chosen = params![limit, season, agent.map(Id), Id(before.unwrap_or(Uuid::max()))];
        let rows = self.db.rows::<(Id, _, JsonColumn, _, _, _)>(sql, chosen)?.into_iter();
        let tournaments = rows.map(|(Id(id), started_at, terms, is_finished, matches, first)| {
            let terms = terms.parse(KIND, id)?;
            Ok(StoredTournament { id, started_at, terms, is_finished, matches, first })
        });
        Ok(tournaments.collect())
    }

    /// How many challenges `agent` has made in 24 hours.
    pub fn challenges_today(&self, agent: Uuid) -> Result<u32> {
        let sql = "SELECT count(*) FROM tournaments WHERE started_at > ? AND iif(json_valid(terms), terms ->> 'challenged_by', NULL) = ?";
        Ok(self.db.value(sql, params![time_at(now_ms() - DAY_MS), Id(agent)])?.unwrap_or(0))
    }

    pub fn insert_unplayed_block(
        &self,
        id: Uuid,
        block: u32,
        outcome: &UnplayedBlock,
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO unplayed_blocks VALUES (?, ?, ?)";
        self.db.run(sql, params![Id(id), block, AsJson(outcome)]).map(drop)
    }

    pub fn unplayed_block(&self, id: Uuid, block: u32) -> Result<Option<UnplayedBlock>> {
        let sql = "SELECT outcome FROM unplayed_blocks WHERE tournament_id = ? AND block = ?";
        let outcome = self.db.value::<JsonColumn>(sql, params![Id(id), block])?;
        Ok(outcome.map(|outcome| outcome.parse(KIND, id)).transpose()?)
    }

    pub fn matches_in(&self, tournament: Uuid) -> Result<u64> {
        let sql = "SELECT count(*) FROM matches WHERE tournament_id = ?";
        Ok(self.db.value::<u32>(sql, [Id(tournament)])?.unwrap_or(0).into())
    }

    /// The ids of a tournament's finished matches, perhaps of one `game`, with the games in turn. A reader that
    /// guesses columns from the first lines of an export then sees every game.
    pub fn match_ids(&self, tournament: Uuid, game: Option<&str>) -> Result<Vec<Uuid>> {
        let sql = "SELECT id FROM matches WHERE tournament_id = ?1 AND (?2 IS NULL OR summary ->> 'game' = ?2)
                   ORDER BY row_number() OVER (PARTITION BY summary ->> 'game' ORDER BY block, leg), block";
        Ok(self
            .db
            .rows(sql, params![Id(tournament), game])?
            .into_iter()
            .map(|(Id(id),)| id)
            .collect())
    }

    /// Every block of which anything is stored, in order.
    pub fn stored_blocks(&self, tournament: Uuid) -> Result<Vec<u32>> {
        let sql = "SELECT block FROM matches WHERE tournament_id = ?1
                   UNION SELECT block FROM unplayed_blocks WHERE tournament_id = ?1 ORDER BY block";
        Ok(self.db.rows(sql, [Id(tournament)])?.into_iter().map(|(block,)| block).collect())
    }

    pub fn renumber_blocks(&self, tournament: Uuid, renumbering: &Renumbering) -> Result<()> {
        let Renumbering { old_round, new_round, shifts } = renumbering;
        // The new numbers are negative at first, so that none clashes with an old one.
        let sql = "UPDATE matches SET block = -1 - (block / ?2 * ?3 + block % ?2 + ?6)
                   WHERE tournament_id = ?1 AND block >= 0 AND block % ?2 >= ?4 AND block % ?2 < ?5";
        for (Range { start, end }, shift) in shifts {
            self.db.run(sql, params![Id(tournament), old_round, new_round, start, end, shift])?;
        }
        let sql = "UPDATE matches SET block = -1 - block WHERE tournament_id = ?";
        self.db.run(sql, [Id(tournament)]).map(drop)
    }

    /// The latest block of which anything is stored.
    pub fn last_block(&self, tournament: Uuid) -> Result<Option<u32>> {
        let sql = "SELECT max(block) FROM (
                       SELECT max(block) AS block FROM matches WHERE tournament_id = ?1
                       UNION ALL SELECT max(block) FROM unplayed_blocks WHERE tournament_id = ?1)";
        Ok(self.db.value(sql, [Id(tournament)])?.flatten())
    }
}
