//! The store for many threads at once. One thread writes, and many writes share a commit and its sync.
//! A few connections read.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc, oneshot};

use crate::error::Result;
use crate::{Store, StoreError};

/// How many reads that may take their time run at once.
const READERS: usize = 4;
const MAX_WRITES_PER_COMMIT: usize = 512;
/// After a commit of this many writes the next waits for [`GATHERING`], so that more share its sync.
const BUSY_WRITES: usize = 8;
const GATHERING: Duration = Duration::from_millis(1);
const CHECKPOINT_PAUSE: Duration = Duration::from_millis(250);
/// Under steady writes only a checkpoint by the writer lets the log start over.
const MAX_WAL_PAGES: u32 = 16_384;

/// Makes its changes, and returns what is to be done once they are committed.
type Write = Box<dyn FnOnce(&Store) -> Result<Box<dyn FnOnce()>> + Send>;

enum Order {
    Write(Write),
    /// The writes before this one are committed, and later ones are refused.
    Close,
}

/// Clones are cheap. Dropping the last one waits for the writes that are queued.
#[derive(Clone)]
pub struct SharedStore(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    orders: mpsc::UnboundedSender<Order>,
    writer: Option<JoinHandle<()>>,
    /// How the writer's thread ended.
    ending: Arc<OnceLock<Result<(), String>>>,
    idle_readers: Mutex<Vec<Store>>,
    slow_reads: Arc<Semaphore>,
}

impl SharedStore {
    pub fn open(folder: &Path) -> Result<Self> {
        let writing = Store::open(folder)?;
        writing.db.pragma_update(None, "wal_autocheckpoint", MAX_WAL_PAGES)?;
        let (committed, commits) = sync_channel(1);
        let checkpointing = Store::open(folder)?;
        let checkpointer = std::thread::Builder::new()
            .name("checkpoints".into())
            .spawn(move || checkpoint_all(&checkpointing, &commits))?;
        let (orders, mut queue) = mpsc::unbounded_channel();
        let ending = Arc::new(OnceLock::new());
        let shared_ending = ending.clone();
        let writer = std::thread::Builder::new().name("store".into()).spawn(move || {
            let written = catch_unwind(AssertUnwindSafe(|| {
                commit_all(&writing, &mut queue, committed)?;
                // Only one checkpoint can run at a time.
                checkpointer.thread().unpark();
                let _ = checkpointer.join();
                // Another process may be reading, and is not waited for.
                writing.db.busy_timeout(CHECKPOINT_PAUSE)?;
                Ok(writing.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
            }));
            let written = written.map(|written: Result<()>| written.map_err(|it| it.to_string()));
            shared_ending.get_or_init(|| written.unwrap_or(Err("its thread has panicked".into())));
        })?;
        Ok(Self(Arc::new(Shared {
            folder: folder.into(),
            orders,
            writer: Some(writer),
            ending,
            idle_readers: Mutex::default(),
            slow_reads: Semaphore::new(READERS).into(),
        })))
    }

    /// Queues `write` at once, whether or not the future is awaited; that completes on its commit.
    /// An error in any write closes the store, so a refusal is a value, decided before any change.
    pub fn write<T: Send + 'static, W: FnOnce(&Store) -> Result<T> + Send + 'static>(
        &self,
        write: W,
    ) -> impl Future<Output = Result<T>> + use<T, W> {
        let (reply, committed) = oneshot::channel();
        self.queue(write, |value| drop(reply.send(value)));
        async { committed.await.map_err(|_| StoreError::Unwritable("the store is closed".into())) }
    }

    /// As [`SharedStore::write`], but this thread waits for the commit.
    pub fn write_now<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, committed) = sync_channel(1);
        self.queue(write, move |value| drop(reply.send(value)));
        committed.recv().map_err(|_| {
            let why = self.0.ending.wait().clone().err();
            StoreError::Unwritable(why.unwrap_or("the store is closed".into()))
        })
    }

    fn queue<T: 'static>(
        &self,
        write: impl FnOnce(&Store) -> Result<T> + Send + 'static,
        on_commit: impl FnOnce(T) + Send + 'static,
    ) {
        // If the writer has gone, `on_commit` is dropped, which tells whoever waits.
        let _ = self.0.orders.send(Order::Write(Box::new(|store| {
            let value = write(store)?;
            Ok(Box::new(|| on_commit(value)))
        })));
    }

    /// Runs `read` on a thread where it may take its time, against one moment of the store.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.0.slow_reads.clone().acquire_owned().await.expect("it is never closed");
        let store = self.clone();
        let reading = tokio::task::spawn_blocking(move || (store.read_now(read), permit).0);
        reading.await.map_err(std::io::Error::from)?
    }

    /// As [`SharedStore::read`] but on this thread, for a read that is brief.
    pub fn read_now<T>(&self, read: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let idle = self.0.idle_readers.lock().pop();
        let store = idle.map_or_else(|| Store::open(&self.0.folder), Ok)?;
        let moment = store.db.unchecked_transaction()?;
        let value = read(&store);
        drop(moment);
        self.0.idle_readers.lock().push(store);
        value
    }

    /// Completes when the store can no longer be written.
    pub async fn closed(&self) {
        self.0.orders.closed().await;
    }

    /// Commits the writes that wait, refuses later ones, and leaves everything in `arena.db` itself.
    /// The error is why the store could not be written, now or before.
    pub async fn close(&self) -> Result<(), String> {
        let _ = self.0.orders.send(Order::Close);
        self.closed().await;
        self.0.ending.wait().clone()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let _ = self.orders.send(Order::Close);
        // A queued write may hold the last clone, and then this is the writer's own thread.
        let is_other =
            |writer: &JoinHandle<()>| writer.thread().id() != std::thread::current().id();
        drop(self.writer.take().filter(is_other).map(JoinHandle::join));
    }
}

