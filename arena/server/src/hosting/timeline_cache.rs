//! Viewers who may see the same things share one timeline, which is worked out once.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use arena_engine::{Entry, Registry};
use arena_pages::Timeline;
use arena_protocol::Json;
use arena_referee::{Log, MatchHeader, SeatRecord, Sight, publish_entry};
use parking_lot::Mutex;
use uuid::Uuid;

/// How much of the steps of finished matches is kept while nobody watches them.
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_KEPT: usize = 256;

/// Viewers share steps if they have the same key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TimelineKey {
    pub(crate) match_id: Uuid,
    pub(crate) sight: Sight,
    /// A live match may have anonymous seats, which its steps then name so.
    pub(crate) is_live: bool,
}

pub(crate) struct SharedTimeline {
    timeline: Timeline,
    sight: Sight,
    seats: Vec<SeatRecord>,
    lines_read: Option<usize>,
    pub(crate) steps: Vec<Json>,
    bytes: usize,
    /// The log of a finished match, until it has been read through.
    pub(crate) stored_log: Option<Arc<Log>>,
    pub(crate) is_complete: bool,
}

impl SharedTimeline {
    pub(crate) fn is_behind(&self, log: &Log) -> bool {
        self.lines_read < Some(log.end())
    }

    /// Reads at most `lines` more of a log that ends with a whole move.
    pub(crate) fn read_on(&mut self, log: &Log, lines: usize) {
        let first = self.lines_read.unwrap_or(0);
        let known = self.steps.len();
        for mut line in log.since(first).take(lines) {
            // Of all that a step shows, only these may be kept from the public. A seat's own sight has its thoughts.
            let may_be_private = match line.entry {
                Entry::Fault { .. } => true,
                Entry::Thought { .. } => self.sight == Sight::All,
                _ => false,
            };
            if may_be_private && !publish_entry(&mut Cow::to_mut(&mut line).entry, &self.seats) {
                continue;
            }
            self.steps.extend(self.timeline.read(&line).as_ref().map(Json::of));
        }
        self.lines_read = Some(log.end().min(first + lines).max(first));
        if !self.is_behind(log) {
            self.steps.extend(self.timeline.last_step().as_ref().map(Json::of));
        }
        self.bytes += self.steps[known..].iter().map(|step| step.as_str().len()).sum::<usize>();
        if self.stored_log.as_ref().is_some_and(|stored| !self.is_behind(stored)) {
            self.stored_log = None;
            self.is_complete = true;
        }
    }
}

type Shared = Arc<tokio::sync::Mutex<SharedTimeline>>;

#[derive(Default)]
pub(crate) struct TimelineCache {
    in_use: Mutex<Vec<(TimelineKey, Weak<tokio::sync::Mutex<SharedTimeline>>)>>,
    /// Complete timelines with their sizes, oldest first.
    kept: Mutex<VecDeque<(Shared, usize)>>,
}

impl TimelineCache {
    /// `header` has the seats as this viewer may know them, and `seats` has them as they are.
    pub(crate) fn get(
        &self,
        key: TimelineKey,
        registry: &Registry,
        header: &MatchHeader,
        seats: &[SeatRecord],
    ) -> Shared {
        let mut in_use = self.in_use.lock();
        in_use.retain(|(_, timeline)| timeline.strong_count() > 0);
        let known = in_use.iter().filter(|(its, _)| *its == key).find_map(|(_, it)| it.upgrade());
        known.unwrap_or_else(|| {
            let shared = Shared::new(tokio::sync::Mutex::new(SharedTimeline {
                timeline: Timeline::new(registry, header, key.sight),
                sight: key.sight,
                seats: seats.into(),
                lines_read: None,
                steps: Vec::new(),
                bytes: 0,
                stored_log: None,
                is_complete: false,
            }));
            in_use.push((key, Arc::downgrade(&shared)));
            shared
        })
    }

    /// Keeps a timeline that has just become complete for later viewers, in place of the oldest.
    pub(crate) fn keep(&self, shared: &Shared, timeline: &SharedTimeline) {
        let mut kept = self.kept.lock();
        kept.push_back((shared.clone(), timeline.bytes));
        let mut total: usize = kept.iter().map(|(_, bytes)| bytes).sum();
        while (total > MAX_KEPT_BYTES || kept.len() > MAX_KEPT)
            && let Some((_, bytes)) = kept.pop_front()
        {
            total -= bytes;
        }
    }
}
