//! Pausing and pacing a match between its turns.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// How a gate is set. It is plain data, so that it can be stored with a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GateState {
    pub paused: bool,
    /// The wait before each turn.
    #[serde(with = "humantime_serde")]
    pub pace: Duration,
}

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
        let (arrived, mut changes) = (Instant::now(), self.0.subscribe());
        loop {
            let (state, held) = *changes.borrow_and_update();
            tokio::select! {
                () = sleep_until(held.max(arrived + state.pace)), if !state.paused => return,
                _ = changes.changed() => {}
            }
        }
    }
}
