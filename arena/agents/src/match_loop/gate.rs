//! Pausing and pacing a match between its turns.

use std::time::Duration;

use arena_referee::GateState;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// A pace is cut to this, since a far longer one would overflow the clock.
const LONGEST_PACE: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// What a match awaits between turns. Clones steer the same gate.
#[derive(Clone)]
pub struct Gate(watch::Sender<(GateState, Instant)>);

impl Gate {
    pub fn new(state: GateState) -> Self {
        Self(watch::Sender::new((state, Instant::now())))
    }

    /// Takes effect at once if the match is waiting, and otherwise at the end of its turn.
    pub fn set(&self, state: GateState) {
        self.0.send_modify(|(current, _)| *current = state);
    }

    /// Lets no turn begin before `until`, whatever the pace.
    pub fn hold(&self, until: Instant) {
        self.0.send_modify(|(_, held)| *held = until.max(*held));
    }

    pub(super) async fn pass(&self) {
        let arrived = Instant::now();
        let mut changes = self.0.subscribe();
        loop {
            let (state, held) = *changes.borrow_and_update();
            let opening = held.max(arrived + state.pace.min(LONGEST_PACE));
            tokio::select! {
                () = sleep_until(opening), if !state.paused => return,
                _ = changes.changed() => {}
            }
        }
    }
}
