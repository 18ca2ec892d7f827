//! Actions as a prompt prints them: `raise amount=400`.

use arena_core::Settings;
use arena_protocol::Tagged;
use serde_json::{Deserializer, Value};

pub(super) fn print(action: &Tagged) -> String {
    let data = data_of(action);
    let fields = data.as_object().into_iter().flatten();
    fields.fold(action.kind.clone(), |text, (key, value)| format!("{text} {key}={value}"))
}

pub(super) fn data_of(action: &Tagged) -> Value {
    action.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or_default()
}

/// The JSON value with which `text` begins, and its length.
pub(super) fn value_at(text: &str) -> Option<(Value, usize)> {
    let mut stream = Deserializer::from_str(text).into_iter();
    Some((stream.next()?.ok()?, stream.byte_offset()))
}

/// Reads a whole number as people write it, such as `to $1,000`.
pub(super) fn parse_number(text: &str) -> Option<Value> {
    let digits = text.trim().trim_start_matches("to ").trim_start_matches('$');
    let is_grouped = digits.split(',').skip(1).all(|group| group.len() == 3);
    digits.replace(',', "").parse::<i64>().ok().filter(|_| is_grouped).map(Value::from)
}

/// Reads `KEY=VALUE KEY=VALUE`, whose values are JSON, or an object. A bare value is that of the move's
/// `only_parameter`.
pub(super) fn parse_params(text: &str, only_parameter: Option<&str>) -> Result<Settings, String> {
    let unreadable = || {
        format!(
            "the params {:?} are not of the form key=value key=value",
            arena_referee::excerpt(text)
        )
    };
    let mut rest = text.trim();
    if rest.starts_with('{') {
        return serde_json::from_str(rest).map_err(|_| unreadable());
    }
    if !rest.contains(['=', ':']) {
        // Models fill the field even for a move that takes nothing. The rules ask for what is missing.
        let Some(name) = only_parameter.filter(|_| !rest.is_empty()) else {
            return Ok(Settings::new());
        };
        let value = parse_number(rest).or_else(|| rest.parse().ok()).ok_or_else(unreadable)?;
        return Ok(Settings::from_iter([(name.to_owned(), value)]));
    }
    let mut params = Settings::new();
    while !rest.is_empty() {
        let (key, after) = rest.split_once(['=', ':']).ok_or_else(unreadable)?;
        let (value, length) = value_at(after).ok_or_else(unreadable)?;
        params.insert(key.trim().into(), value);
        rest = after[length..].trim_start_matches([' ', ',', '\n']);
    }
    Ok(params)
}

/// Reads the one parameter of a move that takes a string. Models give it bare, quoted, or after `name=`.
pub(super) fn parse_text(text: &str, name: &str) -> Settings {
    let text = text.trim();
    let is_named = |params: &Settings| params.get(name).is_some_and(Value::is_string);
    if let Some(params) = parse_params(text, None).ok().filter(is_named) {
        return params;
    }
    let value = text
        .strip_prefix(name)
        .and_then(|rest| rest.trim_start().strip_prefix('='))
        .unwrap_or(text)
        .trim();
    let value = serde_json::from_str::<String>(value).unwrap_or_else(|_| value.into());
    (!value.is_empty()).then(|| (name.to_owned(), value.into())).into_iter().collect()
}

/// Rewords the referee's reason for refusing a move, which speaks of the protocol's fields.
pub(super) fn reword_refusal(reason: &str) -> String {
    let reason = reason.split_once(" was refused: ").map_or(reason, |(_, why)| why);
    reason.replace("/data/", "params: ").replace("/data", "params").replace("/type", "action")
}
