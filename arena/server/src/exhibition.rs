//! Exhibitions: unrated matches of built-in bots and models, with nothing hidden, which the
//! operator starts and steers. A game's own routes are built on these.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_core::{Seed, Settings, Setup};
use arena_runtime::agent::AgentSpec;
use arena_runtime::llm::Model;
use arena_runtime::play::GateState;
use arena_runtime::record::Occupant;
use axum::http::StatusCode;
use futures_util::future::try_join_all;
use itertools::Itertools;
use serde_json::Value;
use tokio::time::Instant;
use uuid::Uuid;

use crate::Arena;
use crate::db::matches::{self, Known};
use crate::host::{self, Kind, MatchTerms};
use crate::web::ApiError;

pub use crate::host::{Frame, Frames};
pub use crate::reading::{aside, frames};

pub struct Request {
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
    pub id: Uuid,
    pub game: String,
    pub config: Settings,
    pub seats: Vec<Occupant>,
    pub started_at: SystemTime,
    pub gate: GateState,
    pub notes: Value,
    pub is_live: bool,
    pub void_reason: Option<String>,
}

impl Arena {
    /// The model that the operator, or else a game, calls `alias`.
    pub fn model(&self, alias: &str) -> Option<&Model> {
        self.aliases.get(&alias.to_lowercase())
    }
}

/// Whether the server has room for the match, and its bots and models can play.
pub(crate) async fn check_cast(
    arena: &Arena,
    setup: &Setup,
    agents: &[AgentSpec],
    kind: Kind,
) -> Result<(), ApiError> {
    let mut bots = agents.iter().filter_map(AgentSpec::bot_name);
    bots.try_for_each(|bot| setup.game().bot(bot).map(drop))?;
    if !arena.has_room(kind) {
        let message = "the server has as many live matches as it takes";
        return Err(ApiError::unavailable("too_many_matches", message));
    }
    let but_for_its_prompt = |model: &&Model| {
        let mut model = Model::clone(model);
        model.settings.prompt = None;
        serde_json::json!(model)
    };
    let models = agents.iter().filter_map(AgentSpec::model).unique_by(but_for_its_prompt);
    let tried = try_join_all(models.map(|model| arena.models.try_out(model))).await;
    tried.map_err(|why| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "llm_error", why))?;
    Ok(())
}

pub async fn start(arena: &Arena, request: Request) -> Result<Uuid, ApiError> {
    let Request { game, config, agents, seed, pace, notes } = request;
    let setup = arena.registry.get(&game)?.set_up(&config, agents.len())?;
    check_cast(arena, &setup, &agents, Kind::Exhibition).await?;

    let terms =
        MatchTerms::new(Kind::Exhibition, &setup, agents.iter().map(AgentSpec::occupant).collect());
    let (id, seed, gate) = (
        terms.identity.match_id,
        seed.unwrap_or(terms.seed),
        Some(GateState { paused: false, pace }),
    );
    host::start(arena, setup, MatchTerms { seed, gate, notes, ..terms }).await?;
    Ok(id)
}

/// `None` unless the match exists and is an exhibition.
pub async fn find(arena: &Arena, id: Uuid) -> Result<Option<Exhibition>, ApiError> {
    let known = arena.db.read(move |store| matches::get(store.connection(), id)).await?;
    let exhibition = |known: Known| {
        let is_live = known.is_live();
        let MatchTerms { identity, game, config, seats, gate, notes, .. } =
            known.terms.filter(|terms| terms.kind == Kind::Exhibition)?;
        let (started_at, void_reason) = (identity.started_at, known.void_reason);
        Some(Exhibition {
            id,
            game,
            config,
            seats,
            started_at,
            gate: gate?,
            notes,
            is_live,
            void_reason,
        })
    };
    Ok(known.and_then(exhibition))
}

/// Changes the gate, from the end of the turn, unless `change` refuses. `None` if the match is no
/// live exhibition.
pub async fn steer<E: Send + 'static>(
    arena: &Arena,
    id: Uuid,
    change: impl FnOnce(&mut GateState) -> Result<(), E> + Send + 'static,
) -> Result<Option<Result<(), E>>, ApiError> {
    match arena.host.live(id) {
        Some(live) => Ok(host::steer(arena, Arc::clone(&live), change).await?),
        None => Ok(None),
    }
}

/// Keeps the next turn back until `until`, for a viewer who has yet to be shown this one.
pub fn hold(arena: &Arena, id: Uuid, until: Instant) {
    if let Some(gate) = arena.host.live(id).and_then(|live| live.gate.clone()) {
        gate.hold(until);
    }
}
