//! Actions as a prompt prints them, `raise amount=400`, and the reply that a model gives.

use arena_core::{Remark, Settings};
use arena_protocol::{Json, Tagged};
use serde_json::{Deserializer, Value};

pub(super) fn print(action: &Tagged) -> String {
    let data: Settings =
        action.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or_default();
    data.iter().fold(action.kind.clone(), |text, (key, value)| format!("{text} {key}={value}"))
}

/// Reads `KEY=VALUE KEY=VALUE`, whose values are JSON.
fn parse_params(text: &str) -> Result<Settings, String> {
    let unreadable = || {
        format!(
            "the params {:?} are not of the form key=value key=value",
            arena_referee::excerpt(text)
        )
    };
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(|_| unreadable());
    }
    let mut params = Settings::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (key, after) = rest.split_once('=').ok_or_else(unreadable)?;
        let mut values = Deserializer::from_str(after).into_iter::<Value>();
        params
            .insert(key.trim().into(), values.next().and_then(Result::ok).ok_or_else(unreadable)?);
        rest = after[values.byte_offset()..].trim_start_matches([' ', ',', '\n']);
    }
    Ok(params)
}

/// The whole reply must be one object, and only its `action` and `params` are the move: whatever
/// the model weighed or said on the way is not.
pub(super) fn parse_reply(text: &str) -> Result<(Tagged, Remark), String> {
    let text = text
        .trim()
        .strip_prefix("<think>")
        .and_then(|text| text.split_once("</think>"))
        .map_or(text, |(_, rest)| rest)
        .trim();
    let fenced = text.strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    let reply: Settings = serde_json::from_str(
        fenced.map_or(text, |text| text.trim_start_matches("json")),
    )
    .map_err(|_| format!("the reply {:?} is not one JSON object", arena_referee::excerpt(text)))?;
    let reply = Value::from(reply);

    let (action, params) = match &reply["action"] {
        Value::Object(_) => (&reply["action"]["type"], &reply["action"]["data"]),
        action => (action, reply.get("params").unwrap_or(&reply["data"])),
    };
    let action = action.as_str().ok_or("the reply has no `action`")?.trim();
    let (kind, inline) = action.split_once(' ').unwrap_or((action, ""));
    let kind = kind.to_lowercase();
    let mut data = parse_params(inline)?;
    data.extend(match params {
        Value::Null => Settings::new(),
        // Models fill the field even for a move that takes nothing. The rules ask for what is missing.
        Value::String(text) if !text.contains(['=', '{']) => Settings::new(),
        Value::String(text) => parse_params(
            text.trim().strip_prefix(&kind).filter(|rest| rest.starts_with(' ')).unwrap_or(text),
        )?,
        other => parse_params(&other.to_string())?,
    });
    let mut remark = Remark::default();
    (remark.say, remark.thought) =
        (reply["say"].as_str().map(Into::into), reply["thought"].as_str().map(Into::into));
    Ok((Tagged { kind, data: (!data.is_empty()).then(|| Json::of(&data)) }, remark))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(reply: &str) -> Result<String, String> {
        parse_reply(reply).map(|(action, _)| print(&action))
    }

    #[test]
    fn a_move_is_read_in_the_forms_that_models_give() {
        for reply in [
            r#"{"thought": "", "action": "raise", "params": "amount=400", "say": ""}"#,
            r#"{"action": "raise amount=400"}"#,
            r#"{"action": "Raise", "params": "raise amount = 400"}"#,
            r#"{"action": "raise", "params": {"amount": 400}}"#,
            r#"{"action": {"type": "raise", "data": {"amount": 400}}}"#,
            "<think>{\"action\": \"fold\"}</think>\n```json\n{\"action\": \"raise\", \"data\": \
             {\"amount\": 400}}\n```",
        ] {
            assert_eq!(parse(reply).as_deref(), Ok("raise amount=400"), "{reply}");
        }
    }

    #[test]
    fn params_that_name_nothing_are_left_out() {
        assert_eq!(parse(r#"{"action": "call", "params": "50"}"#).as_deref(), Ok("call"));
    }

    #[test]
    fn only_the_action_field_is_a_move() {
        let reply = json!({"thought": r#"{"action": "allin"}"#, "action": "check", "say": "allin"});
        assert_eq!(parse(&reply.to_string()).as_deref(), Ok("check"));
        for reply in [
            r#"I could {"action": "allin"}, but no."#,
            r#"{"thought": "fold"}"#,
            "fold",
            r#"{"action": "raise", "params": "amount=lots"}"#,
        ] {
            assert!(parse(reply).is_err(), "{reply}");
        }
    }
}
