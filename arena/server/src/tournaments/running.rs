//! Starting, following and ending hosted tournaments, across restarts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arena_nats::Broker;
use arena_store::{SharedStore, StoreError};
use arena_tournament::{
    Coordinator, Executor, LiveStandings, Plan, Results, Stop, Terms, results_so_far,
};
use axum::http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, SetOnce};
use tokio::time::Instant;
use tracing::{error, info, warn};
use uuid::Uuid;

use super::block::HostedTournament;
use super::executor::ServerExecutor;
use super::workers::WorkerExecutor;
use crate::error::unless_damaged;
use crate::hosting::Host;
use crate::{Accounts, ApiError, Catalogue, Config, MatchReader};

const MAX_RUNNING: usize = 16;
/// Live standings are fitted no more often than this.
const FRESHNESS: Duration = Duration::from_secs(1);
/// The standings of a tournament that does not run here are read from all its blocks, so they are kept longer.
const UNFINISHED_FRESHNESS: Duration = Duration::from_secs(10);

pub(crate) struct Tournaments {
    pub(super) store: SharedStore,
    pub(super) config: Arc<Config>,
    pub(super) catalogue: Arc<Catalogue>,
    pub(super) accounts: Arc<Accounts>,
    host: Arc<Host>,
    /// Where workers play the tournaments that they can.
    broker: Option<Broker>,
    running: Mutex<HashMap<Uuid, Arc<Running>>>,
    /// A tournament takes a place before it is stored, so requests that come together cannot pass the limit.
    places: Arc<Semaphore>,
    /// Challenges have places of their own, so that entrants cannot keep the operator waiting.
    challenge_places: Arc<Semaphore>,
    /// Each has one place for a challenge.
    challengers: Mutex<HashMap<Challenger, Arc<Semaphore>>>,
    pub(super) schedule_changes: Notify,
    /// The latest such standings, with when they were read. The lock lets one be read at a time.
    last_unfinished: tokio::sync::Mutex<Option<(Instant, Arc<Results>)>>,
}

/// The agents of one invitation count as one.
#[derive(PartialEq, Eq, Hash)]
enum Challenger {
    Invitation(i64),
    Agent(Uuid),
}

struct Running {
    standings: Mutex<LiveStandings>,
    away: Arc<Mutex<Vec<String>>>,
    /// The latest standings, with when they were fitted and how many blocks were finished then.
    shown: tokio::sync::Mutex<Option<(Instant, u64, Arc<Results>)>>,
    stop: Stop,
    has_ended: SetOnce<()>,
}

impl Tournaments {
    pub(crate) fn new(
        store: SharedStore,
        config: Arc<Config>,
        catalogue: Arc<Catalogue>,
        accounts: Arc<Accounts>,
        host: Arc<Host>,
        broker: Option<Broker>,
    ) -> Self {
        Self {
            store,
            config,
            catalogue,
            accounts,
            host,
            broker,
            running: Mutex::default(),
            places: Semaphore::new(MAX_RUNNING).into(),
            challenge_places: Semaphore::new(MAX_RUNNING).into(),
            challengers: Mutex::default(),
            schedule_changes: Notify::new(),
            last_unfinished: Default::default(),
        }
    }

    fn take_places(&self, terms: &Terms) -> Result<Vec<OwnedSemaphorePermit>, ApiError> {
        let take = |places: &Arc<Semaphore>, code, message: &str| {
            places
                .clone()
                .try_acquire_owned()
                .map_err(|_| ApiError::new(StatusCode::CONFLICT, code, message))
        };
        let too_many = |what| format!("at most {MAX_RUNNING} {what} run at once");
        let Some(agent) = terms.challenged_by else {
            return Ok(vec![take(&self.places, "too_many_tournaments", &too_many("tournaments"))?]);
        };
        let invitation = self.accounts.with_id(agent).and_then(|account| account.invitation);
        let own = self
            .challengers
            .lock()
            .entry(invitation.map_or(Challenger::Agent(agent), Challenger::Invitation))
            .or_insert_with(|| Semaphore::new(1).into())
            .clone();
        Ok(vec![
            take(&own, "too_many_challenges", "your last challenge is still being played")?,
            take(&self.challenge_places, "too_many_challenges", &too_many("challenges"))?,
        ])
    }

