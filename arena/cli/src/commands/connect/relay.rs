//! Passing messages between a server and a local agent, which sees one unbroken match at a time.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::anyhow;
use arena_agents::llm::Models;
use arena_agents::{Agent, CannotStart, secret_seed};
use arena_core::Seat;
use arena_protocol::{ClientMessage, Event, GameOver, JoinQueue, Json, ServerMessage, Usage};
use arena_referee::{Incoming, Stall};
use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::{self, Message};
use uuid::Uuid;

use crate::remote::{Failure, Socket};
use crate::terminal::{note, printable};

/// After this long without a frame the server is pinged, and after as long again it is given up.
const QUIET: Duration = Duration::from_secs(20);
/// How long after reconnecting the server has to mention the match that was in play.
const RESUMING: Duration = Duration::from_secs(10);

/// How long a program is watched for failing to start.
const TRIAL: Duration = Duration::from_millis(600);

pub(super) struct Relay {
    name: String,
    agent: Box<dyn Agent>,
    models: Models,
    request: Option<JoinQueue>,
    matches_left: Option<u32>,
    playing: Option<Playing>,
    /// What a model spent on the answer that is to follow.
    usage: Option<Usage>,
}

struct Playing {
    session_id: Uuid,
    seat: Seat,
    /// The `seq` of the first event that the agent has not been sent.
    next_event: u64,
    /// When the match is given up, unless the server has mentioned it since reconnecting.
    lost_at: Option<Instant>,
    has_complained: bool,
    /// What was wrong with a line that could not be passed on, until the server has asked again.
    unsent: Option<String>,
}

impl From<tungstenite::Error> for Failure {
    fn from(_: tungstenite::Error) -> Self {
        Self::Passing("the connection broke".into())
    }
}

impl Relay {
    pub(super) fn new(
        name: String,
        agent: Box<dyn Agent>,
        models: Models,
        request: Option<JoinQueue>,
        matches_left: Option<u32>,
    ) -> Self {
        Self { name, agent, models, request, matches_left, playing: None, usage: None }
    }

    /// Starts the agent once with no match, so that a mistyped command takes no seat.
    pub(super) async fn try_out(&mut self) -> Result<(), CannotStart> {
        self.agent.begin(&secret_seed())?;
        timeout(TRIAL, self.agent.receive()).await.map_or(Ok(()), |heard| heard.map(drop))?;
        // It was sent nothing, so how it ends now says nothing.
        let _ = self.agent.end(false).await;
        Ok(())
    }

    /// Returns once the last match has been played.
    pub(super) async fn run(&mut self, mut socket: Socket) -> Result<(), Failure> {
        let mut heard = Instant::now();
        let mut is_pinged = false;
        while self.matches_left != Some(0) {
            let lost_at = self.playing.as_ref().and_then(|playing| playing.lost_at);
            let reply = tokio::select! {
                frame = socket.next() => {
                    (heard, is_pinged) = (Instant::now(), false);
                    self.hear_server(frame.ok_or(tungstenite::Error::ConnectionClosed)??).await?
                }
                incoming = self.agent.receive(), if self.playing.is_some() => self.hear_agent(incoming).await?,
                () = sleep_until(lost_at.unwrap_or(heard)), if lost_at.is_some() => {
                    note("The server no longer has the match that was in play.");
                    self.end_match().await?;
                    self.join()
                }
                () = sleep_until(heard + QUIET) => {
                    if std::mem::replace(&mut is_pinged, true) {
                        return Err(Failure::Passing("the server is silent".into()));
                    }
                    heard = Instant::now();
                    socket.send(Message::Ping(Default::default())).await?;
                    None
                }
            };
            if let Some(reply) = reply {
                socket.send(reply.to_string().into()).await?;
            }
        }
        self.agent.close().await;
        let _ = socket.close(None).await;
        Ok(())
    }

    fn join(&self) -> Option<Json> {
        let data = self.request.clone().filter(|_| self.matches_left != Some(0))?;
        Some(Json::of(&ClientMessage::JoinQueue { data }))
    }

    fn cannot_start(&self, reason: CannotStart) -> Failure {
        Failure::Lasting(anyhow!("{} cannot start: {reason}", self.name))
    }

