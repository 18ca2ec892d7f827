//! Why a call gave no completion, and so who is to bear that.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

/// Gemini gives the cause of a refusal after some 300 characters of advice.
const MAX_MESSAGE_CHARS: usize = 1000;

/// An error with any of these is about the account, whatever its status. They are OpenAI's type, the end of
/// Anthropic's codes and its older words, and Gemini's words for a model outside the plan and for a key.
const ABOUT_THE_ACCOUNT: [&str; 8] = [
    "insufficient_quota",
    "spend_limit_reached",
    "credit balance",
    "usage limits",
    "limit: 0,",
    r"limit: 0\n",
    "api key not valid",
    "api key expired",
];

/// An error with any of these is about a prompt that is too long, or has been filtered.
const ABOUT_THE_PROMPT: [&str; 10] = [
    "context_length_exceeded",
    "context length",
    "context size",
    "prompt is too long",
    "maximum number of tokens allowed",
    "invalid_prompt",
    "content_filter",
    "content_policy_violation",
    "was flagged",
    "blockreason",
];

pub(super) enum Failure {
    /// No retry can help: the key, the credit, the model's name or a setting is wrong.
    Lasting(String),
    /// The provider will not take this prompt, though it may take the next.
    Prompt(String),
    /// The provider cannot answer now.
    Passing(Outage),
    Budget,
}

pub(super) struct Outage {
    pub(super) why: String,
    pub(super) kind: OutageKind,
    /// How long the provider asks to be left alone.
    pub(super) rest: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OutageKind {
    Error,
    /// The provider has said that this call is not to be tried again.
    FinalError,
    RateLimit,
    /// The provider may have finished the call all the same, and charge for it.
    Unanswered,
}

impl Failure {
    pub(super) fn passing(why: String, kind: OutageKind) -> Self {
        Self::Passing(Outage { why, kind, rest: None })
    }
}

/// A response that holds no completion.
pub(super) struct ErrorResponse<'a> {
    pub(super) status: StatusCode,
    pub(super) headers: &'a HeaderMap,
    pub(super) body: &'a str,
    /// The body, or null if it is not JSON.
    pub(super) json: &'a Value,
}

impl ErrorResponse<'_> {
    pub(super) fn message(&self) -> String {
        let error = &self.json["error"];
        let words = error["message"].as_str().or(error.as_str()).unwrap_or(self.body);
        format!("{:.MAX_MESSAGE_CHARS$}", words.trim())
    }

    /// A model that `has_answered` has the right settings, so a later bad request is the prompt's fault.
    pub(super) fn failure(&self, why: String, was_reached: bool, has_answered: bool) -> Failure {
        let body = self.body.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| body.contains(word));
        let is_final = self.header("x-should-retry") == Some("false");
        let kind = match self.status.as_u16() {
            400..500 if mentions(&ABOUT_THE_ACCOUNT) => return Failure::Lasting(why),
            200 | 400 | 403 | 413 | 422 if mentions(&ABOUT_THE_PROMPT) => {
                return Failure::Prompt(why);
            }
            400 | 413 | 422 if has_answered => return Failure::Prompt(why),
            429 if !is_final => OutageKind::RateLimit,
            408 | 409 | 500.. if is_final => OutageKind::FinalError,
            408 | 409 | 500.. => OutageKind::Error,
            // An address whose first answer is neither a completion nor an error is no provider's.
            200..300 if was_reached || !self.json["error"].is_null() => OutageKind::Error,
            _ => return Failure::Lasting(why),
        };
        Failure::Passing(Outage { why, kind, rest: self.retry_after().or(self.retry_delay()) })
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn retry_after(&self) -> Option<Duration> {
        let amount = |name, unit: f64| {
            Duration::try_from_secs_f64(self.header(name)?.parse::<f64>().ok()? * unit).ok()
        };
        let date = || {
            let date = httpdate::parse_http_date(self.header("retry-after")?).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        };
        amount("retry-after-ms", 1e-3).or_else(|| amount("retry-after", 1.0)).or_else(date)
    }

    /// Google says it in the body.
    fn retry_delay(&self) -> Option<Duration> {
        let details = self.json["error"]["details"].as_array()?;
        let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
        Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
    }
}
