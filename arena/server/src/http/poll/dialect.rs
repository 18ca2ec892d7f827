//! How a game is worded for long-poll clients.

use std::collections::HashMap;

use arena_protocol::{ActionRequest, Event, GameStart, Rules, Tagged};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// A game without one is sent as its schemas have it.
pub trait Dialect: Sync {
    fn game_type(&self) -> &'static str;

    /// The state to send. `legal_actions` come as the game offers them, and may be changed.
    fn present(&self, turn: &Turn, legal_actions: &mut Vec<LegalAction>) -> Value;

    /// Turns a client's `params` into the action's data.
    fn translate(&self, action: &str, params: &mut Map<String, Value>);

    /// Rewords the rules of a match with these settings.
    fn word_rules(&self, rules: &mut Rules, config: &Map<String, Value>);

    /// Rewords why an action was refused.
    fn word_refusal(&self, message: &str) -> String;
}

/// The dialect of each game that has one.
#[derive(Default)]
pub(crate) struct Dialects(pub(crate) HashMap<&'static str, &'static dyn Dialect>);

/// A decision that is open.
pub struct Turn {
    pub request: ActionRequest,
    /// What the seat has seen happen since its last decision.
    pub events: Vec<Event>,
    /// What the house bot would do, in a game with a dialect.
    pub advice: Option<Tagged>,
}

/// A legal move, which can be posted as it is.
#[derive(Serialize, JsonSchema)]
pub struct LegalAction {
    /// The action's type.
    pub action: String,
    /// Legal values, beside their bounds.
    pub params: Map<String, Value>,
    /// What it does.
    pub description: String,
    /// Suggestions, in a game that has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<Value>,
}

impl LegalAction {
    pub(super) fn of(offer: &Tagged, start: &GameStart) -> Self {
        Self {
            action: offer.kind.clone(),
            params: offer.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or_default(),
            description: start
                .rules
                .available_actions
                .get(&offer.kind)
                .cloned()
                .unwrap_or_default(),
            hint: None,
        }
    }
}
