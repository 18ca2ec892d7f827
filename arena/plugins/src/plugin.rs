//! A plug-in that is in use: one process for all its matches, which is started again after it fails.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use arena_engine::GameFailure;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::Command;
use crate::messages::{Hello, PROTOCOL, Question, Reply, Request};
use crate::process::Process;

/// A plug-in may have large libraries to load, so its first answers may take this many times as long.
const STARTUP_FACTOR: u32 = 6;

pub(crate) struct Plugin {
    pub(crate) command: Command,
    pub(crate) version: String,
    line: Mutex<Line>,
    last_match: AtomicU64,
    /// The matches that the next request is to forget.
    ended: Mutex<Vec<u64>>,
}

struct Line {
    process: Option<Process>,
    /// It rises with each process. A match from an earlier one must be played again in this one.
    generation: u64,
    last_id: u64,
}

/// The sole use of a plug-in's process, for one or more questions.
pub(crate) struct Session<'a> {
    line: &'a mut Line,
    plugin: &'a Plugin,
}

/// A result, or why a move is illegal.
pub(crate) type Answer<T> = Result<T, String>;

fn failure(problem: impl std::fmt::Display) -> GameFailure {
    GameFailure(format!("its plug-in {problem}"))
}

/// A server's other matches go on while this thread waits for a plug-in.
fn blocking<T>(wait: impl FnOnce() -> T) -> T {
    match Handle::try_current()
        .is_ok_and(|runtime| runtime.runtime_flavor() == RuntimeFlavor::MultiThread)
    {
        true => tokio::task::block_in_place(wait),
        false => wait(),
    }
}

impl Line {
    fn start(&mut self, command: &Command) -> Result<Hello, GameFailure> {
        let process =
            Process::start(command).map_err(|error| failure(format!("cannot be run: {error}")))?;
        self.process = Some(process);
        self.generation += 1;
        let hello = self.ask(
            &Question::Hello { protocol: PROTOCOL },
            Vec::new(),
            command.timeout * STARTUP_FACTOR,
        );
        hello.and_then(|answer| answer.map_err(failure)).inspect_err(|_| self.process = None)
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        question: &Question<'_>,
        forget: Vec<u64>,
        timeout: Duration,
    ) -> Result<Answer<T>, GameFailure> {
        let mut process = self.process.take().ok_or_else(|| failure("has ended"))?;
        self.last_id += 1;
        let id = self.last_id;
        let mut request =
            serde_json::to_vec(&Request { id, forget, question }).expect("a request is plain JSON");
        request.push(b'\n');
        let reply = process.exchange(&request, timeout).and_then(|line| {
            let excerpt = || format!("{:.200}", String::from_utf8_lossy(&line).trim());
            match serde_json::from_slice::<Reply<T>>(&line) {
                Ok(reply) if reply.id == id => Ok(reply),
                Ok(_) => Err(format!("answered request {id} with another id: {}", excerpt())),
                Err(error) => Err(format!("broke its schema: {error}, in {}", excerpt())),
            }
        });
        // Its later lines could answer earlier requests, so it cannot be asked again.
        let reply = match reply {
            Ok(reply) => reply,
            Err(problem) => return Err(failure(process.end(problem))),
        };
        self.process = Some(process);
        match (reply.result, reply.error, reply.refused) {
            (Some(result), None, None) => Ok(Ok(result)),
            (None, None, Some(why)) => Ok(Err(format!("{why:.500}"))),
            (None, Some(error), None) => Err(GameFailure(format!("{error:.2000}"))),
            _ => Err(failure("must reply with one of result, error and refused")),
        }
    }
}

impl Plugin {
    pub(crate) fn start(command: Command) -> Result<(Self, Hello), GameFailure> {
        let mut line = Line { process: None, generation: 0, last_id: 0 };
        let hello = blocking(|| line.start(&command))?;
        let version = hello.version.clone();
        Ok((
            Self {
                command,
                version,
                line: line.into(),
                last_match: 0.into(),
                ended: Mutex::default(),
            },
            hello,
        ))
    }

    pub(crate) fn new_match_id(&self) -> u64 {
        self.last_match.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn forget(&self, id: u64) {
        self.ended.lock().push(id);
    }

    pub(crate) fn with_session<T>(
        &self,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, GameFailure>,
    ) -> Result<T, GameFailure> {
        blocking(|| {
            let line = &mut *self.line.lock();
            if line.process.as_mut().is_none_or(Process::has_ended) {
                let Hello { version, .. } = line.start(&self.command)?;
                if version != self.version {
                    line.process = None;
                    return Err(failure(format!(
                        "has changed from version {:?} to {version:?} while in use",
                        self.version
                    )));
                }
            }
            work(&mut Session { line, plugin: self })
        })
    }
}

impl Session<'_> {
    pub(crate) fn generation(&self) -> u64 {
        self.line.generation
    }

    /// Asks what the plug-in may refuse.
    pub(crate) fn propose<T: DeserializeOwned>(
        &mut self,
        question: &Question<'_>,
    ) -> Result<Answer<T>, GameFailure> {
        let is_startup = matches!(question, Question::Describe { .. } | Question::Configure { .. });
        let timeout = self.plugin.command.timeout * if is_startup { STARTUP_FACTOR } else { 1 };
        let forget = std::mem::take(&mut *self.plugin.ended.lock());
        self.line.ask(question, forget, timeout)
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        question: &Question<'_>,
    ) -> Result<T, GameFailure> {
        self.propose(question)?
            .map_err(|why| failure(format!("refused what it had offered: {why}")))
    }
}
