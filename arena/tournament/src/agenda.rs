//! What is to be played next, and when to stop.
//!
//! In a round every line-up that is still wanted plays a block. Rounds are tallied whole and in order,
//! and which line-ups are wanted changes only at a look, which later rounds wait for. So neither the
//! matches nor the verdicts depend on the order in which blocks finish.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use arena_stats::{Verdict, next_look};
use itertools::Itertools;
use uuid::Uuid;

use crate::tally::{BlockOutcome, Tally};
use crate::{Block, Cause, Ending, Plan, Results, Task, ranking, schedule};

#[derive(Clone)]
struct Round {
    blocks: usize,
    finished: Vec<(Block, BlockOutcome)>,
}

#[derive(Clone)]
pub(crate) struct Agenda {
    plan: Arc<Plan>,
    tally: Tally,
    /// Those handed out and not yet tallied, oldest first.
    rounds: VecDeque<Round>,
    rounds_tallied: u32,
    blocks_finished: u64,
    matches_handed_out: u64,
    next_look: u32,
    matches_at_last_look: u64,
    /// By contest, as of the last look.
    undecided: Vec<HashSet<(usize, usize)>>,
    /// The contest and number of each line-up that is wanted.
    line_ups: Vec<(usize, usize)>,
    /// Before this many rounds no pair has blocks enough for a verdict, so nothing waits for a look.
    first_decision: u32,
    is_stalled: bool,
}

impl Agenda {
    pub(crate) fn new(plan: Arc<Plan>) -> Self {
        let contests = plan.contests.iter();
        let first_decisions = contests.clone().map(|contest| {
            let meetings = contest
                .line_ups
                .iter()
                .flat_map(|agents| agents.iter().sorted().tuple_combinations::<(_, _)>());
            let most = meetings.counts().into_values().max().unwrap_or(1);
            plan.sequence(contest).min_blocks.div_ceil(most as u32)
        });
        let mut agenda = Self {
            tally: Tally::new(&plan),
            rounds: VecDeque::new(),
            rounds_tallied: 0,
            blocks_finished: 0,
            matches_handed_out: 0,
            next_look: 0,
            matches_at_last_look: 0,
            undecided: contests.map(|contest| contest.pairs.iter().copied().collect()).collect(),
            line_ups: Vec::new(),
            first_decision: first_decisions
                .min()
                .filter(|_| plan.terms.blocks.is_none())
                .unwrap_or(u32::MAX),
            is_stalled: false,
            plan,
        };
        agenda.choose_line_ups();
        agenda
    }

    /// The blocks of the next round; none if it must wait for earlier ones, or there is no more.
    pub(crate) fn next_round(&mut self) -> Vec<Block> {
        let round = self.rounds_tallied + self.rounds.len() as u32;
        let is_held = round >= self.next_look.max(self.first_decision);
        if is_held || self.reason_to_stop(round).is_some() {
            return Vec::new();
        }
        self.matches_handed_out += self.matches_in_round();
        self.rounds.push_back(Round { blocks: self.line_ups.len(), finished: Vec::new() });
        self.line_ups
            .iter()
            .map(|&(contest, line_up)| self.plan.block(contest, line_up, round))
            .collect()
    }

    /// Takes a block that was handed out.
    pub(crate) fn finish(&mut self, block: Block, outcome: BlockOutcome) {
        self.blocks_finished += 1;
        if matches!(outcome, BlockOutcome::Skipped) {
            self.matches_handed_out -= block.circle.len() as u64;
        }
        self.rounds[(block.round - self.rounds_tallied) as usize].finished.push((block, outcome));
        while let Some(round) =
            self.rounds.pop_front_if(|round| round.finished.len() == round.blocks)
        {
            self.count(round);
            self.rounds_tallied += 1;
            if self.rounds_tallied == self.next_look {
                self.look();
            }
        }
    }

    /// Gives up on the pairs of `agent`. What it has played still counts.
    pub(crate) fn withdraw(&mut self, agent: usize, cause: Cause) {
        self.tally.withdrawn.insert(agent, cause);
        for pairs in &mut self.undecided {
            pairs.retain(|&pair| self.tally.can_meet(pair));
        }
    }

