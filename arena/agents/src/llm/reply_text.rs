//! Taking a model's reply apart: its reasoning, its JSON objects, and the lines between them.

use arena_core::Settings;
use serde_json::{Value, json};

use super::notation::{self, value_at};

/// What models put around their reasoning. A chat template may have written the opening tag for them.
const THINK_TAGS: [(&str, &str); 6] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
];
/// The last words of the labels that models put before a move.
const LABELS: [&str; 3] = ["action", "move", "answer"];
/// No more of a reply's moves than this are read.
const MAX_MOVES: usize = 64;

/// `text` without the reasoning in it.
pub(super) fn answer_in(text: &str) -> &str {
    // A reply that is one object has no reasoning, though its strings may quote a tag.
    if serde_json::from_str::<Settings>(unfenced(text)).is_ok() {
        return unfenced(text);
    }
    let lower = text.to_ascii_lowercase();
    let ends =
        THINK_TAGS.iter().filter_map(|(_, closing)| Some(lower.rfind(closing)? + closing.len()));
    let start = ends.max().unwrap_or(0);
    let unclosed = THINK_TAGS.iter().filter_map(|(opening, _)| lower[start..].find(opening)).min();
    unfenced(&text[start..unclosed.map_or(text.len(), |offset| start + offset)])
}

fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inside = text.strip_prefix("```").map(|rest| rest.strip_prefix("json").unwrap_or(rest));
    inside.map_or(text, |inside| inside.trim_end_matches("```").trim())
}

/// Each move that `answer` names, as an object with an `action` or a `type`. What was cut off may be reasoning
/// whose closing tag never came, so there only an object at the very start counts.
pub(super) fn moves_in(
    answer: &str,
    is_cut_off: bool,
    is_legal: impl Fn(&str) -> bool,
) -> Vec<Value> {
    let first = answer.starts_with('{').then(|| value_at(answer));
    match first {
        Some(None) if let Some(salvaged) = salvage(answer) => return vec![salvaged],
        Some(Some((object, _))) if is_cut_off => return move_in(object).into_iter().collect(),
        _ if is_cut_off => return Vec::new(),
        _ => {}
    }
    let mut moves = Vec::new();
    let mut prose = String::new();
    let mut rest = answer;
    while let Some(start) = rest.find('{').filter(|_| moves.len() < MAX_MOVES) {
        let (object, length) = value_at(&rest[start..]).unwrap_or((Value::Null, 1));
        moves.extend(move_in(object));
        prose.extend([&rest[..start], "{}"]);
        rest = &rest[start + length..];
    }
    prose += rest;
    moves.extend(prose.lines().filter_map(|line| bare_move(line, &is_legal)).take(MAX_MOVES));
    moves
}

/// `object` if it names a move, or else the one object in it that does.
fn move_in(object: Value) -> Option<Value> {
    if object.get("action").or(object.get("type")).is_some() {
        return Some(object);
    }
    let mut inner = object.as_object()?.values().filter(|value| value.get("action").is_some());
    inner.next().filter(|_| inner.next().is_none()).cloned()
}

/// The move of an object that is broken or cut off elsewhere. Within a string its keys would have escaped quotes.
fn salvage(object: &str) -> Option<Value> {
    let field = |key: &str| {
        let (_, after) = object.split_once(key).filter(|(_, after)| !after.contains(key))?;
        Some(value_at(after.trim_start().strip_prefix(':')?)?.0)
    };
    Some(json!({"action": field(r#""action""#)?, "params": field(r#""params""#)}))
}

/// A line that is a move and nothing else, as the list of legal moves has them.
fn bare_move(line: &str, is_legal: impl Fn(&str) -> bool) -> Option<Value> {
    let is_markup = |c: char| c.is_whitespace() || "`*\".-".contains(c);
    let line =
        line.trim_matches(is_markup).trim_start_matches("<action>").trim_end_matches("</action>");
    let is_label = |label: &str| LABELS.iter().any(|word| label.to_lowercase().ends_with(word));
    let labelled = line.split_once(':').filter(|(label, _)| is_label(label));
    let line = labelled.map_or(line, |(_, rest)| rest.trim_matches(is_markup));
    let (name, params) = line.split_once(' ').unwrap_or((line, ""));
    let is_params =
        params.is_empty() || params.contains('=') || notation::parse_number(params).is_some();
    (is_legal(name) && is_params).then(|| json!({"action": line}))
}
