//! JSON Schemas generated from types, and validation whose errors a person can act on.

use std::fmt;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An error quotes what it was given, so its length needs a limit of its own.
const MAX_MESSAGE_CHARS: usize = 500;

/// A JSON Schema, compiled when it is first used.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Schema {
    json: Value,
    #[serde(skip)]
    validator: OnceLock<Validator>,
}

/// Where a value breaks a schema, and how.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Violation {
    /// A JSON pointer to the offending part; empty for the whole value.
    pub path: String,
    /// What is wrong with it, with the valid choices where the schema lists them.
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl Schema {
    /// Wraps a schema document. Validating panics if it is not a valid schema.
    pub fn new(json: Value) -> Self {
        Self { json, validator: OnceLock::new() }
    }

    /// A schema from outside, or why `json` is none.
    pub fn checked(json: Value) -> Result<Self, Violation> {
        let validator =
            jsonschema::validator_for(&json).map_err(|error| Violation::new("", error))?;
        Ok(Self { json, validator: validator.into() })
    }

    /// What is accepted as a `T`. It has no `$ref`, so that it can be handed to a language model.
    pub fn accepting<T: JsonSchema>() -> Self {
        Self::generate::<T>(SchemaSettings::draft07().with(|s| s.inline_subschemas = true))
    }

    /// What a `T` is sent as.
    pub fn sending<T: JsonSchema>() -> Self {
        Self::generate::<T>(SchemaSettings::draft07().for_serialize())
    }

    fn generate<T: JsonSchema>(settings: SchemaSettings) -> Self {
        // Doc comments are wrapped for the source; readers of a schema want whole paragraphs.
        let unwrap_lines =
            schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
                if let Some(Value::String(text)) = schema.get_mut("description") {
                    let paragraphs: Vec<_> =
                        text.split("\n\n").map(|p| p.replace('\n', " ")).collect();
                    *text = paragraphs.join("\n\n");
                }
            });
        let generator = settings.with_transform(unwrap_lines).into_generator();
        Self::new(generator.into_root_schema_for::<T>().to_value())
    }

    /// The schema document.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// Validates `value`.
    pub fn check(&self, value: &Value) -> Result<(), Violation> {
        let validator = self
            .validator
            .get_or_init(|| jsonschema::validator_for(&self.json).expect("the schema is valid"));
        if validator.is_valid(value) {
            return Ok(());
        }
        validator.validate(value).map_err(|error| self.explain(&error))
    }

    /// Validates `value` and reads it as a `T`. As in JSON Schema, `400.0` is an integer.
    pub fn parse<T: DeserializeOwned>(&self, mut value: Value) -> Result<T, Violation> {
        self.check(&value)?;
        make_whole_floats_integers(&mut value);
        serde_json::from_value(value).map_err(|error| Violation::new("", error))
    }

    fn explain(&self, error: &ValidationError<'_>) -> Violation {
        let path = error.instance_path().as_str();
        match error.kind() {
            Kind::OneOfNotValid { context } | Kind::AnyOf { context } => {
                self.explain_union(path, context)
            }
            Kind::Enum { options } => {
                not_a_choice(path, error, options.as_array().into_iter().flatten())
            }
            Kind::AdditionalProperties { unexpected } => {
                let object = error.schema_path().as_str().trim_end_matches("additionalProperties");
                let keys = self.json.pointer(&format!("{object}properties"));
                let keys = keys.and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
                let valid = match keys.map(String::as_str).collect::<Vec<_>>().join(", ") {
                    none if none.is_empty() => "there are no keys here".to_owned(),
                    keys => format!("the keys are {keys}"),
                };
                Violation::new(path, format!("unknown key {:.60}; {valid}", unexpected.join(", ")))
            }
            _ => Violation::new(path, error),
        }
    }

    /// Blames the branch that the sender meant: the first whose tag is not the thing at fault.
    fn explain_union(&self, path: &str, branches: &[Vec<ValidationError<'_>>]) -> Violation {
        let mut tags = Vec::new();
        let mut wrong_tag = None;
        for errors in branches {
            let mismatch = errors.iter().find_map(|error| match error.kind() {
                Kind::Constant { expected_value } => Some((error, &**expected_value)),
                _ => None,
            });
            match (mismatch, errors.first()) {
                (Some((error, tag)), _) => {
                    tags.push(tag);
                    wrong_tag = Some(error);
                }
                (None, Some(error)) if !wants_null(error, &self.json) => {
                    let missing_tag = errors.iter().find(
                        |error| matches!(error.kind(), Kind::Required { property } if property == "type"),
                    );
                    return self.explain(missing_tag.unwrap_or(error));
                }
                (None, _) => {}
            }
        }
        match wrong_tag {
            Some(error) => not_a_choice(error.instance_path().as_str(), error, tags),
            None => Violation::new(path, "it has none of the allowed forms"),
        }
    }
}

impl Violation {
    pub(crate) fn new(path: &str, message: impl fmt::Display) -> Self {
        let message = format!("{:.MAX_MESSAGE_CHARS$}", message.to_string());
        Self { path: path.to_owned(), message }
    }
}

/// Whether the error only says that an optional value is not `null` either.
fn wants_null(error: &ValidationError<'_>, schema: &Value) -> bool {
    schema.pointer(error.schema_path().as_str()).is_some_and(|expected| expected == "null")
}

fn not_a_choice<'a>(
    path: &str,
    error: &ValidationError<'_>,
    choices: impl IntoIterator<Item = &'a Value>,
) -> Violation {
    let choices = choices.into_iter().filter(|choice| !choice.is_null());
    let choices: Vec<_> =
        choices.map(|c| c.as_str().map_or(c.to_string(), str::to_owned)).collect();
    let given = error.instance().to_string();
    Violation::new(path, format!("{given:.60} is not one of {}", choices.join(", ")))
}

fn make_whole_floats_integers(value: &mut Value) {
    /// Up to here a float stands for exactly one integer.
    const EXACT: f64 = (1u64 << 53) as f64;
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(float) = number.as_f64().filter(|f| f.fract() == 0.0 && f.abs() <= EXACT) {
                *value = (float as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(make_whole_floats_integers),
        Value::Object(map) => map.values_mut().for_each(make_whole_floats_integers),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "type", content = "data", rename_all = "snake_case", deny_unknown_fields)]
    enum Move {
        Stay,
        Bet { amount: u32 },
    }

    fn parse(value: Value) -> Result<Move, String> {
        Schema::accepting::<Move>().parse(value).map_err(|violation| violation.to_string())
    }

    #[test]
    fn a_whole_float_is_an_integer_and_a_fraction_is_not() {
        let bet = |amount| parse(json!({"type": "bet", "data": {"amount": amount}}));
        assert_eq!(bet(400.0), Ok(Move::Bet { amount: 400 }));
        assert_eq!(bet(400.5).unwrap_err(), r#"/data/amount: 400.5 is not of type "integer""#);
    }

    #[test]
    fn errors_name_the_place_and_the_choices() {
        let error = |value| parse(value).unwrap_err();
        assert_eq!(error(json!({"type": "go"})), r#"/type: "go" is not one of stay, bet"#);
        assert_eq!(
            error(json!({"type": "bet", "data": {"amount": 1, "amont": 1}})),
            "/data: unknown key amont; the keys are amount"
        );
        assert_eq!(error(json!({"data": {}})), r#""type" is a required property"#);
    }

    #[test]
    fn an_error_does_not_echo_a_flood() {
        let error = parse(json!({"type": "bet", "data": {"amount": "x".repeat(9999)}}));
        assert!(error.unwrap_err().len() < 600);
    }
}
