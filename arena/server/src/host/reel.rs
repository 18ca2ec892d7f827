//! The steps of one match for one sight, worked out once for all who watch it so.

use arena_pages::Timeline;
use arena_protocol::Json;
use arena_runtime::play::Log;
use arena_runtime::publishing::publish_entry;
use arena_runtime::record::Occupant;

pub(crate) struct Reel {
    timeline: Timeline,
    seats: Vec<Occupant>,
    lines_read: Option<usize>,
    pub(crate) steps: Vec<Json>,
}

impl Reel {
    pub(crate) fn new(timeline: Timeline, seats: Vec<Occupant>) -> Self {
        Self { timeline, seats, lines_read: None, steps: Vec::new() }
    }

    pub(crate) fn is_behind(&self, log: &Log) -> bool {
        self.lines_read < Some(log.end())
    }

    /// Reads at most `lines` more of a log that ends with a whole move.
    pub(crate) fn wind(&mut self, log: &Log, lines: usize) {
        let first = self.lines_read.unwrap_or(0);
        for line in log.since(first).take(lines) {
            let mut line = line.into_owned();
            publish_entry(&mut line.entry, &self.seats);
            self.steps.extend(self.timeline.read(&line).as_ref().map(Json::of));
        }
        self.lines_read = Some(log.end().min(first + lines));
        if !self.is_behind(log) {
            self.steps.extend(self.timeline.rest().as_ref().map(Json::of));
        }
    }
}
