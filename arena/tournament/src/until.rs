//! A tournament's limit of time.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Longer than this could not be written as a date.
const LONGEST: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

/// Written as `90m`, or as `2027-01-31T18:00:00Z`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Until {
    After(Duration),
    At(SystemTime),
}

impl Until {
    /// How long from now.
    pub fn time_left(self) -> Duration {
        match self {
            Self::After(duration) => duration,
            Self::At(time) => time.duration_since(SystemTime::now()).unwrap_or_default(),
        }
    }
}

impl FromStr for Until {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let after = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
        let at = || humantime::parse_rfc3339(&text.trim().to_uppercase()).ok().map(Self::At);
        after.map(|time| Self::After(time.min(LONGEST))).or_else(at).ok_or_else(|| {
            format!("{text:?} is not a time such as 90m, or a moment in UTC such as 2027-01-31T18:00:00Z")
        })
    }
}

impl TryFrom<String> for Until {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Until> for String {
    fn from(until: Until) -> Self {
        match until {
            Until::After(duration) => humantime::format_duration(duration).to_string(),
            Until::At(time) => arena_referee::rfc3339(time),
        }
    }
}
