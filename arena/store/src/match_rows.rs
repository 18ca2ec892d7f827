//! Finding the matches that a server can show: its own, live or over, and those of local commands.

use arena_core::Outcome;
use arena_referee::MatchHeader;
use rusqlite::params;
use uuid::Uuid;

use crate::error::Result;
use crate::hosted::hosted_in;
use crate::matches::summary_in;
use crate::sql::{Id, JsonColumn, Sql};
use crate::{Damage, HostedMatch, MatchKind, Store, StoreError};

/// What the store knows of a match, without its log.
pub struct MatchRow {
    /// It holds nothing that only the operator may see.
    pub header: MatchHeader,
    /// `None` for a match that a local command played.
    pub hosted: Option<HostedMatch>,
    /// `None` unless the match has finished.
    pub result: Option<Outcome>,
    pub void_reason: Option<String>,
    pub tournament: Option<Uuid>,
    /// Matches that are still to come may then share its seed.
    pub is_in_unfinished_tournament: bool,
}

impl MatchRow {
    pub fn kind(&self) -> MatchKind {
        self.hosted.as_ref().map_or(MatchKind::Local, |hosted| hosted.kind)
    }

    pub fn is_live(&self) -> bool {
        self.result.is_none() && self.void_reason.is_none()
    }

    /// Whether its seed, hidden cards and thoughts are secret.
    pub fn is_sealed(&self) -> bool {
        self.is_in_unfinished_tournament || self.is_live() && self.kind() != MatchKind::Exhibition
    }
}

#[derive(Default)]
pub struct MatchFilter {
    pub live: Option<bool>,
    pub game: Option<String>,
    pub agent: Option<Uuid>,
    /// Whether the agent itself asks, and so may learn which live matches it is in.
    pub is_own: bool,
    /// These two apply only with an `agent`: whom it met, and whether it had a fault.
    pub opponent: Option<Uuid>,
    pub has_faults: bool,
    pub tournament: Option<Uuid>,
    pub is_in_tournament: Option<bool>,
    pub before: Option<Uuid>,
    pub limit: u32,
}

impl Store {
    pub fn match_row(&self, id: Uuid) -> Result<Option<MatchRow>> {
        let sql = "SELECT terms, void_reason FROM hosted WHERE id = ?";
        let (hosted, void_reason) = match self.db.rows::<(JsonColumn, _)>(sql, [Id(id)])?.pop() {
            Some((terms, void_reason)) => (Some(hosted_in(&terms, id)?), void_reason),
            None => (None, None),
        };
        let sql = "SELECT summary, tournament_id FROM matches WHERE id = ?";
        let finished = self.db.rows::<(JsonColumn, Option<Id>)>(sql, [Id(id)])?.pop();
        let (mut header, result, tournament) = match (finished, &hosted) {
            (Some((summary, tournament)), _) => {
                let summary = summary_in(&summary, &id.to_string())?;
                (summary.header, Some(summary.result), tournament.map(|Id(id)| id))
            }
            (None, Some(hosted)) => {
                (hosted.header.clone(), None, hosted.leg.map(|leg| leg.tournament))
            }
            (None, None) => return Ok(None),
        };
        header.publish();
        let sql = "SELECT results IS NULL FROM tournaments WHERE id = ?";
        let is_in_unfinished_tournament =
            self.db.value(sql, [tournament.map(Id)])?.unwrap_or(false);
        Ok(Some(MatchRow {
            header,
            hosted,
            result,
            void_reason,
            tournament,
            is_in_unfinished_tournament,
        }))
    }

    /// Newest first, each with its id.
    pub fn match_rows(
        &self,
        filter: &MatchFilter,
    ) -> Result<Vec<(Uuid, Result<MatchRow, Damage>)>> {
        let MatchFilter {
            live,
            game,
            agent,
            is_own,
            opponent,
            has_faults,
            tournament,
            is_in_tournament,
            before,
            limit,
        } = filter;
        let of_game = if game.is_some() { "game = ?1" } else { "?1 IS NULL" };
        let of_status = "(?4 IS NULL OR ?4 = (status = 'live'))";
        let of_tournament = |id: &str| {
            let named =
                if tournament.is_some() { format!("{id} = ?9") } else { "?9 IS NULL".into() };
            // SQLite uses a partial index only for a condition that is written out.
            match is_in_tournament {
                Some(true) => format!("{named} AND {id} IS NOT NULL"),
                Some(false) => format!("{named} AND {id} IS NULL"),
                None => named,
            }
        };
        let hosted_leg =
            of_tournament("iif(json_valid(terms), terms ->> '$.leg.tournament', NULL)");
        let finished_leg = of_tournament("tournament_id");
        let sql = match agent {
            // A ranked table is anonymous while it is live.
            Some(_) => format!(
                "SELECT id FROM seats JOIN hosted ON id = match_id
                 WHERE agent = ?5 AND match_id < ?2 AND {of_game} AND {of_status}
                   AND (NOT ?8 OR faults > 0) AND {hosted_leg}
                   AND (?7 IS NULL OR status != 'live' AND EXISTS (SELECT 1 FROM seats WHERE agent = ?7 AND match_id = id))
                   AND (?6 OR status != 'live' OR iif(json_valid(terms), terms ->> 'kind' != 'ranked', 0))
                 ORDER BY match_id DESC LIMIT ?3"
            ),
            None => format!(
                "SELECT id FROM hosted WHERE status != 'finished' AND id < ?2 AND {of_game} AND {of_status}
                   AND {hosted_leg}
                 UNION ALL SELECT id FROM matches WHERE id < ?2 AND {of_game} AND ?4 IS NOT TRUE AND ?5 IS NULL
                   AND NOT ?6 AND ?7 IS NULL AND NOT ?8 AND {finished_leg}
                 ORDER BY id DESC LIMIT ?3"
            ),
        };
        let before = Id(before.unwrap_or(Uuid::max()));
        let mut rows = Vec::new();
        for (Id(id),) in self.db.rows(
            &sql,
            params![
                game,
                before,
                limit,
                live,
                agent.map(Id),
                is_own,
                opponent.map(Id),
                has_faults,
                tournament.map(Id)
            ],
        )? {
            rows.extend(self.row_or_damage(id)?.map(|row| (id, row)));
        }
        Ok(rows)
    }

    /// The ended matches whose end `agent` has not heard of, each with its seat's id. A damaged one has no
    /// end that could be told.
    pub fn untold_matches(&self, agent: Uuid) -> Result<Vec<(Uuid, MatchRow)>> {
        let sql = "SELECT match_id, session_id FROM seats INDEXED BY seats_untold
                   WHERE agent = ? AND NOT told AND NOT is_open";
        let mut untold = Vec::new();
        for (Id(match_id), Id(session_id)) in self.db.rows(sql, [Id(agent)])? {
            untold.extend(
                self.row_or_damage(match_id)?.into_iter().flatten().map(|row| (session_id, row)),
            );
        }
        Ok(untold)
    }

    fn row_or_damage(&self, id: Uuid) -> Result<Option<Result<MatchRow, Damage>>> {
        match self.match_row(id) {
            Err(StoreError::Damaged(damage)) => Ok(Some(Err(damage))),
            row => Ok(row?.map(Ok)),
        }
    }
}
