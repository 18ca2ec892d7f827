//! Who takes a seat.

use std::time::Duration;

use crate::agent::{Agent, AgentSpec};
use crate::llm::Models;
use crate::record::Occupant;

pub struct Player {
    pub occupant: Occupant,
    pub move_time: Duration,
    /// `None` for a built-in bot.
    pub agent: Option<Box<dyn Agent>>,
}

impl Player {
    pub fn new(spec: &AgentSpec, models: &Models) -> Self {
        Self { occupant: spec.occupant(), move_time: spec.move_time(), agent: spec.connect(models) }
    }

    /// Ends an agent that outlives its matches.
    pub async fn close(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.close().await;
        }
    }
}
