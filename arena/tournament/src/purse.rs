//! Keeping a budget from being spread over blocks that it cannot finish.
//!
//! A block begins only if the budget has room for it and for all that are in play. Amounts here are shares of
//! the budget.

use std::collections::HashMap;

use arena_agents::llm::Budget;
use arena_referee::{Spend, Summary};

use crate::{Block, Plan};

/// Reasoning and retries may make a model's first block this many times dearer than a dry run.
const UNTRIED_FACTOR: f64 = 4.0;

/// A contest and an agent.
pub(crate) type Entry = (usize, usize);

/// What one entrant's blocks of one game have cost.
#[derive(Default)]
struct Costs {
    dearest: f64,
    blocks: u32,
}

impl Costs {
    /// The fewer blocks there have been, the likelier the next is to be dearer than all of them.
    fn next(&self) -> f64 {
        self.dearest * (1.0 + 1.0 / f64::from(self.blocks))
    }
}

pub(crate) struct Purse {
    budget: Budget,
    /// What a dry run says of each model's block.
    estimates: HashMap<Entry, f64>,
    costs: HashMap<Entry, Costs>,
    /// By the index of each block in play, its cost and those of its entrants who are untried.
    in_play: HashMap<u32, (f64, Vec<Entry>)>,
}

impl Purse {
    pub(crate) fn new(budget: Budget) -> Self {
        Self { budget, estimates: HashMap::new(), costs: HashMap::new(), in_play: HashMap::new() }
    }

    pub(crate) fn expect(&mut self, estimates: &HashMap<Entry, Spend>) {
        let share = |(&entry, &spend)| (entry, self.budget.share_of(spend));
        self.estimates = estimates.iter().map(share).collect();
    }

    /// Sets aside what `block` may cost, if the budget has room for that beside what is `spent`. An entrant that
    /// has finished no block of the game is tried in one at a time.
    pub(crate) fn admit(&mut self, plan: &Plan, block: &Block, spent: Spend) -> bool {
        let may_spend =
            block.entrants().filter(|&agent| plan.terms.agents[agent].bot_name().is_none());
        let entries = may_spend.map(|agent| (block.contest, agent));
        let (tried, untried): (Vec<_>, Vec<_>) =
            entries.partition(|it| self.costs.contains_key(it));
        let expected = tried.iter().map(|entry| self.costs[entry].dearest).sum::<f64>()
            + untried.iter().filter_map(|entry| self.estimates.get(entry)).sum::<f64>();
        let cautious = tried.iter().map(|entry| self.costs[entry].next()).sum::<f64>()
            + untried.iter().map(|entry| self.worst_case(entry)).sum::<f64>();

        let set_aside: f64 = self.in_play.values().map(|(cost, _)| cost).sum();
        let mut on_trial = self.in_play.values().flat_map(|(_, untried)| untried);
        let room = 1.0 - self.budget.share_of(spent) - set_aside;
        // Caution only makes a block wait. With nothing to wait for, it does not end the tournament.
        let cost = if set_aside > 0.0 { cautious } else { expected };
        let is_admitted = cost < room && !on_trial.any(|entry| untried.contains(entry));
        if is_admitted {
            self.in_play.insert(block.index, (cautious, untried));
        }
        is_admitted
    }

    pub(crate) fn release(&mut self, block: &Block) {
        self.in_play.remove(&block.index);
    }

    /// Takes note of what a whole block has cost.
    pub(crate) fn learn(&mut self, plan: &Plan, block: &Block, legs: &[Summary]) {
        for agent in block.entrants() {
            let name = plan.terms.agents[agent].name();
            let seats = legs.iter().flat_map(|leg| &leg.header.seats);
            let spend = seats.filter(|seat| seat.agent == name).map(|seat| seat.spend).sum();
            let costs = self.costs.entry((block.contest, agent)).or_default();
            costs.dearest = costs.dearest.max(self.budget.share_of(spend));
            costs.blocks += 1;
        }
    }

    /// Until something has been paid for, nothing shows how far off an estimate is.
    fn worst_case(&self, untried: &Entry) -> f64 {
        let dearest = self.costs.values().map(Costs::next).fold(0.0, f64::max);
        let expected = self.estimates.get(untried).copied().unwrap_or(dearest);
        if dearest > 0.0 { UNTRIED_FACTOR * expected } else { 1.0 }
    }
}
