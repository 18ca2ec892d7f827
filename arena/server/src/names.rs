//! Names are shown beside results, so one must not pass for another.

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// The kinds of agent, with which the names of unnamed agents begin.
const KINDS: [&str; 6] = ["bot:", "llm:", "cmd:", "remote:", "http:", "https:"];
/// The words of routes under `/api/agents/`, and the name of a house bot in a spare seat.
const RESERVED: [&str; 3] = ["me", "register", "filler"];

/// One way in which a name can look like another. Both use Unicode's confusable skeletons (UTS 39).
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Look {
    /// As it is written, so that a capital I is a small l.
    AsWritten(String),
    /// Whatever its letter case, so that I is i.
    InAnyCase(String),
}

/// Two names pass for each other if they share a look.
pub(crate) fn looks(name: &str) -> [Look; 2] {
    let name: String = tidy(name).nfkc().collect();
    // A foreign capital may look like a Latin one although its small letter does not.
    let latin = |c: char| if c.is_ascii() { c.into() } else { skeleton_of(&c.to_string()) };
    let in_any_case = skeleton_of(&name.chars().map(latin).collect::<String>().to_lowercase());
    [Look::AsWritten(skeleton_of(&name)), Look::InAnyCase(in_any_case.to_lowercase())]
}

fn skeleton_of(text: &str) -> String {
    skeleton(text).collect()
}

impl Look {
    fn text(&self) -> &str {
        let (Self::AsWritten(text) | Self::InAnyCase(text)) = self;
        text
    }
}

/// With single spaces, and each accent composed with its letter.
pub(crate) fn tidy(name: &str) -> String {
    name.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Checks a name that is shown for one match or tournament.
pub(crate) fn check_for_seat(name: &str) -> Result<(), &'static str> {
    if tidy(name).is_empty() || !name.chars().all(is_visible) {
        return Err("a name is one line of visible characters");
    }
    match KINDS.iter().any(|kind| after(name, kind).next().is_some()) {
        true => Err("names that start so are the arena's own"),
        false => Ok(()),
    }
}

/// Checks the name of an account or an invitation, and returns it as it is kept.
pub(crate) fn check_for_account(name: &str) -> Result<String, &'static str> {
    check_for_seat(name)?;
    // The skeletons of the digits 1 and 0 are letters.
    let is_digit = |c: char| c.is_ascii_digit() || "loO".contains(c);
    let is_seat_number =
        |rest: String| rest.strip_prefix(' ').is_some_and(|number| number.chars().all(is_digit));
    let is_reserved = RESERVED.iter().any(|word| after(name, word).any(|rest| rest.is_empty()));
    match is_reserved || after(name, "Player").any(is_seat_number) {
        true => Err("that name is the arena's own"),
        false => Ok(tidy(name)),
    }
}

/// What follows `start` in each look of `name` that begins as `start` looks.
fn after(name: &str, start: &str) -> impl Iterator<Item = String> + use<> {
    let pairs = looks(name).into_iter().zip(looks(start));
    pairs.filter_map(|(name, start)| name.text().strip_prefix(start.text()).map(str::to_owned))
}

fn is_visible(c: char) -> bool {
    // Unicode counts these fillers and marks as letters or signs, but they show as nothing.
    let is_blank = matches!(
        c as u32,
        0x34f | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x2800 | 0x3164
            | 0xfe00..=0xfe0f | 0xffa0 | 0xe0100..=0xe01ef
    );
    // Rust escapes controls, marks of direction, and whatever else cannot be printed after a letter.
    let is_printable = format!("_{c}").escape_debug().eq(['_', c]);
    c.is_ascii_graphic() || c == ' ' || is_printable && !c.is_whitespace() && !is_blank
}
