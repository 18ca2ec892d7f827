//! A model as the operator names it: `PROVIDER/MODEL?KEY=VALUE&…`.

use std::fmt;
use std::str::FromStr;

use arena_core::Settings;
use arena_protocol::{Json, Usage};
use arena_referee::ModelRecord;
use itertools::Itertools;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::provider::{Format, PROVIDERS, Provider};
use super::template::{self, SYSTEM_PLACEHOLDERS, TURN_PLACEHOLDERS};

/// OpenAI and Anthropic both charge this many times the price of input for writing to a cache.
const CACHE_WRITE_FACTOR: f64 = 1.25;

/// This is part of the stored format, and holds no key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    provider: String,
    pub name: String,
    pub settings: ModelSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reasoning_effort: Option<String>,
    /// The most tokens to think for, with a model that takes no effort.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) thinking_budget: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) max_tokens: Option<u32>,
    /// Who the model is to be, or how it is to play.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// These two replace the templates of the prompt's two parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) system_prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) turn_prompt: Option<String>,
    /// How many of the latest events it is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) history: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_variable: Option<String>,
    /// False for a server that cannot hold replies to a schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) structured: Option<bool>,
    /// Dollars for a million tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    input_price: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_price: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cached_price: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_write_price: Option<f64>,
}

/// Where a model is called, as the environment has it now.
pub(super) struct Endpoint {
    pub(super) base_url: Url,
    pub(super) key: Option<String>,
}

