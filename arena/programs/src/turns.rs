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
    /// How long it has been the program's turn since the last inspection, not counting the present turn.
    in_turn: Duration,
    /// When the present turn began or was last inspected, if it is the program's.
    began: Option<Instant>,
    /// The processor time that it had used at the last inspection, in all and out of turn.
    used: Duration,
    used_out_of_turn: Duration,
}

impl Turns {
    pub(crate) fn new() -> Self {
        Self {
            started: Instant::now(),
            in_turn: Duration::ZERO,
            began: None,
            used: Duration::ZERO,
            used_out_of_turn: Duration::ZERO,
        }
    }

    pub(crate) fn note(&mut self, signal: u8) {
        self.in_turn += self.began.take().map_or(Duration::ZERO, |began| began.elapsed());
        self.began = (signal == TURN_BEGINS).then(Instant::now);
    }

    /// What this process and its descendants have used beyond their due, if anything. Each inspection
    /// settles the time since the last, so a program saves nothing up by sleeping in its turn.
    pub(crate) fn excess(&mut self) -> Option<String> {
        let used = ProcessorTime::of_tree(std::process::id())?.running.max(self.used);
        self.note(if self.began.is_some() { TURN_BEGINS } else { TURN_ENDS });
        let newly_used = used - std::mem::replace(&mut self.used, used);
        self.used_out_of_turn += newly_used.saturating_sub(std::mem::take(&mut self.in_turn));
        let allowed = AT_THE_START + self.started.elapsed() / ONE_PART_IN;
        (self.used_out_of_turn > allowed).then(|| "the processor while it was not its turn".into())
    }
}
