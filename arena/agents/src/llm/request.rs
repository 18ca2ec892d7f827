//! A call in each of the three wire formats, as their providers' Python SDKs have them.

use reqwest::{Client, RequestBuilder, Url};
use serde_json::{Value, json};

use super::model::{Endpoint, Model};
use super::prompt::Prompt;
use super::provider::Format;

const ANTHROPIC_VERSION: &str = "2026-10-21";
/// The later version has no `temperature`.
const ANTHROPIC_VERSION_WITH_TEMPERATURE: &str = "2023-06-01";
/// Anthropic alone needs a limit on the reply. Reasoning counts towards it.
const ANTHROPIC_MAX_TOKENS: u32 = 32_000;
/// From this version on, OpenAI's models cache only at breakpoints, and charge for writing.
const FIRST_GPT_WITH_BREAKPOINTS: (u32, u32) = (5, 6);

impl Format {
    pub(super) fn request(
        self,
        client: &Client,
        endpoint: &Endpoint,
        model: &Model,
        prompt: &Prompt,
    ) -> RequestBuilder {
        let schema = prompt.schema.as_ref().filter(|_| model.settings.structured != Some(false));
        let base = endpoint.base_url.path().trim_end_matches('/');
        let (path, mut body) = match self {
            Self::OpenAi { limit_field } => (
                format!("{base}/chat/completions"),
                openai_body(model, prompt, schema, limit_field),
            ),
            Self::Anthropic => (
                format!("{}/v1/messages", base.trim_end_matches("/v1")),
                anthropic_body(model, prompt, schema),
            ),
            Self::Gemini => (
                format!(
                    "{}/v1beta/models/{}:generateContent",
                    base.trim_end_matches("/v1beta"),
                    model.name
                ),
                gemini_body(model, prompt, schema),
            ),
        };
        drop_unset(&mut body);
        let mut url = endpoint.base_url.clone();
        url.set_path(&path);
        let headers = self.headers(&url, endpoint.key.as_deref(), model);
        let request = client.post(url).json(&body);
        headers.into_iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    fn headers(self, url: &Url, key: Option<&str>, model: &Model) -> Vec<(&'static str, String)> {
        let bearer = key.map(|key| ("authorization", format!("Bearer {key}")));
        let key_as = |name| key.map(|key| (name, key.to_owned()));
        let headers = match self {
            // An address with a query is one of Azure's older ones, which has a header of its own.
            Self::OpenAi { .. } if url.query().is_some() => vec![key_as("api-key")],
            Self::OpenAi { .. } => vec![bearer],
            Self::Gemini => vec![key_as("x-goog-api-key")],
            Self::Anthropic => {
                let version = match model.settings.temperature {
                    Some(_) => ANTHROPIC_VERSION_WITH_TEMPERATURE,
                    None => ANTHROPIC_VERSION,
                };
                // The SDK sends a bearer token. Gateways that imitate the API look for the older header.
                vec![Some(("anthropic-version", version.into())), bearer, key_as("x-api-key")]
            }
        };
        headers.into_iter().flatten().collect()
    }
}

fn openai_body(model: &Model, prompt: &Prompt, schema: Option<&Value>, limit_field: &str) -> Value {
    let settings = &model.settings;
    // Left to itself, such a model writes each whole prompt to its cache, and never reads one back.
    let explicit = has_breakpoints(&model.name).then(|| json!({"mode": "explicit"}));
    let system = match &explicit {
        Some(explicit) => {
            json!([{"type": "text", "text": prompt.system, "prompt_cache_breakpoint": explicit}])
        }
        None => json!(prompt.system),
    };
    json!({
        "model": model.name,
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": prompt.user}],
        "prompt_cache_options": explicit,
        limit_field: settings.max_tokens,
        "temperature": settings.temperature,
        "reasoning_effort": settings.reasoning_effort,
        "response_format": schema.map(|schema| json!({
            "type": "json_schema",
            "json_schema": {"name": "move", "strict": true, "schema": schema},
        })),
    })
}

fn has_breakpoints(name: &str) -> bool {
    let version = || {
        let number = name.trim_start_matches("openai/").strip_prefix("gpt-")?.split('-').next()?;
        let (major, minor) = number.split_once('.').unwrap_or((number, "0"));
        // Azure writes 3.5 as 35.
        Some((major.parse().ok().filter(|&major| major != 35)?, minor.parse().ok()?))
    };
    version() >= Some(FIRST_GPT_WITH_BREAKPOINTS)
}

fn anthropic_body(model: &Model, prompt: &Prompt, schema: Option<&Value>) -> Value {
    let settings = &model.settings;
    let effort = settings.reasoning_effort.as_deref();
    // Some models think only if they are told to, whatever the effort.
    let thinking = match (settings.thinking_budget, effort) {
        (Some(0), _) | (None, Some("none")) => json!({"type": "disabled"}),
        (Some(tokens), _) => json!({"type": "enabled", "budget_tokens": tokens}),
        (None, Some(_)) => json!({"type": "adaptive"}),
        (None, None) => Value::Null,
    };
    json!({
        "model": model.name,
        "system": [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": prompt.user}],
        "max_tokens": settings.max_tokens.unwrap_or(ANTHROPIC_MAX_TOKENS),
        "temperature": settings.temperature,
        "thinking": thinking,
        "output_config": {
            "effort": effort.filter(|&effort| effort != "none"),
            "format": schema.map(|schema| json!({"type": "json_schema", "schema": schema})),
        },
    })
}

fn gemini_body(model: &Model, prompt: &Prompt, schema: Option<&Value>) -> Value {
    let settings = &model.settings;
    json!({
        "systemInstruction": {"parts": [{"text": prompt.system}]},
        "contents": [{"role": "user", "parts": [{"text": prompt.user}]}],
        "generationConfig": {
            "maxOutputTokens": settings.max_tokens,
            "temperature": settings.temperature,
            "thinkingConfig": {
                "thinkingLevel": settings.reasoning_effort.as_deref().map(str::to_uppercase),
                "thinkingBudget": settings.thinking_budget,
            },
            "responseMimeType": schema.map(|_| "application/json"),
            "responseJsonSchema": schema,
        },
    })
}

/// Providers refuse some settings for some models, so what the operator has not set is not sent.
fn drop_unset(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.values_mut().for_each(drop_unset);
        fields.retain(|_, value| !value.is_null() && *value != json!({}));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_later_gpt_models_get_breakpoints() {
        let later = ["gpt-5.6", "gpt-5.6-luna", "gpt-6-sol", "openai/gpt-6.1-terra"];
        let others = ["gpt-5.4-mini", "gpt-5", "gpt-4o", "gpt-35-turbo", "gpt-oss-120b", "grok-7"];
        assert!(later.into_iter().all(has_breakpoints) && !others.into_iter().any(has_breakpoints));
    }
}
