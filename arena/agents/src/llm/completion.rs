//! A model's answer in each of the three wire formats.

use arena_protocol::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::provider::Format;

const CUT_OFF: &str = "the reply was cut off at max_tokens; be brief";
/// The reasons for stopping with which providers end a whole reply.
const NATURAL_ENDS: [&str; 5] = ["stop", "end_turn", "stop_sequence", "eos", "eos_token"];

/// What a model answered. This is part of the stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub(super) text: String,
    /// Why the text may hold no move, if the provider gives a reason.
    pub(super) flaw: Option<String>,
    pub(super) usage: Usage,
}

impl Completion {
    /// Returns `None` if `reply` is not a completion.
    pub(super) fn read(format: Format, reply: &Value) -> Option<Self> {
        let (text, stop, usage) = match format {
            Format::OpenAi { .. } => read_openai(reply)?,
            Format::Anthropic => read_anthropic(reply)?,
            Format::Gemini => read_gemini(reply)?,
        };
        let flaw = match stop.map(str::to_lowercase).as_deref() {
            Some("length" | "max_tokens" | "model_length") => Some(CUT_OFF.into()),
            Some(other) if !NATURAL_ENDS.contains(&other) => {
                Some(format!("the model gave no move ({other:.40})"))
            }
            _ => None,
        };
        Some(Self { text, flaw, usage })
    }

    /// Whether a limit, or the server's set-up, may have kept the answer from coming.
    pub(super) fn is_cut_off_or_empty(&self) -> bool {
        self.is_cut_off() || self.flaw.is_none() && self.text.trim().is_empty()
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.flaw.as_deref() == Some(CUT_OFF)
    }
}

/// The text, the reason for stopping, and the tokens.
type Parts<'a> = (String, Option<&'a str>, Usage);

fn count(reply: &Value, pointer: &str) -> u64 {
    reply.pointer(pointer).and_then(Value::as_u64).unwrap_or(0).min(u32::MAX.into())
}

/// Content is a string, or a list of parts among which reasoning may be.
fn answer_in(content: &Value) -> String {
    let is_answer = |part: &&Value| {
        part["thought"] != true && part.get("type").is_none_or(|kind| kind == "text")
    };
    match content {
        Value::Array(parts) => {
            parts.iter().filter(is_answer).filter_map(|part| part["text"].as_str()).collect()
        }
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn read_openai(reply: &Value) -> Option<Parts<'_>> {
    let mut usage = Usage::default();
    usage.input_tokens = count(reply, "/usage/prompt_tokens");
    // xAI leaves reasoning out of `completion_tokens`, but not out of the total.
    let beyond_prompt = count(reply, "/usage/total_tokens").saturating_sub(usage.input_tokens);
    usage.output_tokens = count(reply, "/usage/completion_tokens").max(beyond_prompt);
    usage.cached_tokens = count(reply, "/usage/prompt_tokens_details/cached_tokens");
    usage.cache_write_tokens = count(reply, "/usage/prompt_tokens_details/cache_write_tokens");
    usage.reasoning_tokens = count(reply, "/usage/completion_tokens_details/reasoning_tokens");

    let choice = &reply["choices"][0];
    let message = choice.get("message")?;
    let text = answer_in(&message["content"]);
    let stop = choice["finish_reason"].as_str();
    match message["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        Some(refusal) if text.is_empty() => Some((refusal.into(), Some("refusal"), usage)),
        // A router reports in this way that the provider behind it has failed.
        _ if stop == Some("error") && text.is_empty() => None,
        _ => Some((text, stop, usage)),
    }
}

fn read_anthropic(reply: &Value) -> Option<Parts<'_>> {
    let mut usage = Usage::default();
    usage.cached_tokens = count(reply, "/usage/cache_read_input_tokens");
    usage.cache_write_tokens = count(reply, "/usage/cache_creation_input_tokens");
    usage.input_tokens =
        count(reply, "/usage/input_tokens") + usage.cached_tokens + usage.cache_write_tokens;
    usage.output_tokens = count(reply, "/usage/output_tokens");
    usage.reasoning_tokens = count(reply, "/usage/output_tokens_details/thinking_tokens");
    Some((answer_in(reply.get("content")?), reply["stop_reason"].as_str(), usage))
}

fn read_gemini(reply: &Value) -> Option<Parts<'_>> {
    let mut usage = Usage::default();
    usage.input_tokens = count(reply, "/usageMetadata/promptTokenCount");
    usage.cached_tokens = count(reply, "/usageMetadata/cachedContentTokenCount");
    usage.reasoning_tokens = count(reply, "/usageMetadata/thoughtsTokenCount");
    usage.output_tokens =
        count(reply, "/usageMetadata/candidatesTokenCount") + usage.reasoning_tokens;
    let candidate = reply["candidates"].get(0)?;
    Some((answer_in(&candidate["content"]["parts"]), candidate["finishReason"].as_str(), usage))
}
