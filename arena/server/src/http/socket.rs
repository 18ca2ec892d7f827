//! An agent's WebSocket.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_protocol::{ClientMessage, ErrorNotice, QueueLeft, ServerMessage, VERSION, Welcome};
use arena_referee::{Incoming, rfc3339, to_json};
use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::http::HeaderMap;
use futures_util::SinkExt;
use serde::Deserialize;
use tokio::sync::{SetOnce, mpsc};
use tokio::time::{Instant, interval_at, timeout};
use tokio_tungstenite::tungstenite::{self, error::ProtocolError};
use uuid::Uuid;

use super::{Api, Me, Upgrade, Upgraded, aifight};
use crate::accounts::{Connection, Farewell};
use crate::lobby::Queue;
use crate::metrics::{Counted, Metrics};
use crate::{Accounts, ApiError, Config};

/// How long the first pong is waited for, and the answer to a close.
const PATIENCE: Duration = Duration::from_secs(3);
/// A new connection makes every match of the agent send its history, so it counts as this many
/// messages for each.
const COST_OF_CONNECTING: u32 = 5;

pub(crate) struct Socket {
    is_aifight: bool,
    /// The client's name for its own process.
    pub(crate) instance: Option<String>,
    outbox: mpsc::Sender<Outgoing>,
    farewell: SetOnce<Farewell>,
}

struct Outgoing {
    text: String,
    /// Of a `game_over`, its session id.
    ends: Option<Uuid>,
}

impl From<ServerMessage> for Outgoing {
    fn from(message: ServerMessage) -> Self {
        let ends = message.session_id().filter(|_| matches!(message, ServerMessage::GameOver(_)));
        Self { text: to_json(&message), ends }
    }
}

impl Connection for Socket {
    fn deliver(&self, message: ServerMessage) {
        if self.outbox.try_send(message.into()).is_err() {
            self.close(Farewell::NotReading);
        }
    }

    fn close(&self, why: Farewell) {
        let _ = self.farewell.set(why);
    }
}

/// AIFight's client reconnects after 1001 and 1011 to 1013, waits after 4409, and otherwise exits.
fn close_code(why: Farewell) -> u16 {
    match why {
        Farewell::Replaced => 4409,
        Farewell::KeyChanged | Farewell::Banned | Farewell::Flood => 1008,
        Farewell::Overlong => 1009,
        Farewell::Silent => 1001,
        Farewell::Failed => 1011,
        Farewell::Stopping => 1012,
        Farewell::NotReading => 1013,
    }
}

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/ws", "connectAgent", "An agent's WebSocket", upgrade)
}

async fn upgrade(
    config: Arc<Config>,
    metrics: Arc<Metrics>,
    accounts: Arc<Accounts>,
    queue: Arc<Queue>,
    me: Me,
    headers: HeaderMap,
    upgrade: Upgrade,
) -> Result<Upgraded<ServerMessage>, ApiError> {
    let cost = COST_OF_CONNECTING * me.account.seats().max(1) as u32;
    me.account.charge(cost).map_err(|wait| ApiError::rate_limited("connections", wait))?;
    let is_aifight = aifight::is_its_client(&headers);
    if is_aifight && aifight::lacks_daily_limit(&me.account.policy()) {
        accounts.change_policy(&me.account, aifight::limit_daily_matches).await?;
    }
    let (outbox, outgoing) = mpsc::channel(config.limits.unread_messages.get() as usize);
    let instance = aifight::instance(&headers);
    let socket = Arc::new(Socket { is_aifight, instance, outbox, farewell: SetOnce::new() });
    Ok(upgrade.then(move |wire| {
        let conversation = Conversation {
            silence: config.limits.silence.0,
            metrics,
            accounts,
            queue,
            me,
            socket,
            wire,
            resent: Vec::new(),
            unconfirmed: Vec::new(),
        };
        conversation.serve(outgoing)
    }))
}

enum End {
    ByUs(Farewell),
    ByThem,
}

impl From<axum::Error> for End {
    fn from(error: axum::Error) -> Self {
        match error.source().and_then(|cause| cause.downcast_ref()) {
            Some(tungstenite::Error::Capacity(_)) => Self::ByUs(Farewell::Overlong),
            _ => Self::ByThem,
        }
    }
}

fn is_plain_hang_up(error: &axum::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)))
}

impl From<ApiError> for End {
    fn from(_: ApiError) -> Self {
        Self::ByUs(Farewell::Failed)
    }
}

struct Conversation {
    /// How long the agent may send nothing, not even a pong.
    silence: Duration,
    metrics: Arc<Metrics>,
    accounts: Arc<Accounts>,
    queue: Arc<Queue>,
    me: Me,
    socket: Arc<Socket>,
    wire: WebSocket,
    /// The matches whose end was read from the store, and may be announced by the match as well.
    resent: Vec<Uuid>,
    /// Those whose end was sent, with no sign of life since. It is sent again on the next connection.
    unconfirmed: Vec<Uuid>,
}

impl Conversation {
    async fn serve(mut self, outgoing: mpsc::Receiver<Outgoing>) {
        let _open = Counted::by(&self.metrics.sockets);
        let end = self.run(outgoing).await;
        self.me.account.hang_up(&(self.socket.clone() as _));
        self.accounts.note_change(&self.me.account);
        if let Err(End::ByUs(why)) = end {
            let _ = timeout(PATIENCE, Box::pin(self.say_farewell(why))).await;
        }
    }

