//! Hosted matches from start to end, across restarts.

mod live;
mod reel;
mod scribe;
mod trail;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use arena_core::{Seed, Settings, Setup};
use arena_protocol::ServerMessage;
use arena_runtime::agent::{AgentKind, AgentSpec, Timeout};
use arena_runtime::llm::Spend;
use arena_runtime::play::{
    GateState, Identity, MatchError, OnFault, OnOutage, Options, Player, Unrecorded, game_over,
    play,
};
use arena_runtime::record::Occupant;
use arena_runtime::store::StoreError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracing::{error, info, warn};
use uuid::Uuid;

use crate::db::matches::{self, Unfinished};
use crate::lobby::Remote;
use crate::{Arena, lock};
pub(crate) use live::Live;
pub use live::{Frame, Frames};
pub(crate) use reel::Reel;
use scribe::Scribe;

/// How a match came about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Among registered agents alone. Its seats are anonymous until it ends.
    Ranked,
    /// With built-in bots or models, and unrated.
    Practice,
    /// Among built-in bots and models, with nothing hidden.
    Exhibition,
    /// A leg of a hosted tournament. It is not rated on the ladder.
    Tournament,
    /// Played by a command on the server's data folder.
    Local,
}

/// All that is settled before a match starts. This is part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MatchTerms {
    #[serde(flatten)]
    pub(crate) identity: Identity,
    pub(crate) kind: Kind,
    pub(crate) rated: bool,
    pub(crate) game: String,
    pub(crate) revision: u32,
    pub(crate) config: Settings,
    pub(crate) seed: Seed,
    pub(crate) seats: Vec<Occupant>,
    pub(crate) on_fault: OnFault,
    /// The time for a move, where it is not the server's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) timeout: Option<Timeout>,
    pub(crate) gate: Option<GateState>,
    /// What its models had spent when their present budget began.
    pub(crate) budget_from: Spend,
    pub(crate) notes: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) leg: Option<Leg>,
}

/// A match's place in a tournament, and how long that waits for an entrant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub(crate) tournament: Uuid,
    pub(crate) block: u32,
    pub(crate) number: u32,
    pub(crate) wait: Timeout,
}

impl MatchTerms {
    pub(crate) fn new(kind: Kind, setup: &Setup, seats: Vec<Occupant>) -> Self {
        Self {
            identity: Identity::new(seats.len()),
            kind,
            rated: false,
            game: setup.game().name().into(),
            revision: setup.game().revision(),
            config: setup.config(),
            seed: arena_runtime::secret_seed(),
            seats,
            on_fault: OnFault::Default,
            timeout: None,
            gate: None,
            budget_from: Spend::default(),
            notes: Value::Null,
            leg: None,
        }
    }

    /// The registered agents, in seat order.
    pub(crate) fn agents(&self) -> Vec<Uuid> {
        self.seats.iter().filter_map(|seat| seat.agent_id).collect()
    }
}

/// The matches that are in play.
#[derive(Default)]
pub(crate) struct Host(Mutex<HashMap<Uuid, Arc<Live>>>);

impl Host {
    pub(crate) fn live(&self, id: Uuid) -> Option<Arc<Live>> {
        lock(&self.0).get(&id).cloned()
    }

    /// By block.
    pub(crate) fn legs_of(&self, tournament: Uuid) -> HashMap<u32, Arc<Live>> {
        let leg = |live: &Arc<Live>| {
            let leg = lock(&live.terms).leg.filter(|leg| leg.tournament == tournament)?;
            Some((leg.block, live.clone()))
        };
        lock(&self.0).values().filter_map(leg).collect()
    }

    pub(crate) fn live_count(&self) -> usize {
        lock(&self.0).len()
    }
}

impl Arena {
    /// A tenth of the places are kept from practice, which one agent can take without a partner.
    pub(crate) fn has_room(&self, kind: Kind) -> bool {
        let most = self.config.limits.live_matches.get() as usize;
        self.host.live_count() < if kind == Kind::Practice { most - most / 10 } else { most }
    }
}

/// Seats the agents at once, and plays the match as soon as it is stored, which the future awaits.
pub(crate) fn start(
    arena: &Arena,
    setup: Setup,
    terms: MatchTerms,
) -> impl Future<Output = Result<(), Unrecorded>> + use<> {
    let hosted = Hosted::new(arena, setup, &terms);
    let stakes = arena.table(&terms.game).ok().and_then(|table| table.stakes);
    let rated_per_day = arena.config.limits.rated_per_day;
    let stored = arena.db.write(move |db| matches::begin(db, terms, stakes, rated_per_day));
    let begun = tokio::spawn(async move {
        let terms = stored.await?;
        info!(id = %terms.identity.match_id, game = terms.game, kind = ?terms.kind, "match started");
        tokio::spawn(hosted.play(terms, None));
        Ok(())
    });
    async { begun.await.unwrap_or(Err(Unrecorded)) }
}

/// Takes up every match that was live when the last server stopped.
pub(crate) async fn resume_all(arena: &Arena) -> Result<(), StoreError> {
    let unfinished = arena.db.read(|store| matches::unfinished(store.connection())).await?;
    if !unfinished.is_empty() {
        info!(matches = unfinished.len(), "resuming");
    }
    for Unfinished { terms, rows } in unfinished {
        match arena.registry.set_up_again(
            &terms.game,
            terms.revision,
            &terms.config,
            terms.seats.len(),
        ) {
            Ok(setup) => {
                drop(tokio::spawn(Hosted::new(arena, setup, &terms).play(terms, Some(rows))))
            }
            // If this cannot be stored, the server stops and says why.
            Err(reason) => drop(void(arena, terms.identity.match_id, reason.to_string()).await),
        }
    }
    Ok(())
}

