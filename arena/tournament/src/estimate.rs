//! What a tournament's models would spend, found by playing a sample with the house bot in their place.

use arena_agents::llm::Models;
use arena_agents::match_loop::{MatchError, Options, new_header, play};
use arena_agents::{AgentKind, AgentSpec};
use arena_referee::Spend;
use itertools::Itertools;
use serde::Serialize;

use crate::Plan;

/// About this many blocks are played, in whole rounds.
const SAMPLE_BLOCKS: u32 = 24;

#[derive(Serialize)]
pub struct Estimate {
    /// The most that would be played or, where only time limits them, those of the first round.
    pub matches: u64,
    pub models: Vec<ModelEstimate>,
}

#[derive(Serialize)]
pub struct ModelEstimate {
    pub agent: String,
    #[serde(flatten)]
    pub spend: Spend,
}

/// Calls no model, starts no program and stores nothing.
pub async fn estimate(plan: &Plan, mut models: Models) -> Result<Estimate, MatchError> {
    models.is_dry_run = true;
    let agents = &plan.terms.agents;
    let matches = plan.most_matches().unwrap_or(plan.matches_per_round());
    let is_model = |agent: &usize| matches!(agents[*agent].kind, AgentKind::Llm(_));
    let rounds = SAMPLE_BLOCKS
        .div_ceil(plan.blocks_per_round().max(1))
        .min(plan.terms.blocks.unwrap_or(u32::MAX));
    let mut spends = vec![Spend::default(); agents.len()];
    let blocks = (0..rounds).cartesian_product(plan.line_ups());
    let blocks = blocks.map(|(round, (contest, line_up))| plan.block(contest, line_up, round));
    for block in blocks.filter(|block| block.circle.iter().flatten().any(is_model)) {
        for (seed, seating) in block.legs() {
            let spec = |agent: &Option<usize>| {
                let entrant =
                    agent.filter(|agent| is_model(agent) || agents[*agent].bot_name().is_some());
                entrant.map_or_else(AgentSpec::filler, |agent| agents[agent].clone())
            };
            let mut ready: Vec<_> =
                seating.iter().map(|agent| spec(agent).seated(&models)).collect();
            let mut seated: Vec<_> = ready.iter_mut().collect();
            let setup = plan.setup(&block);
            let header =
                new_header(setup, seed, seated.iter().map(|it| it.record.clone()).collect());
            let record = play(setup, header, &mut seated, Options::default()).await?;
            for (agent, seat) in seating.iter().zip(&record.summary.header.seats) {
                agent.inspect(|&agent| spends[agent] += seat.spend);
            }
        }
    }
    let scale = matches as f64 / (plan.matches_per_round() * u64::from(rounds)) as f64;
    let scaled = |count: u64| (count as f64 * scale).round() as u64;
    let model = |agent: usize| {
        let Spend { calls, input_tokens, output_tokens, usd } = spends[agent];
        let spend = Spend {
            calls: scaled(calls),
            input_tokens: scaled(input_tokens),
            output_tokens: scaled(output_tokens),
            usd: usd * scale,
        };
        ModelEstimate { agent: agents[agent].name(), spend }
    };
    Ok(Estimate { matches, models: (0..agents.len()).filter(is_model).map(model).collect() })
}
