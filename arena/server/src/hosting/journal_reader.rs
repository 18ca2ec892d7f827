//! A hosted match's log, as the store has it.

use arena_referee::{Archive, Line, Log};
use arena_store::{SharedStore, Store, StoreError, StoredMatch};
use itertools::Itertools;
use parking_lot::Mutex;
use uuid::Uuid;

/// This many rows are few enough for a thread that plays to read them.
const ROWS_AT_ONCE: usize = 64;

/// The journal has no index by match, so each match remembers its rows.
pub(super) struct JournalReader {
    store: SharedStore,
    pub(super) match_id: Uuid,
    rows: Mutex<Vec<Row>>,
    /// The whole log, if someone was still reading when the match ended and its rows went.
    finished: Mutex<Option<Log>>,
}

struct Row {
    number: i64,
    first_line: usize,
}

impl JournalReader {
    pub(super) fn new(store: SharedStore, match_id: Uuid) -> Self {
        Self { store, match_id, rows: Mutex::default(), finished: Mutex::default() }
    }

    pub(super) fn add_row(&self, number: i64, first_line: usize) {
        self.rows.lock().push(Row { number, first_line });
    }

    pub(super) fn row_numbers(&self) -> Vec<i64> {
        self.rows.lock().iter().map(|row| row.number).collect()
    }

    /// Takes up the `rows` that an earlier server wrote, and adds their lines to `log`.
    pub(super) fn resume(
        &self,
        store: &Store,
        rows: &[i64],
        log: &mut Log,
    ) -> Result<(), StoreError> {
        for &row in rows {
            self.add_row(row, log.end());
            store
                .journal_lines(self.match_id, row)?
                .into_iter()
                .flatten()
                .for_each(|line| log.push(line));
        }
        Ok(())
    }

    fn read(&self, store: &Store, first: usize) -> Result<Vec<Line>, StoreError> {
        let rows = self.rows.lock();
        let from = rows.partition_point(|row| row.first_line <= first) - 1;
        let skipped = first - rows[from].first_line;
        let numbers = rows[from..].iter().take(ROWS_AT_ONCE).map(|row| row.number).collect_vec();
        drop(rows);
        let mut lines = Vec::new();
        for number in numbers {
            match store.journal_lines(self.match_id, number)? {
                Some(batch) => lines.extend(batch),
                None => return self.read_record(store, first),
            }
        }
        Ok(lines.split_off(skipped))
    }

    fn read_record(&self, store: &Store, first: usize) -> Result<Vec<Line>, StoreError> {
        const LINES_AT_ONCE: usize = 1024;
        let mut finished = self.finished.lock();
        if finished.is_none()
            && let Some(StoredMatch::Whole(record)) = store.load_match(self.match_id)?
        {
            *finished = Some(record.log);
        }
        let lines = finished.iter().flat_map(|log| log.since(first)).take(LINES_AT_ONCE);
        Ok(lines.map(|line| line.into_owned()).collect())
    }
}

impl Archive for JournalReader {
    fn lines(&self, first: usize) -> Vec<Line> {
        self.store.read_now(|store| self.read(store, first)).expect("what was stored can be read")
    }
}

#[cfg(test)]
mod tests {
    use arena_core::{Seat, Seed};
    use arena_engine::Entry;
    use arena_referee::to_json;
    use serde_json::json;

    use super::*;

    #[test]
    fn lines_read_the_same_from_the_journal_and_from_the_record_that_replaces_it() {
        let folder = tempfile::tempdir().unwrap();
        let id = Uuid::now_v7();
        let reader = JournalReader::new(SharedStore::open(folder.path()).unwrap(), id);
        let store = Store::open(folder.path()).unwrap();
        let talk = |turn| {
            let entry = Entry::Talk {
                seat: Seat::new(0),
                audience: Default::default(),
                text: "[]".into(),
                label: None,
            };
            Line { ms: 0, turn, entry }
        };
        let lines = (0..300).map(talk).collect_vec();
        for (number, batch) in lines.chunks(3).enumerate() {
            reader.add_row(store.append_to_journal(id, &to_json(batch)).unwrap(), 3 * number);
        }
        let check = || {
            for first in [0, 1, 3, 200, 299] {
                let read = reader.lines(first);
                assert!(!read.is_empty() && lines[first..].starts_with(&read), "from {first}");
            }
        };
        check();

        let summary = json!({
            "format": 1, "match_id": id, "game": "any", "revision": 1, "config": {},
            "seed": Seed::from_number(1), "started_at": "2026-01-01T00:00:00Z", "seats": [],
            "result": {"standings": [], "turns": 300, "capped": false},
        });
        let rows = reader.row_numbers();
        let packed = store.pack_journal(serde_json::from_value(summary).unwrap(), &rows).unwrap();
        store.finish_match(&packed, &rows, None).unwrap();
        let reused = store.append_to_journal(Uuid::now_v7(), &to_json(&[talk(999)]));
        assert_eq!(reused.unwrap(), rows[0]);
        check();
    }
}
