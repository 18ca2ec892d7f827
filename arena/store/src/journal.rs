//! The logs of hosted matches that have no record yet. There is no index by match, so that a move only
//! appends; a match remembers the numbers of its rows.

use arena_referee::{Line, Summary};
use rusqlite::params;
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{Id, JsonColumn, Sql};
use crate::{Damage, PackedMatch, Store};

/// The number of a deleted row may have gone to another match, so both are given.
const BATCH: &str = "SELECT lines FROM journal WHERE number = ? AND match_id = ?";

impl Store {
    /// Appends `lines`, which is a JSON array of them, and returns the number of its row.
    pub fn append_to_journal(&self, match_id: Uuid, lines: &str) -> Result<i64> {
        self.db.run("INSERT INTO journal VALUES (NULL, ?, ?)", params![Id(match_id), lines])?;
        Ok(self.db.last_insert_rowid())
    }

    /// Returns `None` once the match has finished, and its record has the lines.
    pub fn journal_lines(&self, match_id: Uuid, row: i64) -> Result<Option<Vec<Line>>> {
        let batch = self.db.value::<JsonColumn>(BATCH, params![row, Id(match_id)])?;
        Ok(batch.map(|batch| batch.parse("match", match_id)).transpose()?)
    }

    /// The record of a match that has ended, whose log is its `rows` joined.
    pub fn pack_journal(&self, summary: Summary, rows: &[i64]) -> Result<PackedMatch> {
        let id = summary.header.match_id;
        let batch = |row| {
            let batch = self.db.value(BATCH, params![row, Id(id)])?;
            Ok(batch.ok_or_else(|| Damage::new("match", id, "a part of its journal is missing"))?)
        };
        PackedMatch::of_batches(summary, rows.iter().map(batch))
    }

    pub(crate) fn delete_journal_rows(&self, rows: &[i64]) -> Result<()> {
        let mut delete = self.db.prepare_cached("DELETE FROM journal WHERE number = ?")?;
        Ok(rows.iter().try_for_each(|row| delete.execute([row]).map(drop))?)
    }

    /// The number and the match of every row, oldest first.
    pub(crate) fn journal_index(&self) -> Result<Vec<(i64, Uuid)>> {
        let rows = self
            .db
            .rows::<(i64, String)>("SELECT number, match_id FROM journal ORDER BY number", [])?;
        Ok(rows.into_iter().filter_map(|(row, id)| Some((row, id.parse().ok()?))).collect())
    }
}
