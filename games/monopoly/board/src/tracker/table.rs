//! The rows of `print`, `where`, `holdings` and a trade's summary. They are read by words, since
//! their columns shift.

use arena_monopoly::{Cash, SpaceSet};

use super::fields;
use super::line::{DeedRow, Place, Rows, Token};
use crate::squares::{self, Kind};

const NAME_WIDTH: usize = 10;

pub(super) fn parse(text: &str) -> Option<Rows<'_>> {
    let (place, deed, rest) = row(text)?;
    let mut rows = Rows { deeds: deed.into_iter().collect(), token: None };
    if let Some(who) = fields::who(rest.trim_end_matches(" *")) {
        rows.token = Some(Token { who, place, is_current: rest.ends_with('*') });
    } else if !rest.is_empty() {
        rows.deeds.extend(row(rest).filter(|(.., rest)| rest.is_empty())?.1);
    }
    Some(rows)
}

/// The first row of `text`, and what follows it.
fn row(text: &str) -> Option<(Place, Option<DeedRow>, &str)> {
    if let Some(rest) = after(text, "JAIL") {
        return Some((Place::Jail, None, rest));
    }
    let (named, mut rest) = name(text)?;
    if named.iter().all(|space| space.price() == 0) {
        return Some((Place::OneOf(named), None, rest));
    }
    let owner =
        take(
            &mut rest,
            |word| if word == "-" { Some(None) } else { fields::seat(word).map(Some) },
        )?;
    let number = |word: &str| word.parse::<Cash>().ok();
    while take(&mut rest, |group| number(group).is_none().then_some(())).is_some() {}
    // The price tells the two Pennsylvanias apart.
    let price = take(&mut rest, number)?;
    let space = named.iter().find(|space| space.price() == price)?;
    let mortgaged = take(&mut rest, |word| (word == "*").then_some(())).is_some();
    let mut figure =
        || take(&mut rest, |word| (word == "H" || number(word).is_some()).then_some(word));
    let houses = match (figure(), figure(), squares::kind(space)) {
        (Some(count), Some(_rent), Kind::Property) => Some(fields::houses(count)?),
        _ => None,
    };
    Some((Place::OneOf(space.into()), Some(DeedRow { space, owner, mortgaged, houses }), rest))
}

/// The squares with the longest name, whole or cut short, that `text` starts with.
fn name(text: &str) -> Option<(SpaceSet, &str)> {
    let rest_after = |space| {
        let printed = squares::printed_name(space);
        let cut = printed.get(..NAME_WIDTH).unwrap_or(printed).trim_end();
        let rests = [cut, printed, squares::name(space)].map(|name| after(text, name));
        rests.into_iter().flatten().min_by_key(|rest| rest.len())
    };
    let rest = SpaceSet::ALL.iter().filter_map(rest_after).min_by_key(|rest| rest.len())?;
    Some((SpaceSet::ALL.iter().filter(|&space| rest_after(space) == Some(rest)).collect(), rest))
}

fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(words)?;
    rest.strip_prefix(' ').or(rest.is_empty().then_some(rest))
}

/// Removes the first word of `text` if `read` makes something of it.
fn take<'a, T>(text: &mut &'a str, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let value = Some(word).filter(|word| !word.is_empty()).and_then(read)?;
    *text = rest;
    Some(value)
}