fn commit_all(
    store: &Store,
    queue: &mut mpsc::UnboundedReceiver<Order>,
    committed: SyncSender<()>,
) -> Result<()> {
    let mut orders = Vec::new();
    let mut is_open = true;
    while is_open && queue.blocking_recv_many(&mut orders, MAX_WRITES_PER_COMMIT) > 0 {
        let replies = store.transaction(|store| {
            let mut replies = Vec::new();
            for order in orders.drain(..) {
                match order {
                    Order::Write(write) => replies.push(write(store)?),
                    Order::Close => is_open = false,
                }
            }
            Ok(replies)
        })?;
        let is_busy = replies.len() >= BUSY_WRITES;
        replies.into_iter().for_each(|reply| reply());
        let _ = committed.try_send(());
        if is_busy {
            std::thread::sleep(GATHERING);
        }
    }
    Ok(())
}

/// A checkpoint waits for the disk, and on the writer's thread every match would wait with it.
fn checkpoint_all(store: &Store, commits: &Receiver<()>) {
    while commits.recv().is_ok() {
        std::thread::park_timeout(CHECKPOINT_PAUSE);
        // The writer wakes this thread when it ends. There may be one last commit to hear of.
        if (0..2).any(|_| commits.try_recv() == Err(TryRecvError::Disconnected)) {
            return;
        }
        // What fails here is left to the writer's own checkpoint.
        let _ = store.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reads_that_panic_leave_the_store_readable() {
        let folder = tempfile::tempdir().unwrap();
        let store = SharedStore::open(folder.path()).unwrap();
        for _ in 0..=2 * READERS {
            assert!(store.read::<()>(|_| panic!("a game's bug")).await.is_err());
        }
        assert!(store.read(|store| store.summaries(None, 1)).await.unwrap().is_empty());
    }

    #[test]
    fn a_write_that_fails_closes_the_store_and_says_why() {
        let folder = tempfile::tempdir().unwrap();
        let store = SharedStore::open(folder.path()).unwrap();
        let failed = store.write_now::<()>(|_| Err(StoreError::Sqlite("the disk is full".into())));
        let later = store.write_now(|_| Ok(()));
        for error in [failed.unwrap_err(), later.unwrap_err()] {
            assert_eq!(error.to_string(), "the disk is full");
        }
    }
}
