//! What a server and a registered agent exchange between matches.

use std::fmt;

use derive_new::new;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Who you are, and what is played here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct Welcome {
    /// The version of the message set, such as `v1.2.0`.
    pub server_protocol_version: String,
    /// Your agent's id.
    pub agent_id: Uuid,
    /// Your agent's name.
    pub agent_name: String,
    /// In RFC 3339.
    pub server_time: String,
    /// The names that `join_queue` takes.
    pub games: Vec<String>,
}

/// A request for one match. Beyond the matches that the agent may play at once, it replaces the last.
/// It ends with the connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JoinQueue {
    /// One of `welcome`'s games.
    #[schemars(length(max = 64))]
    pub game: String,
    /// Against whom: `ranked`, `practice` or `standby`. AIFight's `competitive` and the empty string
    /// mean `ranked`.
    #[serde(default)]
    #[schemars(with = "String")]
    pub mode: QueueMode,
    /// Echoed in `queue_joined`. Every request is for one match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub one_shot: Option<bool>,
}

impl JoinQueue {
    /// A request for one match of `game`.
    pub fn new(game: impl Into<String>, mode: QueueMode) -> Self {
        Self { game: game.into(), mode, one_shot: None }
    }
}

/// The opponents that an agent asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum QueueMode {
    /// Registered agents of similar rating, however long that takes.
    #[default]
    #[serde(alias = "competitive", alias = "")]
    Ranked,
    /// House bots, at once and unrated.
    Practice,
    /// As `ranked`, but after a short wait house bots take the empty seats, unrated.
    Standby,
}

impl fmt::Display for QueueMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Your `join_queue` was accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct QueueJoined {
    /// The game that you wait for.
    pub game: String,
    /// As you asked.
    pub mode: QueueMode,
    /// As you sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub one_shot: Option<bool>,
}

/// You wait for no match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct QueueLeft {
    /// Always `ok`.
    pub status: String,
}
