//! Games of the real program, with checkpoints read from its memory.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::channel::log_format::LogFormat;

/// `late-join` shows all that there is to know by this line.
const CAUGHT_UP: usize = 145;

/// The state in a checkpoint's shape.
fn checkpoint(tracker: &Tracker, line: usize) -> Value {
    let mut state = json!(tracker.state());
    for player in state["players"].as_array_mut().unwrap() {
        let unrecorded = ["number", "jailTurns", "numRailroads", "numUtilities"];
        player.as_object_mut().unwrap().retain(|key, _| !unrecorded.contains(&&**key));
    }
    let squares = state["squares"].as_array().unwrap().iter();
    let built = squares.clone().filter(|square| square["houses"] != 0);
    let houses: Value = built.map(|it| (it["id"].to_string(), it["houses"].clone())).collect();
    let mortgaged: Vec<_> =
        squares.filter(|it| it["mortgaged"] == true).map(|it| &it["id"]).collect();
    json!({"line": line, "players": state["players"], "houses": houses, "mortgaged": mortgaged})
}

/// Returns how many checkpoints were compared.
fn replay(log: &Path, early: impl Fn(usize) -> bool) -> usize {
    let truth = fs::read_to_string(log.with_extension("truth.jsonl")).unwrap();
    let known_from = if log.ends_with("late-join.log") { CAUGHT_UP } else { 0 };
    let line_of = |truth: &Value| truth["line"].as_u64().unwrap() as usize;
    let truths = truth.lines().map(|line| line.parse::<Value>().unwrap());
    let mut truths = truths.filter(|truth| line_of(truth) >= known_from).peekable();

    let bytes = fs::read(log).unwrap();
    let mut format = LogFormat::default();
    let text = String::from_utf8_lossy(&bytes);
    let messages = (1..).zip(text.lines()).filter_map(|(line, it)| Some((line, format.read(it)?)));
    let mut messages: Vec<_> = messages.collect();
    // An input overtakes the program's lines, but no other input.
    for index in 1..messages.len() {
        if !messages[index].1.is_from("monop") && early(index) {
            let before = messages[..index].iter().rev().take(30);
            let overtaken = before.take_while(|(_, it)| it.is_from("monop")).count();
            messages[index - overtaken..=index].rotate_right(1);
        }
    }

    let mut tracker = Tracker::default();
    let mut compared = 0;
    for (line, message) in messages {
        let warnings = tracker.hear(&message, "monop");
        assert!(warnings.is_empty() || line <= known_from, "{log:?}:{line}: {warnings:?}");
        if let Some(truth) = truths.next_if(|truth| line_of(truth) == line) {
            assert_eq!(checkpoint(&tracker, line), truth, "{log:?}");
            compared += 1;
        }
        // A restart may come at any line.
        if line % 7 == 0 {
            tracker = serde_json::from_str(&json!(tracker).to_string()).unwrap();
        }
    }
    assert_eq!(truths.next(), None);
    compared
}

#[test]
#[ignore = "reads ../shared"]
fn every_checkpoint_is_matched_however_early_the_inputs_come() {
    let shared = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../../shared/compat/monop");
    let folder = std::env::var_os("MONOP_RECORDINGS").map_or(shared.into(), PathBuf::from);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let logs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "log")).collect();
    assert!(!logs.is_empty());
    for log in logs {
        let compared = replay(&log, |_| false);
        assert!(compared > 0);
        // Before a late join has caught up, nobody knows which inputs were waiting.
        replay(&log, |index| index > CAUGHT_UP);
        replay(&log, |index| index > CAUGHT_UP && index % 3 == 0);
        println!("{}: {compared} checkpoints", log.display());
    }
}
