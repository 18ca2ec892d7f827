//! What an agent sends.

use derive_new::new;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{JoinQueue, Json, Tagged};
#[cfg(feature = "validation")]
use crate::{Schema, Violation};

/// A message from an agent to the arena.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClientMessage {
    /// The answer to an `action_request`.
    Action(Box<ActionReply>),
    /// Asks a server for a match.
    JoinQueue {
        /// Which one.
        data: JoinQueue,
    },
    /// Withdraws that request, and pauses standing by until the policy is set again.
    LeaveQueue,
    /// Accepted and ignored: this arena asks for no confirmation.
    MatchConfirm {
        /// As AIFight defines it.
        data: Json,
    },
    /// Accepted and ignored: this arena makes no readiness check.
    RuntimeStatus {
        /// As AIFight defines it.
        data: Json,
    },
}

impl ClientMessage {
    /// The longest message that is read, in bytes.
    pub const MAX_BYTES: usize = 64 * 1024;
}

#[cfg(feature = "validation")]
impl ClientMessage {
    /// The schema that every inbound message is validated against.
    pub fn schema() -> &'static Schema {
        use std::sync::LazyLock;
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::accepting::<ClientMessage>);
        &SCHEMA
    }

    /// Reads and validates one message. The error is worded for the agent's author.
    pub fn parse(text: &[u8]) -> Result<Self, Violation> {
        let value = serde_json::from_slice(text)
            .map_err(|error| Violation::new("", format!("not JSON: {error}")))?;
        Self::schema().parse(value)
    }
}

/// One move, with optional table talk and a private thought.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ActionReply {
    /// The `match_id` of the request that this answers.
    pub match_id: Uuid,
    /// The `request_id` of the request that this answers. Any other gets `action_stale`.
    #[schemars(length(min = 1, max = 128))]
    pub request_id: String,
    /// The move. Any entry of `legal_actions` is valid as it is; the game's action schema says
    /// what may be changed. In every game, `{"type": "chat", "data": {"message": "…"}}` talks
    /// without moving, and the request comes again.
    pub data: Tagged,
    /// Table talk, which every seat hears as a `chat` event. It is cut to one line of 280
    /// characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub say: Option<String>,
    /// A label for `say`, such as `negotiation`, `reaction`, `taunt` or `general`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32))]
    pub say_kind: Option<String>,
    /// Reasoning, which is kept with the match and never sent to opponents. It is cut to one line
    /// of 2,000 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thought: Option<String>,
    /// A label for `thought`, such as `strategy`, `valuation` or `risk_assessment`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32))]
    pub thought_kind: Option<String>,
    /// What a language model spent on this move. It counts towards a `--budget`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// How the agent arrived at this move. It does not affect play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// Fields that you want in your later requests of this match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8))]
    pub wants: Vec<Extra>,
}

/// A field of `action_request` that is sent only to agents that ask for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extra {
    /// Your time bank, in a match that has one.
    Clock,
    /// Your view in words, as Arena's own language models get it, in a game that has words for it.
    Text,
}

impl ActionReply {
    /// A move with no talk.
    pub fn new(match_id: Uuid, request_id: String, data: Tagged) -> Self {
        Self {
            match_id,
            request_id,
            data,
            say: None,
            say_kind: None,
            thought: None,
            thought_kind: None,
            usage: None,
            decision: None,
            wants: Vec::new(),
        }
    }
}

/// Token counts, as the agent reports them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Usage {
    /// The model's name.
    #[schemars(length(min = 1, max = 100))]
    pub model: String,
    /// Tokens in the prompt.
    #[serde(default)]
    pub input_tokens: u64,
    /// Tokens in the reply.
    #[serde(default)]
    pub output_tokens: u64,
    /// Tokens spent on reasoning.
    #[serde(default)]
    pub reasoning_tokens: u64,
    /// Prompt tokens read from the provider's cache.
    #[serde(default)]
    pub cached_tokens: u64,
    /// Prompt tokens written to the provider's cache.
    #[serde(default)]
    pub cache_write_tokens: u64,
    /// What the call cost, in dollars. A budget in money needs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1_000_000))]
    pub usd: Option<f64>,
}

/// Which part of an agent chose a move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Decision {
    /// Who chose.
    pub source: DecisionSource,
    /// How often the agent had to correct its model.
    #[serde(default)]
    #[new(default)]
    pub illegal_retries: u8,
    /// Why the fallback chose, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 200))]
    #[new(default)]
    pub fallback_reason: Option<String>,
}

/// The author of a move within an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DecisionSource {
    /// The model, at its first try.
    Model,
    /// The model, after a correction.
    ModelRetry,
    /// The agent's own code.
    Fallback,
}