    async fn hear_server(&mut self, frame: Message) -> Result<Option<Json>, Failure> {
        // A later release may send messages that this one does not know.
        let Ok(mut message) = serde_json::from_slice::<ServerMessage>(&frame.into_data()) else {
            return Ok(None);
        };
        let current = self
            .playing
            .as_mut()
            .filter(|playing| Some(playing.session_id) == message.session_id());
        match (&mut message, current) {
            (ServerMessage::Welcome(_), _) => match &mut self.playing {
                Some(playing) => playing.lost_at = Some(Instant::now() + RESUMING),
                None if self.request.is_none() => note("Waiting to be seated in a tournament"),
                None => return Ok(self.join()),
            },
            (ServerMessage::QueueJoined(joined), _) => {
                note(&format!("Waiting for a match of {}", joined.game))
            }
            (ServerMessage::GameStart(_), Some(playing)) => playing.lost_at = None,
            (ServerMessage::GameStart(start), None) => {
                let session_id = start.match_id;
                let seat = start.your_player_id;
                self.end_match().await?;
                note(&format!("Playing {} as {seat}", start.game));
                self.agent.begin(&secret_seed()).map_err(|reason| self.cannot_start(reason))?;
                self.playing = Some(Playing {
                    session_id,
                    seat,
                    next_event: 0,
                    lost_at: None,
                    has_complained: false,
                    unsent: None,
                });
                self.agent.send(message);
            }
            (ServerMessage::ActionRequest(request), Some(playing)) => {
                let history = request.resumption.take().map(|resumption| resumption.event_history);
                request.new_events.splice(..0, history.into_iter().flatten());
                playing.keep_new(&mut request.new_events);
                if let (Some(problem), Some(retry)) = (playing.unsent.take(), &mut request.retry) {
                    retry.retry_reason = problem;
                }
                self.agent.send(message);
            }
            (ServerMessage::Event(batch), Some(playing)) => {
                playing.keep_new(&mut batch.events);
                self.agent.send(message);
            }
            (ServerMessage::GameOver(over), Some(playing)) => {
                let _ = writeln!(io::stdout(), "{}", printable(&result_line(over, playing.seat)));
                self.agent.send(message);
                self.end_match().await?;
                self.matches_left = self.matches_left.map(|left| left - 1);
                return Ok(self.join());
            }
            (ServerMessage::Error(error), Some(playing)) => {
                error.message = playing.unsent.clone().unwrap_or(error.message.clone());
                playing.complain(&error.message);
                self.agent.send(message);
            }
            (ServerMessage::ActionStale(_), Some(_)) => self.agent.send(message),
            (ServerMessage::Error(error), None) => match &*error.code {
                // The match that it is in is about to be resumed.
                "match_limit" => {}
                "stopping" | "store_failed" | "silent" | "not_reading" | "rate_limited" => {
                    return Err(Failure::Passing(error.message.clone()));
                }
                _ => return Err(Failure::Lasting(anyhow!(error.message.clone()))),
            },
            _ => {}
        }
        Ok(None)
    }

    async fn hear_agent(
        &mut self,
        incoming: Result<Incoming, CannotStart>,
    ) -> Result<Option<Json>, Failure> {
        let incoming = incoming.map_err(|reason| self.cannot_start(reason))?;
        self.models.count_reported(&incoming).map_err(|stall| Failure::Lasting(stall.into()))?;
        let problem = match incoming {
            Incoming::Action(mut reply) => {
                reply.usage = reply.usage.or(self.usage.take());
                return Ok(Some(Json::of(&ClientMessage::Action(reply))));
            }
            Incoming::Called(call) => {
                self.usage = Some(call.usage);
                return Ok(None);
            }
            Incoming::Stalled(Stall::Outage(why)) | Incoming::PromptRefused(why) => {
                note(&format!("LLM_ERROR: {why}; the server will move for it"));
                return Ok(None);
            }
            Incoming::Stalled(stall) => return Err(Failure::Lasting(stall.into())),
            Incoming::Gone(why) => {
                self.end_match().await?;
                return Err(Failure::Lasting(anyhow!(
                    "{why}; run the command again to take up its match"
                )));
            }
            Incoming::Malformed(problem) => problem,
            Incoming::Overlong => {
                format!("a message is at most {} bytes", ClientMessage::MAX_BYTES)
            }
            Incoming::Reconnected => return Ok(None),
        };
        // It costs a try, as it would at a local table.
        Ok(self.playing.as_mut().map(|playing| {
            // The server's refusal quotes `data`, so its record has the cause too.
            let data = playing.unsent.insert(problem);
            Json::of(&json!({
                "type": "action",
                "match_id": playing.session_id,
                "request_id": "-",
                "data": data,
            }))
        }))
    }

    async fn end_match(&mut self) -> Result<(), Failure> {
        if self.playing.take().is_some() {
            note(&self.agent.end(true).await.map_err(|reason| self.cannot_start(reason))?);
        }
        Ok(())
    }
}

impl Playing {
    fn keep_new(&mut self, events: &mut Vec<Event>) {
        events.retain(|event| event.seq >= self.next_event);
        self.next_event = events.last().map_or(self.next_event, |event| event.seq + 1);
    }

    fn complain(&mut self, problem: &str) {
        if !std::mem::replace(&mut self.has_complained, true) {
            note(&format!(
                "The first bad answer in this match: {problem}\n`arena check` finds them all."
            ));
        }
    }
}

fn result_line(over: &GameOver, seat: Seat) -> String {
    let payoff = over.result.payoffs.get(&seat).copied().unwrap_or_default();
    let place = 1 + over.result.payoffs.values().filter(|&&other| other > payoff).count();
    let others: Vec<_> = over
        .players
        .iter()
        .filter(|player| player.player_id != seat)
        .map(|player| &*player.agent_name)
        .collect();
    match &over.forfeit_reason {
        Some(reason) => format!("Match {}: void, as {reason}", over.match_id),
        None => format!(
            "Match {}: place {place} of {}, payoff {payoff:+}, against {}",
            over.match_id,
            over.players.len(),
            others.join(", ")
        ),
    }
}
