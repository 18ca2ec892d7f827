//! Playing blocks, one at a time.

use super::{Plan, Task};
use crate::agent::AgentSpec;
use crate::llm::Models;
use crate::play::{MatchError, OnOutage, Options, Player, play};
use crate::store::Packed;

/// Each worker has its own players, so a persistent program runs once per worker.
pub struct Worker<'a> {
    plan: &'a Plan,
    entrants: Vec<Player>,
    fillers: Vec<Player>,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan, models: &Models) -> Self {
        let seats = plan.contests.iter().map(|contest| contest.setup.seats()).max().unwrap_or(0);
        let players =
            |specs: &[AgentSpec]| specs.iter().map(|spec| Player::new(spec, models)).collect();
        Self {
            plan,
            entrants: players(&plan.terms.agents),
            fillers: players(&vec![AgentSpec::filler(); seats]),
        }
    }

    /// Gives each leg to `finished` with its number.
    pub async fn play(
        &mut self,
        Task { block, first_leg }: &Task,
        mut finished: impl FnMut(u32, Packed),
    ) -> Result<(), MatchError> {
        for ((seed, seating), leg) in block.legs().zip(0..).skip(*first_leg) {
            let mut entrants: Vec<_> = self.entrants.iter_mut().map(Some).collect();
            let mut fillers = self.fillers.iter_mut();
            let seat = |agent: Option<usize>| {
                agent.map_or_else(|| fillers.next(), |agent| entrants[agent].take())
            };
            let mut players: Vec<_> = seating.into_iter().filter_map(seat).collect();

            // Among built-in bots the seed recreates a match, so each line-up keeps one as a sample.
            let is_sample = block.round == 0 && leg == 0;
            let skip_log = !is_sample && players.iter().all(|player| player.agent.is_none());
            let (on_fault, on_outage) = (self.plan.terms.on_fault, OnOutage::Suspend);
            let options = Options { on_fault, on_outage, skip_log, ..Options::default() };
            let record = play(self.plan.setup(block), seed, &mut players, options).await?;
            finished(
                leg,
                if skip_log {
                    Packed::summary_only(record.summary)
                } else {
                    Packed::whole(&record)
                },
            );
        }
        Ok(())
    }

    pub async fn close(mut self) {
        futures_util::future::join_all(self.entrants.iter_mut().map(Player::close)).await;
    }
}
