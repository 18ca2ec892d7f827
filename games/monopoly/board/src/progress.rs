//! A tracker, and what a later run needs to tell a log that was read before from one that goes on.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::tracker::Tracker;

/// A log is known by this many of its first lines.
const OPENING: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) tracker: Tracker,
    /// The tracker as it was before the latest log.
    before_log: Tracker,
    /// Digests, since this is kept in a folder that is served.
    opening: Vec<u64>,
    #[serde(skip)]
    is_within_log: bool,
}

fn digest(line: &String) -> u64 {
    Sha256::digest(line).iter().take(8).fold(0, |all, &byte| all << 8 | u64::from(byte))
}

impl Progress {
    /// To be called before the tracker hears `lines`. A log that was read before is read again from
    /// the state before it, so that nothing counts twice, whether or not it has grown.
    pub(crate) fn approach(&mut self, lines: &[String]) {
        let digests = lines.iter().map(digest);
        if !self.is_within_log && !lines.is_empty() {
            let is_same = digests.clone().zip(&self.opening).all(|(new, old)| new == *old);
            if is_same && !self.opening.is_empty() {
                self.tracker = self.before_log.clone();
            } else {
                self.before_log = self.tracker.clone();
            }
            self.opening.clear();
            self.is_within_log = true;
        }
        self.opening.extend(digests.take(OPENING.saturating_sub(self.opening.len())));
    }

    pub(crate) fn end_log(&mut self) {
        self.is_within_log = false;
    }
}
