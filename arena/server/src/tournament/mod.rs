//! Hosted tournaments, from start to end and across restarts.

mod block;
mod director;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arena_runtime::store::{StoreError, StoredTournament};
use arena_runtime::tournament::{Agenda, Ending, Plan, Results};
use axum::http::StatusCode;
use tokio::sync::SetOnce;
use tokio::time::Instant;
use tracing::{error, info};
use uuid::Uuid;

use crate::reading::aside;
use crate::web::ApiError;
use crate::{Arena, lock};
use director::Director;

const MAX_RUNNING: usize = 16;
/// Live standings are fitted no more often than this.
const FRESHNESS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Tournaments(Mutex<HashMap<Uuid, Arc<Running>>>);

struct Running {
    id: Uuid,
    plan: Arc<Plan>,
    agenda: Mutex<Agenda>,
    blocks_finished: AtomicU64,
    /// The latest standings, with the blocks that were finished then.
    shown: tokio::sync::Mutex<Option<(Instant, u64, Arc<Results>)>>,
    is_called_off: SetOnce<()>,
    has_ended: SetOnce<()>,
}

pub(crate) async fn start(arena: &Arena, plan: Plan) -> Result<Uuid, ApiError> {
    if lock(&arena.tournaments.0).len() >= MAX_RUNNING {
        let message = format!("at most {MAX_RUNNING} tournaments run at once");
        return Err(ApiError::new(StatusCode::CONFLICT, "too_many_tournaments", message));
    }
    let (id, terms, arena) = (Uuid::now_v7(), plan.terms.clone(), arena.clone());
    // In a task, so that it is played once stored even if the client has gone.
    let begun = tokio::spawn(async move {
        arena.db.write(move |db| terms.store(db, id)).await.map(|()| direct(&arena, id, plan))
    });
    begun.await.map_err(|_| arena_runtime::play::Unrecorded)??;
    Ok(id)
}

/// Takes up every tournament that was running when the last server stopped. Their matches must have
/// been taken up already.
pub(crate) async fn resume_all(arena: &Arena) -> Result<(), StoreError> {
    for (id, terms) in arena.db.read(|store| store.running_tournaments()).await? {
        match Plan::of(terms, &arena.registry) {
            Ok(plan) => direct(arena, id, plan),
            Err(why) => {
                error!(%id, %why, "a tournament cannot go on; end it to unseal its matches")
            }
        }
    }
    Ok(())
}

fn direct(arena: &Arena, id: Uuid, plan: Plan) {
    let plan = Arc::new(plan);
    let running = Arc::new(Running {
        id,
        agenda: Mutex::new(Agenda::new(plan.clone())),
        plan,
        blocks_finished: 0.into(),
        shown: Default::default(),
        is_called_off: SetOnce::new(),
        has_ended: SetOnce::new(),
    });
    lock(&arena.tournaments.0).insert(id, running.clone());
    let (director, arena) = (Director::new(arena, running.clone()), arena.clone());
    info!(%id, "tournament running");
    tokio::spawn(async move {
        let ended = async {
            let agenda = running.clone();
            let ending = director.run().await?;
            let results = tokio::task::spawn_blocking(move || agenda.results(ending)).await;
            let results = results.map_err(std::io::Error::from)?;
            arena.db.write(move |db| results.store(db)).await.map_err(std::io::Error::other)?;
            Ok::<_, StoreError>(ending)
        };
        match ended.await {
            Ok(ending) => info!(%id, ?ending, "tournament ended"),
            Err(error) => error!(%id, %error, "a tournament waits for the server's next start"),
        }
        lock(&arena.tournaments.0).remove(&id);
        let _ = running.has_ended.set(());
    });
}

impl Running {
    fn results(&self, ending: Ending) -> Results {
        let agenda = lock(&self.agenda).clone();
        agenda.results(self.id, ending)
    }
}

fn running(arena: &Arena, id: Uuid) -> Option<Arc<Running>> {
    lock(&arena.tournaments.0).get(&id).cloned()
}

/// Of any tournament that is running here or has ended.
pub(crate) async fn results(arena: &Arena, id: Uuid) -> Result<Arc<Results>, ApiError> {
    let Some(running) = running(arena, id) else {
        let stored = arena.db.read(move |store| store.tournament(id)).await?;
        let message =
            "it is unfinished, and this server is not playing it; see `arena tournament --show`";
        let StoredTournament { terms, results } =
            stored.ok_or_else(|| ApiError::not_found("tournament"))?;
        let results =
            results.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "not_running", message))?;
        return Ok(Arc::new(if terms.is_hosted() { results } else { results.published() }));
    };
    let (mut shown, blocks) =
        (running.shown.lock().await, running.blocks_finished.load(Ordering::Relaxed));
    if let Some((_, _, results)) =
        shown.as_ref().filter(|(time, then, _)| *then == blocks || time.elapsed() < FRESHNESS)
    {
        return Ok(results.clone());
    }
    let fitted = running.clone();
    let results = Arc::new(aside(arena, move || fitted.results(Ending::Unfinished)).await?);
    *shown = Some((Instant::now(), blocks, results.clone()));
    Ok(results)
}

/// Ends it as if its time were up. One that an upgrade has stranded ends without standings, which
/// unseals its matches.
pub(crate) async fn end(arena: &Arena, id: Uuid) -> Result<(), ApiError> {
    if let Some(running) = running(arena, id) {
        let _ = running.is_called_off.set(());
        running.has_ended.wait().await;
    } else if let Some(StoredTournament { terms, results: None }) =
        arena.db.read(move |store| store.tournament(id)).await?
        && terms.is_hosted()
        && let Err(why) = Plan::of(terms.clone(), &arena.registry)
    {
        arena.db.write(move |db| Results::abandoned(id, &terms, why).store(db)).await?;
    }
    Ok(())
}
