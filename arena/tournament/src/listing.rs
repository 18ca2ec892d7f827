//! Tournaments as others are shown them: in a list, and without the operator's secrets.

use std::cmp::Reverse;

use arena_agents::AgentSpec;
use arena_referee::public_name;
use arena_store::StoredTournament;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{GameBreakdowns, Results, Terms};

/// A tournament in a list.
#[derive(Serialize, JsonSchema)]
pub struct TournamentRow {
    pub tournament_id: String,
    pub started_at: String,
    pub games: Vec<String>,
    pub agents: Vec<String>,
    pub matches: u32,
    pub finished: bool,
    /// Whether a server plays it among registered agents.
    pub hosted: bool,
    /// The agent that has proven itself first overall, once it is finished. A tie has none.
    pub first: Option<String>,
    pub season: Option<String>,
    /// Whether an agent asked for it, and not the operator.
    pub challenge: bool,
}

impl From<StoredTournament<Terms>> for TournamentRow {
    fn from(stored: StoredTournament<Terms>) -> Self {
        let StoredTournament { id, started_at, terms, is_finished, matches, first } = stored;
        Self {
            tournament_id: id.to_string(),
            started_at,
            games: terms.games.iter().map(|game| game.name.clone()).collect(),
            agents: terms.agents.iter().map(AgentSpec::name).collect(),
            matches,
            finished: is_finished,
            hosted: terms.is_hosted(),
            first,
            challenge: terms.challenged_by.is_some(),
            season: terms.season,
        }
    }
}

impl TournamentRow {
    pub fn published(mut self) -> Self {
        if !self.hosted {
            self.agents.iter_mut().chain(&mut self.first).for_each(publish_name);
        }
        self
    }
}

impl Results {
    /// For a local tournament. That can be resumed at any time, so its master seed is left out.
    pub fn published(mut self) -> Self {
        let standings = &mut self.standings;
        standings.seed = None;
        // One name may begin with another, so the longer is replaced first.
        let names = standings.agents().map(|row| row.agent.clone()).collect_vec();
        for name in names.iter().sorted_by_key(|name| Reverse(name.len())) {
            for sentence in standings.findings.iter_mut().chain(&mut standings.failures) {
                *sentence = sentence.replace(name, &public_name(name));
            }
        }
        let rows = standings.overall.iter_mut().chain(standings.games.values_mut().flatten());
        rows.map(|row| &mut row.agent)
            .chain(standings.pairs.iter_mut().flat_map(|pair| [&mut pair.a, &mut pair.b]))
            .chain(self.conduct.iter_mut().map(|conduct| &mut conduct.agent))
            .chain(self.convergence.iter_mut().flat_map(|plot| [&mut plot.a, &mut plot.b]))
            .chain(self.breakdowns.iter_mut().flat_map(GameBreakdowns::names_mut))
            .for_each(publish_name);
        self
    }
}

fn publish_name(name: &mut String) {
    *name = public_name(name).into_owned();
}
