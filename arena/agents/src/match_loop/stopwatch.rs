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
    /// The first reading of a program's processor time, if there has been one.
    first_reading: Option<ProcessorTime>,
    /// What has passed since that reading: while Arena listened, and in all.
    listened_since: Duration,
    passed_since: Duration,
    /// How much of that has been charged.
    charged_since: Duration,
}

impl Stopwatch {
    pub(super) fn has_reading(&self) -> bool {
        self.first_reading.is_some()
    }

    /// Takes a wait that lasted `passed`, for `listened` of which Arena was awake. Returns the time to
    /// charge now. After the first reading, [`Stopwatch::add_reading`] does the charging.
    pub(super) fn add_wait(&mut self, listened: Duration, passed: Duration) -> Duration {
        self.listened += listened;
        if self.first_reading.is_none() {
            return listened;
        }
        self.listened_since += listened;
        self.passed_since += passed;
        Duration::ZERO
    }

    /// Returns the time to charge now.
    pub(super) fn add_reading(
        &mut self,
        reading: Option<ProcessorTime>,
        has_spoken: bool,
    ) -> Duration {
        let Some(first) = self.first_reading else {
            self.first_reading = reading;
            return Duration::ZERO;
        };
        let listened = self.listened_since;
        let own_time = reading.map_or(listened, |now| {
            // A program's threads may keep each other waiting, so it is charged at least for what it ran.
            let running = now.running.saturating_sub(first.running).min(self.passed_since);
            let least = running.max(listened / MOST_STARVED);
            let waiting = now.waiting.saturating_sub(first.waiting);
            let may_be_waiting = now.is_runnable && !has_spoken;
            if may_be_waiting { least } else { least.max(listened.saturating_sub(waiting)) }
        });
        let charge = own_time.saturating_sub(self.charged_since);
        self.charged_since += charge;
        charge
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is charged for each of some seconds, after which a program had run and waited for so many
    /// milliseconds in all, and was runnable or not.
    fn charges<const N: usize>(readings: [(u64, u64, bool); N]) -> [u128; N] {
        let second = Duration::from_secs(1);
        let mut stopwatch = Stopwatch::default();
        stopwatch.add_reading(Some(ProcessorTime::default()), false);
        readings.map(|(running, waiting, is_runnable)| {
            assert!(stopwatch.add_wait(second, second).is_zero());
            let [running, waiting] = [running, waiting].map(Duration::from_millis);
            let reading = ProcessorTime { running, waiting, is_runnable };
            stopwatch.add_reading(Some(reading), false).as_millis()
        })
    }

    #[test]
    fn a_program_is_charged_for_running_and_sleeping_but_not_for_a_busy_machine() {
        assert_eq!(charges([(0, 0, false)]), [1000]);
        assert_eq!(charges([(125, 875, false)]), [125]);
        assert_eq!(charges([(100, 400, false)]), [600]);
    }

    #[test]
    fn a_wait_for_a_processor_is_not_charged_while_it_lasts() {
        assert_eq!(charges([(50, 0, true), (100, 1900, false)]), [50, 50]);
    }

    #[test]
    fn a_program_gains_nothing_by_crowding_the_machine_itself() {
        assert_eq!(charges([(2000, 62_000, true)]), [1000]);
        assert_eq!(charges([(0, 1000, true)]), [20]);
    }
}
