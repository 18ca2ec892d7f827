//! Where the older lines of a log are, so that a server can hold thousands of long matches.

use crate::record::Line;
use crate::{gzip, json};

/// How many lines are compressed together.
const CHUNK: usize = 256;

pub trait Archive: Send + Sync {
    /// Some lines from number `first` on: one at least, as it is asked only for what it has.
    fn lines(&self, first: usize) -> Vec<Line>;
}

pub(super) struct Compressed(Vec<Vec<u8>>);

impl Compressed {
    pub(super) fn of(lines: &[Line]) -> Self {
        Self(lines.chunks(CHUNK).map(|chunk| gzip::pack(&json(chunk))).collect())
    }
}

impl Archive for Compressed {
    fn lines(&self, first: usize) -> Vec<Line> {
        let text = gzip::unpack(&self.0[first / CHUNK]).expect("it was packed here");
        let mut lines: Vec<_> = serde_json::from_str(&text).expect("it was written here");
        lines.split_off(first % CHUNK)
    }
}
