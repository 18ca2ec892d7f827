//! Each match or build with entrants' code has a processor to itself, so that no other can slow it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

pub(crate) struct Cores {
    count: usize,
    free: Mutex<Vec<usize>>,
    /// It has a permit for each free core, and gives them out in the order of asking.
    permits: Semaphore,
    /// How many requests have a core or wait for one.
    requests: AtomicUsize,
    /// A challenge takes one of these for each block, which leaves half of the cores to the others.
    pub(crate) for_challenges: Semaphore,
}

impl Cores {
    pub(super) fn new(cores: Vec<usize>) -> Self {
        Self {
            count: cores.len(),
            permits: Semaphore::new(cores.len()),
            for_challenges: Semaphore::new(cores.len().div_ceil(2)),
            free: cores.into(),
            requests: 0.into(),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Whether a new request would not have to wait.
    pub(crate) fn has_spare(&self) -> bool {
        self.requests.load(Ordering::Relaxed) < self.count
    }

    pub(crate) fn request(self: &Arc<Self>) -> CoreRequest {
        self.requests.fetch_add(1, Ordering::Relaxed);
        CoreRequest { cores: self.clone(), core: None }
    }
}

/// Dropping it gives the core back.
pub(crate) struct CoreRequest {
    cores: Arc<Cores>,
    core: Option<usize>,
}

impl CoreRequest {
    /// Waits for a core, and returns its number.
    pub(crate) async fn granted(&mut self) -> usize {
        if self.core.is_none() {
            self.cores.permits.acquire().await.expect("it is never closed").forget();
            self.core = self.cores.free.lock().pop();
        }
        self.core.expect("there is a free core for each permit")
    }
}

impl Drop for CoreRequest {
    fn drop(&mut self) {
        if let Some(core) = self.core {
            self.cores.free.lock().push(core);
            self.cores.permits.add_permits(1);
        }
        self.cores.requests.fetch_sub(1, Ordering::Relaxed);
    }
}
