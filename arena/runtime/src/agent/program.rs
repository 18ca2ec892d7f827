//! `cmd:` agents: programs that speak one JSON message per line on stdin and stdout.

use std::time::Duration;

use arena_core::Seed;
use arena_protocol::ServerMessage;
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
    /// What a process of an earlier match has been sent in this one, until it writes a line. It may
    /// have been on its way out, and then its successor needs the same.
    unanswered: Option<Vec<ServerMessage>>,
}

impl Program {
    pub(super) fn new(command: String, startup: Duration, persistent: bool) -> Self {
        let (process, ready_by, unanswered) = (None, None, None);
        Self { command, startup, persistent, process, ready_by, seed: 0, unanswered }
    }

    fn spawn(&mut self) -> Result<(), CannotStart> {
        let mut process = Process::spawn(&self.command, self.seed).map_err(|error| {
            let is_script = self.command.ends_with(".py") && !self.command.contains(' ');
            let hint = format!("; try 'cmd:python3 {}'", self.command);
            CannotStart(format!("{}: {error}{}", self.command, if is_script { &hint } else { "" }))
        })?;
        self.unanswered.take().iter().flatten().for_each(|message| process.write_line(message));
        (self.process, self.ready_by) = (Some(process), Some(Instant::now() + self.startup));
        Ok(())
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
        self.seed = super::small_seed(seed);
        let is_running = self.process.as_mut().is_some_and(Process::is_running);
        self.unanswered = is_running.then(Vec::new);
        if is_running { Ok(()) } else { self.spawn() }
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
        if let Some(unanswered) = &mut self.unanswered {
            unanswered.push(message);
        }
    }

    fn recent_stderr(&mut self) -> String {
        self.process.as_mut().map(Process::recent_stderr).unwrap_or_default()
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        let process = self.process.as_mut().expect("the match has begun");
        let line = match process.read_line().await {
            Output::Line(line) => Some(line),
            Output::Overlong => None,
            Output::Ended(_) if self.unanswered.is_some() => {
                self.spawn()?;
                return self.receive().await;
            }
            Output::Ended(how) => {
                check_started(process, self.ready_by.is_none(), &how)?;
                return Ok(Incoming::Gone(format!("the program {how}")));
            }
        };
        (self.ready_by, self.unanswered) = (None, None);
        let Some(line) = line else { return Ok(Incoming::Overlong) };
        Ok(Incoming::parse(&line).unwrap_or_else(|problem| {
            process.skip_noise();
            Incoming::Malformed(format!(
                "{problem}, in the line {} (stdout is for one-line answers; log to stderr)",
                crate::excerpt(String::from_utf8_lossy(&line).trim())
            ))
        }))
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
