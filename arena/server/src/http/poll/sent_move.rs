//! What a long-poll client posts.

use arena_protocol::Extra;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

/// A move. An entry of `legal_actions` is valid as it is.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    /// The action's type.
    pub(super) action: String,
    /// Its data. `message` in it is table talk.
    #[serde(default)]
    pub(super) params: Map<String, Value>,
    /// Sending an accepted move again under the same key repeats the answer and changes nothing.
    #[schemars(length(min = 1, max = 160))]
    pub(super) idempotency_key: Option<String>,
    /// If given, the move is refused unless this is the open window.
    pub(super) action_window_id: Option<String>,
    /// Reasoning, which is kept with the match and never sent to opponents.
    pub(super) thought: Option<String>,
    /// Fields that you want in your later polls of this match.
    #[serde(default)]
    #[schemars(length(max = 8))]
    pub(super) wants: Vec<Extra>,
    /// May be echoed; it is ignored.
    #[serde(rename = "description")]
    _description: Option<Value>,
    /// May be echoed; it is ignored.
    #[serde(rename = "hint")]
    _hint: Option<Value>,
}

impl Move {
    pub(crate) fn new(action: String, params: Map<String, Value>, thought: Option<String>) -> Self {
        Self { action, params, thought, ..Self::default() }
    }
}
