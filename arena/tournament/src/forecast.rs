//! What a tournament's limits can decide, and how much of it is left.

use std::collections::HashMap;

use arena_stats::Trend;

use crate::Plan;
use crate::plan::{Contest, Pairing, pairs_in};
use crate::sentences::roughly;
use crate::tally::ContestTally;

const SHARED_EVENLY: &str = "If those were shared evenly, they would do this much; close pairs also get what clear ones leave.";

/// What was still open at the last look.
#[derive(Clone, Copy, Default)]
pub struct Remaining {
    pub pairs: usize,
    /// About how many more matches will be played for them, within the limit.
    pub matches: u64,
}

/// How blocks spread between usual agents of one strength, if the game has said enough to know.
fn usual_trend(contest: &Contest) -> Option<Trend> {
    let seats = contest.setup.seats() as f64;
    match contest.setup.turn_range() {
        Some(range) => {
            let units = f64::from(range.turns);
            let per_turn = contest.setup.in_measure(range.usual) * contest.lead_per_gap();
            Some(Trend { lead: 0.0, spread: per_turn / (units * seats).sqrt(), units })
        }
        None if contest.is_payoff() => None,
        // In each match, one of the two wins with a chance of 2 in `seats`.
        None => Some(Trend { lead: 0.0, spread: 2f64.sqrt() / seats, units: 1.0 }),
    }
}

/// About how many more blocks `pair` must share, if it goes on as it has.
pub(crate) fn more_blocks(
    plan: &Plan,
    contest: &Contest,
    tally: &ContestTally,
    pair: Pairing,
) -> u64 {
    let sequence = plan.sequence(contest, pair);
    let trend = tally.lead(pair).and_then(|lead| lead.trend());
    let needed = trend.map_or(sequence.min_blocks().into(), |trend| sequence.blocks_needed(trend));
    needed.saturating_sub(tally.blocks_of(pair).into()).max(1)
}

/// The matches in which each pair would get its `more_blocks`. A line-up plays for all its pairs at once.
pub(crate) fn more_matches(contest: &Contest, more_blocks: &HashMap<Pairing, u64>) -> u64 {
    let rounds_of = |pair| Some(more_blocks.get(&pair)?.div_ceil(contest.meetings(pair).into()));
    let rounds =
        contest.line_ups.iter().filter_map(|agents| pairs_in(agents).filter_map(rounds_of).max());
    rounds.sum::<u64>() * contest.seating.legs() as u64
}

impl Plan {
    /// What its limit of matches or blocks can and cannot decide, in sentences. So many matches are `stored`.
    pub fn outlook(&self, stored: u64) -> Vec<String> {
        let Some(matches) = self.most_matches() else { return Vec::new() };
        let opening = match (self.terms.blocks, stored) {
            _ if stored >= matches => {
                return vec![format!("Its {stored} matches already fill its limit.")];
            }
            (Some(_), 0) => format!("It will play {matches} matches."),
            (None, 0) => format!("It will stop by {matches} matches. {SHARED_EVENLY}"),
            _ => format!("It has {stored} matches, and will stop by {matches}. {SHARED_EVENLY}"),
        };
        self.reach_of_all(opening, matches, matches / self.matches_per_round())
    }

    /// The same where the budget buys so many more `matches`, which make so many `rounds` in all.
    pub(crate) fn outlook_on_budget(&self, matches: u64, rounds: u64) -> Vec<String> {
        let opening = format!("The budget buys about {matches} matches. {SHARED_EVENLY}");
        match rounds {
            0 => vec![
                "The budget is too small for every pair to meet. There will be no verdict.".into(),
            ],
            _ => self.reach_of_all(opening, matches, rounds),
        }
    }

    fn reach_of_all(&self, opening: String, matches: u64, rounds: u64) -> Vec<String> {
        let judged = self.contests.iter().filter(|contest| !contest.pairs.is_empty());
        let games: Vec<_> = judged
            .map(|contest| format!("  {}: {}", contest.name(), self.reach(contest, rounds)))
            .collect();
        match rounds {
            _ if games.is_empty() => games,
            0 => vec![format!(
                "In {matches} matches not every pair can meet, which takes {}. There will be no verdict.",
                self.matches_per_round()
            )],
            _ => [vec![opening], games].concat(),
        }
    }

    /// What so many `rounds` do for the pair that meets least.
    fn reach(&self, contest: &Contest, rounds: u64) -> String {
        let sequence = self.latest_sequence(contest);
        let meetings = contest.pairs.iter().map(|&pair| contest.meetings(pair)).min().unwrap_or(1);
        let blocks = rounds * u64::from(meetings);
        let fewest = sequence.min_blocks();
        if blocks < fewest.into() {
            return format!(
                "a verdict takes {fewest} blocks a pair or more, and this gives {blocks}."
            );
        }
        let Some(trend) = usual_trend(contest) else {
            return format!("{blocks} blocks a pair are enough for a verdict on a clear lead.");
        };
        let Some(lead) = sequence.smallest_lead(trend, blocks as f64) else {
            return format!("{blocks} blocks a pair are unlikely to give a verdict.");
        };
        let size = match contest.setup.payoff_label() {
            Some(label) => format!("{} {label}", roughly(lead.ceil() as u64)),
            None => format!("{:.0} points of win share", (100.0 * lead).ceil()),
        };
        let equality = match sequence.would_decide(trend, blocks as f64) {
            true => "and show closer agents to be equal",
            false => "but seldom that two agents are equal",
        };
        format!("{blocks} blocks a pair prove a lead from about {size}, {equality}.")
    }
}