    /// The `schedule` that is starting it moves on in the same commit, so a crash cannot start it twice.
    pub(crate) async fn start(
        self: Arc<Self>,
        plan: Plan,
        schedule: Option<u32>,
    ) -> Result<Uuid, ApiError> {
        let places = self.take_places(&plan.terms)?;
        let id = Uuid::now_v7();
        // A task plays it once it is stored, even if the client has gone.
        let begun = tokio::spawn(async move {
            let terms = plan.terms.clone();
            let stored = self.store.write(move |store| {
                schedule.map_or(Ok(()), |number| store.advance_schedule(number, None))?;
                store.set_terms(id, &terms)
            });
            stored.await?;
            self.launch(id, plan, places).await
        });
        begun.await.map_err(|error| StoreError::Io(error.into()))??;
        Ok(id)
    }

    /// Takes up every tournament that was running when the last server stopped. Their matches must have
    /// been taken up already. One whose rules have changed ends without standings, which unseals its matches.
    pub(crate) async fn resume_all(self: &Arc<Self>) -> Result<(), StoreError> {
        let unfinished = self.store.read(|store| store.unfinished_tournaments::<Terms>()).await?;
        let unfinished = unfinished.into_iter().filter_map(unless_damaged);
        for (id, terms) in unfinished.filter(|(_, terms)| terms.is_hosted()) {
            let why = match Plan::of(terms.clone(), &self.catalogue.registry) {
                Ok(plan) => {
                    let places = self.take_places(&terms).unwrap_or_default();
                    match self.clone().launch(id, plan, places).await {
                        Err(StoreError::Damaged(damage)) => {
                            error!("{damage}");
                            format!("the stored {} {} is damaged", damage.kind, damage.id)
                        }
                        launched => {
                            launched?;
                            continue;
                        }
                    }
                }
                Err(why) => why.to_string(),
            };
            error!(%id, why, "a tournament cannot go on, and has ended");
            for live in self.host.legs_of(id).values() {
                live.abandon("its tournament cannot go on").await;
            }
            let results = Results::abandoned(id, &terms, why);
            self.store.write(move |store| store.set_results(id, &results)).await?;
        }
        Ok(())
    }

    /// Gives the tournament's coordinator a thread of its own.
    async fn launch(
        self: Arc<Self>,
        id: Uuid,
        plan: Plan,
        places: Vec<OwnedSemaphorePermit>,
    ) -> Result<(), StoreError> {
        let plan = Arc::new(plan);
        let tournament = HostedTournament {
            id,
            plan: plan.clone(),
            store: self.store.clone(),
            config: self.config.clone(),
            host: self.host.clone(),
        };
        let last_block = self.store.read(move |store| store.last_block(id)).await?;
        // In this order, a leg that ends meanwhile is among the executor's live ones or in the store.
        let on_server = ServerExecutor::new(tournament, &self.accounts, last_block);
        let away = on_server.away.clone();
        // A match that the last server left in play must be finished here.
        let broker = self.broker.as_ref().filter(|_| self.host.legs_of(id).is_empty());
        let on_workers = broker.and_then(|broker| {
            WorkerExecutor::for_plan(&plan, broker, &self.store, self.config.limits.for_builds())
        });
        let store = self.store.clone();
        let open = move || Coordinator::open(id, plan.clone(), store.clone());
        let opening = tokio::task::spawn_blocking(open.clone());
        let coordinator = opening.await.map_err(std::io::Error::from)??;
        let running = Arc::new(Running {
            standings: coordinator.live_standings().into(),
            away,
            shown: Default::default(),
            stop: Stop::default(),
            has_ended: SetOnce::new(),
        });
        self.running.lock().insert(id, running.clone());
        info!(%id, "tournament running");
        std::thread::Builder::new().name("tournament".into()).spawn(move || {
            let run = |coordinator: Coordinator, executor: Box<dyn Executor>| {
                *running.standings.lock() = coordinator.live_standings();
                coordinator.run(executor, self.catalogue.models.clone(), &running.stop, |_| {})
            };
            let ran = match on_workers {
                Some(on_workers) => run(coordinator, Box::new(on_workers)).or_else(|error| {
                    warn!(%id, ?error, "the server plays a tournament that workers cannot");
                    run(open()?, Box::new(on_server))
                }),
                None => run(coordinator, Box::new(on_server)),
            };
            match ran {
                Ok((results, _)) => {
                    info!(%id, ending = ?results.standings.ending, "tournament stopped")
                }
                Err(error) => error!(%id, ?error, "a tournament waits for the server's next start"),
            }
            drop(places);
            self.running.lock().remove(&id);
            let _ = running.has_ended.set(());
        })?;
        Ok(())
    }

