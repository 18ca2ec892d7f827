//! The one timestamped log of a match. A long one takes little memory: its older lines are packed, or
//! left to an archive.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_engine::Entry;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{gzip, rfc3339};

/// How many lines stay in memory beside an archive, at the least, for seats that lag behind.
const KEPT: usize = 32;
/// How many lines are packed together.
const CHUNK: usize = 1024;
/// A log with fewer lines than this is not worth packing.
const MAX_UNPACKED: usize = 256 * CHUNK;

/// This is part of the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// Milliseconds since the match started.
    pub ms: u64,
    pub turn: u32,
    #[serde(flatten)]
    pub entry: Entry,
}

/// Somewhere else that has the older lines of a log.
pub trait Archive: Send + Sync {
    /// Returns some lines from number `first` on: one at least, as it is asked only for what it has.
    fn lines(&self, first: usize) -> Vec<Line>;
}

/// With an archive, clones are cheap, so that a long log can be read away from its match.
#[derive(Clone)]
pub struct Log {
    pub(crate) started_at: SystemTime,
    /// The time into the match with which new lines are stamped.
    now: Duration,
    /// Where the older lines are. Without it, they are in `packed`.
    archive: Option<Arc<dyn Archive>>,
    packed: Vec<Arc<[u8]>>,
    /// How many lines come before `recent`.
    older: usize,
    recent: Vec<Line>,
}

impl Log {
    pub fn new(started_at: SystemTime) -> Self {
        Self {
            started_at,
            now: Duration::ZERO,
            archive: None,
            packed: Vec::new(),
            older: 0,
            recent: Vec::new(),
        }
    }

    /// The time into the match of the latest input or line.
    pub fn now(&self) -> Duration {
        self.now
    }

    pub fn advance_to(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    pub fn push(&mut self, line: Line) {
        self.advance_to(Duration::from_millis(line.ms));
        self.recent.push(line);
        if self.recent.len() >= MAX_UNPACKED && self.archive.is_none() {
            self.pack();
        }
    }

    /// Adds entries, each with its turn, at the present time.
    pub fn append(&mut self, entries: impl IntoIterator<Item = (u32, Entry)>) {
        let ms = self.now.as_millis() as u64;
        entries.into_iter().for_each(|(turn, entry)| self.push(Line { ms, turn, entry }));
    }

    /// Compresses all but the last lines of a log that has no archive.
    pub fn pack(&mut self) {
        let count = self.recent.len().saturating_sub(KEPT) / CHUNK * CHUNK;
        let chunks = self.recent[..count].chunks(CHUNK);
        self.packed.extend(chunks.map(|chunk| gzip::pack_json(chunk).into()));
        self.forget(count);
    }

    /// Forgets the older lines. `archive` must have every line.
    pub fn leave_to(&mut self, archive: Arc<dyn Archive>) {
        self.archive = Some(archive);
        self.packed = Vec::new();
        if self.recent.len() >= 2 * KEPT {
            self.forget(self.recent.len() - KEPT);
        }
    }

    fn forget(&mut self, count: usize) {
        self.older += self.recent.drain(..count).len();
        self.recent.shrink_to(2 * KEPT);
    }

    /// The number of lines.
    pub fn end(&self) -> usize {
        self.older + self.recent.len()
    }

    pub fn lines(&self) -> impl Iterator<Item = Cow<'_, Line>> {
        self.since(0)
    }

    /// The lines from number `first` on.
    pub fn since(&self, first: usize) -> impl Iterator<Item = Cow<'_, Line>> {
        let mut next = first;
        let batches = std::iter::from_fn(move || {
            let lines = self.older_lines(next);
            next += lines.len();
            (!lines.is_empty()).then_some(lines)
        });
        let older = batches.flatten().take(self.older.saturating_sub(first));
        let recent = self.recent.iter().skip(first.saturating_sub(self.older));
        older.map(Cow::Owned).chain(recent.map(Cow::Borrowed))
    }

    fn older_lines(&self, first: usize) -> Vec<Line> {
        if let Some(archive) = &self.archive {
            return archive.lines(first);
        }
        let text = std::io::read_to_string(gzip::unpack(&self.packed[first / CHUNK]));
        let lines = serde_json::from_str::<Vec<Line>>(&text.expect("it was packed here"));
        lines.expect("it was written here").split_off(first % CHUNK)
    }

    /// The time `ms` into the match, in RFC 3339.
    pub fn time(&self, ms: u64) -> String {
        // A record may hold any number, and 2^50 ms reach beyond the last date already.
        rfc3339(self.started_at + Duration::from_millis(ms.min(1 << 50)))
    }
}

impl Serialize for Log {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.lines())
    }
}

/// The lines are packed as they are read. The record sets the time of the start.
impl<'de> Deserialize<'de> for Log {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(LogVisitor)
    }
}

struct LogVisitor;

impl<'de> Visitor<'de> for LogVisitor {
    type Value = Log;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of log lines")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut lines: A) -> Result<Log, A::Error> {
        let mut log = Log::new(SystemTime::UNIX_EPOCH);
        while let Some(line) = lines.next_element()? {
            log.push(line);
        }
        Ok(log)
    }
}

#[cfg(test)]
mod tests {
    use arena_core::Seat;

    use super::*;

    fn talk(turn: u32) -> Line {
        let entry = Entry::Talk {
            seat: Seat::new(0),
            audience: Default::default(),
            text: turn.to_string(),
            label: None,
        };
        Line { ms: 0, turn, entry }
    }

    struct Endless;

    impl Archive for Endless {
        fn lines(&self, first: usize) -> Vec<Line> {
            (first as u32..).take(100).map(talk).collect()
        }
    }

    fn assert_reads_to(end: u32, log: &Log) {
        for first in [0, 1, 1023, 1024, 2050, end - 1, end, end + 1] {
            assert!(log.since(first as usize).map(|line| line.turn).eq(first..end), "from {first}");
        }
    }

    #[test]
    fn neither_packing_nor_an_archive_changes_what_is_read() {
        let mut log = Log::new(SystemTime::now());
        (0..2500).map(talk).for_each(|line| log.push(line));
        log.pack();
        assert_eq!(log.recent.len(), 2500 - 2 * CHUNK);
        assert_reads_to(2500, &log);

        log.push(talk(2500));
        log.leave_to(Arc::new(Endless));
        assert_eq!(log.recent.len(), KEPT);
        assert_reads_to(2501, &log);
    }

    #[test]
    fn a_time_beyond_the_last_date_is_written_as_that_date() {
        assert_eq!(Log::new(SystemTime::now()).time(u64::MAX), "9999-12-31T23:59:59.000Z");
    }
}
