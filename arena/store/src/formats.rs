//! Telling which format a database has, and bringing it up to date.

use std::path::Path;

use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use crate::StoreError;
use crate::folder::is_served;

/// Append only: a released migration never changes.
const MIGRATIONS: &[M<'_>] = &[
    M::up(include_str!("schema-1.sql")),
    M::up(include_str!("schema-2.sql")),
    M::up(include_str!("schema-3.sql")),
    M::up(include_str!("schema-4.sql")),
    M::up(include_str!("schema-5.sql")),
];
pub(crate) const LATEST: usize = MIGRATIONS.len();
/// "Aren" in ASCII.
const APPLICATION_ID: i64 = 0x4172_656E;

/// The format of `db`, which is 0 if it is empty. A newer or foreign one is an error.
pub(crate) fn format_of(db: &Connection) -> Result<usize, StoreError> {
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, version) => match version as usize {
            format @ ..=LATEST => Ok(format),
            found => Err(StoreError::TooNew { found, latest: LATEST }),
        },
        // The text that `.dump` writes has neither number, so a restored store is known by its tables.
        (0, 0) => format_with_columns(&columns(db)?),
        _ => Err(StoreError::Foreign),
    }
}

fn format_with_columns(found: &Option<String>) -> Result<usize, StoreError> {
    let mut model = Connection::open_in_memory()?;
    for format in 0..=LATEST {
        Migrations::from_slice(MIGRATIONS).to_version(&mut model, format)?;
        if columns(&model)? == *found {
            return Ok(format);
        }
    }
    Err(StoreError::Foreign)
}

/// Every column of every table as one text, or `None` if there are no tables.
fn columns(db: &Connection) -> rusqlite::Result<Option<String>> {
    let sql = "SELECT group_concat(owner.name || '.' || field.name ORDER BY owner.name, field.cid)
               FROM sqlite_schema AS owner, pragma_table_info(owner.name) AS field
               WHERE owner.type = 'table' AND owner.name NOT LIKE 'sqlite_%'";
    db.query_row(sql, [], |row| row.get(0))
}

/// Brings the database in `folder`, which is of `format`, to the latest.
pub(crate) fn migrate(db: &mut Connection, format: usize, folder: &Path) -> Result<(), StoreError> {
    if format < LATEST && is_served(folder) {
        return Err(StoreError::OlderServer);
    }
    if format > 0 && db.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? == 0 {
        db.execute_batch(&format!(
            "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format}; COMMIT"
        ))?;
    }
    Ok(Migrations::from_slice(MIGRATIONS).to_latest(db)?)
}
