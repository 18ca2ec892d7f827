//! Arena's side of a warden.

use std::io::{self, IoSlice, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use serde::Deserialize;
use tokio::process::{Child, Command};

use crate::ProcessorTime;
use crate::turns::{TURN_BEGINS, TURN_ENDS};
use crate::warden::Ending;

/// A program under its warden. Dropping it ends the program and all its children, as does Arena's death.
pub struct Running {
    warden: Child,
    lifeline: UnixStream,
}

impl Running {
    pub(crate) fn start(
        warden: std::process::Command,
        orders: &str,
        streams: [OwnedFd; 3],
    ) -> io::Result<Self> {
        let (mut lifeline, wardens_end) = UnixStream::pair()?;
        // In a group of its own the warden survives whatever is sent to Arena's, and can clean up.
        let warden = Command::from(warden)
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

    /// Tells the warden of a jailed program whether it may compute now.
    pub fn set_turn(&self, is_its_turn: bool) {
        let signal = if is_its_turn { TURN_BEGINS } else { TURN_ENDS };
        // The warden may be gone already.
        let _ = rustix::net::send(&self.lifeline, &[signal], SendFlags::DONTWAIT);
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
        // A warden that leaves a signal unread resets the socket, so the end of it is not waited for.
        let report =
            Ending::deserialize(&mut serde_json::Deserializer::from_reader(&self.lifeline));
        report.unwrap_or_else(|_| Ending::WardenLost(status.to_string()))
    }
}
