//! Adding up results.

use std::cmp::Ordering::{Equal, Greater};

use arena_core::{Seat, Seed};
use serde::{Serialize, Serializer};
use uuid::Uuid;

use super::plan::Plan;
use super::schedule::Block;
use crate::llm::Spend;
use crate::record::Summary;

/// The result of a tournament; as JSON, the output of `--json`.
#[derive(Debug, Serialize)]
pub struct Standings {
    pub tournament_id: Uuid,
    pub seed: Seed,
    pub matches: u64,
    /// The score is the share of opponents outscored block by block, averaged over the games that the
    /// agent played.
    pub overall: Vec<Row>,
    #[serde(serialize_with = "rows_by_game")]
    pub games: Vec<GameTable>,
    /// The matches in which a game failed. Their blocks count for nobody.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
    /// Why it stopped early, if a model could not go on. The standings are then of whole rounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended: Option<Suspension>,
}

#[derive(Debug, Serialize)]
pub struct Suspension {
    pub reason: String,
    pub by_budget: bool,
}

#[derive(Debug)]
pub struct GameTable {
    pub game: &'static str,
    pub seats: usize,
    /// The name of the game's measure, unless it is win share.
    pub payoff_label: Option<&'static str>,
    pub matches: u64,
    /// How many matches a turn limit ended.
    pub capped: u64,
    pub rows: Vec<Row>,
}

/// Tables list rows best first.
#[derive(Debug, Serialize)]
pub struct Row {
    pub agent: String,
    pub score: f64,
    pub matches: u64,
    pub faults: u64,
    #[serde(skip_serializing_if = "Spend::is_nothing")]
    pub spend: Spend,
    /// A match in which the agent was at fault.
    #[serde(skip)]
    pub faulty_match: Option<Uuid>,
}

fn rows_by_game<S: Serializer>(games: &[GameTable], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(games.iter().map(|table| (table.game, &table.rows)))
}

/// Running totals. Floats are added, so blocks must come in schedule order.
pub(super) struct Tally<'a> {
    plan: &'a Plan,
    contests: Vec<ContestTally>,
    failures: Vec<String>,
}

#[derive(Clone)]
struct ContestTally {
    matches: u64,
    capped: u64,
    agents: Vec<AgentTally>,
}

#[derive(Clone, Copy, Default)]
struct AgentTally {
    matches: u64,
    faults: u64,
    spend: Spend,
    faulty_match: Option<Uuid>,
    total: f64,
    weight: f64,
    /// Opponents with a lower score over a block, ties counting half.
    outscored: f64,
    opponents: f64,
}

impl<'a> Tally<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let empty = ContestTally {
            matches: 0,
            capped: 0,
            agents: vec![AgentTally::default(); plan.agents.len()],
        };
        Self { plan, contests: vec![empty; plan.contests.len()], failures: Vec::new() }
    }

    pub(super) fn add(&mut self, block: &Block, legs: Result<Vec<Summary>, String>) {
        let legs = match legs {
            Ok(legs) => legs,
            Err(failure) => return self.failures.push(failure),
        };
        let (setup, contest) =
            (&self.plan.contests[block.contest].setup, &mut self.contests[block.contest]);
        contest.matches += legs.len() as u64;
        contest.capped += legs.iter().filter(|leg| leg.result.capped).count() as u64;

        let seats = block.circle.len();
        let seats_of =
            |place: usize| legs.iter().zip(place..).map(move |(leg, seat)| (leg, seat % seats));
        let score = |place| {
            let scores =
                seats_of(place).map(|(leg, seat)| setup.score(&leg.result, Seat::new(seat)));
            scores.fold((0.0, 0.0), |(total, weight), score| (total + score.0, weight + score.1))
        };
        let scores: Vec<(f64, f64)> = (0..seats).map(score).collect();
        for (place, agent) in block.circle.iter().enumerate() {
            let Some(agent) = agent.map(|agent| &mut contest.agents[agent]) else { continue };
            for (leg, seat) in seats_of(place) {
                let faults = leg.seats[seat].faults;
                agent.faults += u64::from(faults);
                agent.spend += leg.seats[seat].spend;
                agent.faulty_match = agent.faulty_match.or((faults > 0).then_some(leg.match_id));
            }
            let (total, weight) = scores[place];
            agent.matches += legs.len() as u64;
            agent.total += total;
            agent.weight += weight;
            let count = |order| {
                scores.iter().filter(|other| total.total_cmp(&other.0) == order).count() as f64
            };
            agent.outscored += count(Greater) + (count(Equal) - 1.0) / 2.0;
            agent.opponents += (seats - 1) as f64;
        }
    }

    pub(super) fn standings(self, tournament_id: Uuid) -> Standings {
        let games =
            self.plan.contests.iter().zip(&self.contests).map(|(contest, tally)| GameTable {
                game: contest.setup.game().name(),
                seats: contest.setup.seats(),
                payoff_label: contest.setup.payoff_label(),
                matches: tally.matches,
                capped: tally.capped,
                rows: self.rows(std::slice::from_ref(tally), |agent| agent.total / agent.weight),
            });
        Standings {
            tournament_id,
            seed: self.plan.seed,
            matches: self.contests.iter().map(|contest| contest.matches).sum(),
            overall: self.rows(&self.contests, |agent| agent.outscored / agent.opponents.max(1.0)),
            games: games.collect(),
            failures: self.failures,
            suspended: None,
        }
    }

    /// A row for each agent that played in any of `contests`, with its mean `score` over them.
    fn rows(&self, contests: &[ContestTally], score: impl Fn(&AgentTally) -> f64) -> Vec<Row> {
        let mut rows = Vec::new();
        for (index, spec) in self.plan.agents.iter().enumerate() {
            let played: Vec<_> =
                contests.iter().map(|c| &c.agents[index]).filter(|a| a.matches > 0).collect();
            if !played.is_empty() {
                rows.push(Row {
                    agent: spec.name(),
                    score: played.iter().map(|agent| score(agent)).sum::<f64>()
                        / played.len() as f64,
                    matches: played.iter().map(|agent| agent.matches).sum(),
                    faults: played.iter().map(|agent| agent.faults).sum(),
                    spend: played.iter().map(|agent| agent.spend).sum(),
                    faulty_match: played.iter().find_map(|agent| agent.faulty_match),
                });
            }
        }
        rows.sort_by(|a, b| b.score.total_cmp(&a.score));
        rows
    }
}
