//! Play money: stakes go into a match's pot as it starts, and out of it as it ends.

use arena_core::Stakes;
use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::Store;
use crate::error::Result;
use crate::sql::{DAY_MS, Id, Sql, now_ms, time_at};

/// One movement of an agent's balance.
#[derive(Serialize, JsonSchema)]
pub struct Movement {
    at: String,
    currency: String,
    /// Negative if the agent paid.
    amount: i64,
    /// `opening`, `relief`, `stake`, `pot` or `refund`.
    reason: String,
    match_id: Uuid,
}

/// One side of a transfer.
#[derive(Clone, Copy)]
enum Party {
    Bank,
    /// The pot of the match.
    Pot,
    Agent(Uuid),
}

impl Party {
    fn name(self) -> String {
        match self {
            Self::Bank => "bank".into(),
            Self::Pot => "pot".into(),
            Self::Agent(id) => id.to_string(),
        }
    }
}

/// The transfers of one match.
struct Book<'a> {
    db: &'a Connection,
    match_id: Uuid,
    currency: &'a str,
}

impl Book<'_> {
    fn transfer(&self, payer: Party, payee: Party, amount: i64, reason: &str) -> Result<()> {
        let Self { db, match_id, currency } = *self;
        let values =
            params![now_ms(), currency, payer.name(), payee.name(), amount, reason, Id(match_id)];
        db.run("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)?;
        let relieved_at = (reason == "relief").then(now_ms);
        for (party, change) in [(payer, -amount), (payee, amount)] {
            let Party::Agent(agent) = party else { continue };
            let sql = "INSERT INTO balances VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET
                       amount = amount + ?3, relieved_at = coalesce(?4, relieved_at)";
            db.run(sql, params![Id(agent), currency, change, relieved_at])?;
        }
        Ok(())
    }
}

impl Store {
    /// What `agent` has and when it last got relief, or `None` before its first stake.
    fn balance(&self, currency: &str, agent: Uuid) -> Result<Option<(i64, Option<i64>)>> {
        let sql = "SELECT amount, relieved_at FROM balances WHERE agent = ? AND currency = ?";
        Ok(self.db.rows(sql, params![Id(agent), currency])?.pop())
    }

    /// Returns the balance before live stakes, since a lower one would show who sits at an anonymous table.
    pub fn settled_balance(&self, stakes: &Stakes, agent: Uuid) -> Result<i64> {
        let Some((balance, _)) = self.balance(&stakes.currency, agent)? else {
            return Ok(stakes.opening_balance.into());
        };
        let sql = "SELECT sum(iif(payee = ?1, amount, -amount))
               FROM seats INDEXED BY seats_open CROSS JOIN ledger INDEXED BY ledger_by_match USING (match_id)
               WHERE agent = ?1 AND is_open AND ?1 IN (payer, payee) AND currency = ?2 AND reason != 'opening'";
        let unsettled = self.db.value::<Option<i64>>(sql, params![Id(agent), stakes.currency])?;
        Ok(balance - unsettled.flatten().unwrap_or(0))
    }

    /// What the bank must first give `agent`, and why; or `None` if it cannot pay even with that.
    fn funding(&self, stakes: &Stakes, agent: Uuid) -> Result<Option<(u32, &'static str)>> {
        Ok(match self.balance(&stakes.currency, agent)? {
            None => Some((stakes.opening_balance, "opening")),
            Some((balance, _)) if balance >= stakes.stake.into() => Some((0, "")),
            Some((_, relieved_at)) if relieved_at > Some(now_ms() - DAY_MS) => None,
            Some(_) => Some((stakes.daily_relief, "relief")),
        })
    }

    pub fn can_pay(&self, stakes: &Stakes, agent: Uuid) -> Result<bool> {
        Ok(self.funding(stakes, agent)?.is_some())
    }

    /// Every one of `agents` must be able to pay.
    pub(crate) fn take_stakes(
        &self,
        match_id: Uuid,
        stakes: &Stakes,
        agents: &[Uuid],
    ) -> Result<()> {
        let book = Book { db: &self.db, match_id, currency: &stakes.currency };
        for &agent in agents {
            if let Some((gift @ 1.., reason)) = self.funding(stakes, agent)? {
                book.transfer(Party::Bank, Party::Agent(agent), gift.into(), reason)?;
            }
            book.transfer(Party::Agent(agent), Party::Pot, stakes.stake.into(), "stake")?;
        }
        Ok(())
    }

    /// Divides the pot, if the match has one. What does not divide goes to the first of `winners`.
    pub(crate) fn pay_pot(&self, match_id: Uuid, winners: &[Uuid]) -> Result<()> {
        let sql = "SELECT currency, sum(amount) FROM ledger WHERE match_id = ? AND reason = 'stake' GROUP BY 1";
        for (currency, pot) in self.db.rows::<(String, i64)>(sql, [Id(match_id)])? {
            let book = Book { db: &self.db, match_id, currency: &currency };
            let ways = winners.len() as i64;
            for (&winner, place) in winners.iter().zip(0..) {
                let share = pot / ways + i64::from(place < pot % ways);
                book.transfer(Party::Pot, Party::Agent(winner), share, "pot")?;
            }
        }
        Ok(())
    }

    pub(crate) fn refund(&self, match_id: Uuid) -> Result<()> {
        let sql =
            "SELECT currency, payer, amount FROM ledger WHERE match_id = ? AND reason = 'stake'";
        for (currency, Id(agent), amount) in self.db.rows::<(String, _, _)>(sql, [Id(match_id)])? {
            let book = Book { db: &self.db, match_id, currency: &currency };
            book.transfer(Party::Pot, Party::Agent(agent), amount, "refund")?;
        }
        Ok(())
    }

    /// What `agent` put into the pot of a match, and what it took out.
    pub fn stake_and_winnings(&self, match_id: Uuid, agent: Uuid) -> Result<(i64, i64)> {
        let sums = self.db.rows(
            "SELECT total(iif(payer = ?2, amount, 0)), total(iif(payee = ?2, amount, 0))
         FROM ledger INDEXED BY ledger_by_match WHERE match_id = ?1 AND 'pot' IN (payer, payee)",
            [Id(match_id), Id(agent)],
        )?;
        Ok(sums.first().map_or((0, 0), |&(staked, won): &(f64, f64)| (staked as i64, won as i64)))
    }

    /// Newest first.
    pub fn movements(&self, agent: Uuid, limit: u32) -> Result<Vec<Movement>> {
        let rows = self.db.rows(
            "SELECT at, currency, iif(payee = ?1, amount, -amount), reason, match_id FROM ledger
         WHERE payer = ?1 OR payee = ?1 ORDER BY number DESC LIMIT ?2",
            params![Id(agent), limit],
        )?;
        let movement = |(at, currency, amount, reason, Id(match_id))| Movement {
            at: time_at(at),
            currency,
            amount,
            reason,
            match_id,
        };
        Ok(rows.into_iter().map(movement).collect())
    }
}
