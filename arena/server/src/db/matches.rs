//! Hosted matches: their terms, their journal, and all that their start and end change.

use std::collections::HashMap;

use arena_core::{Seat, Seed, Settings, Setup, Stakes};
use arena_protocol::GameOver;
use arena_runtime::play::game_over;
use arena_runtime::record::{Occupant, Summary};
use arena_runtime::store::Packed;
use itertools::Itertools;
use rusqlite::{Connection, params};
use uuid::Uuid;

use super::{AsJson, DAY_MS, Id, Result, Sql, ladder, ledger, now_ms};
use crate::host::{Kind, MatchTerms};
use crate::rfc3339;

/// What the store knows of a match, without its log. A local match has only a summary, which is the
/// published one.
pub(crate) struct Known {
    pub(crate) terms: Option<MatchTerms>,
    pub(crate) summary: Option<Summary>,
    pub(crate) void_reason: Option<String>,
    pub(crate) tournament: Option<Uuid>,
    /// Matches that are still to come may then share its seed.
    pub(crate) is_in_unfinished_tournament: bool,
}

impl Known {
    fn either<'a, T>(
        &'a self,
        of_summary: fn(&'a Summary) -> T,
        of_terms: fn(&'a MatchTerms) -> T,
    ) -> T {
        let known = self.summary.as_ref().map(of_summary).or(self.terms.as_ref().map(of_terms));
        known.expect("a match is stored in one table at least")
    }

    pub(crate) fn id(&self) -> Uuid {
        self.either(|summary| summary.match_id, |terms| terms.identity.match_id)
    }

    pub(crate) fn game(&self) -> &str {
        self.either(|summary| &summary.game, |terms| &terms.game)
    }

    pub(crate) fn revision(&self) -> u32 {
        self.either(|summary| summary.revision, |terms| terms.revision)
    }

    pub(crate) fn seat_of(&self, agent: Uuid) -> Option<Seat> {
        self.seats().iter().position(|seat| seat.agent_id == Some(agent)).map(Seat::new)
    }

    pub(crate) fn config(&self) -> &Settings {
        self.either(|summary| &summary.config, |terms| &terms.config)
    }

    pub(crate) fn seed(&self) -> Seed {
        self.either(|summary| summary.seed, |terms| terms.seed)
    }

    pub(crate) fn seats(&self) -> &[Occupant] {
        self.either(|summary| &summary.seats, |terms| &terms.seats)
    }

    pub(crate) fn started_at(&self) -> String {
        self.either(
            |summary| summary.started_at.clone(),
            |terms| rfc3339(terms.identity.started_at),
        )
    }

    pub(crate) fn kind(&self) -> Kind {
        self.terms.as_ref().map_or(Kind::Local, |terms| terms.kind)
    }

    pub(crate) fn is_live(&self) -> bool {
        self.summary.is_none() && self.void_reason.is_none()
    }

    /// Whether its seed, hidden cards and thoughts are secret.
    pub(crate) fn is_sealed(&self) -> bool {
        self.is_in_unfinished_tournament || self.is_live() && self.kind() != Kind::Exhibition
    }
}

/// A live match as the journal has it.
pub(crate) struct Unfinished {
    pub(crate) terms: MatchTerms,
    pub(crate) rows: Vec<i64>,
}

#[derive(Default)]
pub(crate) struct Filter {
    pub(crate) live: Option<bool>,
    pub(crate) game: Option<String>,
    pub(crate) agent: Option<Uuid>,
    /// Whether the agent itself asks, and so may learn which live matches it is in.
    pub(crate) is_own: bool,
    pub(crate) before: Option<Uuid>,
    pub(crate) limit: u32,
}

/// Stores a new match and takes its stakes. A ranked match is rated unless its line-up has been
/// `rated_per_day` times today, or somebody cannot pay.
pub(crate) fn begin(
    db: &Connection,
    mut terms: MatchTerms,
    stakes: Option<Stakes>,
    rated_per_day: u32,
) -> Result<MatchTerms> {
    let (id, agents) = (Id(terms.identity.match_id), terms.agents());
    let line_up = agents.iter().sorted().join(" ");
    if terms.kind == Kind::Ranked {
        let sql = "SELECT count(*) FROM hosted WHERE line_up = ? AND game = ? AND started_at > ?";
        let today = db.value(sql, params![line_up, terms.game, now_ms() - DAY_MS])?;
        terms.rated = today < Some(rated_per_day);
        for (stakes, &agent) in stakes.into_iter().cartesian_product(&agents) {
            terms.rated &= ledger::can_pay(db, stakes, agent)?;
        }
    }
    db.run(
        "INSERT INTO hosted VALUES (?, ?, 'live', ?, ?, ?, NULL)",
        params![id, terms.game, AsJson(&terms), terms.rated.then_some(line_up), now_ms()],
    )?;
    for (seat, &session) in terms.seats.iter().zip(&terms.identity.session_ids) {
        if let Some(agent) = seat.agent_id {
            let sql = "INSERT INTO seats (agent, match_id, session_id) VALUES (?, ?, ?)";
            db.run(sql, [Id(agent), id, Id(session)])?;
        }
    }
    if let Some(stakes) = stakes.filter(|_| terms.rated) {
        ledger::take_stakes(db, id.0, stakes, &agents)?;
    }
    Ok(terms)
}

pub(crate) fn set_terms(db: &Connection, terms: &MatchTerms) -> Result<()> {
    let values = params![AsJson(terms), Id(terms.identity.match_id)];
    db.run("UPDATE hosted SET terms = ? WHERE id = ?", values).map(drop)
}

/// Appends a JSON array of lines to the journal, and returns its row.
pub(crate) fn append(db: &Connection, match_id: Uuid, lines: &str) -> Result<i64> {
    db.run("INSERT INTO journal VALUES (NULL, ?, ?)", params![Id(match_id), lines])?;
    Ok(db.last_insert_rowid())
}

/// Replaces the journal's `rows` with the record, and counts the result.
pub(crate) fn finish(
    db: &Connection,
    setup: &Setup,
    terms: &MatchTerms,
    record: &Packed,
    rows: &[i64],
) -> Result<()> {
    let summary = &record.summary;
    record.insert(db)?;
    db.run("UPDATE hosted SET status = 'finished' WHERE id = ?", [Id(summary.match_id)])?;
    for row in rows {
        db.run("DELETE FROM journal WHERE number = ?", [row])?;
    }
    if terms.rated {
        let agents = terms.agents();
        let winners = summary.result.winners().iter().map(|seat| agents[seat.index()]);
        ledger::pay_pot(db, summary.match_id, &winners.collect_vec())?;
        ladder::rate(db, setup, summary, &agents)?;
    }
    Ok(())
}

/// Ends a live match with no result, and gives the stakes back. Its journal stays, as evidence.
pub(crate) fn void(db: &Connection, match_id: Uuid, reason: &str) -> Result<()> {
    let sql = "UPDATE hosted SET status = 'void', line_up = NULL, void_reason = ? WHERE id = ? \
        AND status = 'live'";
    match db.run(sql, params![reason, Id(match_id)])? {
        0 => Ok(()),
        _ => ledger::refund(db, match_id),
    }
}

pub(crate) fn unfinished(db: &Connection) -> Result<Vec<Unfinished>> {
    let sql = "SELECT terms FROM hosted WHERE status != 'finished' AND status = 'live'";
    let empty = |(AsJson(terms),): (AsJson<MatchTerms>,)| {
        (terms.identity.match_id, Unfinished { terms, rows: Vec::new() })
    };
    let mut live: HashMap<_, _> = db.rows(sql, [])?.into_iter().map(empty).collect();
    for (row, Id(match_id)) in
        db.rows("SELECT number, match_id FROM journal ORDER BY number", [])?
    {
        live.entry(match_id).and_modify(|unfinished| unfinished.rows.push(row));
    }
    Ok(live.into_values().collect())
}

/// The JSON arrays in the match's `rows` of the journal. Once it has finished there are none.
pub(crate) fn batches(db: &Connection, match_id: Uuid, rows: &[i64]) -> Result<Vec<String>> {
    // The number of a deleted row may have gone to another match.
    let sql = "SELECT lines FROM journal WHERE number = ? AND match_id = ?";
    rows.iter().filter_map(|row| db.value(sql, params![row, Id(match_id)]).transpose()).collect()
}

pub(crate) fn get(db: &Connection, id: Uuid) -> Result<Option<Known>> {
    let hosted = db.rows("SELECT terms, void_reason FROM hosted WHERE id = ?", [Id(id)])?.pop();
    let (terms, void_reason) =
        hosted.map(|(AsJson(terms), reason): (_, Option<_>)| (terms, reason)).unzip();
    let finished =
        db.rows("SELECT summary, tournament_id FROM matches WHERE id = ?", [Id(id)])?.pop();
    let (summary, tournament) = finished
        .map(|(AsJson(summary), tournament): (AsJson<Summary>, Option<Id>)| {
            (summary.published(), tournament)
        })
        .unzip();
    let leg = terms.as_ref().and_then(|terms: &MatchTerms| terms.leg);
    let tournament = tournament.flatten().map(|Id(id)| id).or(leg.map(|leg| leg.tournament));
    let unfinished =
        db.value("SELECT results IS NULL FROM tournaments WHERE id = ?", [tournament.map(Id)])?;
    let (void_reason, is_in_unfinished_tournament) =
        (void_reason.flatten(), unfinished.unwrap_or(false));
    let known = Known { terms, summary, void_reason, tournament, is_in_unfinished_tournament };
    Ok((known.terms.is_some() || known.summary.is_some()).then_some(known))
}

/// Newest first.
pub(crate) fn list(db: &Connection, filter: &Filter) -> Result<Vec<Known>> {
    let Filter { live, game, agent, is_own, before, limit } = filter;
    let of_game = if game.is_some() { "game = ?1" } else { "?1 IS NULL" };
    let of_status = "(?4 IS NULL OR ?4 = (status = 'live'))";
    let sql = match agent {
        // A ranked table is anonymous while it is live.
        Some(_) => format!(
            "SELECT id FROM seats JOIN hosted ON id = match_id
             WHERE agent = ?5 AND match_id < ?2 AND {of_game} AND {of_status}
               AND (?6 OR status != 'live' OR terms ->> 'kind' != 'ranked')
             ORDER BY match_id DESC LIMIT ?3"
        ),
        None => format!(
            "SELECT id FROM hosted WHERE status != 'finished' AND id < ?2 AND {of_game} AND {of_status}
             UNION ALL SELECT id FROM matches WHERE id < ?2 AND {of_game} AND ?4 IS NOT TRUE AND ?5 IS NULL AND NOT ?6
             ORDER BY id DESC LIMIT ?3"
        ),
    };
    let values =
        params![game, Id(before.unwrap_or(Uuid::max())), limit, live, agent.map(Id), is_own];
    db.rows(&sql, values)?.into_iter().filter_map(|(Id(id),)| get(db, id).transpose()).collect()
}

/// Whether `agent` has had a seat that it knew as `session_id`.
pub(crate) fn had_seat(db: &Connection, agent: Uuid, session_id: Uuid) -> Result<bool> {
    let sql = "SELECT 1 FROM seats WHERE session_id = ? AND agent = ?";
    Ok(db.value(sql, [Id(session_id), Id(agent)])?.unwrap_or(false))
}

/// How many matches `agent` has started in 24 hours, counted up to `most`.
pub(crate) fn started_today(db: &Connection, agent: Uuid, most: u32) -> Result<u32> {
    let count = db.value(
        "SELECT count(*) FROM (SELECT match_id FROM seats WHERE agent = ? ORDER BY match_id DESC LIMIT ?)
         JOIN hosted ON id = match_id WHERE started_at > ?",
        params![Id(agent), most, now_ms() - DAY_MS],
    )?;
    Ok(count.unwrap_or(0))
}

/// The ends of matches that `agent` has not heard of, each with its game.
pub(crate) fn untold(db: &Connection, agent: Uuid) -> Result<Vec<(String, GameOver)>> {
    let sql = "SELECT match_id, session_id FROM seats INDEXED BY seats_untold WHERE agent = ? \
        AND NOT told";
    let mut endings = Vec::new();
    for (Id(match_id), Id(session_id)) in db.rows(sql, [Id(agent)])? {
        let Some(Known { terms: Some(terms), summary, void_reason, .. }) = get(db, match_id)?
        else {
            continue;
        };
        let outcome = summary.as_ref().map(|summary| Ok(&summary.result));
        if let Some(ending) = outcome.or(void_reason.as_deref().map(Err)) {
            endings.push((terms.game, game_over(match_id, session_id, &terms.seats, ending)));
        }
    }
    Ok(endings)
}

pub(crate) fn mark_told(db: &Connection, session_id: Uuid) -> Result<()> {
    db.run("UPDATE seats SET told = 1 WHERE session_id = ?", [Id(session_id)]).map(drop)
}

pub(crate) fn mark_all_told(db: &Connection, agent: Uuid) -> Result<()> {
    let sql = "UPDATE seats INDEXED BY seats_untold SET told = 1
               WHERE agent = ? AND NOT told AND (SELECT status FROM hosted WHERE id = match_id) != 'live'";
    db.run(sql, [Id(agent)]).map(drop)
}
