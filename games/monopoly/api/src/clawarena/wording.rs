//! The rules and the refusals, in terms of agent ids instead of seats.

use arena_protocol::{Rules, Seat};
use itertools::Itertools;
use serde_json::{Map, Value};

use super::agent_id::agent_id;

pub(super) fn rules(rules: &mut Rules, config: &Map<String, Value>) {
    let actions = &mut rules.available_actions;
    if config.get("auctions") == Some(&Value::Bool(false)) {
        actions.retain(|action, _| !["bid", "pass_bid"].contains(&action.as_str()));
    }
    for description in actions.values_mut() {
        *description = description.replace("the seat numbered", "the player whose agent_id is");
    }
}

pub(super) fn refusal(message: &str) -> String {
    // The action that is quoted is our translation, not what the client sent.
    let reason = message.rsplit_once(" was refused: ").map_or(message, |(_, reason)| reason);
    let word = |word: &str| match word.parse::<Seat>() {
        Ok(seat) => format!("Player {}", agent_id(seat)),
        Err(_) => word.to_owned(),
    };
    reason.replace("the seat number", "the agent_id").split(' ').map(word).join(" ")
}
