//! Hosted tournaments that workers on NATS play.

use std::io;

use arena_nats::{Broker, DEFAULT_LEASE, Dispatcher, HandIn};
use arena_store::{SharedStore, Store, StoreError};
use arena_submissions::BuildLimits;
use arena_tournament::{Assignment, Executor, Plan, Tasks};

pub(super) struct WorkerExecutor {
    broker: Broker,
    store: SharedStore,
    limits: BuildLimits,
}

impl WorkerExecutor {
    /// Returns `None` unless the entrants are hand-ins, and perhaps built-in bots. Others need the server.
    pub(super) fn for_plan(
        plan: &Plan,
        broker: &Broker,
        store: &SharedStore,
        limits: BuildLimits,
    ) -> Option<Self> {
        let registered = || plan.terms.agents.iter().filter(|agent| agent.remote_name().is_some());
        let can_travel =
            registered().next().is_some() && registered().all(|agent| agent.submission.is_some());
        // A challenge is short, and its author is waiting for it.
        (can_travel && plan.terms.challenged_by.is_none()).then(|| Self {
            broker: broker.clone(),
            store: store.clone(),
            limits,
        })
    }
}

fn hand_in(
    store: &Store,
    plan: &Plan,
    entrant: usize,
    limits: BuildLimits,
) -> Result<Option<HandIn>, StoreError> {
    let agent = &plan.terms.agents[entrant];
    let Some((id, number)) = agent.agent_id.zip(agent.submission) else { return Ok(None) };
    let game = store.version(id, number)?.and_then(|row| row.games.into_iter().next());
    let found =
        store.source(id, number)?.zip(game).map(|(source, game)| HandIn { source, limits, game });
    Ok(Some(found.ok_or_else(|| io::Error::other(format!("{} has been removed", agent.name())))?))
}

impl Executor for WorkerExecutor {
    fn capacity(&self, _: &Plan) -> usize {
        Dispatcher::CAPACITY
    }

    fn run(self: Box<Self>, assignment: Assignment<'_>, tasks: Tasks) -> io::Result<()> {
        let Assignment { id, plan, .. } = assignment;
        let dispatcher = Dispatcher {
            broker: self.broker,
            lease: DEFAULT_LEASE,
            // Another worker may still be building the entries.
            patience: Some(self.limits.time),
            tell: &|news| tracing::warn!(%id, news, "from the workers"),
            hand_in_of: &|entrant| {
                self.store
                    .read_now(|store| hand_in(store, plan, entrant, self.limits))
                    .map_err(io::Error::other)
            },
        };
        Box::new(dispatcher).run(assignment, tasks)
    }
}
