//! One call to a provider, with the retries that its time has room for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::failure::{ErrorResponse, Failure, Outage, OutageKind};
use super::line::Place;
use super::model::{Endpoint, Model};
use super::prompt::Prompt;
use super::provider::Provider;
use super::{Completion, Models};
use crate::http::{self, BodyError};

/// Attempts that meet a rate limit do not count.
const ATTEMPTS: u32 = 6;
/// It doubles with each of the first attempts, and is then scaled by a half to one.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(3600);
/// Where nobody waits for the move, its attempts may take as long as this many calls.
const PATIENT_CALLS: u32 = 3;
const MAX_REPLY_BYTES: usize = 1 << 20;
const TRIAL_TIME: Duration = Duration::from_secs(10);

/// The time that a call and its retries have.
#[derive(Clone, Copy)]
pub(super) enum Allowance {
    Until(Instant),
    /// Each attempt has this long, and waiting in line costs nothing.
    PerAttempt(Duration),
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
        let prompt =
            Prompt { system: "Reply with one word.".into(), user: "Ready?".into(), schema: None };
        match Caller::new(model.clone(), models)?.attempt(&prompt, TRIAL_TIME).await {
            Err(Failure::Lasting(why)) => Err(why),
            _ => Ok(()),
        }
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

    /// The completion comes with its place in the line, so that it can be paid for before the next call
    /// begins. `unanswered` hears of each attempt that may be billed all the same.
    pub(super) async fn call(
        &self,
        prompt: &Prompt,
        allowance: Allowance,
        mut unanswered: impl FnMut(),
    ) -> Result<(Completion, Place), Failure> {
        let (mut deadline, longest_attempt) = match allowance {
            Allowance::Until(deadline) => (deadline, Duration::MAX),
            Allowance::PerAttempt(time) => (Instant::now() + time * PATIENT_CALLS, time),
        };
        self.keep_rest(deadline).await?;
        let mut attempts = 0;
        let mut errors = 0;
        loop {
            let place = self.enter_line(allowance, &mut deadline).await?;
            if self.models.is_out_of_budget() {
                return Err(Failure::Budget);
            }
            let time = longest_attempt.min(deadline - Instant::now());
            let outage = match self.attempt(prompt, time).await {
                Err(Failure::Passing(outage)) => outage,
                done => return done.map(|completion| (completion, place)),
            };
            if outage.kind == OutageKind::Unanswered {
                unanswered();
            }
            if outage.kind == OutageKind::RateLimit {
                place.meet_rate_limit();
            } else {
                drop(place);
                errors += 1;
            }
            let time_left = deadline - Instant::now();
            let wait = pause(&outage, attempts, time_left);
            if errors == ATTEMPTS || outage.kind == OutageKind::FinalError || wait >= time_left {
                let until = outage.rest.map(|rest| Instant::now() + rest.min(LONGEST_REST));
                *self.rest.lock() = until.map(|until| (until, outage.why.clone()));
                return Err(Failure::Passing(outage));
            }
            sleep(wait).await;
            attempts += 1;
        }
    }

    async fn keep_rest(&self, deadline: Instant) -> Result<(), Failure> {
        let Some((until, why)) = self.rest.lock().clone() else { return Ok(()) };
        sleep_until(until.min(deadline)).await;
        if until < deadline { Ok(()) } else { Err(Failure::passing(why, OutageKind::RateLimit)) }
    }

    async fn enter_line(
        &self,
        allowance: Allowance,
        deadline: &mut Instant,
    ) -> Result<Place, Failure> {
        let began = Instant::now();
        let entering = self.models.line_to(self.provider).enter();
        if let Allowance::PerAttempt(_) = allowance {
            let place = entering.await;
            *deadline += began.elapsed();
            return Ok(place);
        }
        let why = "the time ran out behind other calls; raise the concurrency";
        let entered = timeout_at(*deadline, entering).await;
        entered.map_err(|_| Failure::passing(why.into(), OutageKind::RateLimit))
    }

    async fn attempt(&self, prompt: &Prompt, time: Duration) -> Result<Completion, Failure> {
        let format = self.provider.format;
        let request = format.request(&self.client, &self.endpoint, &self.model, prompt);
        let response = request.timeout(time).send().await.map_err(|error| self.broken(error))?;
        let was_reached = self.was_reached.swap(true, Ordering::Relaxed);
        let status = response.status();
        let headers = response.headers().clone();
        let mut body = match http::body(response, MAX_REPLY_BYTES).await {
            Ok(body) => String::from_utf8_lossy(&body).into_owned(),
            Err(BodyError::TooLong) => "more than a megabyte".into(),
            Err(BodyError::Broken(error)) => return Err(self.broken(error)),
        };
        // A provider may quote the key. A placeholder such as `x` is no secret, and may be any text.
        if let Some(key) = self.endpoint.key.as_ref().filter(|key| key.len() >= 8) {
            body = body.replace(key, "[key]");
        }

        let json: Value = body.parse().unwrap_or_default();
        if let Some(completion) = Completion::read(format, &json).filter(|_| status.is_success()) {
            return Ok(completion);
        }
        let response = ErrorResponse { status, headers: &headers, body: &body, json: &json };
        let provider = self.provider.name;
        let why =
            format!("{provider} answered {status} for {}: {}", self.model.name, response.message());
        Err(response.failure(why, was_reached, self.models.has_answered(&self.model)))
    }

    fn broken(&self, error: reqwest::Error) -> Failure {
        let at = format!("{} at {}", self.provider.name, self.endpoint.base_url);
        if error.is_timeout() && !error.is_connect() {
            return Failure::passing(format!("{at}: no answer in time"), OutageKind::Unanswered);
        }
        let is_wrong =
            error.is_builder() || error.is_connect() && !self.was_reached.load(Ordering::Relaxed);
        let why = format!("{at}: {}", http::explain(error));
        if is_wrong { Failure::Lasting(why) } else { Failure::passing(why, OutageKind::Error) }
    }
}

/// How long to wait after so many earlier `attempts`. A provider that keeps asking for no wait gets one too.
fn pause(outage: &Outage, attempts: u32, time_left: Duration) -> Duration {
    let backoff = FIRST_BACKOFF * (1 << attempts.min(ATTEMPTS - 1));
    let own = backoff.min(time_left / 2).max(FIRST_BACKOFF).mul_f64(rand::random_range(0.5..1.0));
    match outage.rest {
        Some(rest) if attempts < ATTEMPTS => rest,
        rest => own.max(rest.unwrap_or_default()),
    }
}
