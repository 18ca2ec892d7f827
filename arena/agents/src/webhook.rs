//! `http://…` agents: each message is POSTed, and the reply to a request is the action.

use std::time::Duration;

use arena_core::Seed;
use arena_protocol::{ClientMessage, ServerMessage};
use arena_referee::{Incoming, excerpt, patience_for};
use async_trait::async_trait;
use reqwest::Url;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

use crate::agent::small_seed;
use crate::http::{self, BodyError};
use crate::{Agent, CannotStart};

/// How long a message that needs no answer may take to be received.
const NOTICE_TIME: Duration = Duration::from_secs(5);
/// Once this many messages wait for a webhook that is not answering, further ones are dropped.
const MAX_BACKLOG: usize = 64;

type Heard = Result<Incoming, CannotStart>;

pub(crate) struct Webhook {
    url: Url,
    seed: u32,
    client: Option<reqwest::Client>,
    courier: Option<Courier>,
}

/// The task that posts one match's messages, one at a time so that they arrive in order.
struct Courier {
    outbox: Sender<(Instant, ServerMessage)>,
    inbox: Receiver<Heard>,
    task: JoinHandle<()>,
}

impl Webhook {
    pub(crate) fn new(url: Url) -> Self {
        Self { url, seed: 0, client: None, courier: None }
    }
}

#[async_trait]
impl Agent for Webhook {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        self.seed = small_seed(seed);
        let is_new = self.client.is_none();
        let client = self.client.clone().map_or_else(|| http::client(&self.url), Ok);
        let client = self.client.insert(client.map_err(CannotStart)?).clone();
        let ((outbox, messages), (replies, inbox)) =
            (mpsc::channel(MAX_BACKLOG), mpsc::channel(MAX_BACKLOG));
        let task = tokio::spawn(deliver(client, self.url.clone(), is_new, messages, replies));
        self.courier = Some(Courier { outbox, inbox, task });
        Ok(())
    }

    fn send(&mut self, mut message: ServerMessage) {
        if let ServerMessage::GameStart(start) = &mut message {
            start.config.insert("agent_seed".into(), self.seed.into());
        }
        if let Some(courier) = &self.courier {
            let _ = courier.outbox.try_send((Instant::now(), message));
        }
    }

    async fn receive(&mut self) -> Heard {
        let heard = self.courier.as_mut().expect("the match has begun").inbox.recv().await;
        heard.unwrap_or_else(|| Ok(Incoming::Gone("the webhook cannot be reached".into())))
    }

    async fn end(&mut self, responsive: bool) -> Result<String, CannotStart> {
        let Some(Courier { outbox, mut inbox, mut task }) = self.courier.take() else {
            return Ok(String::new());
        };
        drop(outbox);
        let _ = timeout(if responsive { NOTICE_TIME } else { Duration::ZERO }, &mut task).await;
        task.abort();
        // A short match can be over before the webhook has been found missing.
        inbox.try_recv().map_or(Ok(()), |heard| heard.map(drop)).map(|()| String::new())
    }
}

/// A webhook that has never been reached cannot start. One that fails later is at fault.
async fn deliver(
    client: reqwest::Client,
    url: Url,
    mut is_new: bool,
    mut messages: Receiver<(Instant, ServerMessage)>,
    replies: Sender<Heard>,
) {
    while let Some((sent, message)) = messages.recv().await {
        let deadline = match &message {
            ServerMessage::ActionRequest(asked) => {
                // A late reply still tells the referee that the webhook has caught up.
                let allowed = Duration::from_millis(asked.timeout_ms);
                Some(sent + allowed + patience_for(allowed))
            }
            _ => None,
        };
        let time = deadline.map_or(NOTICE_TIME, |deadline| deadline - Instant::now());
        if time.is_zero() {
            continue;
        }
        let reply = post(client.post(url.clone()).json(&message).timeout(time)).await;
        let heard = match reply {
            Err(Failure::Unreachable(why)) if is_new => Some(Err(CannotStart(why))),
            _ if deadline.is_none() => None,
            Err(Failure::TimedOut) => None,
            Err(Failure::Overlong) => Some(Ok(Incoming::Overlong)),
            Err(Failure::Unreachable(why) | Failure::Refused(why)) => {
                Some(Ok(Incoming::Malformed(why)))
            }
            Ok(body) => Some(Ok(Incoming::parse(&body).unwrap_or_else(|problem| {
                Incoming::Malformed(format!("{problem}, in the reply {}", quote(&body)))
            }))),
        };
        is_new = false;
        if let Some(heard) = heard {
            let _ = replies.try_send(heard);
        }
    }
}

enum Failure {
    /// Nothing is at that address and path.
    Unreachable(String),
    Refused(String),
    TimedOut,
    Overlong,
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        match (error.is_timeout(), error.is_connect()) {
            (_, true) => Self::Unreachable(http::explain(error)),
            (true, _) => Self::TimedOut,
            _ => Self::Refused(http::explain(error)),
        }
    }
}

async fn post(request: reqwest::RequestBuilder) -> Result<Vec<u8>, Failure> {
    let response = request.send().await?;
    let status = response.status();
    let body = match http::body(response, ClientMessage::MAX_BYTES).await {
        Ok(body) => body,
        Err(BodyError::TooLong) => return Err(Failure::Overlong),
        Err(BodyError::Broken(error)) => return Err(error.into()),
    };
    let problem = || format!("the webhook answered {status} {}", quote(&body));
    match status.as_u16() {
        200..=299 => Ok(body),
        300..=399 | 401 | 403..=405 | 501 => Err(Failure::Unreachable(problem())),
        _ => Err(Failure::Refused(problem())),
    }
}

fn quote(body: &[u8]) -> String {
    format!("{:?}", excerpt(String::from_utf8_lossy(body).trim()))
}