fn variable(names: &[&str]) -> Option<String> {
    let values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

/// A base URL is stored with records, so it must hold no secret.
fn base_url(text: &str) -> Result<Url, String> {
    let is_plain = |url: &Url| {
        url.scheme().starts_with("http")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query_pairs().all(|(key, _)| key == "api-version")
    };
    Url::parse(text).ok().filter(is_plain).ok_or_else(|| {
        "a base URL is http://HOST/PATH or https://…, with no password, and no query but api-version".into()
    })
}

impl Model {
    /// Lays `settings` over its own.
    pub fn with(self, settings: Settings) -> Result<Self, String> {
        let mut all: Settings = Json::of(&self.settings).parse().unwrap_or_default();
        all.extend(settings);
        let read = |(key, value): (&String, &Value)| {
            let alone = Settings::from_iter([(key.clone(), value.clone())]);
            serde_json::from_value::<ModelSettings>(alone.into())
                .map(drop)
                .map_err(|error| format!("{key}: {error}"))
        };
        all.iter().try_for_each(read)?;
        let settings: ModelSettings =
            serde_json::from_value(all.into()).map_err(|error| error.to_string())?;
        settings.base_url.as_deref().map(base_url).transpose()?;
        template::check("system_prompt", settings.system_prompt.as_deref(), &SYSTEM_PLACEHOLDERS)?;
        template::check("turn_prompt", settings.turn_prompt.as_deref(), &TURN_PLACEHOLDERS)?;
        // Settings are stored and printed, and some keys would pass for a name in small letters.
        let is_name = |name: &String| {
            name.len() <= 64 && name.bytes().all(|c| matches!(c, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        };
        if !settings.key_variable.iter().all(is_name) {
            return Err("key_variable is a variable's name, in capitals, not the key".into());
        }
        let ModelSettings { input_price, output_price, cached_price, cache_write_price, .. } =
            settings;
        let prices = [input_price, output_price, cached_price, cache_write_price];
        if prices.into_iter().flatten().any(|price| price < 0.0) {
            return Err("a price is not negative".into());
        }
        if settings.thinking_budget.is_some()
            && matches!(self.provider()?.format, Format::OpenAi { .. })
        {
            return Err(format!(
                "{} takes reasoning_effort, and no thinking_budget",
                self.provider
            ));
        }
        Ok(Self { settings, ..self })
    }

    pub(super) fn provider(&self) -> Result<&'static Provider, String> {
        PROVIDERS.iter().find(|provider| provider.name == self.provider).ok_or_else(|| {
            let known = PROVIDERS.iter().map(|provider| provider.name).join(", ");
            format!("there is no provider {:?}; the providers are {known}", self.provider)
        })
    }

    /// All that shapes its reply to a given prompt. A limit on the reply only says whether that comes whole.
    pub(super) fn sampling(&self) -> Value {
        let ModelSettings { temperature, reasoning_effort, thinking_budget, structured, .. } =
            &self.settings;
        json!([self.to_string(), temperature, reasoning_effort, thinking_budget, structured])
    }

    /// Whether the two are one version of an agent, wherever they are called and whatever they cost.
    pub(crate) fn plays_like(&self, other: &Self) -> bool {
        let version = |model: &Self| {
            let ModelSettings { prompt, system_prompt, turn_prompt, history, .. } = &model.settings;
            json!([model.sampling(), prompt, system_prompt, turn_prompt, history])
        };
        version(self) == version(other)
    }

    /// The model as a match's record keeps it.
    pub(crate) fn record(&self) -> ModelRecord {
        Json::of(self).parse().expect("a record has the same fields")
    }

    pub fn from_record(record: &ModelRecord) -> serde_json::Result<Self> {
        Json::of(record).parse()
    }

    /// A key is needed unless the model is at another address than its provider's own.
    pub(super) fn endpoint(&self) -> Result<Endpoint, String> {
        let provider = self.provider()?;
        let elsewhere =
            self.settings.base_url.clone().or_else(|| variable(provider.base_url_variables));
        let own_variable = self.settings.key_variable.as_deref().map(|name| [name]);
        let variables = own_variable.as_ref().map_or(provider.key_variables, |names| names);
        let key = variable(variables);
        if let (None, Some(name)) = (&key, variables.first())
            && (elsewhere.is_none() || own_variable.is_some())
        {
            return Err(format!("set {name} to your key"));
        }
        Ok(Endpoint { base_url: base_url(elsewhere.as_deref().unwrap_or(provider.base_url))?, key })
    }

    /// Whether its key, or an address that needs none, is at hand.
    pub fn is_configured(&self) -> bool {
        self.endpoint().is_ok()
    }

    pub(crate) fn has_price(&self) -> bool {
        self.cost(&Usage::default()).is_some()
    }

    /// In dollars.
    pub(super) fn cost(&self, usage: &Usage) -> Option<f64> {
        let (input, output) = self.settings.input_price.zip(self.settings.output_price)?;
        let cached = usage.cached_tokens.min(usage.input_tokens);
        let written = usage.cache_write_tokens.min(usage.input_tokens - cached);
        let prompt = (usage.input_tokens - cached - written) as f64 * input
            + cached as f64 * self.settings.cached_price.unwrap_or(input)
            + written as f64
                * self.settings.cache_write_price.unwrap_or(input * CACHE_WRITE_FACTOR);
        Some((prompt + usage.output_tokens as f64 * output) / 1e6)
    }
}

impl FromStr for Model {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let (provider, name) = path
            .split_once('/')
            .filter(|(_, name)| !name.trim().is_empty())
            .ok_or("write a model as llm:PROVIDER/MODEL")?;
        let model = Self {
            provider: provider.trim().to_lowercase(),
            name: name.trim().into(),
            settings: ModelSettings::default(),
        };
        model.provider()?;
        let setting = |pair: &str| {
            let (key, value) =
                pair.split_once('=').ok_or("write a model's settings as ?KEY=VALUE&KEY=VALUE")?;
            let literal = value
                .to_lowercase()
                .parse()
                .ok()
                .filter(|value: &Value| value.is_number() || value.is_boolean());
            Ok((key.trim().to_lowercase(), literal.unwrap_or(value.into())))
        };
        model.with(query.split_terminator('&').map(setting).collect::<Result<_, String>>()?)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.name)
    }
}
