//! What a tournament's models would spend, found by playing a sample with the house bot in their place.

use std::collections::{BTreeMap, HashMap};

use arena_agents::AgentSpec;
use arena_agents::llm::Models;
use arena_agents::match_loop::{MatchError, Options, new_header, play};
use arena_referee::Spend;
use arena_stats::next_look;
use itertools::Itertools;
use serde::Serialize;

use crate::plan::Contest;
use crate::{Block, Plan, purse, schedule};

/// Each model plays at least this many blocks of each game.
const SAMPLE_BLOCKS: u32 = 8;
/// What a call is taken to last.
pub const SECONDS_PER_CALL: f64 = 5.0;

/// What a tournament that is being resumed has behind it.
#[derive(Clone, Copy, Default)]
pub struct Played {
    pub matches: u64,
    pub spent: Spend,
    /// If there are new entrants, the index of the first. Only their line-ups are then estimated.
    pub first_newcomer: Option<usize>,
}

#[derive(Serialize)]
pub struct Estimate {
    /// The most that would be played or, where only time limits them, those of the first round.
    pub matches: u64,
    pub spend: Spend,
    pub models: Vec<ModelEstimate>,
    pub games: Vec<GameEstimate>,
    /// How long the calls would take, at [`SECONDS_PER_CALL`].
    pub seconds: u64,
    /// What so many matches can decide, in sentences.
    pub outlook: Vec<String>,
    #[serde(skip)]
    pub(crate) per_block: HashMap<purse::Entry, Spend>,
}

#[derive(Serialize)]
pub struct ModelEstimate {
    pub agent: String,
    #[serde(flatten)]
    pub spend: Spend,
}

#[derive(Serialize)]
pub struct GameEstimate {
    pub game: String,
    pub matches: u64,
    #[serde(flatten)]
    pub spend: Spend,
}

/// By agent, what its sampled blocks of one game have cost, and how many they are.
type Sample = BTreeMap<usize, (Spend, u32)>;

/// Calls no model, starts no program and stores nothing. `jobs` blocks would be played at once.
pub async fn estimate(
    plan: &Plan,
    played: Played,
    mut models: Models,
    jobs: usize,
) -> Result<Estimate, MatchError> {
    models.is_dry_run = true;
    let agents = &plan.terms.agents;
    let mut samples = Vec::new();
    for contest in 0..plan.contests.len() {
        samples.push(sample(plan, contest, &models).await?);
    }
    let is_new = |&(contest, line_up): &(usize, usize)| {
        plan.contests[contest].line_ups[line_up].iter().any(|&it| Some(it) >= played.first_newcomer)
    };
    let round = plan.line_ups().filter(is_new).collect_vec();
    // What those of a line-up's models that are meant spend in so many rounds.
    let spend_in =
        |&(contest, line_up): &(usize, usize), rounds: f64, meant: Option<usize>| -> Spend {
            let seated = plan.contests[contest].line_ups[line_up].iter();
            let seated = seated.filter(|&&agent| meant.is_none_or(|meant| meant == agent));
            let sampled = seated.filter_map(|agent| samples[contest].get(agent));
            sampled.map(|&(spend, blocks)| spend.times(rounds / f64::from(blocks))).sum()
        };
    let total = |rounds, meant| round.iter().map(|it| spend_in(it, rounds, meant)).sum::<Spend>();
    let matches_at = |&(contest, _): &(usize, usize)| plan.contests[contest].seating.legs() as f64;
    let per_round: f64 = round.iter().map(matches_at).sum();

    let by_limit =
        plan.most_matches().map(|most| most.saturating_sub(played.matches) as f64 / per_round);
    let by_budget = plan.terms.budget.map(|budget| {
        (1.0 - budget.share_of(played.spent)).max(0.0) / budget.share_of(total(1.0, None))
    });
    let by_budget = by_budget
        .filter(|rounds| rounds.is_finite() && by_limit.is_none_or(|limit| *rounds < limit));
    let rounds = by_budget.or(by_limit).unwrap_or(1.0);
    let matches = (rounds * per_round).round() as u64;

    let game = |(index, contest): (usize, &Contest)| {
        let own = || round.iter().filter(|(contest, _)| *contest == index);
        GameEstimate {
            game: contest.name().into(),
            matches: (rounds * own().map(matches_at).sum::<f64>()).round() as u64,
            spend: own().map(|line_up| spend_in(line_up, rounds, None)).sum(),
        }
    };
    let model = |agent: usize| ModelEstimate {
        agent: agents[agent].name(),
        spend: total(rounds, Some(agent)),
    };
    let calls = round.iter().map(|line_up| spend_in(line_up, 1.0, None).calls as f64).collect_vec();
    let at_once = jobs.min(models.most_calls(agents.iter().filter_map(AgentSpec::model))).max(1);
    let per_block = samples.iter().enumerate().flat_map(|(contest, sample)| {
        let mean = move |(&agent, &(spend, blocks)): (&usize, &(Spend, u32))| {
            ((contest, agent), spend.times(f64::from(blocks).recip()))
        };
        sample.iter().map(mean)
    });
    let blocks = rounds * round.len() as f64;
    // A budget holds blocks back while their cost is not known, and as it runs out.
    let held_back = by_budget.map_or(0.0, |_| (2.0 + blocks.max(1.0).ln()).min(blocks));
    let in_a_row = calls_in_a_row(plan, &calls, rounds, at_once)
        + held_back * calls.iter().sum::<f64>() / calls.len() as f64;
    Ok(Estimate {
        per_block: per_block.collect(),
        matches,
        spend: total(rounds, None),
        models: agents.iter().positions(|agent| agent.model().is_some()).map(model).collect(),
        games: plan.contests.iter().enumerate().map(game).collect(),
        seconds: (SECONDS_PER_CALL * in_a_row) as u64,
        outlook: match by_budget {
            Some(rounds) => {
                plan.outlook_on_budget(matches, (rounds + earlier_rounds(plan, played)) as u64)
            }
            None => plan.outlook(played.matches),
        },
    })
}

