//! A season's table: the places of its finished tournaments, added up.

use std::collections::BTreeMap;

use arena_store::{Store, StoreError, TournamentFilter};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Results, Terms};

/// How many of a season's latest tournaments count.
const MAX_TOURNAMENTS: u32 = 200;

/// The finished tournaments of a season, and its table.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Season {
    pub season: String,
    /// Oldest first.
    pub tournaments: Vec<SeasonTournament>,
    /// Most points first.
    pub table: Vec<SeasonRow>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SeasonTournament {
    pub tournament_id: Uuid,
    pub started_at: String,
}

/// One agent's season.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SeasonRow {
    /// From 1. Agents with the same points share the better place.
    pub place: usize,
    /// A registered agent has the name that it has now.
    pub agent: String,
    pub agent_id: Option<Uuid>,
    /// A tournament gives the number of its entrants, less the agent's place.
    pub points: usize,
    /// Its place in each tournament. It is null where it was not entered, or was absent.
    pub places: Vec<Option<usize>>,
}

impl Season {
    /// Returns `None` if no tournament has that season. A damaged one is left out.
    pub fn load(store: &Store, name: &str) -> Result<Option<Self>, StoreError> {
        let filter = TournamentFilter {
            season: Some(name.into()),
            limit: MAX_TOURNAMENTS,
            ..TournamentFilter::default()
        };
        let listed = store.tournaments::<Terms>(&filter)?.into_iter().flatten().rev().collect_vec();
        let Some(season) = listed.first().and_then(|first| first.terms.season.clone()) else {
            return Ok(None);
        };
        let mut tournaments = Vec::new();
        let mut rows = BTreeMap::new();
        for stored in listed {
            let Ok(Some((terms, Some(results)))) = store.tournament::<Terms, Results>(stored.id)
            else {
                continue;
            };
            let results = if terms.is_hosted() { results } else { results.published() };
            let overall = &results.standings.overall;
            for row in overall.iter().filter(|row| !row.absent && row.matches > 0) {
                let entered = terms.agents.iter().find(|agent| agent.name() == row.agent);
                let agent_id = entered.and_then(|agent| agent.agent_id);
                let blank = || SeasonRow {
                    place: 0,
                    agent: row.agent.clone(),
                    agent_id,
                    points: 0,
                    places: Vec::new(),
                };
                let sum = rows.entry(agent_id.ok_or(row.agent.clone())).or_insert_with(blank);
                sum.points += overall.len() - row.place;
                sum.places.resize(tournaments.len(), None);
                sum.places.push(Some(row.place));
            }
            tournaments
                .push(SeasonTournament { tournament_id: stored.id, started_at: stored.started_at });
        }

        let playing = store.playing_names()?;
        rows.retain(|_, row| row.agent_id.is_none_or(|id| playing.contains_key(&id)));
        let all_points = rows.values().map(|row| row.points).collect_vec();
        let finished = |mut row: SeasonRow| {
            row.places.resize(tournaments.len(), None);
            row.place = 1 + all_points.iter().filter(|&&other| other > row.points).count();
            row.agent = row.agent_id.map_or(row.agent, |id| playing[&id].clone());
            row
        };
        let table = rows
            .into_values()
            .map(finished)
            .sorted_by_key(|row| (row.place, row.agent.clone()))
            .collect();
        Ok(Some(Self { season, tournaments, table }))
    }
}
