//! What is to be played next, and when to stop.
//!
//! In a round every line-up that is wanted plays a block. Rounds are tallied whole and in order, and which
//! line-ups are wanted changes only at a look, which later rounds wait for. So neither the matches nor the
//! verdicts depend on the order in which blocks finish. A block that an earlier run stored is part of its
//! round, wanted or not.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use arena_stats::{Verdict, next_look};
use itertools::Itertools;
use uuid::Uuid;

use crate::plan::{Pairing, pairs_in};
use crate::tally::{BlockOutcome, ContestTally, Tally};
use crate::{
    Block, Cause, Ending, Plan, Remaining, Results, Task, forecast, priority, ranking, schedule,
};

/// With nobody to be compared with, an agent plays this many blocks, so that its score can be trusted.
const ROUNDS_ALONE: u32 = 100;

#[derive(Clone)]
struct Round {
    blocks: usize,
    finished: Vec<(Block, BlockOutcome)>,
}

#[derive(Clone)]
pub(crate) struct Agenda {
    plan: Arc<Plan>,
    tally: Tally,
    /// The index of each block that an earlier run stored, in order.
    stored: Arc<[u32]>,
    /// Those handed out and not yet tallied, oldest first.
    rounds: VecDeque<Round>,
    rounds_tallied: u32,
    blocks_finished: u64,
    /// The matches of the blocks that are stored or handed out.
    matches_taken: u64,
    next_look: u32,
    matches_at_last_look: u64,
    /// By contest, as of the last look.
    undecided: Vec<HashSet<Pairing>>,
    /// How many matches there will be in all, as forecast at the last look.
    expected_matches: u64,
    /// The contest and number of each line-up that is wanted.
    line_ups: Vec<(usize, usize)>,
    /// Before this many rounds no pair has blocks enough for a verdict, so nothing waits for a look.
    first_decision: u32,
    is_stalled: bool,
}

impl Agenda {
    pub(crate) fn new(plan: Arc<Plan>, stored: Arc<[u32]>) -> Self {
        let contests = plan.contests.iter();
        let matches_in =
            |&index: &u32| plan.contests[plan.line_up_of(index).0].seating.legs() as u64;
        let mut agenda = Self {
            tally: Tally::new(&plan),
            matches_taken: stored.iter().map(matches_in).sum(),
            stored,
            rounds: VecDeque::new(),
            rounds_tallied: 0,
            blocks_finished: 0,
            next_look: 0,
            matches_at_last_look: 0,
            undecided: contests.map(|contest| contest.pairs.iter().copied().collect()).collect(),
            expected_matches: 0,
            line_ups: Vec::new(),
            first_decision: plan.first_decision(),
            is_stalled: false,
            plan,
        };
        agenda.choose_line_ups();
        agenda
    }

    /// The blocks of the next round; none if it must wait for earlier ones, or there is no more.
    pub(crate) fn next_round(&mut self) -> Vec<Block> {
        loop {
            let round = self.rounds_handed_out();
            let is_held = round >= self.next_look.max(self.first_decision);
            let wants_more = self.reason_to_stop(round).is_none();
            if is_held || !wants_more && self.stored_from(round).is_empty() {
                return Vec::new();
            }
            let later = self.stored_from(round + 1).len();
            let stored = self.stored_from(round).iter().dropping_back(later);
            let mut blocks = stored.map(|&index| self.plan.block_at(index)).collect_vec();
            if wants_more {
                blocks.extend(self.take_new_blocks(round));
                blocks.sort_by_key(|block| block.index);
            }
            self.rounds.push_back(Round { blocks: blocks.len(), finished: Vec::new() });
            if !blocks.is_empty() {
                return blocks;
            }
            self.count_whole_rounds();
        }
    }

    /// Takes a block that was handed out.
    pub(crate) fn finish(&mut self, block: Block, outcome: BlockOutcome) {
        self.blocks_finished += 1;
        if let BlockOutcome::Skipped { legs_played } = outcome {
            self.matches_taken -= (block.seating.legs() - legs_played) as u64;
        }
        self.rounds[(block.round - self.rounds_tallied) as usize].finished.push((block, outcome));
        self.count_whole_rounds();
    }

    /// The stored blocks that have not been handed out.
    pub(crate) fn stored_ahead(&self) -> &[u32] {
        self.stored_from(self.rounds_handed_out())
    }

