//! A hosted match's log, as the store has it.

use std::sync::Mutex;

use arena_runtime::play::Archive;
use arena_runtime::record::{Line, Record, RecordError, Summary};
use arena_runtime::store::{Packed, Store, StoreError, Stored};
use itertools::Itertools;
use serde_json::value::RawValue;
use uuid::Uuid;

use crate::db::matches;
use crate::{Arena, lock};

/// Few enough for a thread that plays to read them.
const ROWS_AT_ONCE: usize = 64;

/// The journal has no index by match, so the match remembers its rows.
pub(super) struct Trail {
    arena: Arena,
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
    pub(super) fn new(arena: &Arena, match_id: Uuid) -> Self {
        Self { arena: arena.clone(), match_id, rows: Mutex::default() }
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
        self.arena
            .db
            .read_now(|store| self.read(store, first))
            .expect("what was stored can be read")
    }
}
