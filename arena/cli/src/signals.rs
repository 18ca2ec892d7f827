//! Being asked to stop. Programs run in process groups of their own and do not hear Ctrl-C, so the
//! arena must outlive the signal long enough to end them.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// Runs `work` and returns its result, or `None` if Ctrl-C, SIGTERM or SIGHUP comes first.
pub(crate) fn until_interrupted<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut hangup = signal(SignalKind::hangup())?;
        Ok(tokio::select! {
            result = work => Some(result),
            _ = interrupt.recv() => None,
            _ = terminate.recv() => None,
            _ = hangup.recv() => None,
        })
    })
}
