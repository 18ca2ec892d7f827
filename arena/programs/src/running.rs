//! Arena's side of a warden.

use std::ffi::OsString;
use std::io::{self, IoSlice, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use tokio::process::{Child, Command};

use crate::warden::{self, Ending};
use crate::{ProcessorTime, WardenCommand};

/// A program under its warden. Dropping it ends the program and all its children, as does Arena's death.
pub struct Running {
    warden: Child,
    lifeline: UnixStream,
}

impl Running {
    pub(crate) fn start(
        warden: &WardenCommand,
        environment: impl Iterator<Item = (OsString, OsString)>,
        orders: &str,
        streams: [OwnedFd; 3],
    ) -> io::Result<Self> {
        let (mut lifeline, wardens_end) = UnixStream::pair()?;
        let (WardenCommand::Executable(executable) | WardenCommand::Interpreter(executable, _)) =
            warden;
        let mut command = Command::new(executable);
        match warden {
            WardenCommand::Executable(_) => command.arg0(warden::NAME),
            WardenCommand::Interpreter(_, arguments) => command.args(arguments),
        };
        // In a group of its own the warden survives whatever is sent to Arena's, and can clean up.
        let warden = command
            .env_clear()
            .envs(environment)
            .stdin(OwnedFd::from(wardens_end))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()?;
        let streams = streams.each_ref().map(AsFd::as_fd);
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut attachments = SendAncillaryBuffer::new(&mut space);
        attachments.push(SendAncillaryMessage::ScmRights(&streams));
        sendmsg(&lifeline, &[IoSlice::new(&[0])], &mut attachments, SendFlags::empty())?;
        lifeline.write_all(orders.as_bytes())?;
        Ok(Self { warden, lifeline })
    }

    /// Returns `None` if the program has ended, or the system does not say.
    pub fn processor_time(&self) -> Option<ProcessorTime> {
        ProcessorTime::of_tree(self.warden.id()?)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.warden.try_wait(), Ok(None))
    }

    /// Whether the warden has said how the program ended, and is only removing what it left.
    pub fn is_cleaning_up(&self) -> bool {
        rustix::io::ioctl_fionread(&self.lifeline).is_ok_and(|bytes| bytes > 0)
    }

    /// Has the warden kill the program. [`Running::ending`] completes once that is done.
    pub fn kill(&self) {
        // The warden may be gone already.
        let _ = self.lifeline.shutdown(Shutdown::Write);
    }

    /// Waits until the program and all its children are gone. Nothing is lost if the future is dropped.
    pub async fn ending(&mut self) -> Ending {
        let status = self.warden.wait().await.unwrap_or_default();
        serde_json::from_reader(&self.lifeline)
            .unwrap_or_else(|_| Ending::Exited(status.to_string()))
    }
}
