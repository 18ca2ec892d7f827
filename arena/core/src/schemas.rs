//! The schemas that a game publishes, derived from its types.

use std::collections::BTreeMap;

use arena_protocol::{Schema, Tagged};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::definition::is_name;
use crate::{Game, Refusal, Settings};

/// A game's JSON Schemas.
#[derive(Serialize, Deserialize)]
pub struct Schemas {
    pub config: Schema,
    pub state: Schema,
    pub offer: Schema,
    pub action: Schema,
    pub event: Schema,
}

impl Schemas {
    pub fn of<G: Game>(fixed: &Settings) -> Self {
        let mut config = Schema::accepting::<G::Config>().json().clone();
        config["additionalProperties"] = false.into();
        for (key, value) in fixed {
            config["properties"][key] =
                json!({"description": "Fixed in this game.", "const": value});
        }
        let mut action = Schema::accepting::<G::Action>().json().clone();
        let offers = Schema::accepting::<G::Offer>();
        for variant in action["oneOf"].as_array_mut().expect(NOT_TAGGED) {
            let offer = variants(offers.json()).find(|offer| tag(offer) == tag(variant));
            accept_echoes(variant, offer.unwrap_or(&Value::Null));
        }
        let event = Schema::sending::<G::Event>();
        check_words(&config, &action, event.json());
        Self {
            config: Schema::new(config),
            state: Schema::sending::<G::View<'static>>(),
            offer: Schema::sending::<G::Offer>(),
            action: Schema::new(action),
            event,
        }
    }

    /// The schema of a field that an offer may have beside an action's own.
    pub fn echo() -> Value {
        json!({"description": ECHO})
    }

    /// Each schema with the name that it is published under.
    pub fn named(&self) -> [(&'static str, &Schema); 5] {
        let Self { config, state, offer, action, event } = self;
        [
            ("config", config),
            ("state", state),
            ("offer", offer),
            ("action", action),
            ("event", event),
        ]
    }

    /// What each type of action does, from its doc comment.
    pub fn action_descriptions(&self) -> BTreeMap<String, String> {
        let text = |variant: &Value| variant["description"].as_str().unwrap_or_default().to_owned();
        variants(self.action.json()).map(|variant| (tag(variant).into(), text(variant))).collect()
    }

    /// The fields that an agent chooses in an action of this type, without those that it may only echo.
    pub fn parameters_of(&self, kind: &str) -> Vec<&str> {
        let fields = self.fields_of(kind).into_iter().flatten();
        fields.filter(|(_, field)| !is_echo(field)).map(|(name, _)| &**name).collect()
    }

    fn fields_of(&self, kind: &str) -> Option<&Settings> {
        let variant = variants(self.action.json()).find(|variant| tag(variant) == kind)?;
        variant["properties"]["data"]["properties"].as_object()
    }

    /// Validates an action as an agent sent it, and reads it.
    pub fn parse_action<A: DeserializeOwned>(&self, sent: &Tagged) -> Result<A, Refusal> {
        let fields = self.fields_of(&sent.kind);
        let mut data = sent.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or(json!({}));
        if let (Some(data), Some(fields)) = (data.as_object_mut(), fields) {
            data.retain(|key, _| !fields.get(key).is_some_and(is_echo));
        }
        // serde wants `data` exactly where the variant has fields; agents may omit it or send `{}`.
        let mut action = json!({"type": sent.kind});
        if data != json!({}) || fields.is_some_and(|fields| !fields.values().all(is_echo)) {
            action["data"] = data;
        }
        self.action.parse(action).map_err(|error| Refusal::new("invalid_action", error.to_string()))
    }
}

const ECHO: &str = "May be echoed from the offer; it is ignored.";
const NOT_TAGGED: &str = r#"actions are enums marked #[serde(tag = "type", content = "data")]"#;

fn is_echo(field: &Value) -> bool {
    field["description"] == ECHO
}

fn variants(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["oneOf"].as_array().expect(NOT_TAGGED).iter()
}

fn tag(variant: &Value) -> &str {
    variant["properties"]["type"]["const"].as_str().expect(NOT_TAGGED)
}

fn check_words(config: &Value, action: &Value, event: &Value) {
    for key in config["properties"].as_object().into_iter().flat_map(|keys| keys.keys()) {
        let is_free = is_name(key) && !["seed_hash", "agent_seed"].contains(&key.as_str());
        assert!(is_free, "a config key cannot be called {key:?}");
    }
    for (schema, taken) in [(action, &["chat"][..]), (event, &["chat", "thought"])] {
        // A game may have no events.
        let clash = schema["oneOf"]
            .as_array()
            .into_iter()
            .flatten()
            .map(tag)
            .find(|tag| taken.contains(tag));
        assert!(clash.is_none(), "{:?} is the arena's own word", clash.unwrap_or_default());
    }
}

/// Lets an action carry the other fields of its offer, and nothing else, so that an echoed offer is
/// accepted and a misspelt parameter is not silently ignored.
fn accept_echoes(action: &mut Value, offer: &Value) {
    let data = &mut action["properties"]["data"];
    let offered = offer["properties"]["data"]["properties"].as_object();
    for key in offered.into_iter().flat_map(|fields| fields.keys()) {
        if data["properties"][key].is_null() {
            data["properties"][key] = Schemas::echo();
        }
    }
    data["type"] = "object".into();
    data["additionalProperties"] = false.into();
    if data.get("required").is_none() {
        action["required"] = json!(["type"]);
    }
    action["additionalProperties"] = false.into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_cannot_take_the_arenas_words() {
        let one_of = |tag| json!({"oneOf": [{"properties": {"type": {"const": tag}}}]});
        let takes = |key: &str, action, event| {
            let config = json!({"properties": {key: {}}});
            std::panic::catch_unwind(|| check_words(&config, &one_of(action), &one_of(event)))
                .is_ok()
        };
        assert!(takes("max_turns", "thought", "bid"));
        assert!(!takes("maxTurns", "bid", "bid") && !takes("seed_hash", "bid", "bid"));
        assert!(!takes("dice", "chat", "bid") && !takes("dice", "bid", "thought"));
    }
}
