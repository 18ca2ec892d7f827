//! Language models as agents, for any game.

mod agent;
mod budget;
mod caller;
mod model;
mod notation;
mod prompt;
mod wire;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use arena_core::Registry;
use tokio::sync::Semaphore;

pub(crate) use agent::ModelAgent;
pub use budget::{Budget, Spend};
pub use model::{Model, ModelSettings};
pub use wire::Completion;

use crate::lock;

pub const DEFAULT_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Where replies are kept, so that a match that is played again does not pay for them again.
pub trait Archive: Send + Sync {
    /// A reply of an earlier run. Each is handed out once.
    fn take(&self, key: &str) -> Option<Completion>;

    fn keep(&self, key: &str, completion: &Completion, spend: Spend) -> Result<(), String>;
}

/// What all the model agents of a process share. Clones share the limits and the count.
#[derive(Clone)]
pub struct Models {
    registry: Registry,
    concurrency: NonZeroUsize,
    /// The calls in flight, by provider.
    lines: Arc<Mutex<HashMap<&'static str, Arc<Semaphore>>>>,
    spent: Arc<Mutex<Spend>>,
    pub budget: Option<Budget>,
    pub archive: Option<Arc<dyn Archive>>,
    /// Whether the house bot answers in the models' place, to count what they would be sent.
    pub is_dry_run: bool,
    /// Whether the providers are known to exist, so that even a first failure to connect is an outage.
    pub are_known: bool,
}

impl Models {
    pub fn new(registry: Registry, concurrency: NonZeroUsize) -> Self {
        let (lines, spent) = Default::default();
        Self {
            registry,
            concurrency,
            lines,
            spent,
            budget: None,
            archive: None,
            is_dry_run: false,
            are_known: false,
        }
    }

    pub fn spent(&self) -> Spend {
        *lock(&self.spent)
    }

    pub fn charge(&self, spend: Spend) {
        *lock(&self.spent) += spend;
    }

    fn is_out_of_budget(&self) -> bool {
        self.budget.is_some_and(|budget| budget.is_used(Spend::default(), self.spent()))
    }

    fn line_to(&self, provider: &'static str) -> Arc<Semaphore> {
        let new = || Arc::new(Semaphore::new(self.concurrency.get().min(Semaphore::MAX_PERMITS)));
        lock(&self.lines).entry(provider).or_insert_with(new).clone()
    }

    /// Asks `model` for one word, and says why it can never play if that is so. An outage passes.
    pub async fn try_out(&self, model: &Model) -> Result<(), String> {
        caller::Caller::new(model.clone(), Self { are_known: false, ..self.clone() })?
            .try_out()
            .await
    }
}
