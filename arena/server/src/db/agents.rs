//! Registered agents, their keys and their invitations.

use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{AsJson, Id, Result, Sql, now_ms, time_at};

/// What is kept of a key or a code. They are random, so a plain hash cannot be reversed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub(crate) fn of(secret: &str) -> Self {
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

pub(crate) struct Account {
    pub(crate) number: i64,
    pub(crate) id: Uuid,
    pub(crate) name: String,
    pub(crate) invitation: Option<i64>,
    pub(crate) key: Option<Fingerprint>,
    pub(crate) policy: Policy,
}

/// What anyone may know of an agent.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Profile {
    pub(crate) agent_id: Uuid,
    pub(crate) name: String,
    /// The agent's own words.
    description: String,
    /// The model that it says it uses.
    pub(crate) model: String,
    registered_at: String,
}

pub(crate) struct Invitation {
    pub(crate) number: i64,
    pub(crate) entrant: String,
    /// How many agents were registered with it.
    pub(crate) agents: u32,
}

pub(crate) fn all(db: &Connection) -> Result<Vec<Account>> {
    let rows = db.rows("SELECT number, id, name, invitation, key_hash, policy FROM agents", [])?;
    let account =
        |(number, Id(id), name, invitation, key, AsJson(policy)): (_, _, _, _, Option<_>, _)| {
            Account { number, id, name, invitation, key: key.map(Fingerprint), policy }
        };
    Ok(rows.into_iter().map(account).collect())
}

/// Returns `None` if the name is taken, in any letter case.
pub(crate) fn insert(
    db: &Connection,
    account: Account,
    description: &str,
) -> Result<Option<Account>> {
    let Account { id, name, invitation, key, policy, .. } = &account;
    let (lower_name, key) = (name.to_lowercase(), key.map(|key| key.0));
    let number = db.value(
        "INSERT INTO agents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (lower_name) DO NOTHING RETURNING number",
        params![Id(*id), name, lower_name, description, key, invitation, AsJson(policy), now_ms()],
    )?;
    Ok(number.map(|number| Account { number, ..account }))
}

pub(crate) fn set_key(db: &Connection, id: Uuid, key: Option<Fingerprint>) -> Result<()> {
    let key = key.map(|key| key.0);
    db.run("UPDATE agents SET key_hash = ? WHERE id = ?", params![key, Id(id)]).map(drop)
}

pub(crate) fn set_policy(db: &Connection, id: Uuid, policy: &Policy) -> Result<()> {
    db.run("UPDATE agents SET policy = ? WHERE id = ?", params![AsJson(policy), Id(id)]).map(drop)
}

/// The agent with this id or, failing that, this name.
pub(crate) fn find(db: &Connection, id_or_name: &str) -> Result<Option<Profile>> {
    let clause = "WHERE id = ?1 OR lower_name = ?1 ORDER BY id = ?1 DESC";
    Ok(profiles(db, clause, [id_or_name.to_lowercase()])?.into_iter().next())
}

/// In the order of their names.
pub(crate) fn page(db: &Connection, after: &str, limit: u32) -> Result<Vec<Profile>> {
    profiles(db, "WHERE lower_name > ? ORDER BY lower_name LIMIT ?", (after.to_lowercase(), limit))
}

fn profiles(db: &Connection, clause: &str, params: impl rusqlite::Params) -> Result<Vec<Profile>> {
    let columns = "id, name, description, policy ->> 'declared_model', registered_at";
    let rows = db.rows(&format!("SELECT {columns} FROM agents {clause}"), params)?;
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
pub(crate) fn invite(db: &Connection, entrant: &str, code: Fingerprint) -> Result<bool> {
    let old = db.value::<bool>("SELECT 1 FROM invitations WHERE entrant = ?", [entrant])?;
    let sql = "INSERT INTO invitations VALUES (NULL, ?1, ?2) ON CONFLICT (entrant) DO UPDATE SET \
        code_hash = ?2";
    db.run(sql, params![entrant, code.0]).map(|_| old.is_some())
}

pub(crate) fn invitation(db: &Connection, code: Fingerprint) -> Result<Option<Invitation>> {
    let rows = db.rows(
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
