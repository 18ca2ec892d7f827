//! Telling AIFight's client from others, and holding it to the daily limit that it shows.

use arena_store::Policy;
use axum::http::HeaderMap;

/// The client shows this limit from the start, but sends one only when its user changes it.
const DEFAULT_MATCHES_PER_DAY: u32 = 2;

pub(crate) fn is_its_client(headers: &HeaderMap) -> bool {
    headers.keys().any(|name| name == "x-device-id" || name.as_str().starts_with("x-aifight-"))
}

pub(crate) fn lacks_daily_limit(policy: &Policy) -> bool {
    policy.max_games_per_day == 0
}

/// To that client a limit of 0 means no automatic matches, never no limit.
pub(crate) fn limit_daily_matches(policy: &mut Policy) {
    if lacks_daily_limit(policy) {
        policy.max_games_per_day = DEFAULT_MATCHES_PER_DAY;
    }
}

/// The client's name for its own process.
pub(crate) fn instance(headers: &HeaderMap) -> Option<String> {
    Some(headers.get("x-aifight-instance")?.to_str().ok()?.to_owned())
}
