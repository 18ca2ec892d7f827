//! Actions on their way to ClawArena's clients, and back.

use arena_protocol::Tagged;
use arena_server::http::poll::LegalAction;
use serde_json::{Map, Value, json};

type Params = Map<String, Value>;

const OPERATIONS: [&str; 4] = ["build_house", "sell_house", "mortgage", "unmortgage"];

fn shift_partner(params: &mut Params, by: i64) {
    if let Some(partner) = params.get("to_agent_id").and_then(Value::as_i64) {
        // A number that is nobody's stays nobody's, and gets the refusal that says so.
        params["to_agent_id"] = u8::try_from(partner.saturating_add(by)).unwrap_or(u8::MAX).into();
    }
}

/// `{action, …params}`, as advice is written.
pub(super) fn flatten(action: &Tagged) -> Value {
    let mut flat = Params::from_iter([("action".into(), action.kind.clone().into())]);
    flat.extend(action.data.iter().flat_map(|data| data.parse::<Params>().unwrap_or_default()));
    shift_partner(&mut flat, 1);
    flat.into()
}

/// The kit proposes only an opening that it is handed, and sends only the batch that it is handed.
/// Shown a batch with none, it picks another action, and in debt that is bankruptcy.
pub(super) fn add_hints(legal_actions: &mut Vec<LegalAction>, advice: &Value) {
    let advised = advice["action"].as_str().unwrap_or_default();
    legal_actions.retain_mut(|legal| {
        shift_partner(&mut legal.params, 1);
        match &*legal.action {
            "propose_trade" => {
                let openings =
                    (advised == "propose_trade").then(|| json!({"suggested_action": advice}));
                legal.hint = Some(json!({"server_trade_openings": Vec::from_iter(openings)}));
            }
            "manage_batch" if OPERATIONS.contains(&advised) => {
                legal.hint =
                    Some(json!({"server_manage_batch": {"params": {"operations": [advice]}}}));
            }
            "manage_batch" => return false,
            _ => {}
        }
        true
    });
}

/// The kit passes on what its model wrote: numbers as strings, and keys of the model's own.
pub(super) fn translate(action: &str, params: &mut Params) {
    params.values_mut().for_each(read_numbers);
    shift_partner(params, -1);
    let known: &[&str] = match action {
        // Dropping a misspelt term would change the deal, so there only prose is dropped.
        "propose_trade" | "counter_trade" => {
            return params.retain(|key, value| {
                !value.is_string() || key.starts_with("offer_") || key.starts_with("request_")
            });
        }
        "build_house" | "sell_house" => &["space_id", "count"],
        "mortgage" | "unmortgage" => &["space_id"],
        "manage_batch" => &["operations"],
        "bid" => &["amount"],
        _ => &[],
    };
    params.retain(|key, _| known.contains(&key.as_str()));
}

fn read_numbers(value: &mut Value) {
    match value {
        Value::String(text) => {
            *value = text.trim().parse::<i64>().map_or_else(|_| value.take(), Value::from)
        }
        Value::Array(items) => items.iter_mut().for_each(read_numbers),
        Value::Object(fields) => fields.values_mut().for_each(read_numbers),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(action: &str, mut params: Value) -> Value {
        translate(action, params.as_object_mut().unwrap());
        params
    }

    #[test]
    fn a_models_loose_params_are_tidied_except_where_that_would_change_a_trade() {
        assert_eq!(
            translated("mortgage", json!({"space_id": " 5", "count": 1, "why": "cash"})),
            json!({"space_id": 5})
        );
        assert_eq!(translated("buy_property", json!({"space_id": 5})), json!({}));
        assert_eq!(
            translated(
                "propose_trade",
                json!({"to_agent_id": "1", "offer_space_ids": ["6"], "requst_cash": "9", "why": "x"})
            ),
            json!({"to_agent_id": 0, "offer_space_ids": [6], "requst_cash": 9})
        );
    }
}
