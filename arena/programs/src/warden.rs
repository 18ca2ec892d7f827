//! The warden: a process between Arena and one program. It starts the program confined, holds it to
//! its limits, and leaves nothing of it behind.
//!
//! Its stdin is a socket to Arena, the lifeline. Arena sends the program's three streams and a line of
//! [`Orders`], and gets an [`Ending`]. Between those, each byte begins or ends a jailed program's turn. When the lifeline closes, as it does however Arena dies, the
//! warden kills the program.

use std::io::{self, BufRead, BufReader, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, thread};

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};
use serde::{Deserialize, Serialize};

use crate::grants::Confinement;
use crate::turns::Turns;
use crate::{kernel, usage};

/// The warden's `argv[0]`. It does not say "arena", so that `pkill -9 arena` leaves it to clean up.
pub(crate) const NAME: &str = "program warden";
/// How often a confined program's memory and processes are measured.
const INSPECTION_PERIOD: Duration = Duration::from_millis(50);
/// How long killed processes get to be gone before the warden looks for others.
const DYING_TIME: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
pub(crate) struct Orders {
    pub(crate) words: Vec<String>,
    /// `None` for a trusted program.
    pub(crate) confinement: Option<Confinement>,
}

/// How a program ended. As text it completes "the program …".
#[derive(Debug, Serialize, Deserialize)]
pub enum Ending {
    /// The system could not execute it, for this reason.
    NotStarted(String),
    Succeeded,
    /// It ended by itself with this status.
    Exited(String),
    /// It was killed for using what this says.
    OverLimit(String),
    /// Arena had it killed.
    Killed,
    /// Its warden ended with this status, and did not say what became of the program.
    WardenLost(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(why) => write!(f, "could not be run: {why}"),
            Self::Succeeded => write!(f, "ended ({})", ExitStatus::default()),
            Self::Exited(status) | Self::WardenLost(status) => write!(f, "ended ({status})"),
            Self::OverLimit(what) => write!(f, "was killed for using {what}"),
            Self::Killed => f.write_str("was killed"),
        }
    }
}

enum Event {
    LifelineClosed,
    ProgramExited(ExitStatus),
    NoChildIsLeft,
}

/// If this process was started as a warden, does that job and exits. Call it first in `main`.
pub fn serve_as_warden_if_asked() {
    if std::env::args_os().next().is_some_and(|name| Path::new(&name).ends_with(NAME)) {
        serve_as_warden();
    }
}

/// Does a warden's job and exits. The process must have one thread.
pub fn serve_as_warden() -> ! {
    // An error here means that Arena has gone, so there is nobody to tell.
    std::process::exit(serve().map_or(1, |()| 0))
}

fn serve() -> io::Result<()> {
    let lifeline = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let streams = receive_streams(&lifeline)?;
    let mut line = String::new();
    let mut from_arena = BufReader::new(lifeline.try_clone()?);
    from_arena.read_line(&mut line)?;
    if let Err(error) = supervise(serde_json::from_str(&line)?, streams, from_arena, &lifeline) {
        report(&lifeline, &Ending::NotStarted(error.to_string()));
    }
    Ok(())
}

fn report(lifeline: &UnixStream, ending: &Ending) {
    // Arena may have gone, and the cleaning up must still be done.
    let _ = serde_json::to_writer(lifeline, ending);
}

fn receive_streams(lifeline: &UnixStream) -> io::Result<[OwnedFd; 3]> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut attachments = RecvAncillaryBuffer::new(&mut space);
    recvmsg(lifeline, &mut [IoSliceMut::new(&mut [0])], &mut attachments, RecvFlags::empty())?;
    let Some(RecvAncillaryMessage::ScmRights(streams)) = attachments.drain().next() else {
        return Err(io::ErrorKind::UnexpectedEof.into());
    };
    // A clone is closed on exec, so the program gets each stream only once.
    let streams = streams.map(|stream| stream.try_clone()).collect::<io::Result<Vec<_>>>()?;
    streams.try_into().map_err(|_| io::ErrorKind::UnexpectedEof.into())
}

