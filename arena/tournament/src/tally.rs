//! Adding up blocks.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use arena_core::Seat;
use arena_engine::Setup;
use arena_referee::{Spend, Summary, Thinking};
use arena_stats::{Comparisons, Mean, Sample};
use itertools::Itertools;
use uuid::Uuid;

use crate::plan::Contest;
use crate::standings::{Look, Loss};
use crate::{Block, Cause, Plan};

/// How many of each agent's worst matches are remembered, per game.
const COSTLIEST: usize = 5;

/// What came of a block.
#[derive(Clone)]
pub(crate) enum BlockOutcome {
    /// Its matches, in the order of their legs.
    Played(Vec<Summary>),
    /// The game failed, and the block counts for nobody.
    Failed(String),
    /// Too many of its entrants were absent.
    Skipped,
}

#[derive(Clone)]
pub(crate) struct Tally {
    pub(crate) contests: Vec<ContestTally>,
    pub(crate) failures: Vec<String>,
    /// By agent.
    pub(crate) withdrawn: BTreeMap<usize, Cause>,
}

#[derive(Clone, Default)]
pub(crate) struct ContestTally {
    pub(crate) matches: u64,
    pub(crate) capped: u64,
    pub(crate) agents: Vec<AgentTally>,
    /// Whoever sat there.
    pub(crate) seats: Vec<Sample>,
    /// By line-up.
    pub(crate) comparisons: Vec<Comparisons>,
    /// By agent and line-up.
    scores: BTreeMap<(usize, usize), Measures>,
    /// By pair and line-up.
    leads: BTreeMap<((usize, usize), usize), Measures>,
    pub(crate) history: BTreeMap<(usize, usize), Vec<Look>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Measures {
    pub(crate) score: Sample,
    pub(crate) without_luck: Sample,
    pub(crate) place: Sample,
}

#[derive(Clone, Default)]
pub(crate) struct AgentTally {
    pub(crate) blocks: u64,
    /// The blocks that it was absent from.
    pub(crate) missed: u64,
    pub(crate) matches: u64,
    pub(crate) faults: u64,
    pub(crate) spend: Spend,
    pub(crate) thinking: Thinking,
    pub(crate) faulty_match: Option<Uuid>,
    pub(crate) seats: Vec<Sample>,
    /// Worst first.
    pub(crate) costliest: Vec<Loss>,
}

/// One agent's sums over the legs of a block.
#[derive(Clone, Copy, Default)]
struct Sums {
    total: f64,
    luck: f64,
    places: f64,
}

impl Measures {
    fn add(&mut self, Sums { total, luck, places }: Sums, weight: f64, legs: usize) {
        self.score.add(total, weight);
        self.without_luck.add(total - luck, weight);
        self.place.add(places, legs as f64);
    }
}

impl Tally {
    pub(crate) fn new(plan: &Plan) -> Self {
        let empty = |contest: &Contest| {
            let seats = vec![Sample::default(); contest.setup.seats()];
            let agent = AgentTally { seats: seats.clone(), ..AgentTally::default() };
            ContestTally {
                agents: vec![agent; plan.terms.agents.len()],
                seats,
                comparisons: contest
                    .line_ups
                    .iter()
                    .map(|agents| Comparisons::new(agents))
                    .collect(),
                ..ContestTally::default()
            }
        };
        Self {
            contests: plan.contests.iter().map(empty).collect(),
            failures: Vec::new(),
            withdrawn: BTreeMap::new(),
        }
    }

    /// Whether neither of the two has been withdrawn.
    pub(crate) fn can_meet(&self, (a, b): (usize, usize)) -> bool {
        !self.withdrawn.contains_key(&a) && !self.withdrawn.contains_key(&b)
    }

    pub(crate) fn matches(&self) -> u64 {
        self.contests.iter().map(|contest| contest.matches).sum()
    }

    pub(crate) fn add(&mut self, plan: &Plan, block: &Block, outcome: BlockOutcome) {
        let contest = &plan.contests[block.contest];
        let tally = &mut self.contests[block.contest];
        for &agent in &contest.line_ups[block.line_up] {
            tally.agents[agent].missed += u64::from(!block.entrants().contains(&agent));
        }
        match outcome {
            BlockOutcome::Played(legs) => tally.add(&contest.setup, block, &legs),
            BlockOutcome::Failed(failure) => self.failures.push(failure),
            BlockOutcome::Skipped => {}
        }
    }

