//! The files in `assets/`, built in.

/// A file's name and its text.
pub(crate) type File = (&'static str, &'static str);

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../assets/", $name)))),*] };
}

/// What a game's drawing may import.
pub(crate) const KIT: &[File] = files!["dom.js", "kit.js"];

/// What plays a match.
pub(crate) const THEATRE: &[File] = files![
    "chart.js",
    "generic.js",
    "panels.js",
    "place.js",
    "playback.js",
    "theatre.js",
    "timeline.js",
    "transport.js",
];

/// What needs a server.
pub(crate) const SITE: &[File] = files![
    "admin.js",
    "agent.js",
    "api.js",
    "app.js",
    "archive.js",
    "controls.js",
    "ending.js",
    "entrant.js",
    "home.js",
    "leaderboards.js",
    "lists.js",
    "match.js",
    "match_status.js",
    "new_match.js",
    "parts.js",
    "season.js",
    "seat.js",
    "tar.js",
    "tournament.js",
    "tournaments.js",
    "versions.js",
];

pub(crate) const REPLAY: &str = include_str!("../assets/replay.js");

pub(crate) const REPORT_STYLE: &str =
    concat!(include_str!("../assets/theme.css"), include_str!("../assets/report.css"));

pub(crate) fn style() -> String {
    [REPORT_STYLE, include_str!("../assets/pages.css"), include_str!("../assets/theatre.css")]
        .concat()
}
