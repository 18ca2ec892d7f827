//! From a tally to tables and verdicts.

use std::cmp::Reverse;
use std::collections::HashMap;

use arena_stats::{self as stats, Mean, Rating, Sample, Sequence, Verdict};
use itertools::Itertools;
use uuid::Uuid;

use crate::plan::Contest;
use crate::standings::{Conduct, Convergence, Look};
use crate::tally::{AgentTally, ContestTally, Measures, Tally};
use crate::{
    Cause, Ending, Figure, GameInfo, Pair, Plan, Results, Row, Standings, Terms, WIN_SHARE,
    sentences,
};

/// How many pairs of a game keep their history.
const MAX_CONVERGENCE_PLOTS: usize = 6;

pub(crate) fn results(id: Uuid, plan: &Plan, tally: Tally, ending: Ending) -> Results {
    let names = plan.terms.agents.iter().map(|agent| agent.name()).collect_vec();
    let whole = &tally;
    let game = |(contest, tally)| Game {
        contest,
        tally,
        whole,
        names: &names,
        sequence: plan.sequence(contest),
    };
    let games = plan.contests.iter().zip(&tally.contests).map(game).collect_vec();
    let compared =
        games.iter().map(|game| (game.contest.weight, game.tally.comparisons.iter().collect()));
    let ratings = stats::rate(names.len(), &compared.collect_vec());

    let overall = ratings.overall.iter().enumerate().map(|(agent, rating)| {
        let entered = games.iter().filter(|game| game.contest.entrants.contains(&agent));
        let tallies = entered.clone().map(|game| &game.tally.agents[agent]).collect_vec();
        let provisional = entered.into_iter().any(|game| game.is_provisional(agent));
        let score = rating.and_then(|rating| rating.won).unwrap_or(0.0);
        Row {
            score,
            provisional,
            ..row(&names[agent], *rating, &tallies, tally.withdrawn.get(&agent).copied())
        }
    });
    let rows =
        games.iter().zip(&ratings.games).map(|(game, ratings)| game.rows(ratings)).collect_vec();
    let (pairs, more_matches): (Vec<_>, Vec<u64>) = games.iter().map(Game::pairs).unzip();
    let convergence =
        games.iter().zip(&rows).flat_map(|(game, rows)| game.convergence(rows)).collect();
    let is_sealed = plan.terms.is_hosted() && !ending.is_final();
    let mut standings = Standings {
        tournament_id: id,
        seed: (!is_sealed).then(|| plan.terms.seed.to_string()),
        ending,
        ends_by: plan.terms.until.filter(|_| is_sealed).map(Into::into),
        matches: tally.matches(),
        overall: placed(overall),
        games: games.iter().map(|game| game.contest.name().into()).zip(rows).collect(),
        game_info: games.iter().map(Game::info).collect(),
        pairs: pairs.concat(),
        more_matches: more_matches.into_iter().sum(),
        findings: Vec::new(),
        failures: tally.failures.clone(),
    };
    standings.findings = sentences::findings(&standings);
    Results { standings, conduct: games.iter().flat_map(Game::conduct).collect(), convergence }
}

impl Results {
    /// Of a tournament whose matches can no longer be counted.
    pub fn abandoned(id: Uuid, terms: &Terms, why: impl std::fmt::Display) -> Self {
        let standings = Standings {
            tournament_id: id,
            seed: Some(terms.seed.to_string()),
            ending: Ending::Stalled,
            ends_by: None,
            matches: 0,
            overall: Vec::new(),
            games: Default::default(),
            game_info: Vec::new(),
            pairs: Vec::new(),
            more_matches: 0,
            findings: vec![format!("It has no standings, since {why}. Its matches are kept.")],
            failures: Vec::new(),
        };
        Self { standings, conduct: Vec::new(), convergence: Vec::new() }
    }
}

