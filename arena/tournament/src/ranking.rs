//! From a tally to tables and verdicts.

use std::collections::{BTreeMap, HashMap};

use arena_referee::Spend;
use arena_stats::{self as stats, Mean, Rating, Verdict};
use itertools::Itertools;
use uuid::Uuid;

use crate::agent_tally::AgentTally;
use crate::placing::placed;
use crate::plan::{Contest, Pairing};
use crate::standings::{Conduct, Convergence, Look};
use crate::tally::{ContestTally, PairTally, Tally};
use crate::{
    Cause, Ending, Figure, GameInfo, Pair, Plan, Results, Row, Standings, Terms, TotalSpend,
    WIN_SHARE, forecast, sentences,
};

/// How many pairs of a game keep their history.
const MAX_CONVERGENCE_PLOTS: usize = 6;

pub(crate) fn results(id: Uuid, plan: &Plan, tally: Tally, ending: Ending) -> Results {
    let names = plan.terms.agents.iter().map(|agent| agent.name()).collect_vec();
    let game = |(contest, own)| Game::new(plan, contest, own, &tally, &names);
    let games = plan.contests.iter().zip(&tally.contests).map(game).collect_vec();
    let plays_all = |agent| games.iter().all(|game| game.contest.entrants.contains(&agent));
    let compared =
        games.iter().map(|game| (game.contest.weight, game.tally.comparisons.iter().collect()));
    let ratings =
        stats::rate(&(0..names.len()).map(plays_all).collect_vec(), &compared.collect_vec());

    let rows =
        games.iter().zip(&ratings.games).map(|(game, ratings)| game.rows(ratings)).collect_vec();
    let overall_rows = (0..names.len()).filter(|&agent| plays_all(agent)).map(|agent| {
        let rating = ratings.overall[agent];
        let tallies = games.iter().map(|game| &game.tally.agents[agent]).collect_vec();
        let provisional = games.iter().any(|game| game.is_provisional(agent));
        let score = rating.and_then(|rating| rating.won).unwrap_or(0.0);
        let withdrawn = tally.withdrawn.get(&agent).copied();
        let row = row(&names[agent], rating, &tallies, withdrawn, plan.terms.is_hosted());
        (agent, Row { score, provisional, ..row })
    });
    let overall = match &rows[..] {
        [only] => as_in_game(overall_rows.map(|(_, row)| row).collect(), only),
        _ => placed(
            overall_rows,
            |row| row.rating,
            |a, b| overall_verdict(&games, &ratings.overall, a, b),
        ),
    };
    let (pairs, more_matches): (Vec<_>, Vec<u64>) = games.iter().map(Game::pairs).unzip();
    let pairs = pairs.concat();
    let is_decided =
        !pairs.is_empty() && pairs.iter().all(|pair| pair.verdict != Verdict::Undecided);
    let convergence =
        games.iter().zip(&rows).flat_map(|(game, rows)| game.convergence(rows)).collect();
    let is_at_limit =
        ending == Ending::MaxMatches || ending == Ending::Budget && plan.terms.blocks.is_none();
    let is_sealed = plan.terms.is_hosted() && !ending.is_final();
    let mut standings = Standings {
        tournament_id: id,
        seed: (!is_sealed).then(|| plan.terms.seed.to_string()),
        // The last matches before a limit may have decided what was open.
        ending: if is_at_limit && is_decided { Ending::Decided } else { ending },
        ends_by: plan.terms.until.filter(|_| is_sealed).map(Into::into),
        waiting_for: Vec::new(),
        season: plan.terms.season.clone(),
        versions: plan
            .terms
            .agents
            .iter()
            .filter_map(|agent| Some((agent.name(), agent.submission?)))
            .collect(),
        matches: tally.matches(),
        spend: TotalSpend::default(),
        overall,
        games: games.iter().map(|game| game.contest.name().into()).zip(rows).collect(),
        game_info: games.iter().map(Game::info).collect(),
        pairs,
        more_matches: more_matches.into_iter().sum(),
        findings: Vec::new(),
        failures: tally.failures.clone(),
    };
    standings.count_spend(Spend::default());
    let has_time_left =
        plan.terms.is_hosted() && plan.terms.until.is_none_or(|it| !it.time_left().is_zero());
    standings.findings = sentences::findings(&standings, has_time_left);
    let breakdowns =
        games.iter().filter_map(|game| game.tally.breakdowns.results(game.contest, &names));
    Results {
        standings,
        conduct: games.iter().flat_map(Game::conduct).collect(),
        convergence,
        breakdowns: breakdowns.collect(),
    }
}

