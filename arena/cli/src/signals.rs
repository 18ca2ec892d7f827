//! Being asked to stop, which leaves time to store what was played and to say so.
//!
//! SIGHUP is left alone, since a handler would undo `nohup`.

use std::io;

use arena_tournament::Stop;
use tokio::signal::unix::{SignalKind, signal};

/// Completes at the first Ctrl-C or SIGTERM after this call.
pub(crate) fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Runs `work` and returns its result, or `None` if an interruption comes first.
pub fn until_interrupted<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let interrupted = interruption()?;
        Ok(tokio::select! {
            result = work => Some(result),
            () = interrupted => None,
        })
    })
}

/// Runs `work` on a thread of its own, and asks it to stop at an interruption.
pub(crate) fn run_stoppably<T: Send>(work: impl FnOnce(&Stop) -> T + Send) -> T {
    let stop = &Stop::default();
    let (running, ended) = tokio::sync::oneshot::channel::<()>();
    std::thread::scope(|scope| {
        let runner = scope.spawn(move || {
            let _running = running;
            work(stop)
        });
        if !matches!(until_interrupted(ended), Ok(Some(_))) {
            stop.interrupt();
        }
        runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
