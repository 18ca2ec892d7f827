//! The one timestamped log of a match, and what each viewer is shown of it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_core::{Entry, Seat, Viewer};
use arena_protocol::{Event, Json};
use serde_json::json;
use tokio::time::Instant;

use super::archive::{Archive, Compressed};
use crate::record::{Line, Record, Summary};

/// How many lines stay in memory beside an archive, at the least, for seats that lag behind.
const KEPT: usize = 32;

/// With an archive, clones are cheap, so that a long log can be read away from its match.
#[derive(Clone)]
pub struct Log {
    archive: Option<Arc<dyn Archive>>,
    /// How many lines only the archive has.
    archived: usize,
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
        Self { archive: None, archived: 0, recent, started_at, clock }
    }

    /// The log of a finished match as it began.
    pub(super) fn before(summary: &Summary) -> Self {
        Self::new(
            humantime::parse_rfc3339(&summary.started_at).unwrap_or(SystemTime::UNIX_EPOCH),
            None,
        )
    }

    pub fn of(record: Record) -> Self {
        Self { recent: record.log, ..Self::before(&record.summary) }
    }

    /// As [`Log::of`], for a log that may have to wait in memory among many.
    pub fn compressed(record: Record) -> Self {
        let (archive, mut log) = (Arc::new(Compressed::of(&record.log)), Self::of(record));
        log.leave_to(archive);
        log
    }

    pub(super) fn push(&mut self, line: Line) {
        self.recent.push(line);
    }

    pub(super) fn append(&mut self, entries: impl IntoIterator<Item = (u32, Entry)>) {
        let ms = (self.clock.0.elapsed() + self.clock.1).as_millis() as u64;
        self.recent.extend(entries.into_iter().map(|(turn, entry)| Line { ms, turn, entry }));
    }

    /// Forgets the older lines. `archive` must have them all.
    pub(super) fn leave_to(&mut self, archive: Arc<dyn Archive>) {
        if self.recent.len() >= 2 * KEPT {
            self.archived += self.recent.drain(..self.recent.len() - KEPT).len();
            self.recent.shrink_to(2 * KEPT);
        }
        self.archive = Some(archive);
    }

    /// The number of lines.
    pub fn end(&self) -> usize {
        self.archived + self.recent.len()
    }

    /// The lines from number `first` on.
    pub fn since(&self, first: usize) -> impl Iterator<Item = Cow<'_, Line>> {
        let mut next = first;
        let batches = std::iter::from_fn(move || {
            let lines = self.archive.as_ref()?.lines(next);
            next += lines.len();
            (!lines.is_empty()).then_some(lines)
        });
        let older = batches.flatten().take(self.archived.saturating_sub(first));
        let recent = self.recent.iter().skip(first.saturating_sub(self.archived));
        older.map(Cow::Owned).chain(recent.map(Cow::Borrowed))
    }

    /// Takes out the lines, unless an archive has them.
    pub(super) fn take_lines(&mut self) -> Vec<Line> {
        if self.archive.is_none() { std::mem::take(&mut self.recent) } else { Vec::new() }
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
    fn an_archive_changes_no_reading() {
        let talk = |turn: u32| {
            let entry = Entry::Talk { seat: Seat::new(0), text: turn.to_string(), label: None };
            Line { ms: 0, turn, entry }
        };
        let lines: Vec<_> = (0..600).map(talk).collect();
        let archive = Arc::new(Compressed::of(&lines));
        let mut log = Log::new(SystemTime::now(), None);
        for part in [0..100, 100..101, 101..590] {
            lines[part].iter().for_each(|line| log.push(line.clone()));
            log.leave_to(archive.clone());
        }
        assert!(log.recent.len() < 2 * KEPT && log.end() == 590);
        for first in 0..=600 {
            assert!(log.since(first).map(|line| line.turn).eq(first as u32..590));
        }
    }
}
