//! A hosted match's log, as the store has it.

use std::sync::Mutex;

use arena_runtime::play::Archive;
use arena_runtime::record::{Line, Record, RecordError, Summary};
use arena_runtime::store::{Packed, Store, StoreError, Stored};
use itertools::Itertools;
use serde_json::value::RawValue;
use uuid::Uuid;

use crate::db::{Db, matches};
use crate::lock;

/// Few enough for a thread that plays to read them.
const ROWS_AT_ONCE: usize = 64;

/// The journal has no index by match, so the match remembers its rows.
pub(super) struct Trail {
    db: Db,
    pub(super) match_id: Uuid,
    rows: Mutex<Vec<Row>>,
}

struct Row {
    number: i64,
    first_line: usize,
}

fn parse(batch: &str) -> Result<Vec<Line>, StoreError> {
    Ok(serde_json::from_str(batch).map_err(RecordError::from)?)
}

impl Trail {
    pub(super) fn new(db: Db, match_id: Uuid) -> Self {
        Self { db, match_id, rows: Mutex::default() }
    }

    pub(super) fn extend(&self, number: i64, first_line: usize) {
        lock(&self.rows).push(Row { number, first_line });
    }

    pub(super) fn rows(&self) -> Vec<i64> {
        lock(&self.rows).iter().map(|row| row.number).collect()
    }

    /// Takes up the `rows` that an earlier server wrote, and returns their lines.
    pub(super) fn resume(&self, store: &Store, rows: &[i64]) -> Result<Vec<Line>, StoreError> {
        let mut lines = Vec::new();
        for (&row, batch) in rows.iter().zip(self.batches(store, rows)?) {
            self.extend(row, lines.len());
            lines.extend(parse(&batch)?);
        }
        Ok(lines)
    }

    /// The record, whose log is the rows' text joined.
    pub(super) fn fold(&self, store: &Store, summary: Summary) -> Result<Packed, StoreError> {
        let batches = self.batches(store, &self.rows())?;
        let lines = batches.iter().map(|batch| batch.trim_matches(['[', ']'])).format(",");
        let log = RawValue::from_string(format!("[{lines}]")).map_err(RecordError::from)?;
        let stderr = vec![String::new(); summary.seats.len()];
        Ok(Packed::whole(&Record { summary, log, stderr }))
    }

    fn batches(&self, store: &Store, rows: &[i64]) -> Result<Vec<String>, StoreError> {
        matches::batches(store.connection(), self.match_id, rows)
    }

    fn read(&self, store: &Store, first: usize) -> Result<Vec<Line>, StoreError> {
        let (skipped, rows) = {
            let rows = lock(&self.rows);
            let rows = &rows[rows.partition_point(|row| row.first_line <= first) - 1..];
            let numbers = rows.iter().take(ROWS_AT_ONCE).map(|row| row.number).collect_vec();
            (first - rows[0].first_line, numbers)
        };
        let batches = self.batches(store, &rows)?;
        // A spectator may still be reading when the match ends.
        if batches.is_empty()
            && let Some(Stored::Whole(mut record)) = store.load(self.match_id)?
        {
            return Ok(record.log.split_off(first));
        }
        batches.iter().map(|batch| parse(batch)).flatten_ok().skip(skipped).collect()
    }
}

impl Archive for Trail {
    fn lines(&self, first: usize) -> Vec<Line> {
        self.db.read_now(|store| self.read(store, first)).expect("what was stored can be read")
    }
}

#[cfg(test)]
mod tests {
    use arena_core::{Entry, Seat, Seed};
    use serde_json::json;

    use super::*;

    #[test]
    fn lines_read_the_same_from_the_journal_and_from_the_record_that_replaces_it() {
        let (folder, id) = (tempfile::tempdir().unwrap(), Uuid::now_v7());
        let trail = Trail::new(Db::open(folder.path()).unwrap(), id);
        let store = Store::open(folder.path()).unwrap();
        let db = store.connection();
        let talk = |turn| {
            let entry = Entry::Talk { seat: Seat::new(0), text: "[]".into(), label: None };
            Line { ms: 0, turn, entry }
        };
        let lines = (0..300).map(talk).collect_vec();
        for (number, batch) in lines.chunks(3).enumerate() {
            trail.extend(matches::append(db, id, &arena_runtime::json(batch)).unwrap(), 3 * number);
        }
        let check = || {
            for first in [0, 1, 3, 200, 299] {
                let read = trail.lines(first);
                assert!(!read.is_empty() && lines[first..].starts_with(&read), "from {first}");
            }
        };
        check();

        let summary = json!({
            "format": 1, "match_id": id, "game": "any", "revision": 1, "config": {},
            "seed": Seed::from_number(1), "started_at": "2026-01-01T00:00:00Z", "seats": [],
            "result": {"standings": [], "turns": 300, "capped": false},
        });
        trail.fold(&store, serde_json::from_value(summary).unwrap()).unwrap().insert(db).unwrap();
        db.execute("DELETE FROM journal", []).unwrap();
        let reused = matches::append(db, Uuid::now_v7(), &arena_runtime::json(&[talk(999)]));
        assert_eq!(reused.unwrap(), trail.rows()[0]);
        check();
    }
}
