//! The three pipes of a program, which cannot block us or flood us.

use std::io::{self, PipeReader};
use std::os::fd::OwnedFd;
use std::pin::pin;
use std::time::Duration;

use arena_programs::{Ending, ProcessorTime, Running};
use arena_protocol::ClientMessage;
use arena_referee::{Incoming, excerpt};
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use rustix::buffer::spare_capacity;
use serde::Serialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::time::{Instant, timeout, timeout_at};

/// How much of stderr is kept: its end, where a crash is explained.
const MAX_STDERR_BYTES: usize = 64 * 1024;
const MAX_RECENT_STDERR_BYTES: usize = 2 * 1024;
/// Once this much input waits for a program that is not reading, further messages are dropped.
const MAX_BACKLOG_BYTES: usize = 4 * 1024 * 1024;
/// How long after the end of stdout the exit status and the rest of stderr are waited for.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// How long an ended program's warden gets to clean up before the match goes on without waiting.
const CLEANING_UP: Duration = Duration::from_secs(2);
/// Waking from sleep takes as long as a quick program's whole move, so such a program is waited for awake.
const QUICK_ANSWER: Duration = Duration::from_micros(100);

pub(crate) struct Process {
    running: Running,
    ending: Option<Ending>,
    stdin: Option<pipe::Sender>,
    /// The child's own end of stdin, which shows how much of it is unread.
    unread: PipeReader,
    backlog: Vec<u8>,
    bytes_written: u64,
    stdout: Option<BufReader<pipe::Receiver>>,
    line: Vec<u8>,
    /// Whether the current line was overlong, and is being thrown away.
    skipping: bool,
    /// The start of the last log line on stdout, unless a message has come since.
    last_log_line: Option<String>,
    stderr: Option<pipe::Receiver>,
    /// The end of stderr, with the log lines of stdout among it.
    stderr_tail: Vec<u8>,
    stderr_is_cut: bool,
    /// How many bytes at the end of the tail have come since [`Process::recent_stderr`].
    stderr_unseen: usize,
    /// Whether its last message came within [`QUICK_ANSWER`].
    is_quick: bool,
}

impl Process {
    /// `start` is given the program's stdin, stdout and stderr.
    pub(crate) fn spawn(
        start: impl FnOnce([OwnedFd; 3]) -> io::Result<Running>,
    ) -> io::Result<Self> {
        let (unread, stdin) = io::pipe()?;
        let (stdout, its_stdout) = io::pipe()?;
        let (stderr, its_stderr) = io::pipe()?;
        let streams = [unread.try_clone()?.into(), its_stdout.into(), its_stderr.into()];
        Ok(Self {
            running: start(streams)?,
            ending: None,
            stdin: Some(pipe::Sender::from_owned_fd(stdin.into())?),
            unread,
            backlog: Vec::new(),
            bytes_written: 0,
            stdout: Some(BufReader::new(pipe::Receiver::from_owned_fd(stdout.into())?)),
            line: Vec::new(),
            skipping: false,
            last_log_line: None,
            stderr: Some(pipe::Receiver::from_owned_fd(stderr.into())?),
            stderr_tail: Vec::new(),
            stderr_is_cut: false,
            stderr_unseen: 0,
            is_quick: false,
        })
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.stdout.is_some() && !self.running.has_ended()
    }

    /// How the program ended, if that is known yet.
    pub(crate) fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub(crate) fn processor_time(&self) -> Option<ProcessorTime> {
        self.running.processor_time()
    }

    pub(crate) fn set_turn(&self, is_its_turn: bool) {
        self.running.set_turn(is_its_turn);
    }

    /// Why no answer has come, if that may be because its last line on stdout was none.
    pub(crate) fn explain_silence(&self) -> Option<String> {
        let line = self.last_log_line.as_ref()?;
        Some(format!(
            "an answer is one flushed line of JSON, and its last line on stdout was {line:?}"
        ))
    }

    pub(crate) fn has_read_input(&self) -> bool {
        rustix::io::ioctl_fionread(&self.unread).is_ok_and(|unread| unread < self.bytes_written)
    }

    /// Queues a line. It is written while any of the async methods is awaited.
    pub(crate) fn write_line(&mut self, message: &impl Serialize) {
        if self.backlog.len() < MAX_BACKLOG_BYTES {
            serde_json::to_writer(&mut self.backlog, message).expect("a message is plain JSON");
            self.backlog.push(b'\n');
        }
    }

    /// The next line that is not a log line, or `None` if no more will come. Nothing is lost if the future is dropped.
    pub(crate) async fn read_message(&mut self) -> Option<Incoming> {
        let began = std::time::Instant::now();
        let stay_awake = self.is_quick.then(|| stay_awake_until(began + QUICK_ANSWER));
        let mut stay_awake = pin!(OptionFuture::from(stay_awake.map(FutureExt::fuse)));
        while self.stdout.is_some() {
            let output = tokio::select! {
                biased;
                output = self.step() => output,
                Some(()) = &mut stay_awake => None,
            };
            if output.is_some() {
                self.is_quick = began.elapsed() < QUICK_ANSWER;
                return output;
            }
        }
        if timeout(LAST_WORDS, self.run_out()).await.is_err() && self.running.is_cleaning_up() {
            let _ = timeout(CLEANING_UP, self.run_out()).await;
        }
        None
    }