fn supervise(
    orders: Orders,
    streams: [OwnedFd; 3],
    from_arena: BufReader<UnixStream>,
    lifeline: &UnixStream,
) -> io::Result<()> {
    let scratch = tempfile::Builder::new().prefix("arena-scratch-").tempdir()?;
    let is_jailed = orders.confinement.as_ref().is_some_and(|it| it.jail.is_some());
    let turns = Arc::new(Mutex::new(Turns::new()));
    let noted_turns = turns.clone();
    let limits = orders.confinement.as_ref().map(|confinement| confinement.limits);
    kernel::adopt_orphans()?;
    let program = start(orders, streams, scratch.path())?;

    let (sender, events) = mpsc::channel();
    let reaper = sender.clone();
    let watchers = thread::Builder::new().spawn(move || reap(program, &reaper)).and_then(|_| {
        thread::Builder::new().spawn(move || {
            for signal in from_arena.bytes().map_while(Result::ok) {
                noted_turns.lock().expect("no holder panics").note(signal);
            }
            let _ = sender.send(Event::LifelineClosed);
        })
    });
    if let Err(error) = watchers {
        let _ = kill_process_group(program, Signal::KILL);
        return Err(error);
    }
    let ending = loop {
        match events.recv_timeout(limits.map_or(Duration::MAX, |_| INSPECTION_PERIOD)) {
            Ok(Event::ProgramExited(status)) if status.success() => break Ending::Succeeded,
            Ok(Event::ProgramExited(status)) => break Ending::Exited(status.to_string()),
            Err(RecvTimeoutError::Timeout) => {
                let excess = limits
                    .and_then(|limits| usage::excess(program, scratch.path(), limits, is_jailed));
                let out_of_turn = || is_jailed.then(|| turns.lock().ok()?.excess()).flatten();
                if let Some(excess) = excess.or_else(out_of_turn) {
                    break Ending::OverLimit(excess);
                }
            }
            _ => break Ending::Killed,
        }
    };
    report(lifeline, &ending);
    kill_all(program, &events);
    Ok(())
}

/// Returns the program's process id, which is also that of its process group.
fn start(orders: Orders, streams: [OwnedFd; 3], scratch: &Path) -> io::Result<Pid> {
    let (executable, arguments) = orders.words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let [stdin, stdout, stderr] = streams;
    let mut command = Command::new(executable);
    command.args(arguments).stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    command.env("ARENA_SCRATCH", scratch);
    if let Some(confinement) = orders.confinement {
        command.env("HOME", scratch).env("TMPDIR", scratch);
        kernel::confine(&mut command, confinement, scratch)?;
    }
    Ok(Pid::from_child(&command.spawn()?))
}

/// Collects every child, the program's orphans too.
fn reap(program: Pid, events: &Sender<Event>) {
    while let Ok(Some((child, status))) = wait(WaitOptions::empty()) {
        if child == program {
            let _ = events.send(Event::ProgramExited(ExitStatus::from_raw(status.as_raw())));
        }
    }
    let _ = events.send(Event::NoChildIsLeft);
}

/// A confined program cannot leave its process group. The children of a trusted one can, but they
/// become the warden's own as their parents die.
fn kill_all(program: Pid, events: &Receiver<Event>) {
    let _ = kill_process_group(program, Signal::KILL);
    loop {
        match events.recv_timeout(DYING_TIME) {
            Ok(Event::NoChildIsLeft) | Err(RecvTimeoutError::Disconnected) => return,
            Ok(_) => {}
            Err(RecvTimeoutError::Timeout) => {
                let killed = usage::own_children().map(|child| kill_process(child, Signal::KILL));
                // A child that has become another user's, as through sudo, is beyond reach.
                if killed.collect::<Vec<_>>().contains(&Err(rustix::io::Errno::PERM)) {
                    return;
                }
            }
        }
    }
}
