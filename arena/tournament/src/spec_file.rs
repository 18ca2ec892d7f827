//! Tournament files, and finding the line that an error is about.

use serde_json::json;

use crate::{Spec, SpecError, toml_file};

/// A [`Spec`] that was read from TOML.
pub struct SpecFile {
    pub spec: Spec,
    /// The games' switches that it turns on.
    pub switches: Vec<&'static str>,
    /// What messages call the file.
    name: String,
    text: String,
}

impl SpecFile {
    pub fn parse(text: String, name: String, switches: &[&'static str]) -> Result<Self, String> {
        let (spec, switches) = toml_file::parse_with_switches(&text, switches)
            .map_err(|error| format!("{name}: {error}"))?;
        if text.parse().is_ok_and(|table: toml::Table| table.is_empty()) {
            return Err(format!("{name}: it sets nothing; was it saved?"));
        }
        Ok(Self { spec, switches, name, text })
    }

    /// Words an error of `checked`, which is this file with flags laid over it. If the value at fault is as
    /// the file has it, the message names its line.
    pub fn explain(&self, error: &SpecError, checked: &Spec) -> String {
        match self.line_of(error, checked) {
            Some(line) => format!("{}, line {line}: {error}", self.name),
            None => error.to_string(),
        }
    }

    fn line_of(&self, &SpecError { key, index, .. }: &SpecError, checked: &Spec) -> Option<usize> {
        let written = json!(self.spec)[key].take();
        let checked = json!(checked)[key].take();
        let index = match index {
            Some(index) if written[index] == checked[index] => Some(index),
            Some(index) => {
                Some(written.as_array()?.iter().position(|item| *item == checked[index])?)
            }
            None if written == checked => None,
            None => return None,
        };
        toml_file::line_of(&self.text, key, index)
    }
}
