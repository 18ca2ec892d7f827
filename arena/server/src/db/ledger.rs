//! Play money: stakes go into a match's pot as it starts, and out of it as it ends.

use arena_core::Stakes;
use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{DAY_MS, Id, Result, Sql, now_ms, time_at};

const BANK: &str = "bank";
const POT: &str = "pot";

/// One movement of an agent's balance.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Movement {
    at: String,
    currency: String,
    /// Negative if the agent paid.
    amount: i64,
    /// `opening`, `relief`, `stake`, `pot` or `refund`.
    reason: String,
    match_id: Uuid,
}

/// The transfers of one match.
struct Book<'a> {
    db: &'a Connection,
    match_id: Uuid,
    currency: &'a str,
}

impl Book<'_> {
    fn transfer(&self, payer: &str, payee: &str, amount: i64, reason: &str) -> Result<()> {
        let values =
            params![now_ms(), self.currency, payer, payee, amount, reason, Id(self.match_id)];
        self.db.run("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }
}

/// What `agent` has. If `settled`, live matches are left out: a missing stake would show who is
/// playing. `None` before its first stake.
fn balance(db: &Connection, currency: &str, agent: Uuid, settled: bool) -> Result<Option<i64>> {
    let sum = db.value(
        "SELECT sum(iif(payee = ?1, amount, -amount)) FROM ledger
         WHERE (payer = ?1 OR payee = ?1) AND currency = ?2
           AND NOT (?3 AND (SELECT status FROM hosted WHERE id = match_id) = 'live')",
        params![Id(agent), currency, settled],
    )?;
    Ok(sum.flatten())
}

pub(crate) fn settled_balance(db: &Connection, stakes: Stakes, agent: Uuid) -> Result<i64> {
    Ok(balance(db, stakes.currency, agent, true)?.unwrap_or(stakes.opening_balance.into()))
}

/// What the bank must first give `agent`, and why; or `None` if it cannot pay even with that.
fn funding(db: &Connection, stakes: Stakes, agent: Uuid) -> Result<Option<(u32, &'static str)>> {
    let Some(balance) = balance(db, stakes.currency, agent, false)? else {
        return Ok(Some((stakes.opening_balance, "opening")));
    };
    if balance >= stakes.stake.into() {
        return Ok(Some((0, "")));
    }
    let relieved = db.value::<bool>(
        "SELECT 1 FROM ledger WHERE payee = ? AND currency = ? AND reason = 'relief' AND at > ?",
        params![Id(agent), stakes.currency, now_ms() - DAY_MS],
    )?;
    Ok(relieved.is_none().then_some((stakes.daily_relief, "relief")))
}

pub(crate) fn can_pay(db: &Connection, stakes: Stakes, agent: Uuid) -> Result<bool> {
    Ok(funding(db, stakes, agent)?.is_some())
}

/// Every one of `agents` must be able to pay.
pub(super) fn take_stakes(
    db: &Connection,
    match_id: Uuid,
    stakes: Stakes,
    agents: &[Uuid],
) -> Result<()> {
    let book = Book { db, match_id, currency: stakes.currency };
    for agent in agents {
        if let Some((gift @ 1.., reason)) = funding(db, stakes, *agent)? {
            book.transfer(BANK, &agent.to_string(), gift.into(), reason)?;
        }
        book.transfer(&agent.to_string(), POT, stakes.stake.into(), "stake")?;
    }
    Ok(())
}

/// Divides the pot, if the match has one. What does not divide goes to the first of `winners`.
pub(super) fn pay_pot(db: &Connection, match_id: Uuid, winners: &[Uuid]) -> Result<()> {
    let sql = "SELECT currency, sum(amount) FROM ledger WHERE match_id = ? AND reason = 'stake' \
        GROUP BY 1";
    for (currency, pot) in db.rows::<(String, i64)>(sql, [Id(match_id)])? {
        let (book, ways) = (Book { db, match_id, currency: &currency }, winners.len() as i64);
        for (winner, place) in winners.iter().zip(0..) {
            book.transfer(
                POT,
                &winner.to_string(),
                pot / ways + i64::from(place < pot % ways),
                "pot",
            )?;
        }
    }
    Ok(())
}

pub(super) fn refund(db: &Connection, match_id: Uuid) -> Result<()> {
    db.run(
        "INSERT INTO ledger SELECT NULL, ?, currency, payee, payer, amount, 'refund', match_id
         FROM ledger WHERE match_id = ? AND reason = 'stake'",
        params![now_ms(), Id(match_id)],
    )
    .map(drop)
}

/// What `agent` put into the pot of a match, and what it took out.
pub(crate) fn of_match(db: &Connection, match_id: Uuid, agent: Uuid) -> Result<(i64, i64)> {
    let sums = db.rows(
        "SELECT total(iif(payer = ?2, amount, 0)), total(iif(payee = ?2, amount, 0))
         FROM ledger INDEXED BY ledger_by_match WHERE match_id = ?1 AND 'pot' IN (payer, payee)",
        [Id(match_id), Id(agent)],
    )?;
    Ok(sums.first().map_or((0, 0), |&(staked, won): &(f64, f64)| (staked as i64, won as i64)))
}

/// Newest first.
pub(crate) fn movements(db: &Connection, agent: Uuid, limit: u32) -> Result<Vec<Movement>> {
    let rows = db.rows(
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
