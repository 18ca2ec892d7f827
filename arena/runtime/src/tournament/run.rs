//! Playing a plan: a crew takes blocks in turn, and one thread stores and tallies them.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Instant;

use tokio::sync::mpsc::unbounded_channel;
use uuid::Uuid;

use super::coordinator::Coordinator;
use super::{Crew, Ending, Plan, Progress, Results, RunError, Shift, Stop};
use crate::llm::Models;
use crate::play::MatchError;
use crate::store::{Replies, Store, StoreError};

/// Plays what is unplayed of tournament `id`. The standings do not depend on the crew,
/// or on how often it was resumed. If a model cut it short, the reason comes with them.
pub fn run(
    id: Uuid,
    plan: &Arc<Plan>,
    crew: Box<dyn Crew + '_>,
    mut models: Models,
    store: &mut Store,
    stop: &Stop,
    progress: impl FnMut(Progress<'_>),
) -> Result<(Results, Option<MatchError>), RunError> {
    plan.terms.store(store.connection(), id)?;
    let (replies, spent) = Replies::open(store.reopen()?, id)?;
    (models.budget, models.archive) = (plan.terms.budget, Some(Arc::new(replies) as _));
    models.charge(spent);

    let ((tasks, queue), (reports, news)) = (unbounded_channel(), channel());
    let (shift, room) = (Shift { id, plan, models, stop, reports }, crew.room());
    let deadline = plan.terms.until.map(|until| Instant::now() + until.time_left());
    let mut coordinator = Coordinator::new(id, plan, store)?;
    let ending = std::thread::scope(|scope| {
        let working =
            std::thread::Builder::new().spawn_scoped(scope, || crew.work(shift, queue))?;
        let ending = coordinator.direct((stop, deadline), room, tasks, news, progress);
        let ending = ending.inspect_err(|_| stop.stop());
        working.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        ending
    })?;

    let (results, suspension) = coordinator.conclude(ending);
    if ending.is_final() {
        results.store(store.connection())?;
    }
    Ok((results, suspension))
}

/// The results of an unfinished tournament, from the matches that it has stored.
pub fn results_so_far(
    id: Uuid,
    plan: &Arc<Plan>,
    store: &mut Store,
) -> Result<Results, StoreError> {
    let mut coordinator = Coordinator::new(id, plan, store)?;
    coordinator.count_stored_blocks()?;
    Ok(coordinator.conclude(Ending::Unfinished).0)
}