    /// Remembers how each pair stands, for the plot of its convergence.
    pub(crate) fn note_leads(&mut self, plan: &Plan) {
        for (contest, tally) in plan.contests.iter().zip(&mut self.contests) {
            for &pair in &contest.pairs {
                let Some(lead) = tally.lead(pair) else { continue };
                let Some((low, high)) = plan.sequence(contest).interval(&lead) else { continue };
                let history = tally.history.entry(pair).or_default();
                if history.last().is_none_or(|last| last.blocks < lead.blocks) {
                    history.push(Look { blocks: lead.blocks, low: low as f32, high: high as f32 });
                }
            }
        }
    }
}

impl ContestTally {
    /// An agent's results in each of its line-ups.
    pub(crate) fn scores(&self, agent: usize) -> impl Iterator<Item = &Measures> + Clone {
        self.scores.range((agent, 0)..(agent + 1, 0)).map(|(_, measures)| measures)
    }

    /// How far the first of a pair is ahead, in each line-up that has seated both.
    pub(crate) fn leads(&self, pair: (usize, usize)) -> impl Iterator<Item = &Measures> {
        self.leads.range((pair, 0)..(pair, usize::MAX)).map(|(_, measures)| measures)
    }

    pub(crate) fn lead(&self, pair: (usize, usize)) -> Option<Mean> {
        Mean::of(self.leads(pair).map(|measures| &measures.score))
    }

    fn add(&mut self, setup: &Setup, block: &Block, legs: &[Summary]) {
        let seats = block.circle.len();
        self.matches += legs.len() as u64;
        self.capped += legs.iter().filter(|leg| leg.result.capped).count() as u64;
        let weight = legs.iter().map(|leg| setup.score(&leg.result, Seat::new(0)).1).sum();
        for (seat, sample) in self.seats.iter_mut().enumerate() {
            sample.add(
                legs.iter().map(|leg| setup.score(&leg.result, Seat::new(seat)).0).sum(),
                weight,
            );
        }

        // Each leg moves everyone on by a seat.
        let seated = |first: usize| legs.iter().zip((first..).map(|seat| Seat::new(seat % seats)));
        let firsts =
            block.circle.iter().enumerate().filter_map(|(first, agent)| Some(((*agent)?, first)));
        let mut entrants = BTreeMap::new();
        for (agent, first) in firsts {
            let sums = self.agents[agent].add(setup, seated(first));
            self.scores.entry((agent, block.line_up)).or_default().add(sums, weight, seats);
            entrants.insert(agent, (first, sums));
        }

        let is_payoff = setup.payoff_label().is_some();
        // Heads-up, the gap between two payoffs is twice what one wins from the other.
        let scale = if is_payoff && seats == 2 { 0.5 } else { 1.0 };
        for ((&a, (_, ours)), (&b, (_, theirs))) in entrants.iter().tuple_combinations() {
            let gap = |of: fn(&Sums) -> f64| (of(ours) - of(theirs)) * scale;
            let lead =
                Sums { total: gap(|s| s.total), luck: gap(|s| s.luck), places: gap(|s| s.places) };
            self.leads.entry(((a, b), block.line_up)).or_default().add(lead, weight, seats);
        }

        let point = |order: Ordering| f64::from(order as i8 + 1) / 2.0;
        let rank = |(leg, seat): (&Summary, Seat)| leg.result.standings[seat.index()].rank;
        let opponents = entrants.len() as f64 - 1.0;
        self.comparisons[block.line_up].add(|a, b| match (entrants.get(&a), entrants.get(&b)) {
            (Some((_, ours)), Some((_, theirs))) if is_payoff => {
                point(ours.total.total_cmp(&theirs.total)) / opponents
            }
            (Some(&(ours, _)), Some(&(theirs, _))) => {
                let ranks = seated(ours).map(rank).zip(seated(theirs).map(rank));
                ranks.map(|(ours, theirs)| point(theirs.cmp(&ours))).sum::<f64>() / opponents
            }
            _ => 0.0,
        });
    }
}

impl AgentTally {
    fn add<'a>(&mut self, setup: &Setup, legs: impl Iterator<Item = (&'a Summary, Seat)>) -> Sums {
        let mut sums = Sums::default();
        self.blocks += 1;
        for (Summary { header, result, .. }, seat) in legs {
            let match_id = header.match_id;
            let record = &header.seats[seat.index()];
            let standing = result.standings[seat.index()];
            let (total, weight) = setup.score(result, seat);
            sums.total += total;
            sums.luck += setup.luck(result, seat);
            sums.places += f64::from(standing.rank);
            self.seats[seat.index()].add(total, weight);
            self.matches += 1;
            self.faults += u64::from(record.faults);
            self.spend += record.spend;
            self.thinking.merge(record.thinking);
            self.faulty_match = self.faulty_match.or((record.faults > 0).then_some(match_id));

            let payoff = standing.payoff;
            let turns = result.turns;
            let worse =
                self.costliest.partition_point(|loss| (loss.payoff, loss.turns) <= (payoff, turns));
            if payoff < 0 && worse < COSTLIEST {
                let loss = Loss { match_id, seat, rank: standing.rank, payoff, turns };
                self.costliest.insert(worse, loss);
                self.costliest.truncate(COSTLIEST);
            }
        }
        sums
    }
}