/// The rounds that the line-ups which are still to play have behind them.
fn earlier_rounds(plan: &Plan, played: Played) -> f64 {
    match played.first_newcomer {
        Some(_) => 0.0,
        None => played.matches as f64 / plan.matches_per_round() as f64,
    }
}

/// How many calls must follow one another in `rounds`, whose blocks have so many `calls`. A block makes one
/// call at a time, and the rounds after a look wait for it.
fn calls_in_a_row(plan: &Plan, calls: &[f64], rounds: f64, at_once: usize) -> f64 {
    let longest = calls.iter().copied().fold(0.0, f64::max);
    let stretch = |rounds: f64| (rounds * calls.iter().sum::<f64>() / at_once as f64).max(longest);
    if plan.terms.blocks.is_some() {
        return stretch(rounds);
    }
    let step =
        schedule::rounds_per_cycle(plan.contests.iter().map(|contest| contest.seating.places()));
    let looks =
        std::iter::successors(Some(plan.first_decision()), |&look| Some(next_look(look, step)));
    let ends =
        looks.map(f64::from).take_while(|&look| look < rounds.min(plan.most_rounds().into()));
    [0.0]
        .into_iter()
        .chain(ends)
        .chain([rounds])
        .tuple_windows()
        .map(|(from, to)| stretch(to - from))
        .sum()
}

async fn sample(plan: &Plan, contest: usize, models: &Models) -> Result<Sample, MatchError> {
    let mut sample = Sample::new();
    let line_ups = 0..plan.contests[contest].line_ups.len();
    for (round, line_up) in (0..SAMPLE_BLOCKS).cartesian_product(line_ups) {
        let block = plan.block(contest, line_up, round);
        let seated = block.entrants().filter(|&agent| plan.terms.agents[agent].model().is_some());
        let seated = seated.collect_vec();
        if seated.iter().all(|agent| sample.get(agent).is_some_and(|it| it.1 >= SAMPLE_BLOCKS)) {
            continue;
        }
        let spends = pretend(plan, &block, models).await?;
        for agent in seated {
            let (spend, blocks) = sample.entry(agent).or_default();
            *spend += spends[agent];
            *blocks += 1;
        }
    }
    Ok(sample)
}

/// What each agent would spend in `block`.
async fn pretend(plan: &Plan, block: &Block, models: &Models) -> Result<Vec<Spend>, MatchError> {
    let agents = &plan.terms.agents;
    let mut spends = vec![Spend::default(); agents.len()];
    for (seed, seating) in block.legs() {
        let seat = |agent: &Option<usize>| {
            let is_free = |spec: &&AgentSpec| spec.model().is_some() || spec.bot_name().is_some();
            let entrant = agent.map(|agent| &agents[agent]).filter(is_free);
            entrant.unwrap_or(&AgentSpec::filler()).seated(models)
        };
        let mut ready = seating.iter().map(seat).collect_vec();
        let mut seated = ready.iter_mut().collect_vec();
        let setup = plan.setup(block);
        let header = new_header(setup, seed, seated.iter().map(|it| it.record.clone()).collect());
        let record = play(setup, header, &mut seated, Options::default()).await?;
        for (agent, seat) in seating.iter().zip(&record.summary.header.seats) {
            agent.inspect(|&agent| spends[agent] += seat.spend);
        }
    }
    Ok(spends)
}
