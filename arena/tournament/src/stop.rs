//! Ending a tournament, or a worker, before its time.

use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Interrupted,
    TimeUp,
}

/// Clones stop the same work. The first reason stands.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<Option<Reason>>);

impl Stop {
    /// Leaves the tournament unfinished, to be resumed.
    pub fn interrupt(&self) {
        self.0.send_modify(|reason| *reason = reason.or(Some(Reason::Interrupted)));
    }

    /// Finishes the tournament with what has been played.
    pub fn call_time(&self) {
        self.0.send_modify(|reason| *reason = reason.or(Some(Reason::TimeUp)));
    }

    pub fn is_stopped(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub fn is_time_up(&self) -> bool {
        *self.0.borrow() == Some(Reason::TimeUp)
    }

    pub async fn stopped(&self) {
        let _ = self.0.subscribe().wait_for(Option::is_some).await;
    }
}
