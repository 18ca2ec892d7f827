//! The code that entrants have handed in, version by version.

use arena_submissions::Source;
use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Store;
use crate::error::Result;
use crate::sql::{AsJson, Id, JsonColumn, Sql, now_ms, time_at};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VersionStatus {
    /// It has not been built and checked yet.
    Waiting,
    /// It passed its check in at least one game.
    Passed,
    Failed,
}

/// One hand-in.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct VersionRow {
    /// From 1.
    pub version: u32,
    /// The SHA-256 of its commands and files, which its matches have as their seat's `version`.
    pub digest: String,
    pub submitted_at: String,
    pub status: VersionStatus,
    /// The games in which it passed its check.
    pub games: Vec<String>,
    pub active: bool,
    /// This and the next two are for its author and the operator alone.
    pub run: Option<String>,
    pub build: Option<String>,
    /// What its build and its check printed.
    pub report: Option<String>,
}

/// All that one entrant has handed in.
pub struct StoredCode {
    pub versions: u32,
    pub bytes: u64,
    /// How many versions wait for their check.
    pub waiting: u32,
}

/// An active version that can play a game's ladder.
pub struct LadderVersion {
    pub agent: Uuid,
    pub version: u32,
    pub digest: String,
    pub rated_matches: u32,
}

impl Store {
    /// Returns its number. It `activates` once it has passed its check, if its author wants that.
    pub fn insert_version(
        &self,
        agent: Uuid,
        source: &Source,
        digest: &str,
        activates: bool,
    ) -> Result<u32> {
        let Source { run, build, archive } = source;
        let sql = "INSERT INTO versions SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4, ?5, ?6, NULL, '', ?7
                   FROM versions WHERE agent = ?1 RETURNING number";
        let number = self
            .db
            .value(sql, params![Id(agent), digest, now_ms(), run, build, activates, archive])?;
        Ok(number.expect("one row is inserted"))
    }

    pub fn stored_code(&self, invitation: i64) -> Result<StoredCode> {
        let sql = "SELECT count(*), coalesce(sum(length(archive)), 0), count(*) - count(games)
                   FROM versions JOIN agents ON id = agent WHERE invitation = ?";
        let (versions, bytes, waiting) = self.db.rows::<(_, i64, _)>(sql, [invitation])?.remove(0);
        Ok(StoredCode { versions, bytes: bytes as u64, waiting })
    }

    /// Newest first.
    pub fn versions(&self, agent: Uuid) -> Result<Vec<VersionRow>> {
        self.version_rows(agent, None)
    }

    pub fn version(&self, agent: Uuid, number: u32) -> Result<Option<VersionRow>> {
        Ok(self.version_rows(agent, Some(number))?.pop())
    }

    fn version_rows(&self, agent: Uuid, number: Option<u32>) -> Result<Vec<VersionRow>> {
        let sql = "SELECT versions.number, digest, submitted_at, games, active_version = versions.number, run, build, report
                   FROM versions JOIN agents ON id = agent WHERE agent = ?1 AND (?2 IS NULL OR versions.number = ?2)
                   ORDER BY versions.number DESC";
        let mut rows = Vec::new();
        for (version, digest, at, games, active, run, build, report) in
            self.db.rows::<(_, _, _, Option<JsonColumn>, _, _, _, _)>(
                sql,
                params![Id(agent), number],
            )?
        {
            let games =
                games.map(|games| games.parse::<Vec<String>>("agent", agent)).transpose()?;
            let status = match games.as_deref() {
                None => VersionStatus::Waiting,
                Some([]) => VersionStatus::Failed,
                Some(_) => VersionStatus::Passed,
            };
            rows.push(VersionRow {
                version,
                digest,
                submitted_at: time_at(at),
                status,
                games: games.unwrap_or_default(),
                active,
                run,
                build,
                report,
            });
        }
        Ok(rows)
    }

    pub fn source(&self, agent: Uuid, number: u32) -> Result<Option<Source>> {
        let sql = "SELECT run, build, archive FROM versions WHERE agent = ? AND number = ?";
        let row = self.db.rows(sql, params![Id(agent), number])?.pop();
        Ok(row.map(|(run, build, archive)| Source { run, build, archive }))
    }

    /// The agent and the number of each, oldest first.
    pub fn waiting_versions(&self) -> Result<Vec<(Uuid, u32)>> {
        let sql =
            "SELECT agent, number FROM versions WHERE games IS NULL ORDER BY submitted_at, number";
        Ok(self.db.rows(sql, [])?.into_iter().map(|(Id(agent), number)| (agent, number)).collect())
    }

    /// Stores the result of a check. Returns whether its author wants the version active.
    pub fn finish_check(
        &self,
        agent: Uuid,
        number: u32,
        games: &[String],
        report: &str,
    ) -> Result<bool> {
        let sql = "UPDATE versions SET games = ?, report = ? WHERE agent = ? AND number = ? RETURNING activates";
        Ok(self.db.value(sql, params![AsJson(games), report, Id(agent), number])?.unwrap_or(false))
    }

    pub fn set_active_version(&self, agent: Uuid, number: Option<u32>) -> Result<()> {
        let sql = "UPDATE agents SET active_version = ? WHERE id = ?";
        self.db.run(sql, params![number.unwrap_or(0), Id(agent)])?;
        self.update_listing(agent)
    }

    pub fn ladder_versions(&self, game: &str) -> Result<Vec<LadderVersion>> {
        let sql = "SELECT id, active_version, digest, coalesce(matches, 0)
                   FROM versions JOIN agents ON id = versions.agent AND active_version = versions.number
                   LEFT JOIN ratings ON (game, ratings.agent, version) = (?1, id, active_version)
                   WHERE status = 'playing' AND json_valid(games) AND ?1 IN (SELECT value FROM json_each(games))";
        let row = |(Id(agent), version, digest, rated_matches)| LadderVersion {
            agent,
            version,
            digest,
            rated_matches,
        };
        Ok(self.db.rows(sql, [game])?.into_iter().map(row).collect())
    }
}
