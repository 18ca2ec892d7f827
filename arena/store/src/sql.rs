//! Statements, and the types of columns.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

use arena_referee::{rfc3339, to_json};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::Damage;
use crate::error::Result;

pub(crate) const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Statements, prepared once.
pub(crate) trait Sql {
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

/// A value that is written as JSON.
pub(crate) struct AsJson<T>(pub(crate) T);

impl<T: Serialize> ToSql for AsJson<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(to_json(&self.0).into())
    }
}

/// A column of JSON as it was read. Whatever is wrong with it is the damage of its row alone.
pub(crate) struct JsonColumn(Vec<u8>);

impl FromSql for JsonColumn {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_bytes().map(|bytes| Self(bytes.into()))
    }
}

impl JsonColumn {
    /// `kind` and `id` name the row.
    pub(crate) fn parse<T: DeserializeOwned>(
        &self,
        kind: &'static str,
        id: impl Display,
    ) -> Result<T, Damage> {
        serde_json::from_slice(&self.0).map_err(|error| Damage::new(kind, id, error))
    }
}

/// A column of UUIDs as text.
#[derive(Clone, Copy)]
pub(crate) struct Id(pub(crate) Uuid);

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

pub(crate) fn now_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

pub(crate) fn time_at(ms: i64) -> String {
    rfc3339(SystemTime::UNIX_EPOCH + Duration::from_millis(ms.max(0) as u64))
}