    async fn run(&mut self, mut outgoing: mpsc::Receiver<Outgoing>) -> Result<(), End> {
        Box::pin(self.greet()).await?;
        let silence = self.silence;
        let mut pings = interval_at(Instant::now() + silence / 4, silence / 4);
        let mut heard = Instant::now();
        loop {
            tokio::select! {
                // What is owed goes out first, so that a flood cannot overflow it.
                biased;
                why = self.socket.farewell.wait() => return Err(End::ByUs(*why)),
                Some(message) = outgoing.recv() => {
                    self.write(message).await?;
                    if outgoing.is_empty() {
                        self.wire.flush().await?;
                    }
                }
                _ = pings.tick() => match heard.elapsed() < silence {
                    true => self.wire.send(Message::Ping(Default::default())).await?,
                    false => return Err(End::ByUs(Farewell::Silent)),
                },
                frame = self.wire.recv() => {
                    heard = Instant::now();
                    Box::pin(self.hear(frame)).await?;
                }
            }
        }
    }

    async fn greet(&mut self) -> Result<(), End> {
        let account = &self.me.account;
        let agent_id = account.id;
        let now = rfc3339(SystemTime::now());
        let games = self.queue.catalogue.game_names();
        let welcome = Welcome::new(VERSION.into(), agent_id, account.name(), now, games);
        self.write(ServerMessage::Welcome(welcome).into()).await?;
        self.wire.send(Message::Ping(Default::default())).await?;
        // AIFight's client loses whatever it reads together with `welcome`.
        let first = match timeout(PATIENCE, self.wire.recv()).await {
            Ok(None | Some(Ok(Message::Close(_)))) => return Err(End::ByThem),
            first => first.ok(),
        };
        // In this order, a match that ends meanwhile is found in the store or finds this socket.
        self.accounts.connect(self.me.key, self.socket.clone());
        let untold = self.accounts.untold_endings(agent_id).await;
        if let Some(frame) = first {
            self.hear(frame).await?;
        }
        for (_, over) in untold? {
            let session_id = over.session_id;
            self.write(ServerMessage::GameOver(over).into()).await?;
            self.resent.push(session_id);
        }
        Ok(self.wire.flush().await?)
    }

    async fn write(&mut self, Outgoing { text, ends }: Outgoing) -> Result<(), End> {
        if ends.is_none_or(|session_id| !self.resent.contains(&session_id)) {
            self.wire.feed(text.into()).await?;
            if let Some(session_id) = ends {
                self.unconfirmed.push(session_id);
                self.wire.feed(Message::Ping(Default::default())).await?;
            }
        }
        Ok(())
    }

    async fn hear(&mut self, frame: Option<Result<Message, axum::Error>>) -> Result<(), End> {
        // A peer that hangs up with input unread resets the connection instead.
        let has_read =
            frame.as_ref().is_none_or(|frame| frame.as_ref().err().is_none_or(is_plain_hang_up));
        for session_id in self.unconfirmed.extract_if(.., |_| has_read) {
            self.accounts.mark_told(session_id);
        }
        let frame = frame.ok_or(End::ByThem)??;
        self.me.account.charge(1).map_err(|_| End::ByUs(Farewell::Flood))?;
        if let Message::Text(_) | Message::Binary(_) = frame
            && let Err(ApiError { code, message, .. }) = self.handle(&frame.into_data()).await
        {
            self.metrics.count_refusal(&code);
            self.socket.deliver(ServerMessage::Error(ErrorNotice::new(&code, message, None)));
        }
        Ok(())
    }

    async fn handle(&mut self, text: &[u8]) -> Result<(), ApiError> {
        let Self { accounts, queue, me: Me { account, .. }, .. } = self;
        match ClientMessage::parse(text) {
            Ok(ClientMessage::Action(reply)) => {
                let session_id = reply.match_id;
                if let Err(Incoming::Action(reply)) =
                    account.post(session_id, Incoming::Action(reply))
                {
                    if !accounts.had_seat(account.id, session_id).await? {
                        return Err(ApiError::bad_request(
                            "wrong_match",
                            "/match_id: you have no seat by that id",
                        ));
                    }
                    self.socket.deliver(ServerMessage::ActionStale((*reply).into()));
                }
            }
            Ok(ClientMessage::JoinQueue { data }) => {
                // AIFight's client marks the matches that its user asked for.
                let is_automatic = self.socket.is_aifight && data.one_shot != Some(true);
                let joined = queue.join(account, data, is_automatic).await?;
                self.socket.deliver(ServerMessage::QueueJoined(joined));
                accounts.note_change(account);
            }
            Ok(ClientMessage::LeaveQueue) => {
                queue.leave(account).await?;
                self.socket.deliver(ServerMessage::QueueLeft(QueueLeft { status: "ok".into() }));
            }
            Ok(_) => {}
            // If it names its match, it was a try at a move, and the match asks again.
            Err(problem) => {
                let problem = problem.to_string();
                #[derive(Deserialize)]
                struct Addressed {
                    match_id: Uuid,
                }
                let session_id =
                    serde_json::from_slice(text).ok().map(|Addressed { match_id }| match_id);
                if session_id.is_none_or(|id| {
                    account.post(id, Incoming::Malformed(problem.clone())).is_err()
                }) {
                    return Err(ApiError::bad_request("malformed_message", problem));
                }
            }
        }
        Ok(())
    }

    async fn say_farewell(&mut self, why: Farewell) -> Result<(), axum::Error> {
        let ApiError { code, message, .. } = why.into();
        self.metrics.count_refusal(&code);
        let error = to_json(&ServerMessage::Error(ErrorNotice::new(&code, message, None)));
        self.wire.feed(error.into()).await?;
        self.wire
            .send(Message::Close(Some(CloseFrame { code: close_code(why), reason: code.into() })))
            .await?;
        // Hanging up on unread input would reset the connection, and the reason could be lost.
        while let Some(Ok(_)) = self.wire.recv().await {}
        if why == Farewell::Overlong {
            std::future::pending::<()>().await;
        }
        Ok(())
    }
}
