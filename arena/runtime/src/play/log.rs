//! The one timestamped log of a match, and what each viewer is shown of it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_core::{Entry, Seat, Viewer};
use arena_protocol::{Event, Json};
use serde_json::json;
use tokio::time::Instant;

use crate::gzip;
use crate::record::{Line, Record, Summary};

/// How many lines are compressed together. As many again stay plain, for seats that lag behind.
const CHUNK: usize = 32;

/// Clones are cheap, so that a long log can be read away from its match.
#[derive(Clone)]
pub struct Log {
    /// The older lines, compressed so that a server can hold thousands of long matches.
    chunks: Vec<Arc<[u8]>>,
    recent: Vec<Line>,
    started_at: SystemTime,
    /// A reading of the monotonic clock, and how far into the match it was taken.
    clock: (Instant, Duration),
}

/// How much of a match someone may know.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Of(Viewer),
    /// Every card and thought, as in an exhibition.
    All,
}

impl Sight {
    /// Whether it takes in the secrets of `seat`.
    pub fn covers(self, seat: Seat) -> bool {
        [Self::All, Self::Of(Viewer::Seat(seat))].contains(&self)
    }
}

/// How far someone has been told.
#[derive(Clone, Copy)]
pub struct Cursor {
    sight: Sight,
    line: usize,
    /// Counted per viewer, so that no gap betrays another seat's secrets or thoughts.
    seq: u64,
}

impl Cursor {
    pub fn new(sight: Sight) -> Self {
        Self { sight, line: 0, seq: 0 }
    }

    /// Skips what comes before line number `line`, without counting it.
    #[must_use]
    pub fn at_line(self, line: usize) -> Self {
        Self { line, ..self }
    }

    /// The `seq` of the next event.
    pub fn seq(&self) -> u64 {
        self.seq
    }
}

impl Log {
    pub(super) fn new(started_at: SystemTime, lines: Option<Vec<Line>>) -> Self {
        let elapsed = lines.as_ref().map_or(Duration::ZERO, |lines| {
            let last = Duration::from_millis(lines.last().map_or(0, |line| line.ms));
            started_at.elapsed().unwrap_or_default().max(last)
        });
        let (recent, clock) = (lines.unwrap_or_default(), (Instant::now(), elapsed));
        Self { chunks: Vec::new(), recent, started_at, clock }
    }

    /// The log of a finished match as it began.
    pub(super) fn before(summary: &Summary) -> Self {
        Self::new(
            humantime::parse_rfc3339(&summary.started_at).unwrap_or(SystemTime::UNIX_EPOCH),
            None,
        )
    }

    pub fn of(record: Record) -> Self {
        let mut log = Self { recent: record.log, ..Self::before(&record.summary) };
        log.compact();
        log
    }

    pub(super) fn push(&mut self, line: Line) {
        self.recent.push(line);
        self.compact();
    }

    pub(super) fn append(&mut self, entries: impl IntoIterator<Item = (u32, Entry)>) {
        let ms = (self.clock.0.elapsed() + self.clock.1).as_millis() as u64;
        self.recent.extend(entries.into_iter().map(|(turn, entry)| Line { ms, turn, entry }));
    }

    pub(super) fn compact(&mut self) {
        let old = (self.recent.len() / CHUNK).saturating_sub(1) * CHUNK;
        if old > 0 {
            let pack = |lines| gzip::pack(&crate::json(lines)).into();
            self.chunks.extend(self.recent[..old].chunks(CHUNK).map(pack));
            self.recent.drain(..old);
            self.recent.shrink_to(2 * CHUNK);
        }
    }

    /// The number of lines.
    pub fn end(&self) -> usize {
        self.chunks.len() * CHUNK + self.recent.len()
    }

    /// The lines from number `first` on.
    pub fn since(&self, first: usize) -> impl Iterator<Item = Cow<'_, Line>> {
        let unpack = |chunk: &Arc<[u8]>| {
            let text = gzip::unpack(chunk).expect("it was packed here");
            serde_json::from_str::<Vec<Line>>(&text).expect("it was written here")
        };
        let skipped = (first / CHUNK).min(self.chunks.len());
        let older = self.chunks[skipped..].iter().flat_map(unpack).map(Cow::Owned);
        older.chain(self.recent.iter().map(Cow::Borrowed)).skip(first - skipped * CHUNK)
    }

    pub(super) fn to_lines(&self) -> Vec<Line> {
        self.since(0).map(Cow::into_owned).collect()
    }

    /// The time `ms` into the match, in RFC 3339.
    pub fn time(&self, ms: u64) -> String {
        crate::rfc3339(self.started_at + Duration::from_millis(ms))
    }

    /// The events that the cursor's owner may know and has not been told, each with its turn.
    pub fn news<'a>(&'a self, cursor: &'a mut Cursor) -> impl Iterator<Item = (u32, Event)> + 'a {
        self.since(cursor.line).filter_map(move |line| {
            cursor.line += 1;
            let words = |text| Some(Json::of(&json!({"message": text})));
            let (kind, player, data) = match (&line.entry, cursor.sight) {
                (Entry::Event { audience, .. }, Sight::Of(viewer))
                    if !audience.includes(viewer) =>
                {
                    return None;
                }
                (Entry::Event { player, event, .. }, _) => {
                    (&*event.kind, *player, event.data.clone())
                }
                (Entry::Talk { seat, text, .. }, _) => ("chat", Some(*seat), words(text)),
                (Entry::Thought { seat, text, .. }, Sight::All) => {
                    ("thought", Some(*seat), words(text))
                }
                _ => return None,
            };
            cursor.seq += 1;
            let (seq, ts) = (cursor.seq - 1, self.time(line.ms));
            Some((line.turn, Event::new(kind.to_owned(), player, data, seq, ts)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_changes_no_reading() {
        let talk = |turn: u32| {
            (turn, Entry::Talk { seat: Seat::new(0), text: turn.to_string(), label: None })
        };
        let mut log = Log::new(SystemTime::now(), None);
        for turns in [0..100, 100..101, 101..400] {
            log.append(turns.map(talk));
            log.compact();
        }
        assert!(log.recent.len() < 2 * CHUNK && log.end() == 400);
        for first in 0..=400 {
            assert!(log.since(first).map(|line| line.turn).eq(first as u32..400));
        }
    }
}
