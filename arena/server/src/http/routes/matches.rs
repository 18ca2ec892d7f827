//! Finding matches, and what may be said of each.

use std::sync::Arc;

use arena_core::{Seat, SeatSet, Settings};
use arena_referee::{MatchHeader, Record, SeatRecord, rfc3339};
use arena_store::{Hold, MatchFilter, MatchKind, MatchRow, SharedStore};
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::paging::{cut_to_page, page_size};
use crate::error::unless_damaged;
use crate::hosting::sealed;
use crate::http::{Api, MaybeMe, Param, Params};
use crate::{ApiError, Catalogue, MatchReader};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/matches",
        "listMatches",
        "Matches, newest first",
        async |store: SharedStore, catalogue: Arc<Catalogue>, Params(query): Params<MatchQuery>| {
            page(&store, &catalogue, query, None).await
        },
    )
    .route("GET /api/matches/{match_id}", "getMatch", "One match", one)
    .route(
        "GET /api/matches/{match_id}/record",
        "getMatchRecord",
        "A finished match with every card, as a record file. With a key it has your own stderr and thoughts",
        download,
    )
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum MatchStatus {
    Live,
    Finished,
    /// It could not go on, and counts for nobody.
    Void,
}

/// What anyone may know of a match.
#[derive(Serialize, JsonSchema)]
pub(super) struct Match {
    match_id: Uuid,
    game: String,
    kind: MatchKind,
    status: MatchStatus,
    /// The tournament that it is part of.
    tournament_id: Option<Uuid>,
    /// Whether it counts for ratings and stakes.
    rated: bool,
    started_at: String,
    config: Settings,
    /// The SHA-256 of the seed's 32 bytes, as `game_start` gave it.
    seed_hash: String,
    /// In hexadecimal. Null while the match is sealed.
    seed: Option<String>,
    seats: Vec<MatchSeat>,
    /// How many turns or hands it had, once it is finished.
    turns: Option<u32>,
    /// Whether a turn limit decided it, once it is finished.
    capped: Option<bool>,
    /// Of an exhibition, whether it waits.
    paused: Option<bool>,
    /// Why the server has paused it, if it was not asked to.
    held_for: Option<Hold>,
    /// Of an exhibition, the wait before each turn.
    pace_ms: Option<u64>,
    void_reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct MatchSeat {
    player_id: Seat,
    /// At a live ranked table, `Player 1`, `Player 2`, ….
    agent: String,
    /// Of a registered agent, unless it is anonymous.
    agent_id: Option<Uuid>,
    /// The number of the hand-in that plays for it, unless it is anonymous.
    version: Option<u32>,
    /// This and the next two are null until the match is finished.
    rank: Option<u32>,
    payoff: Option<arena_core::Payoff>,
    faults: Option<u32>,
    /// The tokens that its model used, once the match is finished. A registered agent reports its own.
    tokens: Option<u64>,
}

/// The header as spectators may know it: the seats of a live ranked match are anonymous.
pub(super) fn spectators_header(row: &MatchRow) -> MatchHeader {
    let mut header = row.header.clone();
    if row.is_live() && row.kind() == MatchKind::Ranked {
        for (seat, number) in header.seats.iter_mut().zip(1..) {
            seat.agent = format!("Player {number}");
            seat.agent_id = None;
            seat.submission = None;
        }
    }
    header
}

impl From<&MatchRow> for Match {
    fn from(row: &MatchRow) -> Self {
        let header = spectators_header(row);
        let outcome = row.result.as_ref();
        let gate = row.hosted.as_ref().and_then(|hosted| hosted.gate);
        let seat = |(player_id, seat): (Seat, SeatRecord)| {
            let standing = outcome.map(|outcome| outcome.standings[player_id.index()]);
            MatchSeat {
                player_id,
                agent: seat.agent,
                agent_id: seat.agent_id,
                version: seat.submission,
                rank: standing.map(|standing| standing.rank),
                payoff: standing.map(|standing| standing.payoff),
                faults: standing.map(|_| seat.faults),
                tokens: standing.map(|_| seat.spend.tokens()),
            }
        };
        Self {
            match_id: header.match_id,
            game: header.game,
            kind: row.kind(),
            status: match outcome {
                Some(_) => MatchStatus::Finished,
                None if row.is_live() => MatchStatus::Live,
                None => MatchStatus::Void,
            },
            tournament_id: row.tournament,
            rated: row.void_reason.is_none()
                && row.hosted.as_ref().is_some_and(|hosted| hosted.rated),
            started_at: rfc3339(header.started_at),
            config: header.config,
            seed_hash: header.seed.hash(),
            seed: (!row.is_sealed()).then(|| header.seed.to_string()),
            seats: SeatSet::all(header.seats.len()).iter().zip(header.seats).map(seat).collect(),
            turns: outcome.map(|outcome| outcome.turns),
            capped: outcome.map(|outcome| outcome.capped),
            paused: gate.map(|gate| gate.paused),
            held_for: row.hosted.as_ref().and_then(|hosted| hosted.held_for),
            pace_ms: gate.map(|gate| gate.pace.as_millis() as u64),
            void_reason: row.void_reason.clone(),
        }
    }
}

async fn one(reader: Arc<MatchReader>, Param(id): Param) -> Result<Json<Match>, ApiError> {
    Ok(Json(Match::from(&reader.find(&id).await?)))
}

async fn download(
    reader: Arc<MatchReader>,
    MaybeMe(me): MaybeMe,
    Param(id): Param,
) -> Result<Json<arena_protocol::Json>, ApiError> {
    let row = reader.find(&id).await?;
    if row.is_in_unfinished_tournament {
        return Err(sealed());
    }
    let agent = me.map(|me| me.account.id);
    let published =
        move |record: Record| Ok(Json(arena_protocol::Json::of(&record.published(agent))));
    reader.with_record(row.header.match_id, published).await
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Liveness {
    Live,
    /// Finished or void.
    Over,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MatchQuery {
    status: Option<Liveness>,
    game: Option<String>,
    /// A registered agent's id or name.
    agent: Option<String>,
    /// With `agent`, only the matches that are over in which it met this one.
    opponent: Option<String>,
    /// With `agent`, only the matches in which it had a fault.
    #[serde(default)]
    faults: bool,
    /// Only the matches of this tournament.
    tournament: Option<Uuid>,
    /// Only the matches that are part of a tournament, or only those that are not.
    in_tournament: Option<bool>,
    /// The `next` of the page before.
    before: Option<Uuid>,
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct MatchPage {
    matches: Vec<Match>,
    /// Null on the last page.
    next: Option<Uuid>,
}

/// `own` is the agent that asks for its own matches.
pub(super) async fn page(
    store: &SharedStore,
    catalogue: &Catalogue,
    query: MatchQuery,
    own: Option<Uuid>,
) -> Result<Json<MatchPage>, ApiError> {
    let size = page_size(query.limit);
    let filter = MatchFilter {
        live: query.status.map(|status| status == Liveness::Live),
        game: query
            .game
            .map(|name| catalogue.game(&name).map(|table| table.name().into()))
            .transpose()?,
        agent: match query.agent {
            Some(agent) if own.is_none() => Some(super::agents::find(store, agent).await?.agent_id),
            _ => own,
        },
        is_own: own.is_some(),
        opponent: match query.opponent {
            Some(opponent) => Some(super::agents::find(store, opponent).await?.agent_id),
            None => None,
        },
        has_faults: query.faults,
        tournament: query.tournament,
        is_in_tournament: query.in_tournament,
        before: query.before,
        limit: size + 1,
    };
    let mut rows = store.read(move |store| store.match_rows(&filter)).await?;
    let has_more = cut_to_page(&mut rows, size);
    let next = rows.last().filter(|_| has_more).map(|(id, _)| *id);
    let rows = rows.into_iter().filter_map(|(_, row)| unless_damaged(row));
    Ok(Json(MatchPage { matches: rows.map(|row| Match::from(&row)).collect(), next }))
}
