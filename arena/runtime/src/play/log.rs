//! The one timestamped log of a match, and what each seat is shown of it.

use std::time::{Duration, SystemTime};

use arena_core::{Entry, Seat, Viewer};
use arena_protocol::{Event, Json};
use serde_json::json;
use tokio::time::Instant;

use crate::record::Line;

/// Called with each line as it is logged.
pub type Watcher<'a> = &'a mut (dyn FnMut(&Line) + Send);

pub(super) struct Log<'a> {
    pub(super) lines: Vec<Line>,
    started_at: SystemTime,
    clock: Instant,
    watcher: Option<Watcher<'a>>,
}

/// How far a seat has been told.
#[derive(Default)]
pub(super) struct Cursor {
    line: usize,
    /// Counted per seat, so that no gap betrays another seat's secrets or thoughts.
    seq: u64,
}

impl<'a> Log<'a> {
    pub(super) fn new(watcher: Option<Watcher<'a>>) -> Self {
        Self { lines: Vec::new(), started_at: SystemTime::now(), clock: Instant::now(), watcher }
    }

    pub(super) fn append(&mut self, entries: impl IntoIterator<Item = (u32, Entry)>) {
        let ms = self.clock.elapsed().as_millis() as u64;
        for (turn, entry) in entries {
            let line = Line { ms, turn, entry };
            if let Some(watcher) = &mut self.watcher {
                watcher(&line);
            }
            self.lines.push(line);
        }
    }

    /// The time `ms` into the match, in RFC 3339.
    pub(super) fn time(&self, ms: u64) -> String {
        humantime::format_rfc3339_millis(self.started_at + Duration::from_millis(ms)).to_string()
    }

    /// The events that `seat` may know and has not been sent. Nothing else of the log reaches agents.
    pub(super) fn news(&self, seat: Seat, cursor: &mut Cursor) -> Vec<Event> {
        let unread = &self.lines[std::mem::replace(&mut cursor.line, self.lines.len())..];
        let shown = unread.iter().filter_map(|line| {
            let (kind, player, data) = match &line.entry {
                Entry::Event { player, audience, event }
                    if audience.includes(Viewer::Seat(seat)) =>
                {
                    (event.kind.clone(), *player, event.data.clone())
                }
                Entry::Talk { seat, text, .. } => {
                    ("chat".to_owned(), Some(*seat), Some(Json::of(&json!({"message": text}))))
                }
                _ => return None,
            };
            cursor.seq += 1;
            Some(Event { kind, player, data, seq: cursor.seq - 1, ts: self.time(line.ms) })
        });
        shown.collect()
    }

    pub(super) fn faults(&self, seat: Seat) -> u32 {
        let is_fault = |line: &&Line| matches!(line.entry, Entry::Fault { seat: at_fault, .. } if at_fault == seat);
        self.lines.iter().filter(is_fault).count() as u32
    }
}
