//! Values as text.

use std::time::{Duration, SystemTime};

/// The last second of the year 9999, after which RFC 3339 has no dates.
const LAST_DATE: Duration = Duration::from_secs(253_402_300_799);

pub fn to_json(value: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("our types are plain JSON")
}

/// Writes `time` to the millisecond, in UTC.
pub fn rfc3339(time: SystemTime) -> String {
    let time = time.clamp(SystemTime::UNIX_EPOCH, SystemTime::UNIX_EPOCH + LAST_DATE);
    humantime::format_rfc3339_millis(time).to_string()
}

/// The start of an agent's text, for quoting in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
