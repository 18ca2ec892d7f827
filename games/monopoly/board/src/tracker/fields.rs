//! The parts that vary in a line of the program.

use super::line::{MAX_SEATS, Who};
use crate::game::{HOTEL, Seat};

/// The parts of `text` that stand where `template` has `{}`.
pub(super) fn fields<'a, const N: usize>(template: &str, text: &'a str) -> Option<[&'a str; N]> {
    let mut literals = template.split("{}");
    let mut rest = text.strip_prefix(literals.next()?)?;
    let mut found = [""; N];
    for (field, literal) in found.iter_mut().zip(literals) {
        (*field, rest) = if literal.is_empty() { (rest, "") } else { rest.split_once(literal)? };
    }
    rest.is_empty().then_some(found)
}

pub(super) fn field<'a>(template: &str, text: &'a str) -> Option<&'a str> {
    fields(template, text).map(|[only]| only)
}

pub(super) fn nick(text: &str) -> Option<&str> {
    Some(text).filter(|text| (1..=64).contains(&text.len()) && !text.contains(' '))
}

pub(super) fn seat(text: &str) -> Option<Seat> {
    text.parse().ok().filter(|seat| (1..=MAX_SEATS).contains(seat))
}

pub(super) fn who(text: &str) -> Option<Who<'_>> {
    let [name, number] = fields("{} ({})", text)?;
    Some(Who { name: nick(name)?, seat: seat(number)? })
}

pub(super) fn houses(text: &str) -> Option<u8> {
    if text == "H" { Some(HOTEL) } else { text.parse().ok().filter(|&count| count <= HOTEL) }
}
