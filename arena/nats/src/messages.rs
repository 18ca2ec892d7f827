//! What goes through a tournament's stream.

use std::collections::{BTreeMap, HashMap};

use arena_referee::to_json;
use arena_store::PackedMatch;
use arena_tournament::Terms;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) const STREAM_PREFIX: &str = "ARENA_";
/// Built-in bots may play differently from one version to the next.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Room in a message for what is not its text.
pub(crate) const ENVELOPE_BYTES: usize = 256;

/// The subjects of a stream. The last two each have a durable consumer by the same name.
pub(crate) const TERMS: &str = "terms";
pub(crate) const ORDERS: &str = "orders";
pub(crate) const REPORTS: &str = "reports";

pub(crate) fn stream_name(tournament: Uuid) -> String {
    format!("{STREAM_PREFIX}{tournament}")
}

pub(crate) fn subject(tournament: Uuid, name: &str) -> String {
    format!("arena.{tournament}.{name}")
}

/// What workers must know of a tournament.
#[derive(Serialize, Deserialize)]
pub(crate) struct Notice<T = Terms> {
    pub(crate) version: String,
    pub(crate) terms: T,
}

/// A block to be played.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) block: u32,
    pub(crate) first_leg: usize,
    /// Those of its line-up that have not been withdrawn.
    pub(crate) entrants: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Report {
    /// The legs from the order's first on, or why the block counts for nobody.
    Block { index: u32, legs: Result<Vec<PackedMatch>, String> },
    /// A worker has not played this block, through no fault of the block's, so it is to be ordered anew.
    HandedBack(u32),
    /// Why a worker will not play this tournament.
    Refusal(String),
}

/// The first line of a message, whose rest is a part of a report's JSON.
#[derive(Serialize, Deserialize)]
struct Label {
    report: Uuid,
    part: usize,
    parts: usize,
}

impl Report {
    /// Records can be larger than the broker's messages.
    pub(crate) fn messages(&self, max_bytes: usize) -> Vec<Vec<u8>> {
        let report = Uuid::new_v4();
        let text = to_json(self);
        let chunks = text.as_bytes().chunks(max_bytes.saturating_sub(ENVELOPE_BYTES).max(1));
        let parts = chunks.len();
        let message =
            |(part, text)| [to_json(&Label { report, part, parts }).as_bytes(), text].join(&b'\n');
        chunks.enumerate().map(message).collect()
    }
}

/// Reports of which only some parts have come.
#[derive(Default)]
pub(crate) struct Parts(HashMap<Uuid, BTreeMap<usize, Vec<u8>>>);

impl Parts {
    /// Returns the report that this message completes. Messages may come in any order, and twice.
    pub(crate) fn add(&mut self, message: &[u8]) -> Option<Report> {
        let (label, text) = message.split_at(message.iter().position(|&byte| byte == b'\n')?);
        let Label { report, part, parts } = serde_json::from_slice(label).ok()?;
        let gathered = self.0.entry(report).or_default();
        gathered.insert(part, text[1..].to_vec());
        if gathered.len() < parts {
            return None;
        }
        let whole: Vec<_> = self.0.remove(&report)?.into_values().collect();
        serde_json::from_slice(&whole.concat()).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_whole_once_however_its_parts_come() {
        let words = "é\n".repeat(500);
        let messages = Report::Refusal(words.clone()).messages(400);
        assert!(messages.len() > 9 && messages.iter().all(|message| message.len() <= 400));
        let mut parts = Parts::default();
        let twice_backwards = messages.iter().rev().flat_map(|message| [message, message]);
        let whole: Vec<_> = twice_backwards.filter_map(|message| parts.add(message)).collect();
        assert!(matches!(&whole[..], [Report::Refusal(read)] if *read == words));
    }
}