/// The overall rows of a tournament of one game, with the order and places of that game's `table`.
fn as_in_game(overall: Vec<Row>, table: &[Row]) -> Vec<Row> {
    let mut by_name: HashMap<_, _> =
        overall.into_iter().map(|row| (row.agent.clone(), row)).collect();
    let placed = |&Row { ref agent, place, best_place, worst_place, .. }: &Row| {
        Some(Row { place, best_place, worst_place, ..by_name.remove(agent)? })
    };
    table.iter().filter_map(placed).collect()
}

/// An agent is above another if it beats it in some game, and either is at least equal in all the others or
/// has a rating that is clearly higher.
fn overall_verdict(games: &[Game<'_>], ratings: &[Option<Rating>], a: usize, b: usize) -> Verdict {
    let is_above = |a: usize, b: usize| {
        let verdicts = || games.iter().map(|game| game.verdict(a, b));
        let is_never_behind = verdicts().all(|it| matches!(it, Verdict::A | Verdict::Equal));
        let is_rated_higher =
            ratings[a].zip(ratings[b]).is_some_and(|(a, b)| a.interval.0 > b.interval.1);
        verdicts().contains(&Verdict::A) && (is_never_behind || is_rated_higher)
    };
    match (is_above(a, b), is_above(b, a)) {
        (true, false) => Verdict::A,
        (false, true) => Verdict::B,
        _ if games.iter().all(|game| game.verdict(a, b) == Verdict::Equal) => Verdict::Equal,
        _ => Verdict::Undecided,
    }
}

impl Results {
    /// Of a tournament whose matches can no longer be counted.
    pub fn abandoned(id: Uuid, terms: &Terms, why: impl std::fmt::Display) -> Self {
        let standings = Standings {
            tournament_id: id,
            seed: Some(terms.seed.to_string()),
            ending: Ending::Stalled,
            ends_by: None,
            waiting_for: Vec::new(),
            season: terms.season.clone(),
            versions: Default::default(),
            matches: 0,
            spend: TotalSpend::default(),
            overall: Vec::new(),
            games: Default::default(),
            game_info: Vec::new(),
            pairs: Vec::new(),
            more_matches: 0,
            findings: vec![format!("It has no standings, since {why}. Its matches are kept.")],
            failures: Vec::new(),
        };
        Self { standings, conduct: Vec::new(), convergence: Vec::new(), breakdowns: Vec::new() }
    }
}

/// A row with no score or place yet.
fn row(
    name: &str,
    rating: Option<Rating>,
    tallies: &[&AgentTally],
    withdrawn: Option<Cause>,
    can_stay_away: bool,
) -> Row {
    let Rating { value, interval: (low, high), .. } = rating.unwrap_or(Rating::UNKNOWN);
    let [rating, low, high] = [value, low, high].map(|elo| (elo * 10.0).round() / 10.0);
    let sum = |count: fn(&AgentTally) -> u64| tallies.iter().map(|tally| count(tally)).sum::<u64>();
    let blocks = sum(|tally| tally.blocks);
    let missed = sum(|tally| tally.missed);
    Row {
        agent: name.into(),
        rating,
        low,
        high,
        blocks,
        matches: sum(|tally| tally.matches),
        faults: sum(|tally| tally.faults),
        missed,
        // Else it would pay to stay away from a weak game.
        absent: can_stay_away && tallies.iter().any(|tally| tally.missed > tally.blocks),
        withdrawn,
        spend: tallies.iter().map(|tally| tally.spend).sum(),
        ..Row::default()
    }
}

struct Game<'a> {
    plan: &'a Plan,
    contest: &'a Contest,
    tally: &'a ContestTally,
    whole: &'a Tally,
    names: &'a [String],
    min_blocks: u32,
    /// Of the judged pairs that have met.
    verdicts: BTreeMap<Pairing, Verdict>,
}

