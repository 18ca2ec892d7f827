//! Reading a file of hands.

use toml::{Table, Value};

use super::{Played, replay};

/// A file that holds no hands at all. A fault within one hand is in [`Hand::played`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(String);

/// One hand of a file, played through the rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hand {
    /// The name of its table in a `.phhs` file; `1` in a `.phh` file.
    pub name: String,
    /// What the rules give, or what is wrong with the hand.
    pub played: Result<Played, String>,
    /// The stacks that the file itself gives, if any. They take no part in the replay.
    pub recorded_stacks: Option<Vec<f64>>,
}

/// Plays every hand in the text of a `.phh` or `.phhs` file, in the file's order.
pub fn read(text: &str) -> Result<Vec<Hand>, Unreadable> {
    // The parser's own message quotes the line, which may be a whole file of another kind.
    let file: Table = text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Unreadable(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
    })?;
    if file.is_empty() {
        return Err(Unreadable("there is no hand in it".into()));
    }
    if !file.values().all(Value::is_table) {
        return Ok(vec![hand("1".into(), file.into())]);
    }
    Ok(file.into_iter().map(|(name, fields)| hand(name, fields)).collect())
}

fn hand(name: String, fields: Value) -> Hand {
    let recorded_stacks = fields.get("finishing_stacks").and_then(|v| v.clone().try_into().ok());
    let history = match fields.get("variant").and_then(Value::as_str) {
        Some(variant) if variant.eq_ignore_ascii_case("NT") => {
            fields.try_into().map_err(|error| error.to_string().trim().replace('\n', " "))
        }
        Some(other) => Err(format!("variant {other:?} is not \"NT\", no-limit Texas Hold'em")),
        None => Err("missing field `variant`".into()),
    };
    Hand { name, played: history.and_then(|history| replay::play(&history)), recorded_stacks }
}
