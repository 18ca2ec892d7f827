//! Reading a file of hands.

use serde::Deserialize;
use toml::{Table, Value};

use super::{Amount, replay};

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

/// How a hand stands after its last action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Played {
    /// Each player's stack, or `None` where the file does not know it.
    pub stacks: Vec<Option<Amount>>,
    /// What each player has gained. A loss is negative, and so is a share of a pot that is not paid yet.
    pub gains: Vec<Amount>,
    /// Why the pot cannot be paid, or `None` if the hand is finished.
    pub unfinished: Option<String>,
    /// What is left in the middle, which is 0 if the hand is finished.
    pub pot: Amount,
}

/// The fields that a replay needs. Files carry many more.
#[derive(Deserialize)]
pub(super) struct History {
    /// Whether a seat that is short of the ante wins only as much of the others' antes.
    #[serde(default)]
    pub(super) ante_trimming_status: bool,
    pub(super) antes: Vec<f64>,
    /// A negative amount is the blind of a player who has joined late.
    pub(super) blinds_or_straddles: Vec<f64>,
    pub(super) min_bet: f64,
    /// `inf` is a stack that is not known.
    pub(super) starting_stacks: Vec<f64>,
    pub(super) actions: Vec<String>,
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
