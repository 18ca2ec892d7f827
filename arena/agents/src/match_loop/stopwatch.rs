//! How much of a wait was the agent's own time.
//!
//! Time in which Arena was stopped or too busy to listen is not the agent's, and the listener leaves
//! that out. Nor is time for which a program was ready to run and had no processor.

use std::time::Duration;

use arena_programs::ProcessorTime;

/// At least one part in this many of a wait is charged, so that a program cannot hold up its match for
/// ever by starving itself.
const MOST_STARVED: u32 = 50;

/// Times one decision.
#[derive(Default)]
pub(super) struct Stopwatch {
    /// All that Arena has listened for.
    pub(super) listened: Duration,
    /// The last reading of a program's processor time, if there has been one.
    reading: Option<ProcessorTime>,
    /// What has passed since that reading: while Arena listened, and in all.
    listened_since: Duration,
    passed_since: Duration,
}

impl Stopwatch {
    pub(super) fn has_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// Takes a wait that lasted `passed`, for `listened` of which Arena was awake. Returns the time to
    /// charge now. After the first reading, [`Stopwatch::add_reading`] does the charging.
    pub(super) fn add_wait(&mut self, listened: Duration, passed: Duration) -> Duration {
        self.listened += listened;
        if self.reading.is_none() {
            return listened;
        }
        self.listened_since += listened;
        self.passed_since += passed;
        Duration::ZERO
    }

    /// Returns what the agent is charged for the time since the last reading.
    pub(super) fn add_reading(&mut self, reading: Option<ProcessorTime>) -> Duration {
        let listened = std::mem::take(&mut self.listened_since);
        let passed = std::mem::take(&mut self.passed_since);
        let Some((before, now)) = std::mem::replace(&mut self.reading, reading).zip(reading) else {
            return listened;
        };
        let waiting = now.waiting.saturating_sub(before.waiting);
        // A program's threads may keep each other waiting, so it is charged at least for what it ran.
        let running = now.running.saturating_sub(before.running).min(passed);
        listened.saturating_sub(waiting).max(running).max(listened / MOST_STARVED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is charged for a second in which a program ran and waited for so many milliseconds.
    fn charge(running: u64, waiting: u64) -> u128 {
        let second = Duration::from_secs(1);
        let mut stopwatch = Stopwatch::default();
        stopwatch.add_reading(Some(ProcessorTime::default()));
        assert!(stopwatch.add_wait(second, second).is_zero());
        let [running, waiting] = [running, waiting].map(Duration::from_millis);
        stopwatch.add_reading(Some(ProcessorTime { running, waiting })).as_millis()
    }

    #[test]
    fn a_program_is_charged_for_running_and_sleeping_but_not_for_a_busy_machine() {
        assert_eq!(charge(0, 0), 1000);
        assert_eq!(charge(125, 875), 125);
        assert_eq!(charge(100, 400), 600);
    }

    #[test]
    fn a_program_gains_nothing_by_crowding_the_machine_itself() {
        assert_eq!(charge(2000, 62_000), 1000);
        assert_eq!(charge(0, 1000), 20);
    }
}
