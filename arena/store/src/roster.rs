//! The agents as the operator sees and manages them.

use std::collections::HashMap;

use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{Id, Sql};
use crate::{AccountStatus, Store};

/// An agent, with what only the operator may know of it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RosterRow {
    pub agent_id: Uuid,
    pub name: String,
    /// Whose invitation it was registered with.
    pub entrant: Option<String>,
    pub status: AccountStatus,
    /// How many versions it has handed in.
    pub versions: u32,
    pub active_version: Option<u32>,
    /// Whether it stands for its entrant in a tournament that names no agents.
    pub is_entry: bool,
}

impl Store {
    /// Every agent that has not been removed, in the order of registration. An entrant's entry is the one
    /// that they chose, or else their first with an active version, or else their first.
    pub fn roster(&self) -> Result<Vec<RosterRow>> {
        self.roster_where("1", [])
    }

    pub fn is_entry(&self, agent: Uuid) -> Result<bool> {
        let entrants_own =
            "(id = ?1 OR invitation = (SELECT invitation FROM agents WHERE id = ?1))";
        Ok(self
            .roster_where(entrants_own, [Id(agent)])?
            .iter()
            .any(|row| row.agent_id == agent && row.is_entry))
    }

    fn roster_where(
        &self,
        condition: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<RosterRow>> {
        let sql = format!("
            SELECT id, name, entrant, status, (SELECT count(*) FROM versions WHERE agent = id), nullif(active_version, 0),
                   is_willing AND 1 = row_number() OVER (
                       PARTITION BY coalesce(invitation, id)
                       ORDER BY is_willing DESC, entry IS id DESC, active_version > 0 DESC, known.number)
            FROM (SELECT *, status = 'playing' AND key_hash IS NOT NULL
                            AND iif(json_valid(policy), policy ->> 'open_tournaments', NULL) IS NOT FALSE AS is_willing
                  FROM agents WHERE status != 'removed' AND {condition}) AS known
            LEFT JOIN invitations ON invitations.number = invitation ORDER BY known.number");
        let row = |(Id(agent_id), name, entrant, status, versions, active_version, is_entry)| {
            RosterRow { agent_id, name, entrant, status, versions, active_version, is_entry }
        };
        Ok(self.db.rows(&sql, params)?.into_iter().map(row).collect())
    }

    /// The name of each agent that is neither banned nor removed.
    pub fn playing_names(&self) -> Result<HashMap<Uuid, String>> {
        let rows = self.db.rows("SELECT id, name FROM agents WHERE status = 'playing'", [])?;
        Ok(rows.into_iter().map(|(Id(id), name)| (id, name)).collect())
    }

    /// No other agent may have the name.
    pub fn rename_agent(&self, agent: Uuid, name: &str) -> Result<()> {
        let sql = "UPDATE agents SET name = ?, lower_name = ? WHERE id = ?";
        self.db.run(sql, params![name, name.to_lowercase(), Id(agent)]).map(drop)
    }

    /// A ban withdraws the agent's invitation too, or its entrant could register again. Lifting it leaves that so.
    pub fn set_banned(&self, agent: Uuid, is_banned: bool) -> Result<()> {
        let sql = "UPDATE agents SET status = iif(?, 'banned', 'playing') WHERE id = ?";
        self.db.run(sql, params![is_banned, Id(agent)])?;
        let sql = "UPDATE invitations SET is_withdrawn = 1 WHERE ? AND number = (SELECT invitation FROM agents WHERE id = ?)";
        self.db.run(sql, params![is_banned, Id(agent)])?;
        self.update_listing(agent)
    }

    /// Frees its name, and deletes its key, its code and its ratings. Its matches stay.
    pub fn remove_agent(&self, agent: Uuid) -> Result<()> {
        // No agent can be registered under a name that begins with `bot:`.
        let statements = [
            "UPDATE agents SET status = 'removed', lower_name = 'bot:' || id, description = '', key_hash = NULL,
                               invitation = NULL, active_version = 0 WHERE id = ?",
            "DELETE FROM versions WHERE agent = ?",
            "DELETE FROM ratings WHERE agent = ?",
        ];
        statements.into_iter().try_for_each(|sql| self.db.run(sql, [Id(agent)]).map(drop))
    }
}
