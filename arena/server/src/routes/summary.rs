//! A finished match in brief.

use std::collections::BTreeMap;

use arena_core::{Seat, SeatSet};
use arena_runtime::play::Log;
use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;

use super::matches::{self, Match};
use super::spectating::{Happening, Narrator};
use crate::Arena;
use crate::db::ledger;
use crate::reading::{sealed, with_record};
use crate::web::{Api, ApiError, Param};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/matches/{match_id}/summary", "A finished match in brief", summary)
}

#[derive(Serialize, JsonSchema)]
struct MatchSummary {
    #[serde(flatten)]
    facts: Match,
    /// The agents in first place.
    winners: Vec<String>,
    /// The events that mattered, in sections that the game names.
    highlights: BTreeMap<&'static str, Vec<Happening>>,
    /// In a game with stakes, what each seat paid and won. An unrated match moves nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    stakes: Option<Vec<Settlement>>,
}

#[derive(Serialize, JsonSchema)]
struct Settlement {
    player_id: Seat,
    agent: String,
    currency: &'static str,
    staked: i64,
    won: i64,
    change: i64,
}

async fn summary(arena: Arena, Param(id): Param) -> Result<Json<MatchSummary>, ApiError> {
    let known = matches::find(&arena, &id).await?;
    let (game, names) = (arena.registry.get(known.game()).ok(), matches::names(&known));
    let (narrator, sections) =
        (Narrator::new(&arena, &known), game.map(|game| game.highlights().to_vec()));
    let reading = with_record(&arena, known.id(), move |record| {
        let log = Log::of(record);
        let section = |(name, kinds): (_, &[&str])| {
            let mut cursor = narrator.cursor();
            let chosen = log.news(&mut cursor).filter(|(_, event)| kinds.contains(&&*event.kind));
            (name, chosen.map(|news| narrator.tell(news)).collect())
        };
        Ok(sections.into_iter().flatten().map(section).collect())
    });
    let highlights = reading.await?;
    // It may have ended only since it was looked up.
    let Some(summary) = &known.summary else { return Err(sealed()) };
    let winners = summary.result.winners().iter().map(|seat| names[seat].to_owned()).collect();

    let (id, agents) =
        (known.id(), known.seats().iter().map(|seat| seat.agent_id).collect::<Vec<_>>());
    let sums = arena.db.read(move |store| {
        let of_seat = |agent: &Option<_>| {
            agent.map_or(Ok((0, 0)), |agent| ledger::of_match(store.connection(), id, agent))
        };
        agents.iter().map(of_seat).collect::<Result<Vec<_>, _>>()
    });
    let sums = sums.await?;
    let stakes = game.and_then(|game| game.stakes()).map(|stakes| {
        let settlement = |(player_id, (staked, won))| {
            let (agent, currency) = (names[player_id].to_owned(), stakes.currency);
            Settlement { player_id, agent, currency, staked, won, change: won - staked }
        };
        SeatSet::all(sums.len()).iter().zip(sums).map(settlement).collect()
    });
    Ok(Json(MatchSummary { facts: (&known).into(), winners, highlights, stakes }))
}
