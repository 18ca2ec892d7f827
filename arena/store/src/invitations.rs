//! The entrants whom the operator has invited.

use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{Id, Sql};
use crate::{Fingerprint, Store};

pub struct Invitation {
    pub number: i64,
    pub entrant: String,
    /// How many agents were registered with it.
    pub agents: u32,
}

/// An invitation, without its code, which is not kept.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InvitationRow {
    pub entrant: String,
    /// How many agents were registered with it.
    pub agents: u32,
    /// Whether it no longer registers agents or takes hand-ins.
    pub withdrawn: bool,
}

const AGENTS: &str = "(SELECT count(*) FROM agents WHERE invitation = invitations.number)";

impl Store {
    /// An entrant has one code, so a new one replaces the old. Returns whether there was one.
    pub fn invite(&self, entrant: &str, code: Fingerprint) -> Result<bool> {
        let was_invited = self.is_invited(entrant)?;
        let sql = "INSERT INTO invitations (entrant, code_hash) VALUES (?1, ?2)
                   ON CONFLICT (entrant) DO UPDATE SET code_hash = ?2, is_withdrawn = 0";
        self.db.run(sql, params![entrant, code.0]).map(|_| was_invited)
    }

    /// Whether `entrant` has an invitation, even one that is withdrawn.
    pub fn is_invited(&self, entrant: &str) -> Result<bool> {
        Ok(self
            .db
            .value("SELECT 1 FROM invitations WHERE entrant = ?", [entrant])?
            .unwrap_or(false))
    }

    /// The invitation with this code, unless it is withdrawn.
    pub fn invitation(&self, code: Fingerprint) -> Result<Option<Invitation>> {
        let sql = format!(
            "SELECT number, entrant, {AGENTS} FROM invitations WHERE code_hash = ? AND NOT is_withdrawn"
        );
        let row = self.db.rows(&sql, [code.0])?.pop();
        Ok(row.map(|(number, entrant, agents)| Invitation { number, entrant, agents }))
    }

    /// In the order of the entrants' names.
    pub fn invitations(&self) -> Result<Vec<InvitationRow>> {
        let sql =
            format!("SELECT entrant, {AGENTS}, is_withdrawn FROM invitations ORDER BY entrant");
        let rows = self.db.rows(&sql, [])?.into_iter();
        Ok(rows
            .map(|(entrant, agents, withdrawn)| InvitationRow { entrant, agents, withdrawn })
            .collect())
    }

    /// Returns whether `entrant` had an invitation.
    pub fn withdraw_invitation(&self, entrant: &str) -> Result<bool> {
        Ok(self.db.run("UPDATE invitations SET is_withdrawn = 1 WHERE entrant = ?", [entrant])? > 0)
    }

    /// Whether `agent` was registered with an invitation that still stands.
    pub fn has_invitation(&self, agent: Uuid) -> Result<bool> {
        let sql = "SELECT NOT is_withdrawn FROM invitations JOIN agents ON invitation = invitations.number WHERE id = ?";
        Ok(self.db.value(sql, [Id(agent)])?.unwrap_or(false))
    }

    /// Makes `agent` the one of its entrant's agents that is entered in tournaments.
    pub fn choose_entry(&self, agent: Uuid) -> Result<()> {
        let sql = "UPDATE invitations SET entry = ?1 WHERE number = (SELECT invitation FROM agents WHERE id = ?1)";
        self.db.run(sql, [Id(agent)]).map(drop)
    }
}
