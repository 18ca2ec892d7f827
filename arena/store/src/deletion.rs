//! Deleting matches and tournaments, and giving their space back. Ratings and balances stand.

use std::time::{Duration, SystemTime};

use uuid::{Builder, Uuid};

use crate::Store;
use crate::error::Result;
use crate::folder::{DATABASE, is_claimed, is_served};
use crate::sql::{Id, Sql};

/// How much is done in one commit, and how long a running server then gets to make its own.
const MATCHES_PER_COMMIT: usize = 500;
const PAGES_PER_COMMIT: u32 = 2000;
const PAUSE: Duration = Duration::from_millis(10);

/// The hosted matches of tournament `?1` that are live or void, and so have no row in `matches`.
const UNFINISHED_LEGS: &str = "SELECT id FROM hosted WHERE status != 'finished'
    AND iif(json_valid(terms), terms ->> '$.leg.tournament', NULL) = ?1";
/// Whether a row of `tournaments` is one that a server has not played to its end.
const IS_RUNNING: &str =
    "results IS NULL AND iif(json_valid(terms), terms ->> 'wait' IS NOT NULL, 0)";

/// What is to be deleted. A tournament goes with all its matches.
#[derive(Default)]
pub struct Deletion {
    pub tournaments: Vec<Uuid>,
    /// Those that are in none of the tournaments.
    pub matches: Vec<Uuid>,
}

#[derive(Default)]
pub struct Deleted {
    pub tournaments: usize,
    pub matches: usize,
}

impl Store {
    /// Adds the match or the tournament with this id, or says why it cannot be deleted.
    pub fn choose_by_id(&self, id: Uuid, deletion: &mut Deletion) -> Result<Result<(), String>> {
        let sql = format!("SELECT {IS_RUNNING} FROM tournaments WHERE id = ?");
        match self.db.value(&sql, [Id(id)])? {
            Some(true) if is_served(&self.folder) => {
                return Ok(Err(format!(
                    "tournament {id} is unfinished; end it, or stop the server"
                )));
            }
            Some(_) if is_claimed(&self.folder, id) => {
                return Ok(Err(format!("tournament {id} is being played")));
            }
            Some(_) => {
                deletion.tournaments.push(id);
                return Ok(Ok(()));
            }
            None => {}
        }
        let status = self.db.value::<String>("SELECT status FROM hosted WHERE id = ?", [Id(id)])?;
        let sql = "SELECT tournament_id FROM matches WHERE id = ?";
        Ok(match (status.as_deref(), self.db.value::<Option<Id>>(sql, [Id(id)])?) {
            (Some("live"), _) => Err(format!("match {id} is live")),
            (_, Some(Some(Id(tournament)))) => Err(format!(
                "match {id} is part of tournament {tournament}, which can only be deleted whole"
            )),
            (None, None) => Err(format!("there is no match or tournament {id}")),
            _ => {
                deletion.matches.push(id);
                Ok(())
            }
        })
    }

    /// All that began before `time` and is not in play. A tournament is as old as its latest match.
    pub fn choose_older_than(&self, time: SystemTime) -> Result<Deletion> {
        let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        // Ids are UUIDs of version 7, which begin with their time.
        let first_kept =
            Builder::from_unix_timestamp_millis(since_1970.as_millis() as u64, &[0; 10]);
        let first_kept = first_kept.into_uuid();
        let tournaments = format!(
            "SELECT id FROM tournaments WHERE id < ?1 AND NOT ({IS_RUNNING}) AND NOT EXISTS
             (SELECT 1 FROM matches WHERE tournament_id = tournaments.id AND matches.id >= ?1)"
        );
        let matches = "SELECT id FROM matches WHERE id < ?1 AND tournament_id IS NULL
                       UNION ALL SELECT id FROM hosted WHERE id < ?1 AND status = 'void'
                       AND iif(json_valid(terms), terms -> 'leg' IS NULL, 1)";
        let mut tournaments = self.ids(&tournaments, first_kept)?;
        tournaments.retain(|&id| !is_claimed(&self.folder, id));
        Ok(Deletion { tournaments, matches: self.ids(matches, first_kept)? })
    }

    /// How much `deletion` would delete.
    pub fn count(&self, deletion: &Deletion) -> Result<Deleted> {
        let mut matches = deletion.matches.len();
        for &tournament in &deletion.tournaments {
            matches += self.matches_of(tournament)?.len();
        }
        Ok(Deleted { tournaments: deletion.tournaments.len(), matches })
    }

    /// If this is cut short, a tournament may have lost some matches, and deleting it again finishes.
    pub fn delete(&self, deletion: &Deletion) -> Result<()> {
        for &tournament in &deletion.tournaments {
            self.delete_matches(&self.matches_of(tournament)?)?;
            self.transaction(|store| {
                store.delete_replies(tournament)?;
                store
                    .db
                    .run("DELETE FROM unplayed_blocks WHERE tournament_id = ?", [Id(tournament)])?;
                store.db.run("DELETE FROM tournaments WHERE id = ?", [Id(tournament)])
            })?;
        }
        self.delete_matches(&deletion.matches)?;
        let sql = "DELETE FROM journal WHERE NOT EXISTS (SELECT 1 FROM hosted WHERE id = match_id)";
        self.db.run(sql, []).map(drop)
    }

    /// Shrinks the file, and returns by how many bytes. A store from before format 3 must be written
    /// anew for that, so for such a store this returns `None` while a server runs.
    pub fn free_space(&self) -> Result<Option<u64>> {
        let pragma = |name| self.db.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        let size = || -> Result<u64> {
            Ok(u64::from(pragma("page_count")?) * u64::from(pragma("page_size")?))
        };
        let before = size()?.max(self.folder.join(DATABASE).metadata()?.len());
        if pragma("auto_vacuum")? != 0 {
            for _ in 0..pragma("freelist_count")?.div_ceil(PAGES_PER_COMMIT) {
                // Each row of this statement frees one page.
                self.db.pragma(None, "incremental_vacuum", PAGES_PER_COMMIT, |_| Ok(()))?;
                self.give_way();
            }
        } else if is_served(&self.folder) {
            return Ok(None);
        } else {
            self.db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")?;
        }
        self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
        Ok(Some(before.saturating_sub(size()?)))
    }

    fn ids(&self, sql: &str, parameter: Uuid) -> Result<Vec<Uuid>> {
        Ok(self.db.rows(sql, [Id(parameter)])?.into_iter().map(|(Id(id),)| id).collect())
    }

    fn matches_of(&self, tournament: Uuid) -> Result<Vec<Uuid>> {
        let sql =
            format!("SELECT id FROM matches WHERE tournament_id = ?1 UNION ALL {UNFINISHED_LEGS}");
        self.ids(&sql, tournament)
    }

    fn delete_matches(&self, ids: &[Uuid]) -> Result<()> {
        let statements = [
            "DELETE FROM ledger WHERE match_id = ?",
            "DELETE FROM seats WHERE match_id = ?",
            "DELETE FROM hosted WHERE id = ?",
            "DELETE FROM matches WHERE id = ?",
        ];
        for batch in ids.chunks(MATCHES_PER_COMMIT) {
            self.transaction(|store| {
                let mut all = batch.iter().flat_map(|&id| statements.map(|sql| (sql, Id(id))));
                all.try_for_each(|(sql, id)| store.db.run(sql, [id]).map(drop))
            })?;
            self.give_way();
        }
        Ok(())
    }

    /// SQLite has no queue of writers, so one that never rests would starve the others.
    fn give_way(&self) {
        if is_served(&self.folder) {
            std::thread::sleep(PAUSE);
        }
    }
}
