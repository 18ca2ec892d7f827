//! A child process that cannot block us, flood us or outlive us.

use std::io::{self, PipeReader};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use arena_protocol::ClientMessage;
use rustix::buffer::spare_capacity;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::time::{Instant, timeout, timeout_at};

/// How much of stderr is kept: its end, where a crash is explained.
const MAX_STDERR_BYTES: usize = 64 * 1024;
const MAX_RECENT_STDERR_BYTES: usize = 2 * 1024;
/// Once this much input waits for a program that is not reading, further messages are dropped.
const MAX_BACKLOG_BYTES: usize = 4 * 1024 * 1024;
/// How long after the end of stdout the exit status and the rest of stderr are waited for.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub(super) enum Output {
    Line(Vec<u8>),
    Overlong,
    /// No more will come. The text completes "the program …".
    Ended(String),
}

pub(super) struct Process {
    child: Child,
    /// The process group, until it has been killed.
    group: Option<Pid>,
    exit: Option<ExitStatus>,
    stdin: Option<pipe::Sender>,
    /// The child's own end of stdin, which shows how much of it is unread.
    unread: PipeReader,
    backlog: Vec<u8>,
    bytes_written: u64,
    stdout: Option<BufReader<ChildStdout>>,
    line: Vec<u8>,
    /// Whether the current line was overlong, and is being thrown away.
    skipping: bool,
    stderr: Option<ChildStderr>,
    stderr_tail: Vec<u8>,
    stderr_is_cut: bool,
    /// How many bytes at the end of the tail have come since [`Process::recent_stderr`].
    stderr_unseen: usize,
}

impl Process {
    /// Splits `command` as a shell would, but runs no shell.
    pub(super) fn spawn(command: &str, seed: u32) -> io::Result<Self> {
        let words = shlex::split(command).unwrap_or_default();
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let (unread, stdin) = io::pipe()?;
        let mut child = Command::new(program)
            .args(arguments)
            .env("ARENA_AGENT_SEED", seed.to_string())
            .env_remove("ARENA_ADMIN_TOKEN")
            .env_remove("ARENA_API_KEY")
            .stdin(unread.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        Ok(Self {
            group: child.id().and_then(|id| Pid::from_raw(id as i32)),
            exit: None,
            stdin: Some(pipe::Sender::from_owned_fd(stdin.into())?),
            unread,
            backlog: Vec::new(),
            bytes_written: 0,
            stdout: child.stdout.take().map(BufReader::new),
            line: Vec::new(),
            skipping: false,
            stderr: child.stderr.take(),
            stderr_tail: Vec::new(),
            stderr_is_cut: false,
            stderr_unseen: 0,
            child,
        })
    }

    pub(super) fn is_running(&mut self) -> bool {
        self.stdout.is_some() && matches!(self.child.try_wait(), Ok(None))
    }

    pub(super) fn has_read_input(&self) -> bool {
        rustix::io::ioctl_fionread(&self.unread).is_ok_and(|unread| unread < self.bytes_written)
    }

    /// Queues a line. It is written while any of the async methods is awaited.
    pub(super) fn write_line(&mut self, message: &impl Serialize) {
        if self.backlog.len() < MAX_BACKLOG_BYTES {
            serde_json::to_writer(&mut self.backlog, message).expect("a message is plain JSON");
            self.backlog.push(b'\n');
        }
    }

    /// The next line that is not blank. Nothing is lost if the future is dropped.
    pub(super) async fn read_line(&mut self) -> Output {
        while self.stdout.is_some() {
            if let Some(output) = self.step().await {
                return output;
            }
        }
        let _ = timeout(LAST_WORDS, self.run_out()).await;
        Output::Ended(self.how_it_ended().unwrap_or_else(|| "closed its stdout".into()))
    }

    /// Drops the lines that have arrived already and cannot be messages. They were written before
    /// the program could read any refusal, so they are no further tries.
    pub(super) fn skip_noise(&mut self) {
        let Some(stdout) = &mut self.stdout else { return };
        let lines = stdout.buffer().split_inclusive(|&byte| byte == b'\n');
        let noise = lines.take_while(|line| line.ends_with(b"\n") && !line.starts_with(b"{\""));
        stdout.consume(noise.map(<[u8]>::len).sum());
    }

    /// Writes what is queued, and says whether that was done in time to a running program.
    pub(super) async fn flush(&mut self, deadline: Instant) -> bool {
        let written = async {
            while !self.backlog.is_empty() && self.exit.is_none() {
                self.step().await;
            }
        };
        timeout_at(deadline, written).await.is_ok() && self.is_running()
    }

    /// Closes stdin and waits for the program to exit. If it does in time, says how.
    pub(super) async fn finish(&mut self, deadline: Instant) -> Option<String> {
        self.flush(deadline).await;
        self.stdin = None;
        let _ = timeout_at(deadline, self.run_out()).await;
        self.how_it_ended()
    }

    pub(super) fn recent_stderr(&mut self) -> String {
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

    pub(super) fn take_stderr(&mut self) -> String {
        self.stderr_unseen = 0;
        let excess = self.stderr_tail.len().saturating_sub(MAX_STDERR_BYTES);
        let is_cut = std::mem::take(&mut self.stderr_is_cut) || excess > 0;
        let tail = std::mem::take(&mut self.stderr_tail);
        let text = String::from_utf8_lossy(&tail[excess..]);
        if is_cut { format!("[earlier output was dropped]\n{text}") } else { text.into_owned() }
    }

    async fn run_out(&mut self) {
        while self.exit.is_none() || self.stderr.is_some() {
            self.step().await;
        }
    }

    fn how_it_ended(&self) -> Option<String> {
        self.exit.map(|status| format!("ended ({status})"))
    }

    /// Waits until one of the three pipes or the process itself has news, and deals with it.
    async fn step(&mut self) -> Option<Output> {
        let room = (ClientMessage::MAX_BYTES + 1 - self.line.len()) as u64;
        let stdin = self.stdin.as_mut().filter(|_| !self.backlog.is_empty());
        let (stdout, stderr) = (self.stdout.as_mut(), self.stderr.as_mut());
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
            status = self.child.wait(), if self.exit.is_none() => {
                self.exit = Some(status.unwrap_or_default());
                self.kill_group();
            }
            else => {}
        }
        // A flood must leave the other seats and the clock their turn.
        tokio::task::yield_now().await;
        None
    }

    fn take_line(&mut self, at_end: bool) -> Option<Output> {
        let line = std::mem::take(&mut self.line);
        let is_cut = line.len() > ClientMessage::MAX_BYTES && !line.ends_with(b"\n");
        if at_end && !is_cut {
            self.stdout = None;
        }
        match (std::mem::replace(&mut self.skipping, is_cut), is_cut) {
            (true, _) => None,
            (false, true) => Some(Output::Overlong),
            (false, false) => (!line.trim_ascii().is_empty()).then_some(Output::Line(line)),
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

    fn kill_group(&mut self) {
        if let Some(group) = self.group.take() {
            // The group may well be gone already.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
    }
}
