//! Whoever plays a seat from outside the process.

mod preparation;
mod process;
mod program;
mod spec;
mod travelling;
mod webhook;

use arena_core::{Call, Seed};
use arena_protocol::{ActionReply, ClientMessage, ServerMessage, Tagged};
use async_trait::async_trait;
use tokio::time::Instant;

pub use preparation::prepare;
pub use spec::{AgentKind, AgentSpec, MODEL_TIMEOUT, REMOTE_TIMEOUT, Timeout};
pub use travelling::travelling_bot;

/// A transport to one player. The match loop owns deadlines, retries and faults, so an agent only
/// carries messages.
#[async_trait]
pub trait Agent: Send {
    /// Gets ready for a match. `seed` is for the agent's own randomness.
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart>;

    /// While the agent is still starting, the moment from which its deadline runs.
    fn ready_by(&self) -> Option<Instant> {
        None
    }

    /// A likely reason why no answer has come, for the agent's author.
    fn explain_silence(&self) -> Option<String> {
        None
    }

    /// Queues a message. It never waits, so an agent that does not read delays nobody.
    fn send(&mut self, message: ServerMessage);

    /// Comes just before each request. A transport that passes on advice calls `house` for it.
    fn consult(&mut self, _house: &mut dyn FnMut() -> Tagged) {}

    /// A decision is over and stored: by the agent's `own_move`, or else without it.
    fn decided(&mut self, _own_move: bool) {}

    /// The end of what it has written for its author since the last call.
    fn recent_stderr(&mut self) -> String {
        String::new()
    }

    /// Waits for the agent's next message. Nothing is lost if the future is dropped.
    async fn receive(&mut self) -> Result<Incoming, CannotStart>;

    /// Ends a match, and returns what the agent wrote for its author. An agent that is not
    /// `responsive` is not waited for.
    async fn end(&mut self, _responsive: bool) -> Result<String, CannotStart> {
        Ok(String::new())
    }

    /// Ends an agent that outlives its matches.
    async fn close(&mut self) {}
}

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
    fn parse(message: &[u8]) -> Result<Self, String> {
        match ClientMessage::parse(message).map_err(|violation| violation.to_string())? {
            ClientMessage::Action(reply) => Ok(Self::Action(reply)),
            _ => Err("/type: only `action` is sent in a match".into()),
        }
    }
}

/// An agent that cannot play as it is set up. That says nothing of its skill, so it is not scored.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CannotStart(pub String);

/// An agent that is out of reach, as a registered one is away from its server.
pub(crate) struct Elsewhere;

#[async_trait]
impl Agent for Elsewhere {
    fn begin(&mut self, _: &Seed) -> Result<(), CannotStart> {
        Err(CannotStart(
            "a registered agent plays only on its server, as in `arena tournament --server URL`"
                .into(),
        ))
    }

    fn send(&mut self, _: ServerMessage) {}

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        std::future::pending().await
    }
}

/// 32 bits, which fit every language's generator.
fn small_seed(seed: &Seed) -> u32 {
    seed.stream("program", 0).below(u32::MAX)
}
