//! A finished match in brief.

use std::collections::BTreeMap;
use std::sync::Arc;

use arena_core::{Seat, SeatSet};
use arena_store::SharedStore;
use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;

use super::matches::Match;
use super::spectating::{Happening, spectate};
use crate::hosting::sealed;
use crate::http::{Api, Param};
use crate::{ApiError, MatchReader};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/matches/{match_id}/summary",
        "getMatchSummary",
        "A finished match in brief",
        summary,
    )
}

#[derive(Serialize, JsonSchema)]
struct MatchSummary {
    #[serde(flatten)]
    facts: Match,
    /// The agents in first place.
    winners: Vec<String>,
    /// The events that mattered, in sections that the game names.
    highlights: BTreeMap<String, Vec<Happening>>,
    /// In a game with stakes, what each seat paid and won. An unrated match moves nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    stakes: Option<Vec<Settlement>>,
}

#[derive(Serialize, JsonSchema)]
struct Settlement {
    player_id: Seat,
    agent: String,
    currency: String,
    staked: i64,
    won: i64,
    change: i64,
}

async fn summary(
    store: SharedStore,
    reader: Arc<MatchReader>,
    Param(id): Param,
) -> Result<Json<MatchSummary>, ApiError> {
    let row = reader.find(&id).await?;
    let id = row.header.match_id;
    let manifest = reader.registry.get(&row.header.game).ok().map(|game| game.manifest());
    let (narrator, start) = spectate(&reader.registry, &row);
    let sections = manifest.map(|manifest| manifest.highlights.clone()).unwrap_or_default();
    let reading = reader.with_record(id, move |record| {
        let section = |(name, kinds): (String, Vec<String>)| {
            let mut cursor = start;
            let chosen = cursor.news(&record.log).filter(|(_, event)| kinds.contains(&event.kind));
            (name, chosen.map(|news| Happening::told_by(&narrator, news)).collect())
        };
        Ok(sections.into_iter().map(section).collect())
    });
    let highlights = reading.await?;
    // It may have ended only since it was looked up.
    let Some(result) = &row.result else { return Err(sealed()) };
    let names = row.header.names();
    let winners = result.winners().iter().map(|seat| names[seat].to_owned()).collect();

    let agents: Vec<_> = row.header.seats.iter().map(|seat| seat.agent_id).collect();
    let sums = store.read(move |store| {
        let of_seat = |agent: Option<_>| {
            agent.map_or(Ok((0, 0)), |agent| store.stake_and_winnings(id, agent))
        };
        agents.into_iter().map(of_seat).collect::<Result<Vec<_>, _>>()
    });
    let sums = sums.await?;
    let stakes = manifest.and_then(|manifest| manifest.stakes.as_ref()).map(|stakes| {
        let settlement = |(player_id, (staked, won))| Settlement {
            player_id,
            agent: names[player_id].to_owned(),
            currency: stakes.currency.clone(),
            staked,
            won,
            change: won - staked,
        };
        SeatSet::all(sums.len()).iter().zip(sums).map(settlement).collect()
    });
    Ok(Json(MatchSummary { facts: Match::from(&row), winners, highlights, stakes }))
}
