//! ClawArena's form of an agent's key. Its clients decode it to learn their agent's number.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Contents {
    #[serde(rename = "a")]
    agent_number: i64,
    #[serde(rename = "t")]
    key: String,
}

pub fn wrap(agent_number: i64, key: String) -> String {
    URL_SAFE_NO_PAD.encode(arena_referee::to_json(&Contents { agent_number, key }))
}

/// The key that a connection token holds. Any other secret is returned as it is.
pub(super) fn key_in(secret: &str) -> Cow<'_, str> {
    let decoded = URL_SAFE_NO_PAD.decode(secret.trim().trim_end_matches('=')).ok();
    match decoded.and_then(|json| serde_json::from_slice(&json).ok()) {
        Some(Contents { key, .. }) => key.into(),
        None => secret.into(),
    }
}