    /// Counts a block outside its round, in an agenda that is only to give its results.
    pub(crate) fn count_out_of_turn(&mut self, block: &Block, outcome: BlockOutcome) {
        self.tally.add(&self.plan, block, outcome);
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

    /// Why the tournament ended, or `None` while it runs.
    pub(crate) fn ending(&self) -> Option<Ending> {
        let has_counted_all = self.rounds.is_empty() && self.stored_ahead().is_empty();
        self.reason_to_stop(self.rounds_tallied).filter(|_| has_counted_all)
    }

    pub(crate) fn blocks_finished(&self) -> u64 {
        self.blocks_finished
    }

    /// What is open, for a tournament that has played so many `matches`.
    pub(crate) fn remaining(&self, matches: u64) -> Remaining {
        let in_all = match self.plan.most_matches() {
            Some(most) if self.plan.terms.blocks.is_some() => most,
            most => self.expected_matches.max(self.matches_taken).min(most.unwrap_or(u64::MAX)),
        };
        let pairs = self.undecided.iter().map(HashSet::len).sum();
        Remaining { pairs, matches: in_all.saturating_sub(matches) }
    }

    /// The results of every block that has finished.
    pub(crate) fn results(mut self, id: Uuid, ending: Ending) -> Results {
        std::mem::take(&mut self.rounds).into_iter().for_each(|round| self.count(round));
        self.tally.note_leads(&self.plan);
        ranking::results(id, &self.plan, self.tally, ending)
    }

    fn rounds_handed_out(&self) -> u32 {
        self.rounds_tallied + self.rounds.len() as u32
    }

    fn stored_from(&self, round: u32) -> &[u32] {
        let per_round = self.plan.blocks_per_round();
        &self.stored[self.stored.partition_point(|index| index / per_round < round)..]
    }

    fn has_room_for(&self, contest: usize) -> bool {
        let with_it = self.matches_taken + self.plan.contests[contest].seating.legs() as u64;
        self.plan.terms.max_matches.is_none_or(|most| with_it <= most)
    }

    /// The wanted blocks of `round` that are not stored, as far as the limit has room for them.
    fn take_new_blocks(&mut self, round: u32) -> Vec<Block> {
        let block = |&(contest, line_up): &(usize, usize)| self.plan.block(contest, line_up, round);
        let is_new = |block: &Block| self.stored.binary_search(&block.index).is_err();
        let mut blocks = self.line_ups.iter().map(block).filter(is_new).collect_vec();
        // Neighbours in the list of agents go first, so a round that is cut short is spread over all agents.
        let span = |block: &Block| block.entrants().minmax().into_option().map(|(a, b)| b - a);
        blocks.sort_by_cached_key(span);
        blocks.retain(|block| {
            let has_room = self.has_room_for(block.contest);
            self.matches_taken += if has_room { block.seating.legs() as u64 } else { 0 };
            has_room
        });
        blocks
    }

    /// Why no new block is to be played in `round`, if none is.
    fn reason_to_stop(&self, round: u32) -> Option<Ending> {
        let has_room = || self.line_ups.iter().any(|&(contest, _)| self.has_room_for(contest));
        if self.plan.terms.blocks.is_some_and(|blocks| round >= blocks) {
            Some(Ending::Blocks)
        } else if self.line_ups.is_empty() {
            let mut pairs = self.plan.contests.iter().flat_map(|contest| &contest.pairs);
            let has_field =
                self.tally.withdrawn.is_empty() || pairs.any(|&pair| self.tally.can_meet(pair));
            Some(match has_field {
                false => Ending::Stalled,
                true if self.undecided.iter().all(HashSet::is_empty) => Ending::Decided,
                true if self.tally.contests.iter().any(ContestTally::has_only_copies_left) => {
                    Ending::Stalled
                }
                // The pairs that are left have had their limit.
                true => Ending::MaxMatches,
            })
        } else if !has_room() || round >= self.plan.most_rounds() {
            Some(Ending::MaxMatches)
        } else {
            self.is_stalled.then_some(Ending::Stalled)
        }
    }

    fn count_whole_rounds(&mut self) {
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

    /// Floats are added, so the order matters.
    fn count(&mut self, round: Round) {
        for (block, outcome) in round.finished.into_iter().sorted_by_key(|(block, _)| block.index) {
            self.tally.add(&self.plan, &block, outcome);
        }
    }

    fn look(&mut self) {
        let plan = &self.plan;
        self.tally.note_leads(plan);
        if self.rounds_tallied >= self.first_decision {
            self.expected_matches = self.tally.matches();
            for (index, contest) in plan.contests.iter().enumerate() {
                let tally = &self.tally.contests[index];
                let is_open = |&pair: &Pairing| {
                    let verdict =
                        tally.lead(pair).map(|lead| plan.sequence(contest, pair).verdict(lead));
                    self.tally.can_meet(pair) && matches!(verdict, None | Some(Verdict::Undecided))
                };
                self.undecided[index] = contest.pairs.iter().copied().filter(is_open).collect();
                let more = |&pair| (pair, forecast::more_blocks(plan, contest, tally, pair));
                let more_blocks = self.undecided[index].iter().map(more).collect();
                self.expected_matches += forecast::more_matches(contest, &more_blocks);
            }
            let before = std::mem::replace(&mut self.matches_at_last_look, self.tally.matches());
            self.is_stalled = before == self.matches_at_last_look;
        }
        self.choose_line_ups();
    }

    fn choose_line_ups(&mut self) {
        let plan = &self.plan;
        let round = self.rounds_tallied;
        let playing = plan.contests.iter().zip(&self.tally.contests).zip(&self.undecided);
        let playing = playing.map(|((contest, tally), undecided)| {
            let has_limit_left = |&(_, later): &Pairing| later >= plan.terms.exhausted_field;
            let open = undecided.iter().copied().filter(has_limit_left).collect();
            match round < self.first_decision {
                true => open,
                false => priority::pairs_to_play(plan, contest, tally, &open, round),
            }
        });
        let playing = playing.collect_vec();
        let is_wanted = |&(index, line_up): &(usize, usize)| match &plan.contests[index] {
            _ if self.tally.contests[index].repeats[line_up].is_exhausted()
                && plan.terms.blocks.is_none() =>
            {
                false
            }
            alone if alone.pairs.is_empty() => plan.terms.blocks.is_some() || round < ROUNDS_ALONE,
            contest => {
                pairs_in(&contest.line_ups[line_up]).any(|pair| playing[index].contains(&pair))
            }
        };
        self.line_ups = plan.line_ups().filter(is_wanted).collect();

        let step = schedule::rounds_per_cycle(
            plan.contests.iter().map(|contest| contest.seating.places()),
        );
        self.next_look = next_look(round, step);
    }
}
