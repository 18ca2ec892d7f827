//! The steps of one match for one sight, worked out once for all who watch it so.

use arena_pages::Timeline;
use arena_protocol::Json;
use arena_runtime::play::Log;

pub(crate) struct Reel {
    timeline: Timeline,
    lines_read: Option<usize>,
    pub(crate) steps: Vec<Json>,
}

impl Reel {
    pub(crate) fn new(timeline: Timeline) -> Self {
        Self { timeline, lines_read: None, steps: Vec::new() }
    }

    pub(crate) fn is_behind(&self, log: &Log) -> bool {
        self.lines_read < Some(log.end())
    }

    /// Reads at most `lines` more of a log that ends with a whole move.
    pub(crate) fn wind(&mut self, log: &Log, lines: usize) {
        let first = self.lines_read.unwrap_or(0);
        let steps = log.since(first).take(lines).filter_map(|line| self.timeline.read(&line));
        self.steps.extend(steps.map(|step| Json::of(&step)));
        self.lines_read = Some(log.end().min(first + lines));
        if !self.is_behind(log) {
            self.steps.extend(self.timeline.rest().as_ref().map(Json::of));
        }
    }
}
