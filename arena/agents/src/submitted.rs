//! Code that an entrant has handed in, as an agent. Whatever it does wrong is a fault in play, even if it
//! cannot start, so that it can make no match void.

use std::sync::Arc;
use std::time::Duration;

use arena_core::Seed;
use arena_programs::{Ending, JailedProgram, ProcessorTime};
use arena_protocol::ServerMessage;
use arena_referee::Incoming;
use async_trait::async_trait;
use tokio::time::Instant;

use crate::agent::small_seed;
use crate::process::Process;
use crate::{Agent, CannotStart};

/// It has nothing to save after `game_over`, and the next match waits for its core.
const GRACE: Duration = Duration::from_millis(100);

pub(crate) struct SubmittedAgent {
    /// The error is why it could not be built again.
    program: Result<Arc<JailedProgram>, String>,
    startup: Duration,
    core: Option<usize>,
    process: Option<Process>,
    /// Until the process first writes a message, the end of its allowance to start.
    ready_by: Option<Instant>,
}

impl SubmittedAgent {
    pub(crate) fn new(program: Result<Arc<JailedProgram>, String>, startup: Duration) -> Self {
        Self { program, startup, core: None, process: None, ready_by: None }
    }
}

#[async_trait]
impl Agent for SubmittedAgent {
    fn assign_core(&mut self, core: usize) {
        self.core = Some(core);
    }

    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        let Ok(program) = &self.program else { return Ok(()) };
        let process = Process::spawn(|streams| program.start(small_seed(seed), self.core, streams));
        self.process = Some(
            process.map_err(|error| CannotStart(format!("its jail could not be run: {error}")))?,
        );
        self.ready_by = Some(Instant::now() + self.startup);
        Ok(())
    }

    fn ready_by(&self) -> Option<Instant> {
        self.ready_by
    }

    fn is_program(&self) -> bool {
        true
    }

    fn processor_time(&self) -> Option<ProcessorTime> {
        self.process.as_ref()?.processor_time()
    }

    fn explain_silence(&self) -> Option<String> {
        self.process
            .as_ref()?
            .explain_silence()
            .or(self.ready_by.map(|_| "is stdout flushed after each line?".into()))
    }

    fn send(&mut self, message: ServerMessage) {
        let Some(process) = &mut self.process else { return };
        if matches!(message, ServerMessage::ActionRequest(_)) {
            process.set_turn(true);
        }
        process.write_line(&message);
    }

    fn decided(&mut self, _: bool) {
        self.process.iter().for_each(|process| process.set_turn(false));
    }

    fn recent_stderr(&mut self) -> String {
        self.process.as_mut().map(Process::recent_stderr).unwrap_or_default()
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        let Some(process) = &mut self.process else {
            let why = self.program.as_ref().expect_err("a program has begun its match");
            return Ok(Incoming::Gone(format!("it could not be built again. {why:.1000}")));
        };
        if let Some(mut incoming) = process.read_message().await {
            // It can reach no model, so what it says that it has spent must not use up a budget.
            if let Incoming::Action(reply) = &mut incoming {
                reply.usage = None;
            }
            self.ready_by = None;
            return Ok(incoming);
        }
        match process.ending() {
            Some(ending @ (Ending::NotStarted(_) | Ending::WardenLost(_)))
                if !process.has_read_input() =>
            {
                Err(CannotStart(format!("its jail {ending}")))
            }
            Some(ending) => Ok(Incoming::Gone(format!("the program {ending}"))),
            None => Ok(Incoming::Gone("the program closed its stdout".into())),
        }
    }

    async fn end(&mut self, responsive: bool) -> Result<String, CannotStart> {
        let Some(mut process) = self.process.take() else { return Ok(String::new()) };
        process.finish(Instant::now() + if responsive { GRACE } else { Duration::ZERO }).await;
        Ok(process.take_stderr())
    }
}