/// A row with no score or place yet.
fn row(
    name: &str,
    rating: Option<Rating>,
    tallies: &[&AgentTally],
    withdrawn: Option<Cause>,
) -> Row {
    let Rating { value, interval: (low, high), ranks, .. } = rating.unwrap_or(Rating::UNKNOWN);
    let [rating, low, high] = [value, low, high].map(|elo| (elo * 10.0).round() / 10.0);
    let sum = |count: fn(&AgentTally) -> u64| tallies.iter().map(|tally| count(tally)).sum::<u64>();
    let blocks = sum(|tally| tally.blocks);
    let missed = sum(|tally| tally.missed);
    Row {
        place: 0,
        agent: name.into(),
        rating,
        low,
        high,
        best_place: ranks.0,
        worst_place: ranks.1,
        score: 0.0,
        score_low: None,
        score_high: None,
        provisional: true,
        blocks,
        matches: sum(|tally| tally.matches),
        faults: sum(|tally| tally.faults),
        missed,
        // Else it would pay to stay away from a weak game.
        absent: withdrawn.is_none() && tallies.iter().any(|tally| tally.missed > tally.blocks),
        withdrawn,
        without_luck: None,
        mean_place: None,
        by_seat: Vec::new(),
        spend: tallies.iter().map(|tally| tally.spend).sum(),
    }
}

/// Those who have played come first, the absent after the rest; then by rating, then by fewest faults.
fn placed(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let key = |row: &Row| {
        (row.blocks == 0, row.absent, Reverse((row.rating * 10.0).round() as i64), row.faults)
    };
    let mut rows = rows.sorted_by_key(key).collect_vec();
    let keys = rows.iter().map(key).collect_vec();
    for (row, own) in rows.iter_mut().zip(&keys) {
        row.place = 1 + keys.partition_point(|other| other < own);
        row.best_place = row.best_place.min(row.place);
        row.worst_place = row.worst_place.max(row.place);
        if row.blocks == 0 {
            (row.best_place, row.worst_place) = (1, keys.len());
        }
    }
    rows
}

struct Game<'a> {
    contest: &'a Contest,
    tally: &'a ContestTally,
    whole: &'a Tally,
    names: &'a [String],
    sequence: Sequence,
}