impl<'a> Game<'a> {
    fn new(
        plan: &'a Plan,
        contest: &'a Contest,
        tally: &'a ContestTally,
        whole: &'a Tally,
        names: &'a [String],
    ) -> Self {
        let verdict = |&pair| Some((pair, plan.sequence(contest, pair).verdict(tally.lead(pair)?)));
        let verdicts = contest.pairs.iter().filter_map(verdict).collect();
        let min_blocks = plan.latest_sequence(contest).min_blocks();
        Self { plan, contest, tally, whole, names, min_blocks, verdicts }
    }

    /// The verdict on two agents in either order.
    fn verdict(&self, a: usize, b: usize) -> Verdict {
        match self.verdicts.get(&(a.min(b), a.max(b))).copied().unwrap_or(Verdict::Undecided) {
            Verdict::A if a > b => Verdict::B,
            Verdict::B if a > b => Verdict::A,
            verdict => verdict,
        }
    }

    fn is_provisional(&self, agent: usize) -> bool {
        self.tally.agents[agent].blocks < self.min_blocks.into()
    }

    /// The figure of a score that was made in so many `turns` of all legs.
    fn score(&self, mean: Mean, turns: u64) -> Figure {
        let units = turns as f64 / self.contest.setup.seats() as f64;
        if let Some((low, high)) = self.contest.setup.payoff_range() {
            return Figure::new(mean.value, mean.interval_within(low, high, mean.blocks.into()));
        }
        match (self.contest.is_payoff(), self.contest.bound()) {
            // Taking luck out can leave a share just beyond its bounds.
            (false, _) => Figure::new(mean.value.clamp(0.0, 1.0), mean.share_interval()),
            (true, Some(bound)) => {
                Figure::new(mean.value, mean.interval_within(-bound, bound, units))
            }
            (true, None) => Figure::new(mean.value, mean.interval()),
        }
    }

    fn info(&self) -> GameInfo {
        let seats = self.tally.seats.iter().filter_map(|seat| Mean::of([seat]));
        GameInfo {
            game: self.contest.name().into(),
            seats: self.contest.setup.seats(),
            measure: self.contest.setup.payoff_label().unwrap_or(WIN_SHARE).into(),
            weight: self.contest.weight,
            margin: self.contest.margin,
            min_blocks: self.min_blocks,
            matches: self.tally.matches,
            capped: self.tally.capped,
            with_fillers: self.tally.with_fillers,
            copies: self.tally.copies,
            by_seat: seats.map(|mean| self.score(mean, self.tally.turns)).collect(),
        }
    }

    fn rows(&self, ratings: &[Option<Rating>]) -> Vec<Row> {
        let entry = |&agent: &usize| {
            let tally = &self.tally.agents[agent];
            let figure = |mean| self.score(mean, tally.turns);
            let score =
                self.tally.score(agent, |all| &all.score).map_or(Figure::new(0.0, None), figure);
            let without_luck = self.tally.score(agent, |all| &all.without_luck);
            let place =
                self.tally.score(agent, |all| &all.place).filter(|_| !self.contest.is_payoff());
            let withdrawn = self.whole.withdrawn.get(&agent).copied();
            let row = Row {
                score: score.value,
                score_low: score.low,
                score_high: score.high,
                provisional: self.is_provisional(agent),
                without_luck: without_luck.filter(|_| self.tally.has_luck).map(figure),
                mean_place: place.map(|mean| {
                    let last = self.contest.setup.seats() as f64;
                    Figure::new(mean.value, mean.interval_within(1.0, last, mean.blocks.into()))
                }),
                by_seat: tally
                    .seats
                    .iter()
                    .filter_map(|seat| Some(Mean::of([seat])?.value))
                    .collect(),
                by_role: tally
                    .roles
                    .iter()
                    .filter_map(|(role, it)| Some((role.clone(), Mean::of([it])?.value)))
                    .collect(),
                cross_play: Mean::of([&tally.cross_play]).map(figure),
                ..row(
                    &self.names[agent],
                    ratings[agent],
                    &[tally],
                    withdrawn,
                    self.plan.terms.is_hosted(),
                )
            };
            (agent, row)
        };
        let entries = self.contest.entrants.iter().map(entry);
        placed(entries, |row| row.merit().value, |a, b| self.verdict(a, b))
    }

