//! Starting, following and ending hosted tournaments, across restarts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arena_store::{SharedStore, StoreError};
use arena_tournament::{Coordinator, LiveStandings, Plan, Results, Stop, Terms};
use axum::http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SetOnce};
use tokio::time::Instant;
use tracing::{error, info};
use uuid::Uuid;

use super::block::HostedTournament;
use super::executor::ServerExecutor;
use crate::error::unless_damaged;
use crate::hosting::Host;
use crate::{Accounts, ApiError, Catalogue, Config, MatchReader};

const MAX_RUNNING: usize = 16;
/// Live standings are fitted no more often than this.
const FRESHNESS: Duration = Duration::from_secs(1);

pub(crate) struct Tournaments {
    store: SharedStore,
    config: Arc<Config>,
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    host: Arc<Host>,
    running: Mutex<HashMap<Uuid, Arc<Running>>>,
    /// A tournament takes a place before it is stored, so requests that come together cannot pass the limit.
    places: Arc<Semaphore>,
}

struct Running {
    standings: LiveStandings,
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
    ) -> Self {
        let places = Semaphore::new(MAX_RUNNING).into();
        Self { store, config, catalogue, accounts, host, running: Mutex::default(), places }
    }

    pub(crate) async fn start(self: Arc<Self>, plan: Plan) -> Result<Uuid, ApiError> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| {
            let message = format!("at most {MAX_RUNNING} tournaments run at once");
            ApiError::new(StatusCode::CONFLICT, "too_many_tournaments", message)
        })?;
        let id = Uuid::now_v7();
        // A task plays it once it is stored, even if the client has gone.
        let begun = tokio::spawn(async move {
            let terms = plan.terms.clone();
            self.store.write(move |store| store.set_terms(id, &terms)).await?;
            self.launch(id, plan, Some(place)).await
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
                    let place = self.places.clone().try_acquire_owned().ok();
                    match self.clone().launch(id, plan, place).await {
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
        place: Option<OwnedSemaphorePermit>,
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
        let executor = Box::new(ServerExecutor::new(tournament, &self.accounts, last_block));
        let store = self.store.clone();
        let opening = tokio::task::spawn_blocking(move || Coordinator::open(id, plan, store));
        let coordinator = opening.await.map_err(std::io::Error::from)??;
        let running = Arc::new(Running {
            standings: coordinator.live_standings(),
            shown: Default::default(),
            stop: Stop::default(),
            has_ended: SetOnce::new(),
        });
        self.running.lock().insert(id, running.clone());
        info!(%id, "tournament running");
        std::thread::Builder::new().name("tournament".into()).spawn(move || {
            match coordinator.run(executor, self.catalogue.models.clone(), &running.stop, |_| {}) {
                Ok((results, _)) => {
                    info!(%id, ending = ?results.standings.ending, "tournament stopped")
                }
                Err(error) => error!(%id, ?error, "a tournament waits for the server's next start"),
            }
            self.running.lock().remove(&id);
            drop(place);
            let _ = running.has_ended.set(());
        })?;
        Ok(())
    }

    fn running(&self, id: Uuid) -> Option<Arc<Running>> {
        self.running.lock().get(&id).cloned()
    }

    /// The results of any tournament that is running here or has ended.
    pub(crate) async fn results(
        &self,
        id: Uuid,
        reader: &MatchReader,
    ) -> Result<Arc<Results>, ApiError> {
        let Some(running) = self.running(id) else {
            return self.stored_results(id).await.map(Arc::new);
        };
        let mut shown = running.shown.lock().await;
        let blocks = running.standings.blocks_finished();
        if let Some((_, _, results)) =
            shown.as_ref().filter(|(time, then, _)| *then == blocks || time.elapsed() < FRESHNESS)
        {
            return Ok(results.clone());
        }
        let standings = running.standings.clone();
        let results = Arc::new(reader.spawn_blocking(move || standings.results()).await?);
        *shown = Some((Instant::now(), blocks, results.clone()));
        Ok(results)
    }

    async fn stored_results(&self, id: Uuid) -> Result<Results, ApiError> {
        let stored = self.store.read(move |store| store.tournament::<Terms, Results>(id)).await?;
        let (terms, results) = stored.ok_or_else(|| ApiError::not_found("tournament"))?;
        let message =
            "it is unfinished, and this server is not playing it; see `arena tournament --show`";
        let results =
            results.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "not_running", message))?;
        Ok(if terms.is_hosted() { results } else { results.published() })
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
