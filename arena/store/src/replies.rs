//! The replies of models that an unfinished tournament has paid for. A row without a key holds only a cost.

use arena_referee::Spend;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::Store;
use crate::error::Result;
use crate::sql::{AsJson, Id, JsonColumn, Sql};

impl Store {
    pub fn insert_reply(
        &self,
        tournament: Uuid,
        key: &str,
        reply: &impl Serialize,
        spend: Spend,
    ) -> Result<()> {
        let values = params![Id(tournament), key, AsJson(reply), AsJson(spend)];
        self.db.run("INSERT INTO replies VALUES (?, ?, ?, ?)", values).map(drop)
    }

    /// The number, key and cost of each reply.
    pub fn replies(&self, tournament: Uuid) -> Result<Vec<(i64, String, Spend)>> {
        let sql = "SELECT rowid, key, spend FROM replies WHERE tournament_id = ?";
        let rows = self.db.rows::<(i64, String, JsonColumn)>(sql, [Id(tournament)])?.into_iter();
        rows.map(|(number, key, spend)| Ok((number, key, spend.parse("tournament", tournament)?)))
            .collect()
    }

    pub fn reply<T: DeserializeOwned>(&self, number: i64) -> Result<Option<T>> {
        let sql = "SELECT completion FROM replies WHERE rowid = ?";
        let reply = self.db.value::<JsonColumn>(sql, [number])?;
        Ok(reply.map(|reply| reply.parse("reply", number)).transpose()?)
    }

    pub fn delete_replies(&self, tournament: Uuid) -> Result<()> {
        self.db.run("DELETE FROM replies WHERE tournament_id = ?", [Id(tournament)]).map(drop)
    }
}
