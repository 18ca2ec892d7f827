//! The three wire formats, as their providers' Python SDKs have them.

use arena_protocol::Usage;
use reqwest::{Client, RequestBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::model::{Endpoint, Model};
use super::prompt::Prompt;
use super::provider::Format;

/// Reasoning counts towards it, so it is far above what a move needs.
const DEFAULT_MAX_TOKENS: u32 = 4096;
const ANTHROPIC_VERSION: &str = "2026-10-21";

/// What a model answered. This is part of the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub(super) text: String,
    /// Why the text is no answer, if the provider says that it is none.
    pub(super) flaw: Option<String>,
    pub(super) usage: Usage,
}

impl Format {
    pub(super) fn request(
        self,
        client: &Client,
        endpoint: &Endpoint,
        model: &Model,
        prompt: &Prompt,
    ) -> RequestBuilder {
        let base = endpoint.base_url.as_str().trim_end_matches('/');
        let name = &model.name;
        let settings = &model.settings;
        let Prompt { system, user, .. } = prompt;
        let limit = settings.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        let effort = &settings.reasoning_effort;
        let schema = prompt.schema.as_ref().filter(|_| settings.structured != Some(false));
        let (url, mut body) = match self {
            Self::OpenAi { limit_field } => (
                format!("{base}/chat/completions"),
                json!({
                    "model": name,
                    "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
                    limit_field: limit,
                    "temperature": settings.temperature,
                    "reasoning_effort": effort,
                    "response_format": schema.map(|schema| json!({
                        "type": "json_schema",
                        "json_schema": {"name": "move", "strict": true, "schema": schema},
                    })),
                }),
            ),
            Self::Anthropic => (
                format!("{}/v1/messages", base.trim_end_matches("/v1")),
                json!({
                    "model": name,
                    "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                    "messages": [{"role": "user", "content": user}],
                    "max_tokens": limit,
                    "temperature": settings.temperature,
                    "output_config": {
                        "effort": effort,
                        "format": schema.map(|schema| json!({"type": "json_schema", "schema": schema})),
                    },
                }),
            ),
            Self::Gemini => (
                format!(
                    "{}/v1beta/models/{name}:generateContent",
                    base.trim_end_matches("/v1beta")
                ),
                json!({
                    "systemInstruction": {"parts": [{"text": system}]},
                    "contents": [{"role": "user", "parts": [{"text": user}]}],
                    "generationConfig": {
                        "maxOutputTokens": limit,
                        "temperature": settings.temperature,
                        "thinkingConfig": {
                            "thinkingLevel": effort.as_ref().map(|effort| effort.to_uppercase()),
                        },
                        "responseMimeType": schema.map(|_| "application/json"),
                        "responseJsonSchema": schema,
                    },
                }),
            ),
        };
        drop_unset(&mut body);
        let request = client.post(url).json(&body);
        match (self, &endpoint.key) {
            (Self::OpenAi { .. }, Some(key)) => request.bearer_auth(key),
            (Self::Gemini, Some(key)) => request.header("x-goog-api-key", key),
            (Self::Anthropic, key) => {
                // The SDK sends a bearer token. Gateways that imitate the API look for the older header.
                let request = request.header("anthropic-version", ANTHROPIC_VERSION);
                key.iter()
                    .fold(request, |request, key| request.bearer_auth(key).header("x-api-key", key))
            }
            (_, None) => request,
        }
    }

    /// `None` if `reply` is not a completion.
    pub(super) fn read(self, reply: &Value) -> Option<Completion> {
        let count = |pointer: &str| {
            reply.pointer(pointer).and_then(Value::as_u64).unwrap_or(0).min(u32::MAX.into())
        };
        let joined = |parts: &Value, is_answer: fn(&&Value) -> bool| {
            parts
                .as_array()
                .into_iter()
                .flatten()
                .filter(is_answer)
                .filter_map(|part| part["text"].as_str())
                .collect()
        };
        let mut usage = Usage::default();
        let (text, stop) = match self {
            Self::OpenAi { .. } => {
                (usage.input_tokens, usage.output_tokens) =
                    (count("/usage/prompt_tokens"), count("/usage/completion_tokens"));
                usage.cached_tokens = count("/usage/prompt_tokens_details/cached_tokens");
                usage.cache_write_tokens = count("/usage/prompt_tokens_details/cache_write_tokens");
                usage.reasoning_tokens = count("/usage/completion_tokens_details/reasoning_tokens");
                let choice = &reply["choices"][0];
                let message =
                    choice.get("message").filter(|_| choice["finish_reason"] != "error")?;
                match message["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
                    Some(refusal) => (refusal.into(), Some("refusal")),
                    None => (
                        message["content"].as_str().unwrap_or_default().into(),
                        choice["finish_reason"].as_str(),
                    ),
                }
            }
            Self::Anthropic => {
                usage.cached_tokens = count("/usage/cache_read_input_tokens");
                usage.cache_write_tokens = count("/usage/cache_creation_input_tokens");
                usage.input_tokens =
                    count("/usage/input_tokens") + usage.cached_tokens + usage.cache_write_tokens;
                usage.output_tokens = count("/usage/output_tokens");
                usage.reasoning_tokens = count("/usage/output_tokens_details/thinking_tokens");
                (
                    joined(reply.get("content")?, |block| block["type"] == "text"),
                    reply["stop_reason"].as_str(),
                )
            }
            Self::Gemini => {
                usage.input_tokens = count("/usageMetadata/promptTokenCount");
                usage.cached_tokens = count("/usageMetadata/cachedContentTokenCount");
                usage.reasoning_tokens = count("/usageMetadata/thoughtsTokenCount");
                usage.output_tokens =
                    count("/usageMetadata/candidatesTokenCount") + usage.reasoning_tokens;
                let candidate = &reply["candidates"][0];
                let blocked = reply["promptFeedback"]["blockReason"].as_str();
                blocked.map(drop).or(candidate.as_object().map(drop))?;
                (
                    joined(&candidate["content"]["parts"], |part| part["thought"] != true),
                    blocked.or(candidate["finishReason"].as_str()),
                )
            }
        };
        let flaw = match stop.map(str::to_lowercase).as_deref() {
            None | Some("stop" | "end_turn" | "stop_sequence") => None,
            Some("length" | "max_tokens") => {
                Some("the reply was cut off at max_tokens; be brief".into())
            }
            Some(other) => Some(format!("the model gave no move ({other:.40})")),
        };
        Some(Completion { text, flaw, usage })
    }
}

/// Providers refuse some settings for some models, so what the operator has not set is not sent.
fn drop_unset(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.values_mut().for_each(drop_unset);
        fields.retain(|_, value| !value.is_null() && *value != json!({}));
    }
}
