//! Matches and tournaments in SQLite.

pub mod folder;
mod formats;
mod replies;
mod tournaments;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use arena_core::Registry;
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::record::{Record, RecordError, Summary};
use crate::replay::{self, ReplayError};
use crate::{gzip, json};
pub(crate) use replies::Replies;
pub use tournaments::{StoredTournament, TournamentRow};

/// How long a write waits for that of another process.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Sqlite(String),
    #[error("it has format {0}, and this arena reads up to {max}; use a newer one", max = formats::LATEST)]
    TooNew(usize),
    #[error("a server of an earlier release is using it; stop that first")]
    OlderServer,
    #[error("its arena.db belongs to another program; choose another folder with --data")]
    Foreign,
    #[error("a stored match cannot be read")]
    Record(#[from] RecordError),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error.to_string())
    }
}

impl From<rusqlite_migration::Error> for StoreError {
    fn from(error: rusqlite_migration::Error) -> Self {
        Self::Sqlite(error.to_string())
    }
}

/// A match that is ready to be stored. Making one is the costly part, so any thread may do it.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    pub summary: Summary,
    /// Gzipped, or empty where the seed recreates it.
    #[serde(with = "hex")]
    record: Vec<u8>,
    /// Its tournament, block and leg.
    #[serde(skip)]
    origin: Option<(Uuid, u32, u32)>,
}

impl Packed {
    pub fn whole(record: &Record<impl Serialize>) -> Self {
        let packed = gzip::pack(&json(record));
        Self { record: packed, ..Self::summary_only(record.summary.clone()) }
    }

    pub(crate) fn summary_only(summary: Summary) -> Self {
        Self { summary, record: Vec::new(), origin: None }
    }

    pub fn in_tournament(self, tournament: Uuid, block: u32, leg: u32) -> Self {
        Self { origin: Some((tournament, block, leg)), ..self }
    }

    pub fn insert(&self, db: &Connection) -> Result<(), StoreError> {
        let Self { summary, record, origin } = self;
        let (id, tournament) =
            (summary.match_id.to_string(), origin.map(|origin| origin.0.to_string()));
        let (block, leg) = origin.map(|(_, block, leg)| (block, leg)).unzip();
        db.prepare_cached("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(params![
            id,
            summary.game,
            tournament,
            block,
            leg,
            json(summary),
            (!record.is_empty()).then_some(record)
        ])?;
        Ok(())
    }
}

pub enum Stored {
    Whole(Record),
    /// A match among built-in bots, which its seed recreates.
    SummaryOnly(Summary),
}

impl Stored {
    pub fn into_record(self, registry: &Registry) -> Result<Record, ReplayError> {
        match self {
            Self::Whole(record) => Ok(record),
            Self::SummaryOnly(summary) => replay::recreate(registry, summary),
        }
    }
}

pub struct Store(Connection, PathBuf);

impl Store {
    /// Opens `arena.db` in `folder`, making both if need be. A newer or foreign one is left untouched.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        folder::make_private(folder)?;
        // Two commands that start together must not both run the same migration.
        let lock = File::create(folder.join(folder::MIGRATION_LOCK))?;
        lock.lock()?;
        let mut db = Connection::open(folder.join(folder::DATABASE))?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        let format = formats::format_of(&db)?;
        // A commit is on the disk before anyone is told of it. macOS needs `fullfsync` for that.
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON",
        )?;
        formats::migrate(&mut db, format, folder)?;
        Ok(Self(db, folder.into()))
    }

    /// Copies one moment of the store in `folder` to the empty file `copy`, while others go on writing.
    /// The store is not migrated, so this can come before an upgrade.
    pub fn back_up(folder: &Path, copy: &Path) -> Result<(), StoreError> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
        let db = Connection::open_with_flags(folder.join(folder::DATABASE), flags)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        let copy = std::path::absolute(copy)?;
        db.execute("VACUUM INTO CAST(? AS TEXT)", [copy.as_os_str().as_encoded_bytes()])?;
        Ok(File::open(copy)?.sync_all()?)
    }

    /// Another connection, for another thread.
    pub(crate) fn reopen(&self) -> Result<Self, StoreError> {
        Self::open(&self.1)
    }

    /// For the server, which keeps its own tables.
    pub fn connection(&self) -> &Connection {
        &self.0
    }

    /// Stores all of `matches` in one commit, or none.
    pub fn save<'a>(
        &mut self,
        matches: impl IntoIterator<Item = &'a Packed>,
    ) -> Result<(), StoreError> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        matches.into_iter().try_for_each(|packed| packed.insert(&transaction))?;
        Ok(transaction.commit()?)
    }

    pub fn load(&self, id: Uuid) -> Result<Option<Stored>, StoreError> {
        let sql = "SELECT summary, record FROM matches WHERE id = ?";
        let row = self
            .0
            .query_row(sql, [id.to_string()], |row| <(String, Option<Vec<u8>>)>::try_from(row));
        Ok(Some(match row.optional()? {
            None => return Ok(None),
            Some((summary, None)) => Stored::SummaryOnly(parse(&summary)?),
            Some((_, Some(packed))) => Stored::Whole(Record::from_json(&gzip::unpack(&packed)?)?),
        }))
    }

    /// The latest matches, newest first: of one tournament, or of all.
    pub fn matches(
        &self,
        tournament: Option<Uuid>,
        limit: u32,
    ) -> Result<Vec<Summary>, StoreError> {
        let sql = "SELECT summary FROM matches WHERE ?1 IS NULL OR tournament_id = ?1 ORDER BY \
            id DESC LIMIT ?2";
        let mut query = self.0.prepare(sql)?;
        let rows = query.query_map(params![tournament.map(|id| id.to_string()), limit], |row| {
            row.get::<_, String>(0)
        })?;
        rows.map(|summary| parse(&summary?)).collect()
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, StoreError> {
    Ok(serde_json::from_str(text).map_err(RecordError::from)?)
}
