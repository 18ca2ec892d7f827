//! TOML files as people type them.

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// Reads `text`. An error quotes the line at fault.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    parse_with_switches(text, &[]).map(|(parsed, _)| parsed)
}

/// As [`parse`], where the keys among `switches` are no part of `T`. It also returns those that are true.
pub(crate) fn parse_with_switches<'a, T: DeserializeOwned>(
    text: &str,
    switches: &[&'a str],
) -> Result<(T, Vec<&'a str>), String> {
    let parsed = DeTable::parse(text).and_then(|mut document| {
        lower_keys(document.get_mut());
        let mut turned_on = Vec::new();
        for &switch in switches {
            let value = document.get_mut().remove(switch).map(ValueDeserializer::from);
            turned_on.extend(
                value.map(bool::deserialize).transpose()?.filter(|&is_on| is_on).map(|_| switch),
            );
        }
        Ok((T::deserialize(toml::de::Deserializer::from(document))?, turned_on))
    });
    parsed.map_err(|mut error| {
        error.set_input(Some(text));
        error.to_string().trim_end().to_owned()
    })
}

/// The line on which the top-level `key` is set, or the item at `index` of that list.
pub(crate) fn line_of(text: &str, key: &str, index: Option<usize>) -> Option<usize> {
    let mut document = DeTable::parse(text).ok()?.into_inner();
    lower_keys(&mut document);
    let value = document.get(key)?;
    let value = index.map_or(Some(value), |index| value.get_ref().get(index))?;
    Some(text[..value.span().start].matches('\n').count() + 1)
}

/// Keys are read in any letter case. One that would then clash keeps its case, and is refused.
fn lower_keys(table: &mut DeTable<'_>) {
    for (mut key, mut value) in std::mem::take(table)
        .into_iter()
        .sorted_by_key(|(key, _)| key.get_ref().contains(char::is_uppercase))
    {
        lower_keys_within(value.get_mut());
        let lower = key.get_ref().to_lowercase();
        if !table.contains_key(lower.as_str()) {
            *key.get_mut() = lower.into();
        }
        table.insert(key, value);
    }
}

fn lower_keys_within(value: &mut DeValue<'_>) {
    match value {
        DeValue::Table(table) => lower_keys(table),
        DeValue::Array(items) => {
            items.iter_mut().for_each(|item| lower_keys_within(item.get_mut()))
        }
        _ => {}
    }
}

/// Reads a list of strings, or one by itself.
pub fn one_or_several<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "write a command in quotes, or a list of them")]
    enum Commands {
        One(String),
        Several(Vec<String>),
    }
    Ok(match serde::Deserialize::deserialize(deserializer)? {
        Commands::One(command) => vec![command],
        Commands::Several(commands) => commands,
    })
}
