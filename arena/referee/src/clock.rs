//! One seat's clock. It is told how much of the agent's own time has passed.

use std::time::Duration;

use arena_protocol::Clock;

use crate::TimeControl;

pub(crate) struct SeatClock {
    control: TimeControl,
    /// What is in the time bank, as of the start of this move.
    bank: Option<Duration>,
    /// What has been charged to this move.
    used: Duration,
    /// All the time of this move, charged or not.
    took: Duration,
    /// While a program is starting, the rest of its allowance for that.
    startup: Option<Duration>,
    /// Whether the agent still owes the answer to a request that timed out.
    is_behind: bool,
    /// How much longer an agent that is behind is waited for before its time runs.
    patience: Duration,
}

impl SeatClock {
    pub(crate) fn new(control: TimeControl) -> Self {
        Self {
            control,
            bank: control.bank.map(|bank| bank.start),
            used: Duration::ZERO,
            took: Duration::ZERO,
            startup: None,
            is_behind: false,
            patience: control.patience(),
        }
    }

    pub(crate) fn move_time(&self) -> Duration {
        self.control.first_move()
    }

    pub(crate) fn bank(&self) -> Option<Duration> {
        self.bank
    }

    /// Takes the bank from the log of a match that is resumed.
    pub(crate) fn restore_bank(&mut self, left: Duration) {
        self.bank = self.bank.and(Some(left));
    }

    /// What the agent is told that it has left for this move.
    pub(crate) fn allowance_left(&self) -> Duration {
        self.control.move_limit.min(self.bank.unwrap_or(Duration::MAX)).saturating_sub(self.used)
    }

    /// How long it is until this move times out.
    pub(crate) fn time_left(&self) -> Duration {
        let catching_up = if self.is_behind { self.patience } else { Duration::ZERO };
        self.allowance_left() + self.startup.unwrap_or_default() + catching_up
    }

    pub(crate) fn shown(&self) -> Option<Clock> {
        let left = self.bank?.saturating_sub(self.used);
        Some(Clock::new(left.as_millis() as u64, self.control.bank?.increment.as_millis() as u64))
    }

    pub(crate) fn allow_startup(&mut self, allowance: Duration) {
        self.startup = Some(allowance);
    }

    /// A program that has written anything has started.
    pub(crate) fn note_started(&mut self) {
        self.startup = None;
    }

    pub(crate) fn note_caught_up(&mut self) {
        self.is_behind = false;
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.is_behind
    }

    pub(crate) fn charge(&mut self, mut time: Duration) {
        self.took += time;
        let catching_up = self.is_behind.then_some(&mut self.patience);
        for credit in self.startup.as_mut().into_iter().chain(catching_up) {
            let covered = time.min(*credit);
            *credit -= covered;
            time -= covered;
        }
        self.used += time;
    }

    /// An answer in time earns back some patience, so that only an agent that is often slow runs out.
    pub(crate) fn note_answer(&mut self) {
        if !std::mem::take(&mut self.is_behind) {
            let earned = self.control.bank.map_or(self.move_time(), |bank| bank.increment);
            self.patience = (self.patience + earned).min(self.control.patience());
        }
    }

    /// Notes that the time ran out, and says which limit that was.
    pub(crate) fn note_timeout(&mut self) -> String {
        self.is_behind = true;
        let limit = self.control.move_limit;
        let problem = match self.bank {
            Some(bank) if bank < limit => "its time bank ran out".into(),
            _ => format!("no answer within {}", humantime::format_duration(limit)),
        };
        problem + if self.startup.is_some() { " after the time to start" } else { "" }
    }

    /// Settles the bank, and returns how long the move took.
    pub(crate) fn end_move(&mut self) -> Duration {
        let used = std::mem::take(&mut self.used).min(self.control.move_limit);
        let increment = self.control.bank.map_or(Duration::ZERO, |bank| bank.increment);
        self.bank = self.bank.map(|bank| bank.saturating_sub(used).saturating_add(increment));
        std::mem::take(&mut self.took)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Timeout;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    fn clock(timeout: Option<&str>, bank: Option<&str>) -> SeatClock {
        let timeout = timeout.map(|text| text.parse().unwrap());
        let bank = bank.map(|text| text.parse().unwrap());
        SeatClock::new(TimeControl::new(timeout, bank, Timeout(ms(2000))))
    }

    #[test]
    fn a_bank_replaces_the_usual_limit_and_gains_its_increment_after_each_move() {
        let mut clock = clock(None, Some("30s+100ms"));
        assert_eq!(clock.time_left(), ms(30_000));
        clock.charge(ms(7000));
        assert_eq!(clock.shown(), Some(Clock::new(23_000, 100)));
        assert_eq!(clock.end_move(), ms(7000));
        assert_eq!(clock.time_left(), ms(23_100));

        clock.charge(ms(99_000));
        assert_eq!(clock.note_timeout(), "its time bank ran out");
        clock.end_move();
        assert_eq!(clock.allowance_left(), ms(100));
    }

    #[test]
    fn a_timeout_that_was_asked_for_holds_beside_a_bank() {
        let mut clock = clock(Some("1s"), Some("30s"));
        clock.charge(ms(1005));
        assert_eq!(clock.note_timeout(), "no answer within 1s");
        clock.end_move();
        assert_eq!(clock.bank(), Some(ms(29_000)));
    }

    #[test]
    fn the_time_to_catch_up_is_no_second_bank() {
        let mut clock = clock(None, Some("5m+100ms"));
        let mut free_time = || {
            clock.charge(clock.time_left());
            clock.note_timeout();
            clock.end_move();
            let free = clock.time_left() - clock.allowance_left();
            clock.charge(free);
            clock.note_answer();
            clock.end_move();
            free
        };
        assert_eq!([free_time(), free_time()], [ms(20_000), ms(0)]);
    }

    #[test]
    fn starting_and_catching_up_are_not_charged_to_the_move() {
        let mut clock = clock(None, Some("2s+2s"));
        clock.allow_startup(ms(5000));
        clock.charge(ms(5500));
        assert_eq!(clock.allowance_left(), ms(1500));
        clock.charge(ms(1500));
        clock.note_timeout();
        clock.end_move();

        clock.charge(ms(5000));
        assert_eq!((clock.allowance_left(), clock.time_left()), (ms(2000), ms(17_000)));
        clock.note_caught_up();
        assert_eq!(clock.time_left(), ms(2000));
    }
}
