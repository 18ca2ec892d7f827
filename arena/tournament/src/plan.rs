//! A tournament with its games set up and its line-ups drawn.

use arena_agents::AgentSpec;
use arena_engine::{Registry, Setup, SetupError};
use arena_referee::MatchHeader;
use arena_stats::Sequence;
use itertools::Itertools;

use crate::schedule::{self, circle};
use crate::{Block, GameSpec, Terms};

/// The setting by which a game is asked to say how much of each payoff was luck.
pub(crate) const ALL_IN_EQUITY: &str = "all_in_equity";
const MAX_BLOCKS_IN_ALL: u32 = 100_000_000;

pub struct Plan {
    pub terms: Terms,
    pub(crate) contests: Vec<Contest>,
}

/// One game of a tournament. Agents are indices into [`Terms::agents`].
pub(crate) struct Contest {
    pub(crate) setup: Setup,
    pub(crate) entrants: Vec<usize>,
    /// Fillers take the seats that a line-up leaves.
    pub(crate) line_ups: Vec<Vec<usize>>,
    /// Those that get a verdict, the earlier entrant first.
    pub(crate) pairs: Vec<(usize, usize)>,
    pub(crate) weight: f64,
    margin: f64,
}

impl Contest {
    pub(crate) fn name(&self) -> &str {
        self.setup.game().name()
    }

    pub(crate) fn counts_luck(&self) -> bool {
        self.setup.config().get(ALL_IN_EQUITY) == Some(&true.into())
    }
}

impl Plan {
    /// Fails if a game is gone, or its rules have changed.
    pub fn of(terms: Terms, registry: &Registry) -> Result<Self, SetupError> {
        let contest = |(game_spec, &revision): (&GameSpec, &u32)| {
            let seats = game_spec.seats.unwrap_or_default();
            let setup =
                registry.set_up_again(&game_spec.name, revision, &game_spec.config, seats)?;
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
                weight: game_spec.weight.unwrap_or_default(),
                margin: game_spec.margin.unwrap_or_default(),
                entrants,
                setup,
            })
        };
        let contests: Result<_, SetupError> =
            terms.games.iter().zip(&terms.revisions).map(contest).collect();
        Ok(Self { contests: contests?, terms })
    }

    pub(crate) fn block(&self, contest: usize, line_up: usize, round: u32) -> Block {
        let earlier: usize =
            self.contests[..contest].iter().map(|contest| contest.line_ups.len()).sum();
        let Contest { setup, line_ups, .. } = &self.contests[contest];
        let agents = &line_ups[line_up];
        let could_remember = agents.iter().any(|&agent| self.terms.agents[agent].could_remember());
        Block {
            index: round * self.blocks_per_round() + (earlier + line_up) as u32,
            round,
            contest,
            line_up,
            circle: circle(setup.seats(), round).map(|place| agents.get(place).copied()).collect(),
            seed: self
                .terms
                .seed
                .derive(setup.game().name(), line_up as u64)
                .derive("block", round.into()),
            fresh_deals: self.terms.fresh_deals || could_remember,
        }
    }

    /// The block with this [`Block::index`].
    pub fn block_at(&self, index: u32) -> Block {
        let round = index / self.blocks_per_round();
        let place = index % self.blocks_per_round();
        let (contest, line_up) = self.line_ups().nth(place as usize).expect("it is in the round");
        self.block(contest, line_up, round)
    }

    /// `block` as its first leg was seated: an entrant who was absent or withdrawn had a filler.
    pub fn as_seated(&self, block: &Block, first_leg: &MatchHeader) -> Block {
        let name_in = |seat: usize| first_leg.seats.get(seat).map(|seat| &seat.agent);
        block.without(|agent, seat| name_in(seat) != Some(&self.terms.agents[agent].name()))
    }

    pub fn setup(&self, block: &Block) -> &Setup {
        &self.contests[block.contest].setup
    }

    /// The most matches that it will play, unless only time limits it.
    pub fn most_matches(&self) -> Option<u64> {
        let per_round = self.matches_per_round();
        let by_blocks = self.terms.blocks.map(|blocks| per_round * u64::from(blocks));
        by_blocks.into_iter().chain(self.terms.max_matches.map(|most| most.max(per_round))).min()
    }

    /// The contest and number of every line-up.
    pub(crate) fn line_ups(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let contests = self.contests.iter().enumerate();
        contests.flat_map(|(index, contest)| {
            (0..contest.line_ups.len()).map(move |line_up| (index, line_up))
        })
    }

    pub(crate) fn matches_per_round(&self) -> u64 {
        let matches = |contest: &Contest| (contest.line_ups.len() * contest.setup.seats()) as u64;
        self.contests.iter().map(matches).sum()
    }

    pub fn blocks_per_round(&self) -> u32 {
        self.contests.iter().map(|contest| contest.line_ups.len() as u32).sum()
    }

    pub(crate) fn most_rounds(&self) -> u32 {
        MAX_BLOCKS_IN_ALL / self.blocks_per_round().max(1)
    }

    pub(crate) fn sequence(&self, contest: &Contest) -> Sequence {
        Sequence {
            pairs: self.contests.iter().map(|contest| contest.pairs.len()).sum(),
            margin: contest.margin,
            min_blocks: Sequence::MIN_BLOCKS,
        }
    }
}
