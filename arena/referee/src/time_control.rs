//! How much time an agent is allowed.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, de};

/// An agent that has missed a deadline is waited for as long as this many moves, to catch up.
const MOVES_OF_PATIENCE: u32 = 10;
/// That wait is no longer than this, unless one move is.
const LONGEST_PATIENCE: Duration = Duration::from_secs(20);

/// The limits on one seat's time.
#[derive(Clone, Copy, Debug)]
pub struct TimeControl {
    /// The most that one move may take.
    pub move_limit: Duration,
    pub bank: Option<TimeBank>,
    /// Whether the seat is a person's, who may talk and be refused far more often before a move.
    pub is_lenient: bool,
}

impl TimeControl {
    pub const UNTIMED: Self = Self { move_limit: Timeout::NONE, bank: None, is_lenient: false };
    pub const FOR_A_PERSON: Self = Self { is_lenient: true, ..Self::UNTIMED };

    /// A time bank replaces the `usual` limit on a move, but not a `timeout` that was asked for.
    pub fn new(timeout: Option<Timeout>, bank: Option<TimeBank>, usual: Timeout) -> Self {
        let default = if bank.is_some() { Timeout::NONE } else { usual.0 };
        Self { move_limit: timeout.map_or(default, |timeout| timeout.0), bank, is_lenient: false }
    }

    /// The time for the first move of a match.
    pub fn first_move(self) -> Duration {
        self.move_limit.min(self.bank.map_or(Duration::MAX, |bank| bank.start))
    }

    /// How long an agent is waited for after missing a deadline.
    pub(crate) fn patience(self) -> Duration {
        let patience = patience_for(self.first_move());
        if self.bank.is_some() { patience.min(LONGEST_PATIENCE) } else { patience }
    }
}

/// How long an agent that has `move_time` for a move is waited for after missing a deadline.
pub fn patience_for(move_time: Duration) -> Duration {
    (move_time * MOVES_OF_PATIENCE).min(move_time.max(LONGEST_PATIENCE))
}

/// Time for a whole match, written as `30s` or `30s+100ms`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "String")]
pub struct TimeBank {
    pub start: Duration,
    /// What is added after each move.
    pub increment: Duration,
}

impl FromStr for TimeBank {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (start, increment) = text.split_once('+').unwrap_or((text, "0s"));
        let read =
            |time: &str| Some(humantime::parse_duration(time.trim()).ok()?.min(Timeout::NONE));
        match (read(start), read(increment)) {
            (Some(start), Some(increment)) if !start.is_zero() => Ok(Self { start, increment }),
            _ => Err(format!("{text:?} is not a clock such as 5m or 30s+100ms")),
        }
    }
}

impl<'de> Deserialize<'de> for TimeBank {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_quoted(deserializer, r#"write a clock in quotes, such as "30s+100ms""#)
    }
}

impl From<TimeBank> for String {
    fn from(TimeBank { start, increment }: TimeBank) -> Self {
        format!("{}+{}", humantime::format_duration(start), humantime::format_duration(increment))
    }
}

/// A time allowance, written as `500ms`, `2s` or `none`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "String")]
pub struct Timeout(pub Duration);

impl Timeout {
    /// About 25 days. A request must state a time, and this is the longest that JavaScript can wait.
    const NONE: Duration = Duration::from_millis(i32::MAX as u64);
    pub const UNLIMITED: Self = Self(Self::NONE);
}

impl FromStr for Timeout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::UNLIMITED);
        }
        match humantime::parse_duration(text) {
            Ok(duration) if !duration.is_zero() => Ok(Self(duration.min(Self::NONE))),
            _ => Err(format!("{text:?} is not a time such as 500ms, 2s or none")),
        }
    }
}

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_quoted(deserializer, r#"write a time in quotes, such as "2s""#)
    }
}

impl From<Timeout> for String {
    fn from(timeout: Timeout) -> Self {
        humantime::format_duration(timeout.0).to_string()
    }
}

fn from_quoted<'de, T: FromStr<Err: fmt::Display>, D: Deserializer<'de>>(
    deserializer: D,
    advice: &str,
) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer).map_err(|_| de::Error::custom(advice))?;
    text.parse().map_err(de::Error::custom)
}