    /// The pairs, and the matches that would decide them all.
    fn pairs(&self) -> (Vec<Pair>, u64) {
        let Self { plan, contest, tally, .. } = *self;
        let is_open = |&(a, b): &Pairing| {
            self.verdict(a, b) == Verdict::Undecided && self.whole.can_meet((a, b))
        };
        let more = |pair| (pair, forecast::more_blocks(plan, contest, tally, pair));
        let more_blocks: HashMap<_, _> =
            contest.pairs.iter().copied().filter(is_open).map(more).collect();
        let pair = |&(a, b): &Pairing| {
            let sequence = plan.sequence(contest, (a, b));
            let bound = sequence.bound.unwrap_or(f64::INFINITY);
            let lead = tally.lead((a, b)).and_then(|lead| {
                Some(Figure::new(lead.mean()?.value.clamp(-bound, bound), sequence.interval(lead)))
            });
            let raw = tally.pairs.get(&(a, b)).and_then(|pair| Mean::of([&pair.raw]));
            let blocks = tally.blocks_of((a, b));
            Pair {
                game: contest.name().into(),
                a: self.names[a].clone(),
                b: self.names[b].clone(),
                verdict: self.verdict(a, b),
                lead,
                without_luck: lead.filter(|_| tally.has_luck),
                raw_lead: raw.filter(|_| tally.has_luck).map(|mean| mean.value),
                together: tally
                    .pairs
                    .get(&(a, b))
                    .and_then(|pair| Some(Mean::of([&pair.together])?.value)),
                blocks,
                provisional: blocks < sequence.min_blocks(),
                more_matches: more_blocks
                    .get(&(a, b))
                    .map(|more| more * contest.seating.legs() as u64),
            }
        };
        (contest.pairs.iter().map(pair).collect(), forecast::more_matches(contest, &more_blocks))
    }

    /// Of the judged pairs that are nearest in the ranking, from the top down.
    fn convergence(&self, rows: &[Row]) -> Vec<Convergence> {
        let places: HashMap<_, _> = rows.iter().map(|row| &row.agent).zip(0usize..).collect();
        let place = |agent: usize| places[&self.names[agent]];
        let nearness =
            |&(&(a, b), _): &(&Pairing, _)| (place(a).abs_diff(place(b)), place(a).min(place(b)));
        let nearest = self
            .tally
            .pairs
            .iter()
            .filter(|(pair, tally)| self.verdicts.contains_key(pair) && !tally.history.is_empty())
            .sorted_by_key(nearness)
            .take(MAX_CONVERGENCE_PLOTS.min(rows.len().saturating_sub(1)));
        let upright = |(&(a, b), PairTally { history: looks, .. }): (&Pairing, &PairTally)| {
            let negated = |look: &Look| Look { low: -look.high, high: -look.low, ..*look };
            let (a, b, looks) = match place(a) < place(b) {
                true => (a, b, looks.clone()),
                false => (b, a, looks.iter().map(negated).collect()),
            };
            Convergence {
                game: self.contest.name().into(),
                a: self.names[a].clone(),
                b: self.names[b].clone(),
                looks,
            }
        };
        nearest.map(upright).collect()
    }

    fn conduct(&self) -> impl Iterator<Item = Conduct> {
        self.contest.entrants.iter().map(|&agent| {
            let AgentTally { thinking, faulty_match, costliest, matches, .. } =
                self.tally.agents[agent].clone();
            let spec = &self.plan.terms.agents[agent];
            Conduct {
                game: self.contest.name().into(),
                agent: self.names[agent].clone(),
                thinking,
                starts: if spec.is_program() && !spec.persistent { matches } else { 0 },
                faulty_match,
                costliest,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whoever_skips_one_game_is_placed_after_those_who_play_all() {
        let tally = |blocks, missed| AgentTally { blocks, missed, ..AgentTally::default() };
        let entrant = |name, value, second: AgentTally| {
            row(
                name,
                Some(Rating { value, ..Rating::UNKNOWN }),
                &[&tally(50, 0), &second],
                None,
                true,
            )
        };
        let rows = [entrant("picky", 1900.0, tally(0, 10)), entrant("game", 1100.0, tally(10, 0))];
        let table =
            placed(rows.into_iter().enumerate(), |row| row.rating, |_, _| Verdict::Undecided);
        assert_eq!(table[0].agent, "game");
    }
}
