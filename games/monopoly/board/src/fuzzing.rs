//! The way in for the fuzz target, since the readers and the tracker are private.

use crate::channel::log_format::LogFormat;
use crate::channel::wire::Command;
use crate::tracker::Tracker;

/// Reads each line both as a server's and as a log's, where the program is `monop`. Returns the text of
/// `game-state.json`.
pub fn follow_lines(text: &str) -> String {
    let mut format = LogFormat::default();
    let mut tracker = Tracker::default();
    for line in text.lines() {
        Command::parse(line);
        if let Some(message) = format.read(line) {
            tracker.hear(&message, "monop");
        }
    }
    serde_json::to_string(&tracker.state()).expect("the state is plain JSON")
}
