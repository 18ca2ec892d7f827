//! The server's tables. One thread writes, and many writes share a commit and its sync. A few
//! connections read.

pub(crate) mod agents;
pub(crate) mod ladder;
pub(crate) mod ledger;
pub(crate) mod matches;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use arena_runtime::play::Unrecorded;
use arena_runtime::store::{Store, StoreError};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, mpsc, oneshot};
use uuid::Uuid;

use crate::lock;

const READERS: usize = 4;
/// Connections beyond those, so that [`Db::read_now`] waits for no long read.
const SPARE_READERS: usize = 4;
const MAX_WRITES_PER_COMMIT: usize = 512;
const CHECKPOINT_PAUSE: Duration = Duration::from_millis(250);
/// Under steady writes only a checkpoint by the writer lets the log start over.
const MAX_WAL_PAGES: u32 = 16_384;
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

type Result<T, E = StoreError> = std::result::Result<T, E>;
/// Makes its changes, and returns what is to be done once they are committed.
type Write = Box<dyn FnOnce(&Connection) -> Result<Box<dyn FnOnce()>> + Send>;

#[derive(Clone)]
pub(crate) struct Db {
    writes: mpsc::UnboundedSender<Write>,
    writer: Arc<Writer>,
    readers: Arc<Readers>,
    free_readers: Arc<Semaphore>,
}

/// What the writing thread shares with the rest.
#[derive(Default)]
struct Writer {
    is_closing: AtomicBool,
    /// How the thread ended. It stays empty if the thread panics.
    ending: OnceLock<Result<(), String>>,
}

impl Db {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let open = || -> Result<Store> {
            let store = Store::open(folder)?;
            store.connection().set_prepared_statement_cache_capacity(64);
            Ok(store)
        };
        let writing = open()?;
        writing.connection().pragma_update(None, "wal_autocheckpoint", MAX_WAL_PAGES)?;
        let (put_back, idle) = channel();
        for _ in 0..READERS + SPARE_READERS {
            drop(put_back.send(open()?));
        }
        let (committed, commits) = sync_channel(1);
        let checkpointing = open()?;
        let checkpointer = std::thread::Builder::new()
            .name("checkpoints".into())
            .spawn(move || checkpoint_all(checkpointing.connection(), commits))?;
        let (writes, mut queue) = mpsc::unbounded_channel();
        let writer = Arc::new(Writer::default());
        let shared = writer.clone();
        std::thread::Builder::new().name("store".into()).spawn(move || {
            let db = writing.connection();
            let ending = commit_all(db, &mut queue, committed, &shared.is_closing).and_then(|()| {
                // Only one checkpoint can run at a time.
                let _ = checkpointer.join();
                Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
            });
            shared.ending.get_or_init(|| ending.map_err(|error| error.to_string()));
        })?;
        let readers = Arc::new(Readers { idle: Mutex::new(idle), put_back });
        Ok(Self { writes, writer, readers, free_readers: Semaphore::new(READERS).into() })
    }

    /// Queues `write` at once, whether or not the future is awaited; that completes on its commit.
    /// An error in any write stops the server, so a refusal is a value, decided before any change.
    pub(crate) fn write<T: Send + 'static, W: FnOnce(&Connection) -> Result<T> + Send + 'static>(
        &self,
        write: W,
    ) -> impl Future<Output = Result<T, Unrecorded>> + use<T, W> {
        let (reply, committed) = oneshot::channel();
        let _ = self.writes.send(Box::new(|db| {
            let value = write(db)?;
            Ok(Box::new(|| drop(reply.send(value))))
        }));
        async { committed.await.map_err(|_| Unrecorded) }
    }

    /// Runs `read` on a thread where it may take its time, against one moment of the store.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.free_readers.clone().acquire_owned().await.expect("it is never closed");
        let readers = self.readers.clone();
        let reading = tokio::task::spawn_blocking(move || (readers.read(read), permit).0);
        reading.await.map_err(std::io::Error::from)?
    }

    /// As [`Db::read`] but on this thread, for a read that is brief.
    pub(crate) fn read_now<T>(&self, read: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        self.readers.read(read)
    }

    /// Completes when the store can no longer be written.
    pub(crate) async fn closed(&self) {
        self.writes.closed().await;
    }

    /// Commits the writes that wait, refuses later ones, and leaves everything in `arena.db` itself.
    /// The error is why the store could not be written, now or before.
    pub(crate) async fn close(&self) -> Result<(), String> {
        let writer = self.writer.clone();
        drop(self.write(move |_| {
            writer.is_closing.store(true, Ordering::Relaxed);
            Ok(())
        }));
        self.closed().await;
        self.writer.ending.get().cloned().unwrap_or(Err("its thread has ended".into()))
    }
}

struct Readers {
    idle: Mutex<Receiver<Store>>,
    put_back: Sender<Store>,
}

impl Readers {
    fn read<T>(&self, read: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let store = lock(&self.idle).recv().expect("the sender is here too");
        // A read may run a game's code, whose panic must not cost the connection.
        let value = catch_unwind(AssertUnwindSafe(|| {
            let _moment = store.connection().unchecked_transaction()?;
            read(&store)
        }));
        drop(self.put_back.send(store));
        value.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

fn commit_all(
    db: &Connection,
    queue: &mut mpsc::UnboundedReceiver<Write>,
    committed: SyncSender<()>,
    is_closing: &AtomicBool,
) -> Result<()> {
    let mut writes = Vec::new();
    while !is_closing.load(Ordering::Relaxed)
        && queue.blocking_recv_many(&mut writes, MAX_WRITES_PER_COMMIT) > 0
    {
        let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
        let replies = writes.drain(..).map(|write| write(db)).collect::<Result<Vec<_>>>()?;
        transaction.commit()?;
        replies.into_iter().for_each(|reply| reply());
        let _ = committed.try_send(());
    }
    Ok(())
}

/// A checkpoint waits for the disk, and on the writer's thread every match would wait with it.
fn checkpoint_all(db: &Connection, commits: Receiver<()>) {
    for () in commits {
        std::thread::sleep(CHECKPOINT_PAUSE);
        // What fails here is left to the writer's own checkpoint.
        let _ = db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
    }
}

/// Statements, prepared once.
trait Sql {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize>;

    fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>;

    /// The first column of the first row.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.rows::<(T,)>(sql, params)?.into_iter().next().map(|(value,)| value))
    }
}

impl Sql for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        let mut statement = self.prepare_cached(sql)?;
        Ok(statement.query_map(params, |row| T::try_from(row))?.collect::<Result<_, _>>()?)
    }
}

/// A column of JSON.
struct AsJson<T>(T);

impl<T: Serialize> ToSql for AsJson<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(arena_runtime::json(&self.0).into())
    }
}

impl<T: DeserializeOwned> FromSql for AsJson<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A column of UUIDs as text.
#[derive(Clone, Copy)]
struct Id(Uuid);

impl ToSql for Id {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.0.to_string().into())
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

fn now_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

fn time_at(ms: i64) -> String {
    crate::rfc3339(SystemTime::UNIX_EPOCH + Duration::from_millis(ms.max(0) as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reads_that_panic_leave_the_store_readable() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::open(folder.path()).unwrap();
        for _ in 0..=READERS + SPARE_READERS {
            assert!(db.read::<()>(|_| panic!("a game's bug")).await.is_err());
        }
        assert!(db.read(|store| store.tournaments(1)).await.unwrap().is_empty());
    }
}
