//! The matches that a server hosts, and all that their start and their end change.

use std::collections::HashMap;

use arena_core::Stakes;
use arena_referee::{
    GateState, MatchHeader, OnFault, SeatRecord, Spend, Summary, TimeBank, Timeout,
};
use itertools::Itertools;
use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::error::Result;
use crate::sql::{AsJson, DAY_MS, Id, JsonColumn, Sql, now_ms};
use crate::{Damage, PackedMatch, Score, Store};

/// How a match came about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatchKind {
    /// Among registered agents alone. Its seats are anonymous until it ends.
    Ranked,
    /// With built-in bots or models, and unrated.
    Practice,
    /// Among built-in bots and models, with nothing hidden.
    Exhibition,
    /// A leg of a hosted tournament. It is not rated on the ladder.
    Tournament,
    /// Played by a command on the server's data folder.
    Local,
}

/// A header with what only a server needs. This is part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct HostedMatch {
    #[serde(flatten)]
    pub header: MatchHeader,
    /// Each seat's own id for the match, so that agents cannot find each other by it.
    pub session_ids: Vec<Uuid>,
    pub kind: MatchKind,
    pub rated: bool,
    pub on_fault: OnFault,
    /// This match's own limit on a move. If this and `clock` are both absent, the server's limits apply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeBank>,
    pub gate: Option<GateState>,
    /// Why the server has paused it, if it was not asked to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_for: Option<Hold>,
    /// What its models had spent when their present budget began.
    pub budget_from: Spend,
    /// Whatever the routes that started it want to remember.
    pub notes: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leg: Option<Leg>,
}

/// Why the server has paused a match.
#[derive(Clone, Copy, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// Its models have used up their budget.
    Budget,
    /// A model's provider refuses its key or its settings.
    Provider,
}

/// A match's place in a tournament, and how long that waits for an entrant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Leg {
    pub tournament: Uuid,
    pub block: u32,
    pub number: u32,
    pub wait: Timeout,
}

/// A live match, and the numbers of its rows in the journal.
pub struct UnfinishedMatch {
    pub id: Uuid,
    pub hosted: Result<HostedMatch, Damage>,
    pub journal_rows: Vec<i64>,
}

pub(crate) fn hosted_in(column: &JsonColumn, id: Uuid) -> Result<HostedMatch, Damage> {
    let hosted: HostedMatch = column.parse("match", id)?;
    match hosted.session_ids.len() == hosted.header.seats.len() {
        true => Ok(hosted),
        false => Err(Damage::new("match", id, "its seats and their ids differ in number")),
    }
}

/// The same text for the same agents and versions, in whatever seats.
fn line_up(seats: &[SeatRecord]) -> String {
    let text = |seat: &SeatRecord| {
        let version = seat.submission.map(|number| format!("v{number}")).unwrap_or_default();
        Some(format!("{}{version}", seat.agent_id?))
    };
    seats.iter().filter_map(text).sorted().join(" ")
}

impl HostedMatch {
    /// Whether it is practice without a limit on time, in which nobody else is kept waiting.
    pub fn waits_for_a_person(&self) -> bool {
        self.kind == MatchKind::Practice && self.timeout == Some(Timeout::UNLIMITED)
    }

    /// A match on the server's usual terms.
    pub fn new(kind: MatchKind, header: MatchHeader) -> Self {
        Self {
            session_ids: header.seats.iter().map(|_| Uuid::new_v4()).collect(),
            header,
            kind,
            rated: false,
            on_fault: OnFault::Default,
            timeout: None,
            clock: None,
            gate: None,
            held_for: None,
            budget_from: Spend::default(),
            notes: Value::Null,
            leg: None,
        }
    }

    /// Whether it counts on a leaderboard or in a tournament.
    pub fn is_scored(&self) -> bool {
        self.rated || self.leg.is_some()
    }
}

impl Store {
    /// Stores a new match, takes its stakes, and returns whether it is rated. A ranked match is, unless
    /// its line-up has been rated `rated_per_day` times today or somebody cannot pay.
    pub fn begin_match(
        &self,
        mut hosted: HostedMatch,
        stakes: Option<&Stakes>,
        rated_per_day: u32,
    ) -> Result<bool> {
        let header = &hosted.header;
        let agents = header.agent_ids();
        if hosted.kind == MatchKind::Ranked {
            hosted.rated = self.rated_today(&header.game, &header.seats)? < rated_per_day;
            for (stakes, &agent) in stakes.into_iter().cartesian_product(&agents) {
                hosted.rated &= self.can_pay(stakes, agent)?;
            }
        }
        self.insert_hosted(&hosted)?;
        if let Some(stakes) = stakes.filter(|_| hosted.rated) {
            self.take_stakes(header.match_id, stakes, &agents)?;
        }
        Ok(hosted.rated)
    }

    /// How many rated matches of `game` these seats have had together in 24 hours.
    pub fn rated_today(&self, game: &str, seats: &[SeatRecord]) -> Result<u32> {
        let sql = "SELECT count(*) FROM hosted WHERE line_up = ? AND game = ? AND started_at > ?";
        Ok(self.db.value(sql, params![line_up(seats), game, now_ms() - DAY_MS])?.unwrap_or(0))
    }

