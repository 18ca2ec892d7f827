//! The way to one agent.

use arena_core::Seed;
use arena_programs::ProcessorTime;
use arena_protocol::{ServerMessage, Tagged};
use arena_referee::{Incoming, SeatRecord, TimeControl};
use async_trait::async_trait;
use tokio::time::Instant;

/// An agent that is ready to take a seat.
pub struct SeatedAgent {
    pub record: SeatRecord,
    pub time: TimeControl,
    /// `None` for a built-in bot, which sits inside the game.
    pub agent: Option<Box<dyn Agent>>,
}

impl SeatedAgent {
    /// Ends an agent that outlives its matches.
    pub async fn close(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.close().await;
        }
    }
}

/// A transport to one agent. The referee owns deadlines, retries and faults, so this only carries
/// messages.
#[async_trait]
pub trait Agent: Send {
    /// Gets ready for a match. `seed` is for the agent's own randomness.
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart>;

    /// Gives a jailed program the one processor that it has in the coming match.
    fn assign_core(&mut self, _core: usize) {}

    /// While the agent is still starting, the moment at which its allowance for that ends.
    fn ready_by(&self) -> Option<Instant> {
        None
    }

    /// Whether it is a program on this machine.
    fn is_program(&self) -> bool {
        false
    }

    /// How long a program on this machine has run, and how long it has waited for a processor.
    fn processor_time(&self) -> Option<ProcessorTime> {
        None
    }

    /// A likely reason why no answer has come, for the agent's author.
    fn explain_silence(&self) -> Option<String> {
        None
    }

    /// Queues a message. It never waits, so an agent that does not read delays nobody.
    fn send(&mut self, message: ServerMessage);

    /// Whether it is to be told, before each request, what the house bot would play.
    fn wants_advice(&self) -> bool {
        false
    }

    fn advise(&mut self, _advice: Tagged) {}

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

/// A seed that nobody can guess, from the operating system's entropy.
pub fn secret_seed() -> Seed {
    rand::random::<[u8; 32]>().into()
}

/// A seed of 32 bits, which fit every language's generator.
pub(crate) fn small_seed(seed: &Seed) -> u32 {
    seed.stream("program", 0).below(u32::MAX)
}
