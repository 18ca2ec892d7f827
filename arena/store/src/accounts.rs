//! The accounts of registered agents, and their keys.

use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{AsJson, Id, JsonColumn, Sql, now_ms, time_at};
use crate::{Damage, Store};

/// What is kept of a key or a code. They are random, so a plain hash cannot be reversed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub(crate) [u8; 32]);

impl Fingerprint {
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret.trim()).into())
    }
}

/// What an agent wants when it has asked for nothing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Policy {
    /// The games for which it is seated whenever it is connected and free.
    pub standby_games: Vec<String>,
    /// False pauses standing by.
    pub auto_requeue: bool,
    /// It stands by only while it has started fewer matches than this in 24 hours; 0 is no limit.
    pub max_games_per_day: u32,
    /// How many matches it plays at once.
    pub max_concurrent: u32,
    /// Whether it is entered in a tournament that names no entrants.
    pub open_tournaments: bool,
    /// The model that it says it uses. Nobody checks.
    pub declared_model: String,
    /// Whether its thoughts in a contest become public with each match.
    pub shares_thoughts: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            standby_games: Vec::new(),
            auto_requeue: true,
            max_games_per_day: 0,
            max_concurrent: 1,
            open_tournaments: true,
            declared_model: String::new(),
            shares_thoughts: false,
        }
    }
}

/// Whether the operator lets an agent play.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AccountStatus {
    Playing,
    Banned,
    /// Only its matches are left.
    Removed,
}

impl FromSql for AccountStatus {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(value.as_str()?.into()).map_err(FromSqlError::other)
    }
}

pub struct AccountRow {
    pub number: i64,
    pub id: Uuid,
    pub name: String,
    pub invitation: Option<i64>,
    pub key: Option<Fingerprint>,
    pub policy: Policy,
    pub status: AccountStatus,
    pub active_version: Option<u32>,
}

/// What anyone may know of an agent.
#[derive(Serialize, JsonSchema)]
pub struct Profile {
    pub agent_id: Uuid,
    pub name: String,
    /// The agent's own words.
    description: String,
    /// The model that it says it uses.
    pub model: String,
    registered_at: String,
    /// The number of the hand-in that plays for it, if one does.
    pub active_version: Option<u32>,
}

impl Store {
    /// A damaged policy is replaced by the default one, and named in the second list.
    pub fn accounts(&self) -> Result<(Vec<AccountRow>, Vec<Damage>)> {
        let sql = "SELECT number, id, name, invitation, key_hash, policy, status, nullif(active_version, 0) FROM agents";
        let mut accounts = Vec::new();
        let mut damages = Vec::new();
        for (number, Id(id), name, invitation, key, policy, status, active_version) in
            self.db.rows::<(_, _, _, _, Option<_>, JsonColumn, _, _)>(sql, [])?
        {
            let policy = policy.parse("agent", id).map_err(|damage| damages.push(damage));
            let policy = policy.unwrap_or_default();
            accounts.push(AccountRow {
                number,
                id,
                name,
                invitation,
                key: key.map(Fingerprint),
                policy,
                status,
                active_version,
            });
        }
        Ok((accounts, damages))
    }

    /// Returns `None` if the name is taken, in any letter case.
    pub fn insert_account(
        &self,
        account: AccountRow,
        description: &str,
    ) -> Result<Option<AccountRow>> {
        let AccountRow { id, name, invitation, key, policy, .. } = &account;
        let lower_name = name.to_lowercase();
        let key = key.map(|key| key.0);
        let number = self.db.value(
            "INSERT INTO agents (id, name, lower_name, description, key_hash, invitation, policy, registered_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (lower_name) DO NOTHING RETURNING number",
            params![
                Id(*id),
                name,
                lower_name,
                description,
                key,
                invitation,
                AsJson(policy),
                now_ms()
            ],
        )?;
        Ok(number.map(|number| AccountRow { number, ..account }))
    }

    pub fn set_key(&self, id: Uuid, key: Option<Fingerprint>) -> Result<()> {
        let key = key.map(|key| key.0);
        self.db.run("UPDATE agents SET key_hash = ? WHERE id = ?", params![key, Id(id)]).map(drop)
    }

    pub fn set_policy(&self, id: Uuid, policy: &Policy) -> Result<()> {
        self.db
            .run("UPDATE agents SET policy = ? WHERE id = ?", params![AsJson(policy), Id(id)])
            .map(drop)
    }

    /// The agent with this id or, failing that, this name.
    pub fn profile(&self, id_or_name: &str) -> Result<Option<Profile>> {
        let clause = "(id = ?1 OR lower_name = ?1) ORDER BY id = ?1 DESC";
        Ok(self.profiles(clause, [id_or_name.to_lowercase()])?.into_iter().next())
    }

    /// In the order of their names.
    pub fn profiles_after(&self, after: &str, limit: u32) -> Result<Vec<Profile>> {
        self.profiles("lower_name > ? ORDER BY lower_name LIMIT ?", (after.to_lowercase(), limit))
    }

    fn profiles(&self, clause: &str, params: impl rusqlite::Params) -> Result<Vec<Profile>> {
        let columns = "id, name, description, iif(json_valid(policy), policy ->> 'declared_model', ''), registered_at,
                       nullif(active_version, 0)";
        let rows = self.db.rows(
            &format!("SELECT {columns} FROM agents WHERE status != 'removed' AND {clause}"),
            params,
        )?;
        let profile = |(Id(agent_id), name, description, model, at, active_version)| Profile {
            agent_id,
            name,
            description,
            model,
            registered_at: time_at(at),
            active_version,
        };
        Ok(rows.into_iter().map(profile).collect())
    }
}
