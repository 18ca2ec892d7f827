//! The accounts of registered agents, their keys and their invitations.

use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{AsJson, Id, JsonColumn, Sql, now_ms, time_at};
use crate::{Damage, Store};

/// What is kept of a key or a code. They are random, so a plain hash cannot be reversed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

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
        }
    }
}

pub struct AccountRow {
    pub number: i64,
    pub id: Uuid,
    pub name: String,
    pub invitation: Option<i64>,
    pub key: Option<Fingerprint>,
    pub policy: Policy,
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
}

pub struct Invitation {
    pub number: i64,
    pub entrant: String,
    /// How many agents were registered with it.
    pub agents: u32,
}

impl Store {
    /// A damaged policy is replaced by the default one, and named in the second list.
    pub fn accounts(&self) -> Result<(Vec<AccountRow>, Vec<Damage>)> {
        let sql = "SELECT number, id, name, invitation, key_hash, policy FROM agents";
        let mut accounts = Vec::new();
        let mut damages = Vec::new();
        for (number, Id(id), name, invitation, key, policy) in
            self.db.rows::<(_, _, _, _, Option<_>, JsonColumn)>(sql, [])?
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
            "INSERT INTO agents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (lower_name) DO NOTHING RETURNING number",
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
        let clause = "WHERE id = ?1 OR lower_name = ?1 ORDER BY id = ?1 DESC";
        Ok(self.profiles(clause, [id_or_name.to_lowercase()])?.into_iter().next())
    }

    /// In the order of their names.
    pub fn profiles_after(&self, after: &str, limit: u32) -> Result<Vec<Profile>> {
        self.profiles(
            "WHERE lower_name > ? ORDER BY lower_name LIMIT ?",
            (after.to_lowercase(), limit),
        )
    }

    fn profiles(&self, clause: &str, params: impl rusqlite::Params) -> Result<Vec<Profile>> {
        let columns = "id, name, description, iif(json_valid(policy), policy ->> 'declared_model', ''), registered_at";
        let rows = self.db.rows(&format!("SELECT {columns} FROM agents {clause}"), params)?;
        let profile = |(Id(agent_id), name, description, model, at)| Profile {
            agent_id,
            name,
            description,
            model,
            registered_at: time_at(at),
        };
        Ok(rows.into_iter().map(profile).collect())
    }

    /// An entrant has one code, so a new one replaces the old. Returns whether there was one.
    pub fn invite(&self, entrant: &str, code: Fingerprint) -> Result<bool> {
        let old =
            self.db.value::<bool>("SELECT 1 FROM invitations WHERE entrant = ?", [entrant])?;
        let sql = "INSERT INTO invitations VALUES (NULL, ?1, ?2) ON CONFLICT (entrant) DO UPDATE SET \
        code_hash = ?2";
        self.db.run(sql, params![entrant, code.0]).map(|_| old.is_some())
    }

    pub fn invitation(&self, code: Fingerprint) -> Result<Option<Invitation>> {
        let rows = self.db.rows(
        "SELECT number, entrant, (SELECT count(*) FROM agents WHERE invitation = invitations.number)
         FROM invitations WHERE code_hash = ?",
        [code.0],
    )?;
        Ok(rows.into_iter().next().map(|(number, entrant, agents)| Invitation {
            number,
            entrant,
            agents,
        }))
    }
}
