//! Finding matches, and what may be said of each.

use arena_core::{Names, Seat, SeatSet, Settings};
use arena_runtime::record::distinct_names;
use axum::Json;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{cut_to_page, page_size};
use crate::Arena;
use crate::db::matches::{self, Filter, Known};
use crate::host::Kind;
use crate::reading::{sealed, with_record};
use crate::web::{Api, ApiError, Param, Params};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/matches",
        "Matches, newest first",
        async |arena: Arena, Params(query): Params<MatchQuery>| page(&arena, query, None).await,
    )
    .route("GET /api/matches/{match_id}", "One match", one)
    .route(
        "GET /api/matches/{match_id}/record",
        "A finished match with every card, as a record file",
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
    kind: Kind,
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
    /// This and the next two are null until the match is finished.
    rank: Option<u32>,
    payoff: Option<i64>,
    faults: Option<u32>,
    /// The tokens that its model used, once the match is finished. A registered agent reports its own.
    tokens: Option<u64>,
}

fn is_anonymous(known: &Known) -> bool {
    known.is_live() && known.kind() == Kind::Ranked
}

fn agents(known: &Known) -> Vec<String> {
    let seats = known.seats().iter().zip(1..);
    seats
        .map(
            |(seat, number)| {
                if is_anonymous(known) { format!("Player {number}") } else { seat.agent.clone() }
            },
        )
        .collect()
}

/// What spectators may call each seat.
pub(super) fn names(known: &Known) -> Names {
    distinct_names(&agents(known))
}

impl From<&Known> for Match {
    fn from(known: &Known) -> Self {
        let (outcome, gate) = (
            known.summary.as_ref().map(|summary| &summary.result),
            known.terms.as_ref().and_then(|terms| terms.gate),
        );
        let occupant = |(player_id, agent): (Seat, String)| {
            let seat = &known.seats()[player_id.index()];
            let standing = outcome.map(|outcome| outcome.standings[player_id.index()]);
            MatchSeat {
                player_id,
                agent,
                agent_id: seat.agent_id.filter(|_| !is_anonymous(known)),
                rank: standing.map(|standing| standing.rank),
                payoff: standing.map(|standing| standing.payoff),
                faults: standing.map(|_| seat.faults),
                tokens: standing.map(|_| seat.spend.tokens()),
            }
        };
        Self {
            match_id: known.id(),
            game: known.game().into(),
            kind: known.kind(),
            status: match outcome {
                Some(_) => MatchStatus::Finished,
                None if known.is_live() => MatchStatus::Live,
                None => MatchStatus::Void,
            },
            tournament_id: known.tournament,
            rated: known.void_reason.is_none()
                && known.terms.as_ref().is_some_and(|terms| terms.rated),
            started_at: known.started_at(),
            config: known.config().clone(),
            seed_hash: known.seed().hash(),
            seed: (!known.is_sealed()).then(|| known.seed().to_string()),
            seats: SeatSet::all(known.seats().len())
                .iter()
                .zip(agents(known))
                .map(occupant)
                .collect(),
            turns: outcome.map(|outcome| outcome.turns),
            capped: outcome.map(|outcome| outcome.capped),
            paused: gate.map(|gate| gate.paused),
            pace_ms: gate.map(|gate| gate.pace.as_millis() as u64),
            void_reason: known.void_reason.clone(),
        }
    }
}

pub(super) async fn find(arena: &Arena, id: &str) -> Result<Known, ApiError> {
    let message = "there is no such match; a seat's own id differs from the real one, which \
        /api/agents/me/matches gives";
    let unknown = || ApiError::new(StatusCode::NOT_FOUND, "unknown_match", message);
    let id = id.parse().map_err(|_| unknown())?;
    arena.db.read(move |store| matches::get(store.connection(), id)).await?.ok_or_else(unknown)
}

pub(super) async fn one(arena: Arena, Param(id): Param) -> Result<Json<Match>, ApiError> {
    Ok(Json((&find(&arena, &id).await?).into()))
}

async fn download(arena: Arena, Param(id): Param) -> Result<Json<arena_protocol::Json>, ApiError> {
    let known = find(&arena, &id).await?;
    if known.is_in_unfinished_tournament {
        return Err(sealed());
    }
    with_record(&arena, known.id(), |record| Ok(Json(arena_protocol::Json::of(&record)))).await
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
    arena: &Arena,
    query: MatchQuery,
    own: Option<Uuid>,
) -> Result<Json<MatchPage>, ApiError> {
    let size = page_size(query.limit);
    let filter = Filter {
        live: query.status.map(|status| status == Liveness::Live),
        game: query
            .game
            .map(|name| arena.table(&name).map(|table| table.name().into()))
            .transpose()?,
        agent: match query.agent {
            Some(agent) if own.is_none() => Some(super::agents::find(arena, agent).await?.agent_id),
            _ => own,
        },
        is_own: own.is_some(),
        before: query.before,
        limit: size + 1,
    };
    let mut known = arena.db.read(move |store| matches::list(store.connection(), &filter)).await?;
    let has_more = cut_to_page(&mut known, size);
    let next = known.last().filter(|_| has_more).map(Known::id);
    Ok(Json(MatchPage { matches: known.iter().map(Match::from).collect(), next }))
}
