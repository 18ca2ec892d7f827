//! `cmd:` agents: programs that speak one JSON message per line on stdin and stdout.

use std::time::Duration;

use arena_core::Seed;
use arena_protocol::{ClientMessage, ServerMessage};
use async_trait::async_trait;
use tokio::time::Instant;

use super::process::{Output, Process};
use super::{Agent, CannotStart, Incoming};

/// How long a program has after `game_over` to save its state and exit.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Program {
    command: String,
    startup: Duration,
    persistent: bool,
    process: Option<Process>,
    /// Until the process first writes a line, the end of its allowance to start.
    ready_by: Option<Instant>,
    seed: u32,
}

impl Program {
    pub(super) fn new(command: String, startup: Duration, persistent: bool) -> Self {
        Self { command, startup, persistent, process: None, ready_by: None, seed: 0 }
    }
}

/// A program that ends without a word, and without reading one, did not start: its file is missing,
/// say, or an import failed. One that ends later has crashed in play.
fn check_started(process: &mut Process, has_spoken: bool, how: &str) -> Result<(), CannotStart> {
    if has_spoken || process.has_read_input() {
        return Ok(());
    }
    let stderr = process.take_stderr();
    let last_lines: Vec<_> = stderr.lines().rev().take(10).collect();
    let quoted: String = last_lines.iter().rev().map(|line| format!("\n  | {line:.200}")).collect();
    Err(CannotStart(format!("it {how} before reading its input{quoted}")))
}

#[async_trait]
impl Agent for Program {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        // 32 bits fit every language's generator.
        self.seed = seed.stream("program", 0).below(u32::MAX);
        if !self.process.as_mut().is_some_and(Process::is_running) {
            let process = Process::spawn(&self.command, self.seed);
            self.process =
                Some(process.map_err(|error| CannotStart(format!("{}: {error}", self.command)))?);
            self.ready_by = Some(Instant::now() + self.startup);
        }
        Ok(())
    }

    fn ready_by(&self) -> Option<Instant> {
        self.ready_by
    }

    fn send(&mut self, mut message: ServerMessage) {
        if let (ServerMessage::GameStart(start), true) = (&mut message, self.persistent) {
            start.config.insert("agent_seed".into(), self.seed.into());
        }
        if let Some(process) = &mut self.process {
            process.write_line(&message);
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        let process = self.process.as_mut().expect("the match has begun");
        let line = match process.read_line().await {
            Output::Line(line) => Some(line),
            Output::Overlong => None,
            Output::Ended(how) => {
                check_started(process, self.ready_by.is_none(), &how)?;
                return Ok(Incoming::Gone(format!("the program {how}")));
            }
        };
        self.ready_by = None;
        let Some(line) = line else { return Ok(Incoming::Overlong) };
        Ok(match ClientMessage::parse(&line) {
            Ok(ClientMessage::Action(reply)) => Incoming::Action(Box::new(reply)),
            Ok(_) => Incoming::Malformed("a program sends only `action` messages".into()),
            Err(problem) => {
                let line = String::from_utf8_lossy(&line);
                Incoming::Malformed(format!("{problem}, in the line {:.120}", line.trim()))
            }
        })
    }

    async fn end(&mut self, responsive: bool) -> Result<String, CannotStart> {
        let Some(mut process) = self.process.take() else { return Ok(String::new()) };
        // A short match can be over before a program has started, or has failed to.
        let start = self.ready_by.unwrap_or_else(Instant::now).max(Instant::now());
        let deadline = if responsive { start + GRACE } else { Instant::now() };
        if self.persistent && responsive && process.flush(deadline).await {
            return Ok(self.process.insert(process).take_stderr());
        }
        if let Some(how) = process.finish(deadline).await {
            check_started(&mut process, self.ready_by.is_none(), &how)?;
        }
        Ok(process.take_stderr())
    }

    async fn close(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.finish(Instant::now() + GRACE).await;
        }
    }
}