    fn insert_hosted(&self, hosted: &HostedMatch) -> Result<()> {
        let header = &hosted.header;
        let id = Id(header.match_id);
        self.db.run(
            "INSERT INTO hosted VALUES (?, ?, 'live', ?, ?, ?, NULL)",
            params![
                id,
                header.game,
                AsJson(hosted),
                hosted.rated.then(|| line_up(&header.seats)),
                now_ms()
            ],
        )?;
        for (seat, &session_id) in header.seats.iter().zip(&hosted.session_ids) {
            // Where two versions of an agent meet, its first seat stands for both. A hand-in needs no telling.
            let sql =
                "INSERT OR IGNORE INTO seats (agent, match_id, session_id, is_open, version, told)
                       SELECT id, ?2, ?3, 1, ?4, ?4 > 0 FROM agents WHERE id = ?1";
            if let Some(agent) = seat.agent_id {
                self.db.run(
                    sql,
                    params![Id(agent), id, Id(session_id), seat.submission.unwrap_or(0)],
                )?;
            }
        }
        Ok(())
    }

    /// Stores a match that a worker played for a hosted tournament, as if the server had.
    pub fn insert_workers_match(&self, packed: &PackedMatch) -> Result<()> {
        let header = packed.summary.header.clone();
        self.insert_hosted(&HostedMatch::new(MatchKind::Tournament, header))?;
        self.finish_match(packed, &[], None)
    }

    pub fn update_hosted(&self, hosted: &HostedMatch) -> Result<()> {
        let values = params![AsJson(hosted), Id(hosted.header.match_id)];
        self.db.run("UPDATE hosted SET terms = ? WHERE id = ?", values).map(drop)
    }

    /// Replaces a live match's `journal_rows` with its record. A rated match comes with each seat's score.
    pub fn finish_match(
        &self,
        packed: &PackedMatch,
        journal_rows: &[i64],
        scores: Option<&[Score]>,
    ) -> Result<()> {
        let summary = &packed.summary;
        let id = summary.header.match_id;
        self.insert_match(packed)?;
        self.db.run("UPDATE hosted SET status = 'finished' WHERE id = ?", [Id(id)])?;
        self.close_seats(id)?;
        self.note_places(summary)?;
        self.delete_journal_rows(journal_rows)?;
        if let Some(scores) = scores {
            let agents = summary.header.agent_ids();
            let winners = summary.result.winners().iter().map(|seat| agents[seat.index()]);
            self.pay_pot(id, &winners.collect_vec())?;
            self.rate(summary, scores)?;
        }
        Ok(())
    }

    /// Ends a live match with no result, and gives the stakes back. Its journal stays, as evidence.
    pub fn void_match(&self, id: Uuid, reason: &str) -> Result<()> {
        let sql = "UPDATE hosted SET status = 'void', line_up = NULL, void_reason = ?
                   WHERE id = ? AND status = 'live'";
        if self.db.run(sql, params![reason, Id(id)])? > 0 {
            self.close_seats(id)?;
            self.refund(id)?;
        }
        Ok(())
    }

    fn note_places(&self, Summary { header, result, .. }: &Summary) -> Result<()> {
        let sql = "UPDATE seats SET rank = ?, faults = coalesce(faults, 0) + ?, team = ? WHERE agent = ? AND match_id = ?";
        for (index, (seat, standing)) in header.seats.iter().zip(&result.standings).enumerate() {
            if let Some(agent) = seat.agent_id {
                self.db.run(
                    sql,
                    params![
                        standing.rank,
                        seat.faults,
                        result.teams.get(index),
                        Id(agent),
                        Id(header.match_id)
                    ],
                )?;
            }
        }
        Ok(())
    }

    fn close_seats(&self, id: Uuid) -> Result<()> {
        self.db.run("UPDATE seats SET is_open = 0 WHERE match_id = ?", [Id(id)]).map(drop)
    }

    pub fn unfinished_matches(&self) -> Result<Vec<UnfinishedMatch>> {
        // The first condition lets SQLite use the partial index.
        let sql = "SELECT id, terms FROM hosted WHERE status != 'finished' AND status = 'live'";
        let without_rows = |(Id(id), terms)| {
            (id, UnfinishedMatch { id, hosted: hosted_in(&terms, id), journal_rows: Vec::new() })
        };
        let mut live: HashMap<_, _> =
            self.db.rows(sql, [])?.into_iter().map(without_rows).collect();
        for (row, match_id) in self.journal_index()? {
            live.entry(match_id).and_modify(|unfinished| unfinished.journal_rows.push(row));
        }
        Ok(live.into_values().collect())
    }

    /// Whether `agent` has had a seat that it knew as `session_id`.
    pub fn had_seat(&self, agent: Uuid, session_id: Uuid) -> Result<bool> {
        let sql = "SELECT 1 FROM seats WHERE session_id = ? AND agent = ?";
        Ok(self.db.value(sql, [Id(session_id), Id(agent)])?.unwrap_or(false))
    }

    /// How many matches `agent` has started in 24 hours, counted up to `most`.
    pub fn matches_started_today(&self, agent: Uuid, most: u32) -> Result<u32> {
        let count = self.db.value(
            "SELECT count(*) FROM (SELECT match_id FROM seats WHERE agent = ? ORDER BY match_id DESC LIMIT ?)
             JOIN hosted ON id = match_id WHERE started_at > ?",
            params![Id(agent), most, now_ms() - DAY_MS],
        )?;
        Ok(count.unwrap_or(0))
    }

    /// Notes that `game_over` has reached the seat with this id.
    pub fn mark_told(&self, session_id: Uuid) -> Result<()> {
        self.db.run("UPDATE seats SET told = 1 WHERE session_id = ?", [Id(session_id)]).map(drop)
    }

    pub fn mark_all_told(&self, agent: Uuid) -> Result<()> {
        let sql = "UPDATE seats INDEXED BY seats_untold SET told = 1
                   WHERE agent = ? AND NOT told AND NOT is_open";
        self.db.run(sql, [Id(agent)]).map(drop)
    }
}