    fn running(&self, id: Uuid) -> Option<Arc<Running>> {
        self.running.lock().get(&id).cloned()
    }

    /// The results of any tournament, or of one that is unfinished, those so far.
    pub(crate) async fn results(
        &self,
        id: Uuid,
        reader: &MatchReader,
    ) -> Result<Arc<Results>, ApiError> {
        let Some(running) = self.running(id) else {
            return self.stored_results(id, reader).await;
        };
        let mut shown = running.shown.lock().await;
        let standings = running.standings.lock().clone();
        let blocks = standings.blocks_finished();
        let away = running.away.lock().clone();
        if let Some((time, then, results)) = &*shown
            && (*then == blocks && results.standings.waiting_for == away
                || time.elapsed() < FRESHNESS)
        {
            return Ok(results.clone());
        }
        let mut results = reader.spawn_blocking(move || standings.results()).await?;
        results.standings.waiting_for = away;
        let results = Arc::new(results);
        *shown = Some((Instant::now(), blocks, results.clone()));
        Ok(results)
    }

    async fn stored_results(
        &self,
        id: Uuid,
        reader: &MatchReader,
    ) -> Result<Arc<Results>, ApiError> {
        let stored = self.store.read(move |store| store.tournament::<Terms, Results>(id)).await?;
        let (terms, results) = stored.ok_or_else(|| ApiError::not_found("tournament"))?;
        let is_hosted = terms.is_hosted();
        let public =
            |results: Results| Arc::new(if is_hosted { results } else { results.published() });
        if let Some(results) = results {
            return Ok(public(results));
        }
        let mut last = self.last_unfinished.lock().await;
        if let Some((time, results)) = &*last
            && results.standings.tournament_id == id
            && time.elapsed() < UNFINISHED_FRESHNESS
        {
            return Ok(results.clone());
        }
        let store = self.store.clone();
        let registry = self.catalogue.registry.clone();
        let reading = reader.spawn_blocking(move || {
            let plan = Plan::of(terms, &registry).map_err(|why| {
                let message = format!("it is unfinished, and this server cannot read it: {why}");
                ApiError::new(StatusCode::CONFLICT, "not_running", message)
            })?;
            Ok::<_, ApiError>(results_so_far(id, plan.into(), store)?)
        });
        let results = public(reading.await??);
        *last = Some((Instant::now(), results.clone()));
        Ok(results)
    }

    pub(crate) fn is_running(&self, id: Uuid) -> bool {
        self.running(id).is_some()
    }

    /// Ends a tournament as if its time were up.
    pub(crate) async fn end(&self, id: Uuid) {
        if let Some(running) = self.running(id) {
            running.stop.call_time();
            running.has_ended.wait().await;
        }
    }

    /// Leaves every tournament unfinished, for the next server to take up.
    pub(crate) async fn interrupt_all(&self) {
        let all: Vec<_> = self.running.lock().values().cloned().collect();
        all.iter().for_each(|running| running.stop.interrupt());
        for running in all {
            running.has_ended.wait().await;
        }
    }
}
