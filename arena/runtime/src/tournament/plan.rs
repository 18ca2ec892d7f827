//! A tournament that is settled, and can be stored and taken up again.

use std::path::PathBuf;

use arena_core::{Registry, Seed, Setup};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{GameRequest, PlanError, Until, Withdrawal, schedule};
use crate::agent::{AgentSpec, Timeout};
use crate::llm::Budget;
use crate::play::OnFault;
use crate::stats::Sequence;

/// The setting by which a game is asked to say how much of each payoff was luck.
pub(super) const ALL_IN_EQUITY: &str = "all_in_equity";
const MAX_BLOCKS_IN_ALL: u32 = 100_000_000;

/// Every choice, with the defaults filled in. This is part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub games: Vec<GameRequest>,
    /// The rules revision of each game.
    pub(super) revisions: Vec<u32>,
    /// Their names differ.
    pub agents: Vec<AgentSpec>,
    /// Of a gauntlet, the agent that plays the others.
    pub challenger: Option<usize>,
    /// Per line-up and game. Without it, a line-up plays until its pairs are decided.
    pub blocks: Option<u32>,
    pub max_matches: Option<u64>,
    pub until: Option<Until>,
    pub(super) seed: Seed,
    pub fresh_deals: bool,
    pub on_fault: OnFault,
    pub budget: Option<Budget>,
    /// Of a hosted tournament, how long an entrant who is away is waited for.
    pub wait: Option<Timeout>,
    /// The files that programs must not read in any run, such as the one that these terms came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_files: Vec<PathBuf>,
    /// The entrants that have left this run. A later run tries them again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
}

impl Terms {
    pub fn is_hosted(&self) -> bool {
        self.wait.is_some()
    }
}

pub struct Plan {
    pub terms: Terms,
    pub(super) contests: Vec<Contest>,
}

/// One game of a tournament. Agents are indices into [`Terms::agents`].
pub(super) struct Contest {
    pub(super) setup: Setup,
    pub(super) entrants: Vec<usize>,
    /// Fillers take the seats that a line-up leaves.
    pub(super) line_ups: Vec<Vec<usize>>,
    /// Those that get a verdict, the earlier entrant first.
    pub(super) pairs: Vec<(usize, usize)>,
    pub(super) weight: f64,
    margin: f64,
}

impl Contest {
    pub(super) fn name(&self) -> &'static str {
        self.setup.game().name()
    }

    pub(super) fn counts_luck(&self) -> bool {
        self.setup.config().get(ALL_IN_EQUITY) == Some(&true.into())
    }
}

impl Plan {
    /// Fails if a game is gone, or its rules have changed.
    pub fn of(terms: Terms, registry: &Registry) -> Result<Self, PlanError> {
        let contest = |(request, &revision): (&GameRequest, &u32)| {
            let seats = request.seats.unwrap_or_default();
            let setup = registry.set_up_again(&request.name, revision, &request.config, seats);
            let setup = setup.map_err(|error| PlanError(error.to_string()))?;
            let game = setup.game();
            // Of the built-in bots that are entered by default, each plays the games that have it.
            let can_play =
                |agent: &AgentSpec| agent.bot_name().is_none_or(|bot| game.bot(bot).is_ok());
            let entrants = terms.agents.iter().positions(can_play).collect_vec();
            let is_judged =
                |&(a, b): &(usize, usize)| terms.challenger.is_none_or(|one| one == a || one == b);
            Ok(Contest {
                line_ups: match terms.challenger {
                    Some(challenger) => schedule::gauntlet(challenger, &entrants, setup.seats()),
                    None => schedule::round_robin(&entrants, setup.seats()),
                },
                pairs: entrants.iter().copied().tuple_combinations().filter(is_judged).collect(),
                weight: request.weight.unwrap_or_default(),
                margin: request.margin.unwrap_or_default(),
                entrants,
                setup,
            })
        };
        let contests = terms.games.iter().zip(&terms.revisions).map(contest).try_collect();
        Ok(Self { contests: contests?, terms })
    }

    /// The most matches that it will play, unless only time limits it.
    pub fn most_matches(&self) -> Option<u64> {
        let per_round = self.matches_per_round();
        let by_blocks = self.terms.blocks.map(|blocks| per_round * u64::from(blocks));
        by_blocks.into_iter().chain(self.terms.max_matches.map(|most| most.max(per_round))).min()
    }

    /// The contest and number of every line-up.
    pub(super) fn line_ups(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let contests = self.contests.iter().enumerate();
        contests.flat_map(|(index, contest)| {
            (0..contest.line_ups.len()).map(move |line_up| (index, line_up))
        })
    }

    pub(super) fn matches_per_round(&self) -> u64 {
        let matches = |contest: &Contest| (contest.line_ups.len() * contest.setup.seats()) as u64;
        self.contests.iter().map(matches).sum()
    }

    pub(super) fn blocks_per_round(&self) -> u32 {
        self.contests.iter().map(|contest| contest.line_ups.len() as u32).sum()
    }

    pub(super) fn most_rounds(&self) -> u32 {
        MAX_BLOCKS_IN_ALL / self.blocks_per_round().max(1)
    }

    pub(super) fn sequence(&self, contest: &Contest) -> Sequence {
        Sequence {
            pairs: self.contests.iter().map(|contest| contest.pairs.len()).sum(),
            margin: contest.margin,
            min_blocks: Sequence::MIN_BLOCKS,
        }
    }
}
