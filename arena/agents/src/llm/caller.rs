//! One call to a provider, with the retries that its deadline has room for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::model::{Endpoint, Model};
use super::prompt::Prompt;
use super::provider::Provider;
use super::{Completion, Models};
use crate::http::{self, BodyError};

const ATTEMPTS: u32 = 6;
/// It doubles with each attempt, and is then scaled by a half to one.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(3600);
const MAX_REPLY_BYTES: usize = 1 << 20;
const TRIAL_TIME: Duration = Duration::from_secs(10);

pub(super) enum Failure {
    /// No retry can help: the key, the model's name or a setting is wrong.
    Lasting(String),
    /// With how long the provider asks to be left alone.
    Passing(String, Option<Duration>),
    /// The provider may have finished the call all the same, and charge for it.
    Unanswered(String),
    Budget,
}

pub(super) struct Caller {
    model: Model,
    models: Models,
    provider: &'static Provider,
    endpoint: Endpoint,
    client: reqwest::Client,
    was_reached: AtomicBool,
    /// Until when the provider asked to be left alone, and why, if that outlasted a call.
    rest: Mutex<Option<(Instant, String)>>,
}

impl Models {
    /// Asks `model` for one word, and says why it can never play if that is so. An outage passes.
    pub async fn try_out(&self, model: &Model) -> Result<(), String> {
        let mut models = self.clone();
        models.are_known = false;
        Caller::new(model.clone(), models)?.try_out().await
    }
}

impl Caller {
    pub(super) fn new(model: Model, models: Models) -> Result<Self, String> {
        let provider = model.provider()?;
        let endpoint = model.endpoint()?;
        let client = http::client(&endpoint.base_url)?;
        let was_reached = models.are_known.into();
        Ok(Self { model, models, provider, endpoint, client, was_reached, rest: Mutex::default() })
    }

    async fn try_out(&self) -> Result<(), String> {
        let prompt =
            Prompt { system: "Reply with one word.".into(), user: "Ready?".into(), schema: None };
        match self.attempt(&prompt, TRIAL_TIME).await {
            Err(Failure::Lasting(why)) => Err(why),
            _ => Ok(()),
        }
    }

    /// Waits until a call may begin. It keeps its place among the calls in flight while it is held.
    pub(super) async fn turn(&self, deadline: Instant) -> Result<OwnedSemaphorePermit, Failure> {
        let rest = self.rest.lock().clone();
        if let Some((until, why)) = rest {
            sleep_until(until.min(deadline)).await;
            if until >= deadline {
                return Err(Failure::Passing(why, None));
            }
        }
        let turn = timeout_at(deadline, self.models.line_to(self.provider.name).acquire_owned());
        turn.await.ok().and_then(Result::ok).ok_or_else(|| {
            let why = "the time ran out behind other calls; raise the concurrency";
            Failure::Passing(why.into(), None)
        })
    }

    pub(super) async fn call(
        &self,
        prompt: &Prompt,
        deadline: Instant,
        mut unanswered: impl FnMut(),
    ) -> Result<Completion, Failure> {
        let mut attempt = 1;
        loop {
            if self.models.is_out_of_budget() {
                return Err(Failure::Budget);
            }
            // A first attempt that hangs must leave time for another.
            let time =
                (deadline - Instant::now()).mul_f64(if attempt == 1 { 2.0 / 3.0 } else { 1.0 });
            let (why, asked) = match self.attempt(prompt, time).await {
                Err(Failure::Passing(why, asked)) => (why, asked),
                Err(Failure::Unanswered(why)) => {
                    unanswered();
                    (why, None)
                }
                done => return done,
            };
            let backoff = FIRST_BACKOFF * (1 << (attempt - 1));
            let wait = asked.unwrap_or(
                backoff.min((deadline - Instant::now()) / 2).mul_f64(rand::random_range(0.5..1.0)),
            );
            if attempt == ATTEMPTS || wait >= deadline - Instant::now() {
                let until = asked.map(|asked| Instant::now() + asked.min(LONGEST_REST));
                *self.rest.lock() = until.map(|until| (until, why.clone()));
                return Err(Failure::Passing(why, asked));
            }
            sleep(wait).await;
            attempt += 1;
        }
    }

    async fn attempt(&self, prompt: &Prompt, time: Duration) -> Result<Completion, Failure> {
        let format = self.provider.format;
        let provider = self.provider.name;
        let broken = |error: reqwest::Error| {
            let is_wrong = error.is_builder()
                || error.is_connect() && !self.was_reached.load(Ordering::Relaxed);
            let at = format!("{provider} at {}", self.endpoint.base_url);
            if error.is_timeout() && !error.is_connect() {
                return Failure::Unanswered(format!("{at}: no answer in time"));
            }
            let why = format!("{at}: {}", http::explain(error));
            if is_wrong { Failure::Lasting(why) } else { Failure::Passing(why, None) }
        };
        let request = format.request(&self.client, &self.endpoint, &self.model, prompt);
        let response = request.timeout(time).send().await.map_err(broken)?;
        let was_reached = self.was_reached.swap(true, Ordering::Relaxed);
        let status = response.status();
        let asked = retry_after(response.headers());
        let mut body = match http::body(response, MAX_REPLY_BYTES).await {
            Ok(body) => String::from_utf8_lossy(&body).into_owned(),
            Err(BodyError::TooLong) => "more than a megabyte".into(),
            Err(BodyError::Broken(error)) => return Err(broken(error)),
        };
        // A provider may quote the key. A placeholder such as `x` is no secret, and may be any text.
        if let Some(key) = self.endpoint.key.as_ref().filter(|key| key.len() >= 8) {
            body = body.replace(key, "[key]");
        }

        let reply: Value = body.parse().unwrap_or_default();
        if let Some(completion) = format.read(&reply).filter(|_| status.is_success()) {
            return Ok(completion);
        }
        let error = &reply["error"];
        let words = error["message"].as_str().or(error.as_str()).unwrap_or(&body);
        let why =
            format!("{provider} answered {status} for {}: {:.300}", self.model.name, words.trim());
        // An address whose first answer is neither a completion nor an error is no provider's.
        let may_pass = status.is_success() && (was_reached || !error.is_null())
            || status.is_server_error()
            || matches!(status.as_u16(), 408 | 409 | 429);
        Err(match may_pass && error["code"] != "insufficient_quota" {
            true => Failure::Passing(why, asked.or_else(|| retry_delay(error))),
            false => Failure::Lasting(why),
        })
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let amount = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = || {
        Some(
            httpdate::parse_http_date(header("retry-after")?)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    amount("retry-after-ms", 1e-3).or_else(|| amount("retry-after", 1.0)).or_else(date)
}

/// Google says it in the body.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay =
        error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