impl Game<'_> {
    fn is_provisional(&self, agent: usize) -> bool {
        self.tally.agents[agent].blocks < self.sequence.min_blocks.into()
    }

    fn is_payoff(&self) -> bool {
        self.contest.setup.payoff_label().is_some()
    }

    fn score(&self, mean: Mean) -> Figure {
        Figure::new(
            mean.value,
            if self.is_payoff() { mean.interval() } else { mean.share_interval() },
        )
    }

    fn info(&self) -> GameInfo {
        let seats = self.tally.seats.iter().filter_map(|seat| Mean::of([seat]));
        GameInfo {
            game: self.contest.name().into(),
            seats: self.contest.setup.seats(),
            measure: self.contest.setup.payoff_label().unwrap_or(WIN_SHARE).into(),
            weight: self.contest.weight,
            margin: self.sequence.margin,
            min_blocks: self.sequence.min_blocks,
            matches: self.tally.matches,
            capped: self.tally.capped,
            by_seat: seats.map(|mean| self.score(mean)).collect(),
        }
    }

    fn rows(&self, ratings: &[Option<Rating>]) -> Vec<Row> {
        let counts_luck = self.contest.counts_luck();
        placed(self.contest.entrants.iter().map(|&agent| {
            let tally = &self.tally.agents[agent];
            let mean = |of: fn(&Measures) -> &Sample| Mean::of(self.tally.scores(agent).map(of));
            let score =
                mean(|all| &all.score).map_or(Figure::new(0.0, None), |mean| self.score(mean));
            let place = mean(|all| &all.place).filter(|_| !self.is_payoff());
            Row {
                score: score.value,
                score_low: score.low,
                score_high: score.high,
                provisional: self.is_provisional(agent),
                without_luck: mean(|all| &all.without_luck)
                    .filter(|_| counts_luck)
                    .map(|mean| self.score(mean)),
                mean_place: place.map(|mean| Figure::new(mean.value, mean.interval())),
                by_seat: tally
                    .seats
                    .iter()
                    .filter_map(|seat| Some(Mean::of([seat])?.value))
                    .collect(),
                ..row(
                    &self.names[agent],
                    ratings[agent],
                    &[tally],
                    self.whole.withdrawn.get(&agent).copied(),
                )
            }
        }))
    }

    /// The pairs, and the matches that would decide them all.
    fn pairs(&self) -> (Vec<Pair>, u64) {
        let Self { contest, tally, sequence, .. } = self;
        let seats = contest.setup.seats() as u64;
        let counts_luck = contest.counts_luck();
        let pairs_in =
            |agents: &Vec<usize>| agents.iter().copied().sorted().tuple_combinations::<(_, _)>();
        let meetings = contest.line_ups.iter().flat_map(pairs_in).counts();
        let mut more_rounds = HashMap::new();
        // No lead is greater than all the wins.
        let most = if contest.setup.payoff_label().is_some() { f64::INFINITY } else { 1.0 };
        let possible = |(low, high): (f64, f64)| (low.max(-most), high.min(most));
        let figure = |lead: Mean| Figure::new(lead.value, sequence.interval(&lead).map(possible));
        let pair = |&(a, b): &(usize, usize)| {
            let lead = tally.lead((a, b));
            let verdict = lead.map_or(Verdict::Undecided, |lead| sequence.verdict(&lead));
            let blocks = lead.map_or(0, |lead| lead.blocks);
            let more_matches =
                (verdict == Verdict::Undecided && self.whole.can_meet((a, b))).then(|| {
                    let needed = lead
                        .map_or(sequence.min_blocks.into(), |lead| sequence.blocks_needed(&lead));
                    let more = needed.saturating_sub(blocks.into()).max(1);
                    more_rounds.insert(
                        (a, b),
                        more.div_ceil(meetings.get(&(a, b)).map_or(1, |&times| times as u64)),
                    );
                    more * seats
                });
            let without_luck = Mean::of(tally.leads((a, b)).map(|measures| &measures.without_luck));
            Pair {
                game: contest.name().into(),
                a: self.names[a].clone(),
                b: self.names[b].clone(),
                verdict,
                lead: lead.map(figure),
                without_luck: without_luck.filter(|_| counts_luck).map(figure),
                blocks,
                provisional: blocks < sequence.min_blocks,
                more_matches,
            }
        };
        let pairs = contest.pairs.iter().map(pair).collect();
        let rounds_of = |agents| pairs_in(agents).filter_map(|pair| more_rounds.get(&pair)).max();
        (pairs, contest.line_ups.iter().filter_map(rounds_of).sum::<u64>() * seats)
    }

    /// Of the judged pairs that are nearest in the ranking, from the top down.
    fn convergence(&self, rows: &[Row]) -> Vec<Convergence> {
        let places: HashMap<_, _> = rows.iter().map(|row| &row.agent).zip(0usize..).collect();
        let place = |agent: usize| places[&self.names[agent]];
        let nearness = |&(&(a, b), _): &(&(usize, usize), _)| {
            (place(a).abs_diff(place(b)), place(a).min(place(b)))
        };
        let nearest = self
            .tally
            .history
            .iter()
            .sorted_by_key(nearness)
            .take(MAX_CONVERGENCE_PLOTS.min(rows.len().saturating_sub(1)));
        let upright = |(&(a, b), looks): (&(usize, usize), &Vec<Look>)| {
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
            let AgentTally { thinking, faulty_match, costliest, .. } =
                self.tally.agents[agent].clone();
            Conduct {
                game: self.contest.name().into(),
                agent: self.names[agent].clone(),
                thinking,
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
            row(name, Some(Rating { value, ..Rating::UNKNOWN }), &[&tally(50, 0), &second], None)
        };
        let rows = [entrant("picky", 1900.0, tally(0, 10)), entrant("game", 1100.0, tally(10, 0))];
        assert_eq!(placed(rows.into_iter())[0].agent, "game");
    }
}
