//! The tournaments that a server is to start. Their specs are JSON whose shape the caller knows.

use std::time::{Duration, SystemTime};

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::sql::{AsJson, JsonColumn, Sql};
use crate::{Damage, Store};

pub struct Schedule<Spec> {
    pub number: u32,
    pub spec: Spec,
    /// `None` once one that does not repeat has failed to start.
    pub next_at: Option<SystemTime>,
    pub every: Option<Duration>,
    /// Why it last failed to start, if it did.
    pub problem: Option<String>,
}

fn in_ms(time: Duration) -> i64 {
    time.as_millis() as i64
}

fn since_1970(time: SystemTime) -> i64 {
    in_ms(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default())
}

impl Store {
    /// Returns its number.
    pub fn insert_schedule(
        &self,
        spec: &impl Serialize,
        at: SystemTime,
        every: Option<Duration>,
    ) -> Result<u32> {
        let sql = "INSERT INTO schedules VALUES (NULL, ?, ?, ?, NULL) RETURNING number";
        let number = self.db.value(sql, params![AsJson(spec), since_1970(at), every.map(in_ms)])?;
        Ok(number.expect("one row is inserted"))
    }

    /// The soonest first.
    pub fn schedules<Spec: DeserializeOwned>(&self) -> Result<Vec<Result<Schedule<Spec>, Damage>>> {
        let sql = "SELECT number, spec, next_at, every_ms, problem FROM schedules ORDER BY next_at NULLS LAST";
        let rows =
            self.db.rows::<(_, JsonColumn, Option<i64>, Option<i64>, _)>(sql, [])?.into_iter();
        let time = |ms: i64| Duration::from_millis(ms.max(0) as u64);
        let schedules = rows.map(|(number, spec, next_at, every, problem)| {
            Ok(Schedule {
                number,
                spec: spec.parse("schedule", number)?,
                next_at: next_at.map(|ms| SystemTime::UNIX_EPOCH + time(ms)),
                every: every.map(time),
                problem,
            })
        });
        Ok(schedules.collect())
    }

    /// Notes that a schedule has started its tournament, or has failed to. It moves to its first time after
    /// now, so the times that were missed while the server was down give one tournament in all.
    pub fn advance_schedule(&self, number: u32, problem: Option<&str>) -> Result<()> {
        let sql = "UPDATE schedules SET next_at = next_at + every_ms * (1 + (?1 - next_at) / every_ms), problem = ?2
                   WHERE number = ?3 AND next_at <= ?1";
        self.db.run(sql, params![since_1970(SystemTime::now()), problem, number])?;
        self.db.run("DELETE FROM schedules WHERE next_at IS NULL AND problem IS NULL", []).map(drop)
    }

    /// Returns whether there was one.
    pub fn delete_schedule(&self, number: u32) -> Result<bool> {
        Ok(self.db.run("DELETE FROM schedules WHERE number = ?", [number])? > 0)
    }
}
