//! A viewer's WebSocket: a snapshot, then every later event once.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_referee::rfc3339;
use arena_server::http::LocalOrAdmin;
use arena_server::{Allowance, ApiError, Config, Exhibitions, Frame, MatchReader};
use axum::extract::ws::{self, CloseFrame, WebSocket};
use serde::Deserialize;
use tokio::time::{Instant, interval_at, timeout};
use uuid::Uuid;

use super::dialect::{Backlog, Dialect};
use super::error;
use super::events::{Message, Payload};
use super::game::Game;
use super::pacing::{Pacer, Polls};
use super::projection::Projection;
use super::rest::NewSpeed;

const ACTIONS_PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// A ping finds a viewer that has gone while the game is paused or over.
const PING_TIME: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Command {
    action: String,
    #[serde(default)]
    data: serde_json::Value,
}

enum End {
    Gone,
    /// With its close code.
    Failed(ApiError, u16),
}

impl From<axum::Error> for End {
    fn from(_: axum::Error) -> Self {
        Self::Gone
    }
}

impl From<ApiError> for End {
    fn from(error: ApiError) -> Self {
        let code = if error.code == error::not_found().code { 4404 } else { 4500 };
        Self::Failed(error, code)
    }
}

pub(super) struct Viewer {
    pub(super) config: Arc<Config>,
    pub(super) exhibitions: Arc<Exhibitions>,
    pub(super) reader: Arc<MatchReader>,
    pub(super) access: Result<LocalOrAdmin, ApiError>,
    /// The game's id, as the path has it.
    pub(super) id: String,
    pub(super) socket: WebSocket,
}

pub(super) async fn serve(mut viewer: Viewer, dialect: Dialect, polls: Polls) {
    if let Err(End::Failed(error, code)) = viewer.follow(dialect, &polls).await {
        let _ = viewer.send(failure(&error)).await;
        let _ = viewer
            .socket
            .send(ws::Message::Close(Some(CloseFrame { code, reason: error::code(&error).into() })))
            .await;
        // Hanging up on unread input would reset the connection, and the reason could be lost.
        let _ = timeout(Duration::from_secs(3), async {
            while let Some(Ok(_)) = viewer.socket.recv().await {}
        })
        .await;
    }
}

fn failure(error: &ApiError) -> Message {
    Message::new(
        Payload::Error { error: error.message.clone(), code: error::code(error) },
        rfc3339(SystemTime::now()),
        0,
        -1,
    )
}

impl Viewer {
    async fn send(&mut self, Message(message): Message) -> Result<(), axum::Error> {
        self.socket.send(message.to_string().into()).await
    }

    async fn snapshot(
        &mut self,
        game: Game,
        frame: Arc<Frame>,
        dialect: Dialect,
    ) -> Result<Projection, End> {
        let turn = frame.turn;
        let catching_up = move || {
            Ok::<_, ApiError>((game.state(&frame)?, Projection::new(&game, dialect, &frame)?.0))
        };
        let (state, projection) = self.reader.spawn_blocking(catching_up).await??;
        let sync = Payload::GameStateSync {
            state: Box::new(state),
            next_sequence: projection.next_sequence,
        };
        self.send(Message::new(sync, rfc3339(SystemTime::now()), turn, 0)).await?;
        Ok(projection)
    }

    /// It stays open after the game, since the real frontend reconnects after any close.
    async fn follow(&mut self, dialect: Dialect, polls: &Polls) -> Result<(), End> {
        let malformed = |_| {
            End::Failed(ApiError::bad_request("invalid_request", "The game id is not a UUID"), 4400)
        };
        let id: Uuid = self.id.parse().map_err(malformed)?;
        let game = Game::find(&self.exhibitions, &self.id).await?;
        let (frame, mut frames) = self.reader.frames(id).await?;
        let mut projection = self.snapshot(game, frame, dialect).await?;

        let mut backlog = Backlog::default();
        let mut pacer = Pacer::new(id, polls);
        let mut allowance = Allowance::per_second(ACTIONS_PER_SECOND);
        let mut pings = interval_at(Instant::now() + PING_TIME, PING_TIME);
        let mut is_live = true;
        loop {
            tokio::select! {
                frame = frames.next(), if is_live => {
                    is_live = frame.is_some();
                    for message in frame.map(|frame| projection.advance(&frame.log)).unwrap_or_default() {
                        match dialect {
                            Dialect::Spec => self.send(message).await?,
                            Dialect::Ui => backlog.push(message),
                        }
                    }
                    if !is_live || !backlog.is_empty() {
                        // This fails if the game has become void.
                        let speed = Game::find(&self.exhibitions, &self.id).await?.speed;
                        self.exhibitions.hold(id, Instant::now() + backlog.hold(speed));
                    }
                }
                () = pacer.next_frame(), if !backlog.is_empty() => {
                    self.send(backlog.pop().expect("it is not empty")).await?;
                }
                _ = pings.tick() => self.socket.send(ws::Message::Ping(Default::default())).await?,
                heard = self.socket.recv() => {
                    let heard = heard.ok_or(End::Gone)??;
                    self.hear(heard, &mut allowance).await?;
                }
            }
        }
    }

    async fn hear(&mut self, heard: ws::Message, allowance: &mut Allowance) -> Result<(), End> {
        allowance
            .spend(1)
            .map_err(|wait| End::Failed(ApiError::rate_limited("messages", wait), 1008))?;
        if let ws::Message::Text(text) = heard
            && let Err(refusal) = self.obey(&text).await
        {
            self.send(failure(&refusal)).await?;
        }
        Ok(())
    }

    async fn obey(&mut self, text: &str) -> Result<(), ApiError> {
        let invalid = |problem: serde_json::Error| {
            ApiError::bad_request("invalid_request", format!("{:.200}", problem.to_string()))
        };
        let Command { action, data } = serde_json::from_str(text).map_err(invalid)?;
        let exhibitions = &self.exhibitions;
        let game =
            Game::find_to_steer(&self.config, exhibitions, self.access.clone()?, &self.id).await?;
        match &*action {
            "pause" | "resume" => game.set_paused(exhibitions, action == "pause").await.map(drop),
            "set_speed" => {
                game.set_speed(exhibitions, NewSpeed::deserialize(data).map_err(invalid)?.speed)
                    .await
            }
            _ => Err(ApiError::bad_request(
                "invalid_request",
                "The action is pause, resume or set_speed",
            )),
        }
    }
}
