//! Holding a jailed program to computing in its own turn, so that it cannot slow the others at its table.

use std::time::{Duration, Instant};

use crate::ProcessorTime;

/// What Arena sends the warden as a turn begins and ends.
pub(crate) const TURN_BEGINS: u8 = 1;
pub(crate) const TURN_ENDS: u8 = 0;

/// The processor time that it has out of turn: this, for its start, and a part of all the time that passes.
const AT_THE_START: Duration = Duration::from_secs(5);
const ONE_PART_IN: u32 = 10;

pub(crate) struct Turns {
    started: Instant,
    /// How long the turns that are over lasted.
    past: Duration,
    /// When the present turn began, if it is the program's.
    began: Option<Instant>,
}

impl Turns {
    pub(crate) fn new() -> Self {
        Self { started: Instant::now(), past: Duration::ZERO, began: None }
    }

    pub(crate) fn note(&mut self, signal: u8) {
        self.past += self.began.take().map_or(Duration::ZERO, |began| began.elapsed());
        self.began = (signal == TURN_BEGINS).then(Instant::now);
    }

    /// What this process and its descendants have used beyond their due, if anything.
    pub(crate) fn excess(&self) -> Option<String> {
        let in_turn = self.past + self.began.map_or(Duration::ZERO, |began| began.elapsed());
        let allowed = AT_THE_START + self.started.elapsed() / ONE_PART_IN + in_turn;
        let used = ProcessorTime::of_tree(std::process::id())?.running;
        (used > allowed).then(|| "the processor while it was not its turn".into())
    }
}
