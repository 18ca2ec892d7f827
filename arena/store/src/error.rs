//! How the store fails.

use std::fmt::Display;
use std::io;

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Sqlite(String),
    #[error("it has format {found}, and this arena reads up to {latest}; use a newer one")]
    TooNew { found: usize, latest: usize },
    #[error("a server of an earlier release is using it; stop that first")]
    OlderServer,
    #[error("its arena.db belongs to another program; choose another folder with --data")]
    Foreign,
    #[error(transparent)]
    Damaged(#[from] Damage),
    /// A write has failed, so no more are taken.
    #[error("{0}")]
    Unwritable(String),
}

/// A row that cannot be read. The rest of the store is not affected.
#[derive(Debug, thiserror::Error)]
#[error("the stored {kind} {id} is damaged: {problem}")]
pub struct Damage {
    /// `match`, `tournament` or `agent`.
    pub kind: &'static str,
    pub id: String,
    pub problem: String,
}

impl Damage {
    pub(crate) fn new(kind: &'static str, id: impl Display, problem: impl Display) -> Self {
        Self { kind, id: id.to_string(), problem: problem.to_string() }
    }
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
