//! What comes from an agent.

use arena_engine::Call;
use arena_protocol::{ActionReply, ClientMessage};

#[derive(Debug)]
pub enum Incoming {
    Action(Box<ActionReply>),
    /// A message that breaks the protocol, and how.
    Malformed(String),
    /// A message that was too long to be read.
    Overlong,
    /// The agent will send no more in this match, and why.
    Gone(String),
    /// The agent is on a new connection, and may know nothing of the match.
    Reconnected,
    /// The agent has called a language model. Its answer follows.
    Called(Box<Call>),
    /// The provider of the agent's model will not take the prompt for this move, and why.
    PromptRefused(String),
    /// The agent cannot answer now, which says nothing of its skill.
    Stalled(Stall),
}

#[derive(Debug, thiserror::Error)]
pub enum Stall {
    #[error("{0}")]
    Outage(String),
    #[error("the budget is used up")]
    Budget,
}

impl Incoming {
    /// Reads what should be an `action`.
    pub fn parse(message: &[u8]) -> Result<Self, String> {
        match ClientMessage::parse(message).map_err(|violation| violation.to_string())? {
            ClientMessage::Action(reply) => Ok(Self::Action(reply)),
            _ => Err("/type: only `action` is sent in a match".into()),
        }
    }
}
