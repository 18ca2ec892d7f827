//! Which undecided pairs play next, so that a limit is spent where it buys verdicts.
//!
//! Telling two like agents apart can take a thousand times the matches of two unlike ones. So pairs that look
//! near a verdict go first, and the others rest. That changes when a pair plays, not what its results prove.

use std::collections::HashSet;

use arena_stats::Trend;

use crate::Plan;
use crate::plan::{Contest, Pairing};
use crate::tally::ContestTally;

/// A pair goes first if it looks to be decided within this many blocks, or within `HORIZON_PER_ROUND`
/// times the rounds so far.
const FIRST_HORIZON: u32 = 250;
const HORIZON_PER_ROUND: u32 = 4;
/// A resting pair still plays one round in this many, in case it was misjudged.
const LONGEST_REST: u32 = 10;

/// Those of the `undecided` pairs that play in the rounds from `round` on.
pub(crate) fn pairs_to_play(
    plan: &Plan,
    contest: &Contest,
    tally: &ContestTally,
    undecided: &HashSet<Pairing>,
    round: u32,
) -> HashSet<Pairing> {
    // At a larger table, a resting pair would meet only in the line-ups that others need, which would tilt its
    // lead. On a server, the pairs that go first might be absent.
    if contest.seating.places() != 2 || plan.terms.is_hosted() {
        return undecided.clone();
    }
    let scores: Vec<f64> = (0..plan.terms.agents.len())
        .map(|agent| tally.score(agent, |all| &all.without_luck).map_or(0.0, |mean| mean.value))
        .collect();
    let horizon = FIRST_HORIZON.max(round.saturating_mul(HORIZON_PER_ROUND));
    let is_near = |&(a, b): &Pairing| {
        let Some(own) = tally.lead((a, b)).and_then(|lead| lead.trend()) else { return true };
        // Scores against the field rest on far more matches than the pair's own. A share of the wins that is
        // one point above the other's makes a lead of about two.
        let by_field = (scores[a] - scores[b]) * if contest.is_payoff() { 1.0 } else { 2.0 };
        let sequence = plan.sequence(contest, (a, b));
        [own.lead, by_field]
            .into_iter()
            .any(|lead| sequence.would_decide(Trend { lead, ..own }, horizon.into()))
    };
    let mut playing: HashSet<Pairing> = undecided.iter().copied().filter(is_near).collect();
    let is_due = |&pair: &Pairing| tally.blocks_of(pair) < round / LONGEST_REST;
    match playing.is_empty() {
        true => playing.clone_from(undecided),
        false => playing.extend(undecided.iter().copied().filter(is_due)),
    }
    playing
}
