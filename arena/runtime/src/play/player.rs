//! Who takes a seat.

use std::time::Duration;

use crate::agent::{Agent, AgentSpec};
use crate::record::Occupant;

pub struct Player {
    pub occupant: Occupant,
    pub move_time: Duration,
    /// `None` for a built-in bot.
    pub agent: Option<Box<dyn Agent>>,
}

impl Player {
    pub fn new(spec: &AgentSpec) -> Self {
        let bot = spec.bot_name().map(str::to_owned);
        let occupant = Occupant { agent: spec.name(), agent_id: None, bot, faults: 0 };
        Self { occupant, move_time: spec.move_time(), agent: spec.connect() }
    }

    /// Ends an agent that outlives its matches.
    pub async fn close(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.close().await;
        }
    }
}
