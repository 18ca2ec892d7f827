//! Opening and copying the store.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use crate::error::Result;
use crate::{folder, formats};

/// How long a write waits for that of another process.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// One connection to the store.
pub struct Store {
    pub(crate) db: Connection,
    pub(crate) folder: PathBuf,
}

impl Store {
    /// Opens `arena.db` in `folder`, making both if need be. A newer or foreign one is left untouched.
    pub fn open(folder: &Path) -> Result<Self> {
        folder::make_private(folder)?;
        // Two commands that start together must not both run the same migration.
        let lock = File::create(folder.join(folder::MIGRATION_LOCK))?;
        lock.lock()?;
        let mut db = Connection::open(folder.join(folder::DATABASE))?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        let format = formats::format_of(&db)?;
        if format == 0 {
            // Only a store that has this from its start can give space back while it is in use.
            db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
        }
        // A commit is on the disk before anyone is told of it. macOS needs `fullfsync` for that.
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON",
        )?;
        formats::migrate(&mut db, format, folder)?;
        db.set_prepared_statement_cache_capacity(64);
        Ok(Self { db, folder: folder.into() })
    }

    /// Copies one moment of the store in `folder` to the empty file `copy`, while others go on writing.
    /// The store is not migrated, so this can come before an upgrade.
    pub fn back_up(folder: &Path, copy: &Path) -> Result<()> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
        let db = Connection::open_with_flags(folder.join(folder::DATABASE), flags)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        let copy = std::path::absolute(copy)?;
        db.execute("VACUUM INTO CAST(? AS TEXT)", [copy.as_os_str().as_encoded_bytes()])?;
        Ok(File::open(copy)?.sync_all()?)
    }

    /// Commits all of `write` at once, or none of it.
    pub fn transaction<T>(&self, write: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let value = write(self)?;
        transaction.commit()?;
        Ok(value)
    }
}
