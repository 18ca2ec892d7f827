//! Listening in on an agent, to see each message as it passes.

use std::sync::Arc;

use arena_core::Seed;
use arena_programs::ProcessorTime;
use arena_protocol::{ClientMessage, Json, ServerMessage};
use arena_referee::{Incoming, OUTAGE, PROMPT_REFUSED};
use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::Findings;
use crate::{Agent, CannotStart};

const MAX_QUOTE_CHARS: usize = 600;

/// After `moves_left` decisions it leaves the table, and default actions finish the match.
pub(super) struct Tap {
    agent: Box<dyn Agent>,
    findings: Arc<Mutex<Findings>>,
    moves_left: u32,
    offers: Option<String>,
    answer: Option<String>,
    /// When the open request was sent, until it is answered; and the time that it allowed.
    asked: Option<(Instant, u64)>,
}

impl Tap {
    pub(super) fn new(
        agent: Box<dyn Agent>,
        findings: Arc<Mutex<Findings>>,
        moves_left: u32,
    ) -> Self {
        Self { agent, findings, moves_left, offers: None, answer: None, asked: None }
    }

    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock()
    }

    fn note(&mut self, code: &str, message: &str) {
        let offers = self.offers.clone();
        let answer = self.answer.take();
        self.findings().note(code, message, offers, answer);
    }

    fn give_up(&mut self, code: &str, message: &str) {
        self.note(code, message);
        (self.findings().is_stuck, self.moves_left) = (true, 0);
    }
}

fn quote(value: &impl serde::Serialize) -> Option<String> {
    let text = Json::of(value).to_string();
    Some(
        text.char_indices()
            .nth(MAX_QUOTE_CHARS)
            .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end])),
    )
}

#[async_trait]
impl Agent for Tap {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        self.agent.begin(seed)
    }

    fn assign_core(&mut self, core: usize) {
        self.agent.assign_core(core);
    }

    fn ready_by(&self) -> Option<Instant> {
        self.agent.ready_by()
    }

    fn is_program(&self) -> bool {
        self.agent.is_program()
    }

    fn processor_time(&self) -> Option<ProcessorTime> {
        self.agent.processor_time()
    }

    fn send(&mut self, message: ServerMessage) {
        match &message {
            ServerMessage::ActionRequest(_) if self.moves_left == 0 => return,
            ServerMessage::ActionRequest(request) => {
                (self.offers, self.answer) = (quote(&request.legal_actions), None);
                self.asked = Some((Instant::now(), request.timeout_ms));
            }
            ServerMessage::Error(error) => self.note(&error.code, &error.message),
            ServerMessage::ActionStale(stale) => self.note("action_stale", &stale.reason),
            _ => {}
        }
        self.agent.send(message);
    }

    fn decided(&mut self, own_move: bool) {
        self.agent.decided(own_move);
        if self.moves_left > 0 {
            self.moves_left -= 1;
            self.findings().moves += 1;
            if let Some((_, allowed)) = self.asked.take().filter(|_| !own_move) {
                let hint = self.agent.explain_silence().map(|hint| format!("; {hint}"));
                let hint = hint.unwrap_or_default();
                self.give_up("timeout", &format!("no answer within {allowed} ms{hint}"));
            }
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        if self.moves_left == 0 {
            return Ok(Incoming::Gone("the check has seen enough".into()));
        }
        let is_starting = self.ready_by().is_some();
        let incoming = self.agent.receive().await?;
        if let Some((asked, _)) = self.asked.take().filter(|_| !is_starting) {
            let mut findings = self.findings();
            findings.slowest = findings.slowest.max(asked.elapsed());
        }
        match &incoming {
            Incoming::Action(reply) => self.answer = quote(&ClientMessage::Action(reply.clone())),
            Incoming::Stalled(stall) => self.give_up(OUTAGE, &stall.to_string()),
            Incoming::PromptRefused(why) => self.give_up(PROMPT_REFUSED, why),
            Incoming::Gone(why) => self.give_up("agent_gone", why),
            _ => {}
        }
        Ok(incoming)
    }

    async fn end(&mut self, _: bool) -> Result<String, CannotStart> {
        let is_responsive = !self.findings().is_stuck;
        self.agent.end(is_responsive).await
    }
}
