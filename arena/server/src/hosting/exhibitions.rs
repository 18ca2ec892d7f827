//! Exhibitions: unrated matches of built-in bots and models, with nothing hidden, which the
//! operator starts and steers. A game's own routes are built on these.

use std::sync::Arc;
use std::time::Duration;

use arena_agents::AgentSpec;
use arena_core::{Seed, Settings};
use arena_referee::{GateState, MatchHeader};
use arena_store::{HostedMatch, MatchKind, MatchRow, SharedStore};
use serde_json::Value;
use tokio::time::Instant;
use uuid::Uuid;

use super::{Host, new_match};
use crate::{ApiError, Catalogue, Config};

pub struct ExhibitionRequest {
    pub game: String,
    pub config: Settings,
    /// Built-in bots and models, in seat order.
    pub agents: Vec<AgentSpec>,
    pub seed: Option<Seed>,
    pub pace: Duration,
    /// Whatever the routes that start it want to remember.
    pub notes: Value,
}

pub struct Exhibition {
    pub header: MatchHeader,
    pub gate: GateState,
    pub notes: Value,
    pub is_live: bool,
    pub void_reason: Option<String>,
}

pub struct Exhibitions {
    pub(crate) store: SharedStore,
    pub(crate) config: Arc<Config>,
    pub(crate) catalogue: Arc<Catalogue>,
    pub(crate) host: Arc<Host>,
}

impl Exhibitions {
    pub async fn start(&self, request: ExhibitionRequest) -> Result<Uuid, ApiError> {
        let ExhibitionRequest { game, config, agents, seed, pace, notes } = request;
        let setup = self.catalogue.registry.get(&game)?.set_up(&config, agents.len())?;
        self.host.check_agents(&setup, &agents, MatchKind::Exhibition).await?;

        let seats = agents.iter().map(AgentSpec::seat_record).collect();
        let mut hosted = new_match(MatchKind::Exhibition, &setup, seats);
        hosted.header.seed = seed.unwrap_or(hosted.header.seed);
        hosted.gate = Some(GateState { paused: false, pace });
        hosted.notes = notes;
        let id = hosted.header.match_id;
        self.host.start(setup, hosted).await?;
        Ok(id)
    }

    /// Returns `None` unless the match exists and is an exhibition.
    pub async fn find(&self, id: Uuid) -> Result<Option<Exhibition>, ApiError> {
        let exhibition = |row: MatchRow| {
            let is_live = row.is_live();
            let HostedMatch { gate, notes, .. } =
                row.hosted.filter(|it| it.kind == MatchKind::Exhibition)?;
            Some(Exhibition {
                header: row.header,
                gate: gate?,
                notes,
                is_live,
                void_reason: row.void_reason,
            })
        };
        Ok(self.store.read(move |store| store.match_row(id)).await?.and_then(exhibition))
    }

    /// Changes the gate, from the end of the turn, unless `change` refuses. Returns `None` if the match is
    /// not live or has no gate.
    pub async fn steer<E: Send + 'static>(
        &self,
        id: Uuid,
        change: impl FnOnce(&mut GateState) -> Result<(), E> + Send + 'static,
    ) -> Result<Option<Result<(), E>>, ApiError> {
        let Some(live) = self.host.live(id) else { return Ok(None) };
        Ok(live.steer(&self.store, self.config.models.budget, change).await?)
    }

    /// Keeps the next turn back until `until`, for a viewer who has yet to be shown this one.
    pub fn hold(&self, id: Uuid, until: Instant) {
        if let Some(gate) = self.host.live(id).and_then(|live| live.gate.clone()) {
            gate.hold(until);
        }
    }
}
