//! `cmd:` agents: programs that speak one JSON message per line on stdin and stdout.

use std::sync::Arc;
use std::time::Duration;

use arena_core::Seed;
use arena_programs::{Ending, ProcessorTime, Program};
use arena_protocol::ServerMessage;
use arena_referee::Incoming;
use async_trait::async_trait;
use tokio::time::Instant;

use crate::agent::small_seed;
use crate::process::Process;
use crate::{Agent, CannotStart};

/// How long a program has after `game_over` to save its state and exit.
const GRACE: Duration = Duration::from_secs(1);
/// How many lines of stderr explain a failure to start.
const QUOTED_LINES: usize = 10;

pub(crate) struct ProgramAgent {
    name: String,
    command: String,
    /// `None` unless `prepare` has seen the agent, so that nothing runs unconfined by mistake.
    program: Option<Arc<Program>>,
    startup: Duration,
    persistent: bool,
    process: Option<Process>,
    /// Until the process first writes a message, the end of its allowance to start.
    ready_by: Option<Instant>,
    seed: u32,
    /// What a process of an earlier match has been sent in this one, until it writes a message. It
    /// may have been on its way out, and then its successor needs the same.
    unanswered: Option<Vec<ServerMessage>>,
}

impl ProgramAgent {
    pub(crate) fn new(
        name: Option<&str>,
        command: &str,
        program: Option<Arc<Program>>,
        startup: Duration,
        persistent: bool,
    ) -> Self {
        Self {
            name: name.unwrap_or("NAME").into(),
            command: command.into(),
            program,
            startup,
            persistent,
            process: None,
            ready_by: None,
            seed: 0,
            unanswered: None,
        }
    }

    fn spawn(&mut self) -> Result<(), CannotStart> {
        let program =
            self.program.as_ref().ok_or_else(|| CannotStart("no program runs here".into()))?;
        let mut process = Process::spawn(|streams| program.start(self.seed, streams))
            .map_err(|error| CannotStart(format!("its warden could not be run: {error}")))?;
        self.unanswered.take().iter().flatten().for_each(|message| process.write_line(message));
        self.process = Some(process);
        self.ready_by = Some(Instant::now() + self.startup);
        Ok(())
    }

    /// How the program ended and, if it is confined, what its operator can do about that.
    fn explain(&self, process: &Process) -> (String, Option<String>) {
        let how = process.ending().map_or("closed its stdout".into(), Ending::to_string);
        let is_confined = self.program.as_ref().is_some_and(|program| program.is_confined());
        let advice = format!(
            "It is confined to its own folder and a scratch folder, with no network. Grant more with \
             --allow-read, --allow-write, --allow-env or --allow-network, or run it as yourself \
             with --trusted {}",
            self.name
        );
        (how, is_confined.then_some(advice))
    }

    /// A program that ends without a message, and without reading one, did not start: its file is
    /// missing, say, or an import failed. One that ends later has crashed in play.
    fn check_started(&self, process: &mut Process) -> Result<(), CannotStart> {
        if self.ready_by.is_none() || process.has_read_input() {
            return Ok(());
        }
        let (how, advice) = self.explain(process);
        let is_script = self.command.ends_with(".py") && !self.command.contains(' ');
        let mut reason = match process.ending() {
            Some(Ending::NotStarted(_)) if is_script => {
                format!("it {how}; try 'cmd:python3 {}'", self.command)
            }
            Some(Ending::NotStarted(_)) => format!("{} {how}", self.command),
            Some(Ending::OverLimit(_)) => format!("it {how}"),
            _ => format!("it {how} before reading its input"),
        };
        let stderr = process.take_stderr();
        for line in stderr.lines().skip(stderr.lines().count().saturating_sub(QUOTED_LINES)) {
            reason += &format!("\n  | {line:.200}");
        }
        reason.extend(advice.map(|advice| format!("\n{advice}.")));
        Err(CannotStart(reason))
    }

    /// Deals with a program that will write no more in this match.
    fn leave(&mut self) -> Result<Incoming, CannotStart> {
        let mut process = self.process.take().expect("the match has begun");
        let started = self.check_started(&mut process);
        let why = match self.explain(&process) {
            (how, Some(advice)) => format!("the program {how}. {advice}"),
            (how, None) => format!("the program {how}"),
        };
        self.process = Some(process);
        started.map(|()| Incoming::Gone(why))
    }
}

#[async_trait]
impl Agent for ProgramAgent {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        self.seed = small_seed(seed);
        let is_running = self.process.as_mut().is_some_and(Process::is_running);
        self.unanswered = is_running.then(Vec::new);
        if is_running { Ok(()) } else { self.spawn() }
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
        let is_starting = || {
            self.ready_by.map(|_| {
                "is stdout flushed after each line, or does it need a longer --startup?".into()
            })
        };
        self.process.as_ref()?.explain_silence().or_else(is_starting)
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
        let incoming = match process.read_message().await {
            Some(incoming) => incoming,
            None if self.unanswered.is_some() => {
                self.spawn()?;
                return self.receive().await;
            }
            None => return self.leave(),
        };
        self.ready_by = None;
        self.unanswered = None;
        Ok(incoming)
    }

    async fn end(&mut self, responsive: bool) -> Result<String, CannotStart> {
        let Some(mut process) = self.process.take() else { return Ok(String::new()) };
        // A short match can be over before a program has started, or has failed to.
        let start = self.ready_by.unwrap_or_else(Instant::now).max(Instant::now());
        let deadline = if responsive { start + GRACE } else { Instant::now() };
        if self.persistent && responsive && process.flush(deadline).await {
            return Ok(self.process.insert(process).take_stderr());
        }
        process.finish(deadline).await;
        if !matches!(process.ending(), None | Some(Ending::Killed)) {
            self.check_started(&mut process)?;
        }
        Ok(process.take_stderr())
    }

    async fn close(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.finish(Instant::now() + GRACE).await;
        }
    }
}