    /// Writes what is queued, and says whether that was done in time to a running program.
    pub(crate) async fn flush(&mut self, deadline: Instant) -> bool {
        let written = async {
            while !self.backlog.is_empty() && self.ending.is_none() {
                self.step().await;
            }
        };
        timeout_at(deadline, written).await.is_ok() && self.is_running()
    }

    /// Closes stdin, waits for the program to exit, and kills it at `deadline`.
    pub(crate) async fn finish(&mut self, deadline: Instant) {
        self.flush(deadline).await;
        self.stdin = None;
        if timeout_at(deadline, self.run_out()).await.is_err() {
            self.running.kill();
            let _ = timeout(CLEANING_UP, self.run_out()).await;
        }
    }

    pub(crate) fn recent_stderr(&mut self) -> String {
        // What was written before a reply may still be in the pipe.
        self.stderr_tail.reserve(8 * MAX_RECENT_STDERR_BYTES);
        if let Some(pipe) = &self.stderr
            && let Ok(read) = rustix::io::read(pipe, spare_capacity(&mut self.stderr_tail))
        {
            self.note_stderr(read);
        }
        let recent = std::mem::take(&mut self.stderr_unseen).min(MAX_RECENT_STDERR_BYTES);
        String::from_utf8_lossy(&self.stderr_tail[self.stderr_tail.len() - recent..]).into_owned()
    }

    pub(crate) fn take_stderr(&mut self) -> String {
        self.stderr_unseen = 0;
        let excess = self.stderr_tail.len().saturating_sub(MAX_STDERR_BYTES);
        let is_cut = std::mem::take(&mut self.stderr_is_cut) || excess > 0;
        let tail = std::mem::take(&mut self.stderr_tail);
        let text = String::from_utf8_lossy(&tail[excess..]);
        if is_cut { format!("[earlier output was dropped]\n{text}") } else { text.into_owned() }
    }

    async fn run_out(&mut self) {
        while self.ending.is_none() || self.stderr.is_some() || self.stdout.is_some() {
            self.step().await;
        }
    }

    /// Waits until one of the three pipes or the process itself has news, and deals with it.
    async fn step(&mut self) -> Option<Incoming> {
        let room = (ClientMessage::MAX_BYTES + 1 - self.line.len()) as u64;
        let stdin = self.stdin.as_mut().filter(|_| !self.backlog.is_empty());
        let stdout = self.stdout.as_mut();
        let stderr = self.stderr.as_mut();
        tokio::select! {
            Some(written) = async { Some(stdin?.write(&self.backlog).await) } => {
                let written = written.unwrap_or(self.backlog.len());
                self.backlog.drain(..written);
                self.bytes_written += written as u64;
                return None;
            }
            Some(read) = async { Some(stdout?.take(room).read_until(b'\n', &mut self.line).await) } => {
                if let Some(output) = self.take_line(read.unwrap_or(0) == 0) {
                    return Some(output);
                }
            }
            Some(read) = async { Some(stderr?.read_buf(&mut self.stderr_tail).await) } => {
                self.note_stderr(read.unwrap_or(0));
            }
            ending = self.running.ending(), if self.ending.is_none() => self.ending = Some(ending),
            else => {}
        }
        // A flood must leave the other seats and the clock their turn.
        tokio::task::yield_now().await;
        None
    }

    fn take_line(&mut self, at_end: bool) -> Option<Incoming> {
        let line = std::mem::take(&mut self.line);
        let is_cut = line.len() > ClientMessage::MAX_BYTES && !line.ends_with(b"\n");
        if at_end && !is_cut {
            self.stdout = None;
        }
        let text = line.trim_ascii();
        if std::mem::replace(&mut self.skipping, is_cut) || text.is_empty() {
            None
        } else if is_cut && text.starts_with(b"{\"") {
            Some(Incoming::Overlong)
        } else if is_json_object(text) {
            self.last_log_line = None;
            Some(Incoming::parse(&line).unwrap_or_else(|problem| {
                let quote = excerpt(String::from_utf8_lossy(&line).trim());
                Incoming::Malformed(format!(
                    "{problem}, in the line {quote} (a JSON object on stdout is an answer; log it to stderr)"
                ))
            }))
        } else {
            let text = line.trim_ascii_end();
            self.last_log_line = Some(excerpt(&String::from_utf8_lossy(text)));
            self.stderr_tail.extend([text, b"\n"].concat());
            self.note_stderr(text.len() + 1);
            None
        }
    }

    fn note_stderr(&mut self, read: usize) {
        self.stderr_unseen += read;
        if read == 0 {
            self.stderr = None;
        }
        if self.stderr_tail.len() > 2 * MAX_STDERR_BYTES {
            self.stderr_tail.drain(..self.stderr_tail.len() - MAX_STDERR_BYTES);
            self.stderr_is_cut = true;
        }
    }
}

/// Gives way to every other task and thread, the program's too, but keeps this one from sleeping.
async fn stay_awake_until(end: std::time::Instant) {
    while std::time::Instant::now() < end {
        std::thread::yield_now();
        tokio::task::yield_now().await;
    }
}

fn is_json_object(line: &[u8]) -> bool {
    line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}
