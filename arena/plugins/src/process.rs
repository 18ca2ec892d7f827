//! A plug-in's process: one line to it, and one line back in time.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_LINE_MIB: usize = 16;
const STDERR_BYTES_KEPT: usize = 2000;
/// How long a process that was killed has for its last words on stderr to arrive.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// A plug-in is the operator's own program, but has no use for these.
const ARENA_SECRETS: [&str; 2] = ["ARENA_ADMIN_TOKEN", "ARENA_API_KEY"];

/// How a plug-in is started.
#[derive(Clone)]
pub struct Command {
    pub words: Vec<OsString>,
    pub environment: Vec<(&'static str, &'static str)>,
    /// How long it has for an answer.
    pub timeout: Duration,
}

impl Command {
    /// Splits `command` as a shell would.
    pub fn parse(command: &str, timeout: Duration) -> Result<Self, String> {
        let words = shlex::split(command.strip_prefix("cmd:").unwrap_or(command))
            .filter(|words| !words.is_empty());
        let words = words.ok_or("its command is empty, or has a quote that is not closed")?;
        Ok(Self {
            words: words.into_iter().map(Into::into).collect(),
            environment: Vec::new(),
            timeout,
        })
    }
}

pub(crate) struct Process {
    child: Child,
    /// Sockets take a deadline, where pipes would need a thread.
    input: UnixStream,
    output: BufReader<UnixStream>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_closed: mpsc::Receiver<()>,
}

impl Process {
    pub(crate) fn start(command: &Command) -> io::Result<Self> {
        let (input, its_input) = UnixStream::pair()?;
        let (output, its_output) = UnixStream::pair()?;
        let mut child = std::process::Command::new(&command.words[0]);
        // The order of a Python set would otherwise differ from run to run, and with it the match.
        child
            .args(&command.words[1..])
            .env("PYTHONHASHSEED", "0")
            .envs(command.environment.iter().copied());
        for secret in ARENA_SECRETS {
            child.env_remove(secret);
        }
        // In a group of its own it is spared Ctrl-C, while Arena finishes what is in play.
        let mut child = child
            .stdin(OwnedFd::from(its_input))
            .stdout(OwnedFd::from(its_output))
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()?;

        let stderr = Arc::<Mutex<VecDeque<u8>>>::default();
        let (is_open, stderr_closed) = mpsc::channel();
        let mut pipe = child.stderr.take().expect("it is piped");
        let tail = stderr.clone();
        std::thread::Builder::new().spawn(move || {
            let _is_open = is_open;
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = tail.lock();
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(STDERR_BYTES_KEPT);
                tail.drain(..excess);
            }
        })?;
        Ok(Self {
            child,
            input,
            output: BufReader::with_capacity(1 << 16, output),
            stderr,
            stderr_closed,
        })
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// An error completes "the plug-in …".
    pub(crate) fn exchange(
        &mut self,
        request: &[u8],
        timeout: Duration,
    ) -> Result<Vec<u8>, String> {
        self.try_exchange(request, timeout).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                format!("gave no answer within {timeout:?}; it must flush each line, and --plugin-timeout allows longer")
            }
            ErrorKind::FileTooLarge => format!("sent a line of more than {MAX_LINE_MIB} MiB"),
            _ => "ended".into(),
        })
    }

    fn try_exchange(&mut self, request: &[u8], timeout: Duration) -> io::Result<Vec<u8>> {
        let began = Instant::now();
        self.input.set_write_timeout(Some(timeout))?;
        self.input.write_all(request)?;
        let mut line = Vec::new();
        loop {
            let time_left = timeout.checked_sub(began.elapsed()).filter(|left| !left.is_zero());
            self.output.get_ref().set_read_timeout(Some(time_left.ok_or(ErrorKind::TimedOut)?))?;
            let mut available = match self.output.fill_buf() {
                Ok([]) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                other => other?,
            };
            let taken = available.read_until(b'\n', &mut line)?;
            self.output.consume(taken);
            if line.len() > MAX_LINE_MIB << 20 {
                return Err(ErrorKind::FileTooLarge.into());
            } else if line.trim_ascii().is_empty() {
                line.clear();
            } else if line.ends_with(b"\n") {
                return Ok(line);
            }
        }
    }

    /// Kills it, and returns `problem` with the end of its stderr.
    pub(crate) fn end(mut self, mut problem: String) -> String {
        self.kill();
        if let Some(code) = self.child.wait().ok().and_then(|status| status.code()) {
            problem += &format!(" (exit status {code})");
        }
        let _ = self.stderr_closed.recv_timeout(LAST_WORDS);
        let stderr = Vec::from(self.stderr.lock().clone());
        String::from_utf8_lossy(&stderr)
            .lines()
            .fold(problem, |message, line| format!("{message}\n  | {line}"))
    }

    fn kill(&mut self) {
        if !self.has_ended() {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}
