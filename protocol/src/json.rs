//! The JSON of games, which the protocol carries without looking inside.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use serde_transcode::Transcoder;

/// A JSON object kept as text, which is far smaller and quicker to pass on than a tree.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    /// Serialises `value`.
    ///
    /// # Panics
    /// If the type has no JSON form, such as a map whose keys are not strings.
    pub fn of(value: &impl Serialize) -> Self {
        Self(to_raw_value(value).expect("the type serialises to JSON"))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// Reads the text as a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.0.get())
    }
}

/// Key order does not matter, so a record that a tool has reformatted is still the same record.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get() || self.parse::<Value>().ok() == other.parse().ok()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.get())
    }
}

// Written out anew, because a `RawValue` cannot be read inside a tagged enum.
impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        to_raw_value(&Transcoder::new(deserializer)).map(Self).map_err(de::Error::custom)
    }
}

impl JsonSchema for Json {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Object".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}

/// A `type` with its `data`: the shape of every action, offer and event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Tagged {
    /// Which one it is. The game's schemas list the types.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its parameters, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
}

impl Tagged {
    /// The wire form of an enum that is marked `#[serde(tag = "type", content = "data")]`.
    ///
    /// # Panics
    /// If `value` serialises to any other shape.
    pub fn of(value: &impl Serialize) -> Self {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parts<'a> {
            #[serde(rename = "type")]
            kind: String,
            #[serde(borrow)]
            data: Option<&'a RawValue>,
        }
        let text = serde_json::to_string(value).expect("the type serialises to JSON");
        let Parts { kind, data } = serde_json::from_str(&text).expect("it has a type and data");
        Self { kind, data: data.map(|data| Json(data.to_owned())) }
    }

    /// The reverse of [`Tagged::of`].
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&serde_json::to_string(self)?)
    }
}

impl fmt::Display for Tagged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.data {
            Some(data) => write!(f, "{} {data}", self.kind),
            None => f.write_str(&self.kind),
        }
    }
}
