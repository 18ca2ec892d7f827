//! Finished matches.

use std::io::Write;

use arena_engine::Registry;
use arena_referee::replay::{self, ReplayError};
use arena_referee::{Log, Record, Summary, gzip, to_json};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{AsJson, Id, JsonColumn, Sql};
use crate::{Damage, Store};

/// A match that is ready to be stored. Making one is the costly part, so any thread may do it.
#[derive(Serialize, Deserialize)]
pub struct PackedMatch {
    pub summary: Summary,
    /// Its record as gzipped JSON, or nothing where the seed recreates it.
    #[serde(with = "hex")]
    record: Vec<u8>,
    /// Its tournament, block and leg.
    #[serde(skip)]
    origin: Option<(Uuid, u32, u32)>,
}

impl PackedMatch {
    pub fn whole(record: &Record) -> Self {
        Self { record: gzip::pack_json(record), ..Self::summary_only(record.summary.clone()) }
    }

    pub fn summary_only(summary: Summary) -> Self {
        Self { summary, record: Vec::new(), origin: None }
    }

    /// Joins `batches`, which are JSON arrays of lines, without parsing them.
    pub(crate) fn of_batches(
        summary: Summary,
        batches: impl Iterator<Item = Result<String>>,
    ) -> Result<Self> {
        let log = Log::new(summary.header.started_at);
        let empty = Record::new(summary, log);
        let text = to_json(&empty);
        let (head, tail) = text.rsplit_once(r#""log":["#).expect("a record has a log");
        let record = gzip::pack(|out| -> Result<()> {
            write!(out, r#"{head}"log":["#)?;
            for (number, batch) in batches.enumerate() {
                let comma = if number == 0 { "" } else { "," };
                write!(out, "{comma}{}", batch?.trim_matches(['[', ']']))?;
            }
            Ok(out.write_all(tail.as_bytes())?)
        })?;
        Ok(Self { record, ..Self::summary_only(empty.summary) })
    }

    pub fn in_tournament(self, tournament: Uuid, block: u32, leg: u32) -> Self {
        Self { origin: Some((tournament, block, leg)), ..self }
    }
}

pub enum StoredMatch {
    Whole(Record),
    /// A match among built-in bots, which its seed recreates.
    SummaryOnly(Summary),
}

impl StoredMatch {
    pub fn into_record(self, registry: &Registry) -> Result<Record, ReplayError> {
        match self {
            Self::Whole(record) => Ok(record),
            Self::SummaryOnly(summary) => replay::recreate(registry, summary),
        }
    }
}

pub(crate) fn summary_in(column: &JsonColumn, id: &str) -> Result<Summary, Damage> {
    let summary: Summary = column.parse("match", id)?;
    summary.check().map_err(|problem| Damage::new("match", id, problem))?;
    Ok(summary)
}

impl Store {
    pub fn insert_match(
        &self,
        PackedMatch { summary, record, origin }: &PackedMatch,
    ) -> Result<()> {
        let header = &summary.header;
        let tournament = origin.map(|(tournament, ..)| Id(tournament));
        let (block, leg) = origin.map(|(_, block, leg)| (block, leg)).unzip();
        let record = (!record.is_empty()).then_some(record);
        let values = params![
            Id(header.match_id),
            header.game,
            tournament,
            block,
            leg,
            AsJson(summary),
            record
        ];
        self.db.run("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn load_match(&self, id: Uuid) -> Result<Option<StoredMatch>> {
        let sql = "SELECT summary, record FROM matches WHERE id = ?";
        Ok(Some(match self.db.rows::<(JsonColumn, Option<Vec<u8>>)>(sql, [Id(id)])?.pop() {
            None => return Ok(None),
            Some((summary, None)) => {
                StoredMatch::SummaryOnly(summary_in(&summary, &id.to_string())?)
            }
            Some((_, Some(packed))) => {
                let record = Record::read(&|| Ok(Box::new(gzip::unpack(&packed))));
                StoredMatch::Whole(record.map_err(|problem| Damage::new("match", id, problem))?)
            }
        }))
    }

    /// The latest matches, newest first: of one tournament, or of all.
    pub fn summaries(
        &self,
        tournament: Option<Uuid>,
        limit: u32,
    ) -> Result<Vec<Result<Summary, Damage>>> {
        let sql = "SELECT id, summary FROM matches WHERE ?1 IS NULL OR tournament_id = ?1
                   ORDER BY id DESC LIMIT ?2";
        let rows = self.db.rows::<(String, JsonColumn)>(sql, params![tournament.map(Id), limit])?;
        Ok(rows.iter().map(|(id, summary)| summary_in(summary, id)).collect())
    }

    /// The finished matches of one block, in the order of their legs.
    pub fn legs(&self, tournament: Uuid, block: u32) -> Result<Vec<Summary>> {
        let sql =
            "SELECT id, summary FROM matches WHERE tournament_id = ? AND block = ? ORDER BY leg";
        let rows = self.db.rows::<(String, JsonColumn)>(sql, params![Id(tournament), block])?;
        rows.iter().map(|(id, summary)| Ok(summary_in(summary, id)?)).collect()
    }

    /// Whether `agent` has a seat in any stored match of the tournament.
    pub fn has_played(&self, tournament: Uuid, agent: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM matches, json_each(summary, '$.seats')
                   WHERE tournament_id = ? AND value ->> 'agent' = ? LIMIT 1";
        Ok(self.db.value(sql, params![Id(tournament), agent])?.unwrap_or(false))
    }
}
