//! Which moves a plug-in's offers allow. Arena judges that itself, so a move takes one round trip.

use arena_core::{Refusal, Settings};
use arena_protocol::Tagged;
use serde_json::Value;

const TEXT: &str = "text";
const MAX_LENGTH: &str = "max_length";
/// A refusal lists no more of the legal moves.
const OFFERS_LISTED: usize = 8;

/// The fields by which an offer may widen its parameter `key`.
pub(crate) fn bound_keys(key: &str) -> Vec<String> {
    if key == TEXT {
        vec![MAX_LENGTH.into()]
    } else {
        vec![format!("min_{key}"), format!("max_{key}")]
    }
}

fn data_of(action: &Tagged) -> Settings {
    action.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or_default()
}

fn allows(offer: &Settings, key: &str, value: &Value) -> bool {
    let bound = |key: &str| offer.get(key).and_then(Value::as_f64);
    match value {
        _ if offer.get(key) == Some(value) => true,
        Value::String(text) => {
            key == TEXT && bound(MAX_LENGTH).is_some_and(|most| text.chars().count() as f64 <= most)
        }
        Value::Number(number) => {
            let own = bound(key);
            let low = bound(&format!("min_{key}")).or(own);
            let high = bound(&format!("max_{key}")).or(own);
            own.is_some() && (low..=high).contains(&number.as_f64())
        }
        _ => false,
    }
}

/// Refuses an action, in its plain form, that no offer covers.
pub(crate) fn cover(offers: &[Tagged], action: &Tagged) -> Result<(), Refusal> {
    let of_kind = || offers.iter().filter(|offer| offer.kind == action.kind);
    let text = |action: &Tagged| action.data.as_ref().map(|data| data.as_str().to_owned());
    let sent = text(action);
    if of_kind().any(|offer| offer.data.as_ref().map(|data| data.as_str()) == sent.as_deref()) {
        return Ok(());
    }
    let data = data_of(action);
    if of_kind()
        .map(data_of)
        .any(|offer| data.iter().all(|(key, value)| allows(&offer, key, value)))
    {
        return Ok(());
    }
    let mut listed: Vec<_> = offers
        .iter()
        .take(OFFERS_LISTED)
        .map(|offer| format!("{:.80}", offer.to_string()))
        .collect();
    listed.extend((offers.len() > OFFERS_LISTED).then(|| "…".into()));
    Err(Refusal::new(
        "illegal_move",
        format!("that is not among the legal moves: {}", listed.join("; ")),
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_offer_covers_itself_its_range_and_its_length_of_text() {
        let offers = [
            json!({"type": "pass"}),
            json!({"type": "bid", "data": {"amount": 2, "suit": "h", "min_amount": 2, "max_amount": 5}}),
            json!({"type": "say", "data": {"text": "hi", "max_length": 3}}),
        ];
        let offers = offers.each_ref().map(Tagged::of);
        let covers = |kind, data: Value| {
            cover(&offers, &Tagged::of(&json!({"type": kind, "data": data}))).is_ok()
        };
        assert!(covers("pass", Value::Null) && covers("say", json!({"text": "äöü"})));
        assert!(covers("bid", json!({"suit": "h", "amount": 5})));
        assert!(
            !covers("bid", json!({"suit": "h", "amount": 6}))
                && !covers("bid", json!({"suit": "s", "amount": 2}))
        );
        assert!(!covers("say", json!({"text": "four"})) && !covers("fold", Value::Null));
    }
}
