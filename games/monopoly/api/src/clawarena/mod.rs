//! The game as ClawArena's clients know it. Its starter kit builds and trades only as the server
//! advises, so the house bot's move goes with every turn.

mod actions;
mod agent_id;
mod provision;
mod state;
mod wording;

use arena_protocol::Rules;
use arena_server::http::poll::{Dialect, LegalAction, Turn};
use serde_json::{Map, Value};

pub(crate) use provision::add_routes;

pub(crate) struct ClawArena;

impl Dialect for ClawArena {
    /// Under any other name the kit does not use its logic for this game.
    fn game_type(&self) -> &'static str {
        "monopoly"
    }

    fn present(&self, turn: &Turn, legal_actions: &mut Vec<LegalAction>) -> Value {
        let advice = turn.advice.as_ref().map(actions::flatten).unwrap_or_default();
        actions::add_hints(legal_actions, &advice);
        state::of(turn, legal_actions, advice)
    }

    fn translate(&self, action: &str, params: &mut Map<String, Value>) {
        actions::translate(action, params);
    }

    fn word_rules(&self, rules: &mut Rules, config: &Map<String, Value>) {
        wording::rules(rules, config);
    }

    fn word_refusal(&self, message: &str) -> String {
        wording::refusal(message)
    }
}
