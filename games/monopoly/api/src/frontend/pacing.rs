//! How fast the real frontend is sent its frames. It dies if they come faster than it can draw them.
//!
//! It acknowledges nothing, but it polls the state every two seconds from the thread that draws. A poll
//! therefore shows that the page has caught up, and each one lets a few more frames go.

use std::time::Duration;

use tokio::sync::broadcast;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, timeout_at};
use uuid::Uuid;

/// The least time between two frames.
pub(super) const FRAME_TIME: Duration = Duration::from_millis(200);
/// As many as fit between two polls of a page that keeps up.
const FRAMES_PER_POLL: u32 = 10;
/// A page that has stopped polling is sent more after this long. A hidden tab polls once a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Announces each poll that a browser makes, with its game.
#[derive(Clone)]
pub(super) struct Polls(broadcast::Sender<Uuid>);

impl Polls {
    pub(super) fn new() -> Self {
        Self(broadcast::Sender::new(256))
    }

    pub(super) fn announce(&self, game: Uuid) {
        // It fails when nobody is watching.
        let _ = self.0.send(game);
    }
}

/// The pace of one viewer's frames.
pub(super) struct Pacer {
    game: Uuid,
    polls: broadcast::Receiver<Uuid>,
    beats: Interval,
    last_frame: Instant,
    /// How many frames may go before the next poll. A client that never polls has no such limit.
    credit: Option<u32>,
}

impl Pacer {
    pub(super) fn new(game: Uuid, polls: &Polls) -> Self {
        let mut beats = interval_at(Instant::now() + FRAME_TIME, FRAME_TIME);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { game, polls: polls.0.subscribe(), beats, last_frame: Instant::now(), credit: None }
    }

    /// Completes when the next frame may go. Nothing is lost if the future is dropped.
    pub(super) async fn next_frame(&mut self) {
        while timeout_at(self.last_frame + self.patience(), next_poll(&mut self.polls, self.game))
            .await
            .is_ok()
        {
            self.credit = Some(FRAMES_PER_POLL);
        }
        self.beats.tick().await;
        self.last_frame = Instant::now();
        self.credit = self.credit.map(|credit| credit.checked_sub(1).unwrap_or(FRAMES_PER_POLL));
    }

    /// How long to wait for a poll.
    fn patience(&self) -> Duration {
        if self.credit == Some(0) { LONGEST_WAIT } else { Duration::ZERO }
    }
}

async fn next_poll(polls: &mut broadcast::Receiver<Uuid>, game: Uuid) {
    while polls.recv().await != Ok(game) {}
}
