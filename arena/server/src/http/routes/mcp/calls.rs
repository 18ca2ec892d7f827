//! What each tool does.

use std::sync::Arc;
use std::time::Duration;

use arena_protocol::{JoinQueue, QueueMode};
use arena_store::SharedStore;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::super::{logs, matches, me};
use super::tools::{Act, Join, Mode, ReadRules, Talk, Wait};
use super::wording;
use crate::catalogue::OfferedGame;
use crate::http::Params;
use crate::http::poll::{MAX_WAIT, Move, Poller, Status};
use crate::lobby::Queue;
use crate::{ApiError, Catalogue, MatchReader};

const LATEST_MATCHES: u32 = 10;

/// An agent that has called with its key.
#[derive(Clone)]
pub(super) struct Assistant {
    pub(super) store: SharedStore,
    pub(super) catalogue: Arc<Catalogue>,
    pub(super) reader: Arc<MatchReader>,
    pub(super) queue: Arc<Queue>,
    pub(super) poller: Poller,
}

type Answer = Result<Value, ApiError>;

fn read<T: DeserializeOwned>(arguments: impl Into<Value>) -> Result<T, ApiError> {
    serde_json::from_value(arguments.into())
        .map_err(|error| ApiError::bad_request("invalid_request", error.to_string()))
}

impl Assistant {
    /// What `tool` answers, if there is such a tool.
    pub(super) async fn call(
        &self,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<Option<Value>, ApiError> {
        let answer = match tool {
            "list_games" => Ok(self.list_games()),
            "read_rules" => self.read_rules(read(arguments)?),
            "join" => self.join(read(arguments)?).await,
            "wait_for_turn" => self.wait_for_turn(read(arguments)?).await,
            "act" => self.act(read(arguments)?).await,
            "talk" => self.talk(read(arguments)?).await,
            "results" => self.results().await,
            "faults" => self.faults().await,
            _ => return Ok(None),
        };
        answer.map(Some)
    }

    fn list_games(&self) -> Value {
        let game = |game: &OfferedGame| {
            let summary = &game.setup.rules().summary;
            json!({"game": game.name(), "seats": game.setup.seats(), "summary": summary})
        };
        json!({"games": self.catalogue.offered.iter().map(game).collect::<Vec<_>>()})
    }

    fn read_rules(&self, ReadRules { game }: ReadRules) -> Answer {
        let game = self.catalogue.game(&game)?;
        Ok(
            json!({"game": game.name(), "rules": game.setup.rules(), "settings": game.setup.config()}),
        )
    }

    async fn join(&self, Join { game, mode }: Join) -> Answer {
        let Poller { accounts, me, .. } = &self.poller;
        self.poller.connect().await?;
        let mode = match mode {
            Mode::Practice => QueueMode::Practice,
            Mode::Ranked => QueueMode::Ranked,
            Mode::Standby => QueueMode::Standby,
        };
        let request = JoinQueue::new(&game, mode);
        Ok(json!(me::join_queue(accounts, &self.queue, me, request).await?))
    }

    /// A poll also ends on news that needs no answer, which would cost an assistant a call.
    async fn wait_for_turn(&self, Wait { seconds }: Wait) -> Answer {
        let deadline = Instant::now() + seconds.map_or(MAX_WAIT, Duration::from_secs).min(MAX_WAIT);
        let mut rules = None;
        loop {
            let mut poll = self.poller.poll(deadline - Instant::now(), false).await?;
            rules = poll.game_rules_brief.take().or(rules);
            let is_over = matches!(poll.status, Status::Idle | Status::Finished);
            if poll.is_your_turn || is_over || deadline <= Instant::now() {
                return Ok(json!(wording::Turn::of(
                    poll,
                    self.poller.me.account.id,
                    rules,
                    &self.catalogue.registry
                )));
            }
        }
    }

    async fn act(&self, Act { action, params, say, thought }: Act) -> Answer {
        let mut params = params.unwrap_or_default();
        params.extend(say.map(|words| ("message".into(), words.into())));
        self.poller.act(Move::new(action, params, thought)).await?;
        Ok(json!({"accepted": true}))
    }

    async fn talk(&self, Talk { message }: Talk) -> Answer {
        self.act(Act { action: "chat".into(), params: None, say: Some(message), thought: None })
            .await
    }

    async fn results(&self) -> Answer {
        let query = read(json!({"limit": LATEST_MATCHES}))?;
        let own = Some(self.poller.me.account.id);
        Ok(json!(matches::page(&self.store, &self.catalogue, query, own).await?.0))
    }

    async fn faults(&self) -> Answer {
        let query = Params(read(JsonObject::new())?);
        let me = self.poller.me.clone();
        Ok(json!(logs::faults(self.store.clone(), self.reader.clone(), me, query).await?.0))
    }
}