async fn void(arena: &Arena, id: Uuid, reason: String) -> Result<(), Unrecorded> {
    warn!(%id, reason, "match void");
    arena.metrics.matches_void.add(1);
    arena.db.write(move |db| matches::void(db, id, &reason)).await
}

/// A match whose seats are taken.
struct Hosted {
    arena: Arena,
    setup: Setup,
    players: Vec<Player>,
    scribe: Scribe,
}

impl Hosted {
    fn new(arena: &Arena, setup: Setup, terms: &MatchTerms) -> Self {
        let player = |(occupant, &session_id): (&Occupant, &Uuid)| {
            if let Some(model) = &occupant.model {
                let (given_name, timeout) =
                    (Some(occupant.agent.clone()), Some(arena.config.models.timeout));
                return Player::new(
                    &AgentSpec {
                        given_name,
                        timeout,
                        ..AgentSpec::of(AgentKind::Llm(model.clone()))
                    },
                    &arena.models,
                );
            }
            let member = occupant.agent_id.and_then(|id| arena.lobby.member(id));
            let wait = terms.leg.map(|leg| leg.wait.0);
            let remote =
                member.map(|member| Box::new(Remote::seat(arena, member, session_id, wait)) as _);
            let Timeout(move_time) = terms.timeout.unwrap_or(arena.config.timeout);
            Player { occupant: occupant.clone(), move_time, agent: remote }
        };
        let players = terms.seats.iter().zip(&terms.identity.session_ids).map(player).collect();
        let (live, scribe) = Scribe::new(arena, &setup, terms.clone());
        lock(&arena.host.0).insert(terms.identity.match_id, live);
        Self { arena: arena.clone(), setup, players, scribe }
    }

    /// `rows` are those of the journal, if the match is being resumed.
    async fn play(mut self, terms: MatchTerms, rows: Option<Vec<i64>>) {
        let (id, seed, on_fault) = (terms.identity.match_id, terms.seed, terms.on_fault);
        let identity = terms.identity.clone();
        let failed = |failure: &dyn std::error::Error| {
            error!(%id, %failure);
            Some("the game could not go on; the server's log says why")
        };
        let live = self.scribe.live.clone();
        let void_reason = match self.scribe.open(terms, rows).await {
            Ok(so_far) => {
                let (gate, identity) = (self.scribe.gate(), Some(identity.clone()));
                // As if resumed, an exhibition waits before its first turn too, while viewers arrive.
                let so_far = so_far.or(gate.as_ref().map(|_| Vec::new()));
                let journal = Some(&mut self.scribe as _);
                let on_outage = if gate.is_some() { OnOutage::Pause } else { OnOutage::PlayOn };
                let options = Options {
                    on_fault,
                    on_outage,
                    gate,
                    journal,
                    identity,
                    so_far,
                    skip_log: false,
                };
                let mut players: Vec<_> = self.players.iter_mut().collect();
                tokio::select! {
                    played = play(&self.setup, seed, &mut players, options) => match played {
                        Ok(_) => None,
                        Err(MatchError::Unrecorded(_)) => return,
                        Err(failure) => failed(&failure),
                    },
                    &reason = live.abandoned.wait() => Some(reason),
                }
            }
            Err(unreadable) => failed(&unreadable),
        };
        if let Some(reason) = void_reason
            && void(&self.arena, id, reason.into()).await.is_ok()
        {
            self.tell_void(&identity, reason);
        }
        info!(%id, "match ended");
        lock(&self.arena.host.0).remove(&id);
        let _ = live.has_ended.set(());
        self.arena.lobby.wake();
    }

    fn tell_void(&mut self, identity: &Identity, reason: &str) {
        let seats: Vec<_> = self.players.iter().map(|player| player.occupant.clone()).collect();
        for (player, &session_id) in self.players.iter_mut().zip(&identity.session_ids) {
            if let Some(agent) = &mut player.agent {
                let over = game_over(identity.match_id, session_id, &seats, Err(reason));
                agent.send(ServerMessage::GameOver(over));
            }
        }
    }
}

/// The house bot in an empty seat.
pub(crate) fn house() -> Occupant {
    AgentSpec::bot("house").occupant()
}

/// Changes the gate of a live match and stores it, unless `change` refuses. `None` if it has no gate.
pub(crate) async fn steer<E: Send + 'static>(
    arena: &Arena,
    live: Arc<Live>,
    change: impl FnOnce(&mut GateState) -> Result<(), E> + Send + 'static,
) -> Result<Option<Result<(), E>>, Unrecorded> {
    let budget = arena.config.models.budget;
    let stored = arena.db.write(move |db| {
        let (mut terms, spent) = (lock(&live.terms), *lock(&live.spent));
        let (Some(gate), Some(was)) = (&live.gate, terms.gate) else { return Ok(None) };
        let mut state = was;
        if let Err(refusal) = change(&mut state) {
            return Ok(Some(Err(refusal)));
        }
        // To resume a match that its budget has paused is to grant it another.
        if was.paused && !state.paused && budget.is_used(terms.budget_from, spent) {
            terms.budget_from = spent;
        }
        terms.gate = Some(state);
        gate.set(state);
        matches::set_terms(db, &terms).map(|()| Some(Ok(())))
    });
    stored.await
}