    /// The task of playing `block` from `first_leg` on.
    pub(crate) fn task(&self, block: Block, first_leg: usize) -> Task {
        let is_open = |pair: &_| self.undecided[block.contest].contains(pair);
        let pairs = block.entrants().sorted().tuple_combinations().filter(is_open);
        let is_alone = self.plan.contests[block.contest].pairs.is_empty();
        Task { open_pairs: (!is_alone).then(|| pairs.collect()), block, first_leg }
    }

    /// Whether a block has a pair that is undecided.
    fn wants(&self, block: &Block) -> bool {
        self.task(block.clone(), 0).is_wanted_among(block)
    }

    /// Why the tournament ended, or `None` while it runs.
    pub(crate) fn ending(&self) -> Option<Ending> {
        self.reason_to_stop(self.rounds_tallied).filter(|_| self.rounds.is_empty())
    }

    pub(crate) fn blocks_finished(&self) -> u64 {
        self.blocks_finished
    }

    pub(crate) fn undecided_pairs(&self) -> usize {
        self.undecided.iter().map(HashSet::len).sum()
    }

    /// The results of the whole rounds. Where rounds cannot be relied on to finish, and unless a model
    /// cut them short, the other finished blocks count too.
    pub(crate) fn results(mut self, id: Uuid, ending: Ending) -> Results {
        let is_suspended = matches!(ending, Ending::Budget | Ending::Outage);
        if self.plan.terms.is_hosted() || self.rounds_tallied == 0 && !is_suspended {
            std::mem::take(&mut self.rounds).into_iter().for_each(|round| self.count(round));
        }
        self.tally.note_leads(&self.plan);
        ranking::results(id, &self.plan, self.tally, ending)
    }

    fn reason_to_stop(&self, round: u32) -> Option<Ending> {
        let terms = &self.plan.terms;
        let with_next = self.matches_handed_out + self.matches_in_round();
        if terms.blocks == Some(round) {
            Some(Ending::Blocks)
        } else if self.line_ups.is_empty() {
            let mut pairs = self.plan.contests.iter().flat_map(|contest| &contest.pairs);
            let has_field =
                self.tally.withdrawn.is_empty() || pairs.any(|&pair| self.tally.can_meet(pair));
            Some(if has_field { Ending::Decided } else { Ending::Stalled })
        } else if self.is_stalled {
            Some(Ending::Stalled)
        } else {
            let is_full = round > 0 && terms.max_matches.is_some_and(|most| with_next > most);
            (is_full || round == self.plan.most_rounds()).then_some(Ending::MaxMatches)
        }
    }

    fn matches_in_round(&self) -> u64 {
        self.line_ups
            .iter()
            .map(|&(contest, _)| self.plan.contests[contest].setup.seats() as u64)
            .sum()
    }

    /// Floats are added, so the order matters.
    fn count(&mut self, round: Round) {
        for (block, outcome) in round.finished.into_iter().sorted_by_key(|(block, _)| block.index) {
            self.tally.add(&self.plan, &block, outcome);
        }
    }

    fn look(&mut self) {
        self.tally.note_leads(&self.plan);
        if self.rounds_tallied >= self.first_decision {
            for (index, contest) in self.plan.contests.iter().enumerate() {
                let sequence = self.plan.sequence(contest);
                let verdict = |pair| {
                    self.tally.contests[index].lead(pair).map(|lead| sequence.verdict(&lead))
                };
                let is_open = |&pair: &_| {
                    self.tally.can_meet(pair)
                        && matches!(verdict(pair), None | Some(Verdict::Undecided))
                };
                self.undecided[index] = contest.pairs.iter().copied().filter(is_open).collect();
            }
            let before = std::mem::replace(&mut self.matches_at_last_look, self.tally.matches());
            self.is_stalled = before == self.matches_at_last_look;
        }
        self.choose_line_ups();
    }

    fn choose_line_ups(&mut self) {
        let plan = &self.plan;
        let round = self.rounds_tallied;
        let is_wanted = |&(contest, line_up): &(usize, usize)| match &plan.contests[contest] {
            // With nobody to be compared with, an agent plays until its score can be trusted.
            alone if alone.pairs.is_empty() => {
                plan.terms.blocks.is_some() || round < plan.sequence(alone).min_blocks
            }
            _ => self.wants(&plan.block(contest, line_up, round)),
        };
        self.line_ups = plan.line_ups().filter(is_wanted).collect();

        let step =
            schedule::rounds_per_cycle(plan.contests.iter().map(|contest| contest.setup.seats()));
        self.next_look = next_look(round, step);
    }
}
