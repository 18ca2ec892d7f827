//! What all the models of a process share: limits, spending and stored replies.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use arena_engine::Registry;
use arena_referee::Spend;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::{Budget, Completion};

pub const DEFAULT_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Where replies are kept, so that a match that is played again does not pay for them again.
pub trait ReplyArchive: Send + Sync {
    /// A reply of an earlier run. Each is handed out once.
    fn take(&self, key: &str) -> Option<Completion>;

    fn keep(&self, key: &str, completion: &Completion, spend: Spend) -> Result<(), String>;
}

/// What all the model agents of a process share. Clones share the limits and the count.
#[derive(Clone)]
pub struct Models {
    pub(super) registry: Registry,
    concurrency: NonZeroUsize,
    /// The calls in flight, by provider.
    lines: Arc<Mutex<HashMap<&'static str, Arc<Semaphore>>>>,
    spent: Arc<Mutex<Spend>>,
    pub budget: Option<Budget>,
    pub archive: Option<Arc<dyn ReplyArchive>>,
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
        *self.spent.lock()
    }

    pub fn charge(&self, spend: Spend) {
        *self.spent.lock() += spend;
    }

    pub(super) fn is_out_of_budget(&self) -> bool {
        self.budget.is_some_and(|budget| budget.is_used(Spend::default(), self.spent()))
    }

    pub(super) fn line_to(&self, provider: &'static str) -> Arc<Semaphore> {
        let new = || Arc::new(Semaphore::new(self.concurrency.get().min(Semaphore::MAX_PERMITS)));
        self.lines.lock().entry(provider).or_insert_with(new).clone()
    }
}
