//! A tournament's findings in plain words.

use std::collections::BTreeMap;

use arena_stats::Verdict;
use itertools::Itertools;

use crate::{Ending, GameInfo, Pair, Row, Standings};

/// A game with more pairs than this gets a sentence only for the nearest in its ranking.
const MAX_PAIRS_TOLD: usize = 10;
const MAX_DISAGREEMENTS_TOLD: usize = 2;

type Pairs<'a> = BTreeMap<(&'a str, &'a str), &'a Pair>;

pub(crate) fn findings(standings: &Standings) -> Vec<String> {
    let mut findings = Vec::new();
    for (info, rows) in standings.tables() {
        let mut pairs = standings.pairs_of(&info.game);
        pairs.retain(|_, pair| !pair.is_given_up());
        let told = verdicts(info, rows, &pairs).into_iter().chain(cycle(rows, &pairs));
        let told = told.chain(disagreements(info, rows)).chain(too_few(info, rows, &pairs));
        findings.extend(told.map(|sentence| format!("{}: {sentence}", info.game)));
    }
    findings.extend(standings.overall.iter().filter_map(attendance));
    findings.extend(leader(standings));
    findings.push(conclusion(standings));
    findings
}

fn attendance(Row { agent, blocks, missed, absent, withdrawn, .. }: &Row) -> Option<String> {
    if let Some(cause) = withdrawn {
        return Some(format!(
            "{agent} was withdrawn after {blocks} blocks, because {}.",
            cause.in_words()
        ));
    }
    let outcome = if *absent { ", and is placed after those who played" } else { "" };
    let all = blocks + missed;
    (*missed > 0).then(|| format!("{agent} was absent from {missed} of its {all} blocks{outcome}."))
}

fn verdicts(info: &GameInfo, rows: &[Row], pairs: &Pairs<'_>) -> Vec<String> {
    let ranked = rows.iter().enumerate().tuple_combinations().filter_map(
        |((high, first), (low, second))| {
            Some((
                high,
                low,
                &*first.agent,
                &*second.agent,
                *pairs.get(&(&*first.agent, &*second.agent))?,
            ))
        },
    );
    let ranked = ranked.filter(|(.., pair)| !pair.provisional).collect_vec();
    let count = if ranked.len() > MAX_PAIRS_TOLD {
        MAX_PAIRS_TOLD.min(rows.len() - 1)
    } else {
        ranked.len()
    };
    let nearest = ranked.iter().sorted_by_key(|(high, low, ..)| (low - high, *high)).take(count);
    let in_order = nearest.sorted_by_key(|(high, low, ..)| (*high, *low));
    let mut told =
        in_order.map(|(.., first, second, pair)| verdict(info, first, second, pair)).collect_vec();
    if ranked.len() > count {
        let with = |wanted: &[Verdict]| {
            ranked.iter().filter(|(.., pair)| wanted.contains(&pair.verdict)).count()
        };
        let won = with(&[Verdict::A, Verdict::B]);
        let equal = with(&[Verdict::Equal]);
        let open = with(&[Verdict::Undecided]);
        told.push(format!(
            "{} pairs were judged: {won} with a winner, {equal} equal, {open} undecided.",
            ranked.len()
        ));
        let first = &*rows[0].agent;
        let beats = |row: &Row| {
            pairs.get(&(first, &*row.agent)).is_some_and(|pair| pair.winner() == Some(first))
        };
        if rows[1..].iter().all(beats) {
            told.insert(0, format!("{first} beats every other agent."));
        }
    }
    told
}

fn verdict(info: &GameInfo, first: &str, second: &str, pair: &Pair) -> String {
    let is_upset = pair.lead_of(first).is_some_and(|lead| lead.value < 0.0);
    let (ahead, behind) = if is_upset { (second, first) } else { (first, second) };
    let by = pair.lead_of(ahead).map_or_else(String::new, |lead| {
        let interval = lead
            .interval()
            .map(|(low, high)| format!(" ({:.1} to {:.1})", info.lead(low), info.lead(high)));
        format!("{:.1} {}{}", info.lead(lead.value), info.lead_unit(), interval.unwrap_or_default())
    });
    match pair.verdict {
        Verdict::A | Verdict::B => format!("{ahead} beats {behind} by {by}."),
        Verdict::Equal => format!(
            "{ahead} and {behind} are equal to within {:.1}: the gap is {by}.",
            info.lead(info.margin)
        ),
        Verdict::Undecided => format!(
            "{ahead} against {behind} is undecided, at a lead of {by}; it needs about {} more matches.",
            roughly(pair.more_matches.unwrap_or_default())
        ),
    }
}

fn cycle(rows: &[Row], pairs: &Pairs<'_>) -> Option<String> {
    let beats = |a: usize, b: usize| {
        let a = &*rows[a].agent;
        let b = &*rows[b].agent;
        pairs.get(&(a, b)).is_some_and(|pair| pair.winner() == Some(a))
    };
    // Every cycle has a win against the ranking, and those are few.
    let mut upsets = (0..rows.len()).tuple_combinations().filter(|&(high, low)| beats(low, high));
    let path = upsets.find_map(|(high, low)| {
        let mut paths = vec![vec![low, high]];
        let mut unseen = (0..rows.len()).filter(|&agent| agent != high).collect_vec();
        for next in 0.. {
            let path = paths.get(next)?.clone();
            let last = *path.last()?;
            if last == low {
                return Some(path);
            }
            paths.extend(
                unseen
                    .extract_if(.., |agent| beats(last, *agent))
                    .map(|agent| [&path[..], &[agent]].concat()),
            );
        }
        None
    })?;
    let names = path.iter().map(|&agent| &rows[agent].agent);
    let chain = names.clone().skip(1).join(", which beats ");
    Some(format!(
        "the results are cyclic, so no ranking tells all: {} beats {chain}.",
        rows[path[0]].agent
    ))
}

fn disagreements(info: &GameInfo, rows: &[Row]) -> impl Iterator<Item = String> {
    let present = rows.iter().filter(|row| !row.absent && row.blocks > 0);
    let inverted = present
        .tuple_combinations()
        .filter(|(high, low)| high.rating > low.rating && high.score < low.score);
    let widest =
        inverted.sorted_by(|(a, b), (c, d)| (d.score - c.score).total_cmp(&(b.score - a.score)));
    widest.take(MAX_DISAGREEMENTS_TOLD).map(|(high, low)| {
        let (measure, more_often, more) = match info.is_payoff() {
            true => ("money", "wins more blocks", "wins more in all"),
            false => ("wins", "more often finishes ahead", "wins more matches"),
        };
        let [ours, theirs] = [low, high].map(|row| info.score(row.score));
        format!(
            "rating and {measure} disagree: {} {more_often}, but {} {more} \
             ({ours} against {theirs}).",
            high.agent, low.agent
        )
    })
}

fn too_few(info: &GameInfo, rows: &[Row], pairs: &Pairs<'_>) -> Option<String> {
    let all = pairs.len() / 2;
    let few = pairs.values().filter(|pair| pair.provisional).count() / 2;
    let least = info.min_blocks;
    let which = match (few, all) {
        (0, _) => {
            return rows
                .iter()
                .any(|row| row.provisional && row.withdrawn.is_none())
                .then(|| format!("with fewer than {least} blocks the intervals are provisional."));
        }
        (1, 1) => "the pair has".into(),
        _ if few == all => "every pair has".into(),
        _ => format!("{few} of {all} pairs have"),
    };
    Some(format!(
        "{which} too few blocks for a verdict, which takes {least}; those intervals are provisional."
    ))
}

fn leader(standings: &Standings) -> Option<String> {
    let first =
        standings.overall.first().filter(|first| standings.games.len() > 1 && first.blocks > 0)?;
    let rivals = standings.overall[1..]
        .iter()
        .filter(|row| row.best_place == 1 && row.blocks > 0)
        .map(|row| &row.agent)
        .join(" or ");
    let doubt = match (first.provisional, rivals.is_empty()) {
        (true, _) => ", provisionally".into(),
        (false, true) => String::new(),
        (false, false) => format!(", though that could be {rivals}"),
    };
    (standings.overall.len() > 1).then(|| format!("Overall, {} is first{doubt}.", first.agent))
}

fn conclusion(Standings { ending, matches, pairs, more_matches, .. }: &Standings) -> String {
    let played = match ending {
        Ending::Decided | Ending::Blocks => format!("After {matches} matches"),
        Ending::MaxMatches => format!("The limit of matches was reached after {matches}, and"),
        Ending::Until => format!("Time was up after {matches} matches, and"),
        Ending::Stalled => format!("After {matches} matches no more could be played, and"),
        Ending::Budget | Ending::Outage | Ending::Unfinished => {
            format!("After {matches} matches so far,")
        }
    };
    let (given_up, pairs): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.is_given_up());
    let open = pairs.iter().filter(|pair| pair.verdict == Verdict::Undecided).count();
    let more = match pairs.iter().any(|pair| pair.provisional) {
        true => format!(
            "it takes about {} more matches, if not more, to decide",
            roughly(*more_matches)
        ),
        false => format!("about {} more matches would decide", roughly(*more_matches)),
    };
    match (open, pairs.len()) {
        (_, 0) => format!("{played} there is no verdict, as that takes two agents."),
        (0, _) if !given_up.is_empty() => {
            format!("{played} every pair that could play on is decided.")
        }
        (0, _) => format!("{played} every pair is decided."),
        (1, 1) => format!("{played} the pair is undecided; {more} it."),
        (1, all) => format!("{played} 1 of {all} pairs is undecided; {more} it."),
        (open, all) => format!("{played} {open} of {all} pairs are undecided; {more} them."),
    }
}

/// Rounded up to two figures.
fn roughly(count: u64) -> u64 {
    count.next_multiple_of(10u64.pow(count.max(10).ilog10() - 1))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    /// Each is an agent with its rating and its score.
    fn rows(agents: [(&str, f64, f64); 3]) -> [Row; 3] {
        agents.map(|(agent, rating, score)| {
            let row = json!({
                "agent": agent, "rating": rating, "score": score, "place": 1, "low": 0, "high": 0,
                "best_place": 1, "worst_place": 1, "provisional": false, "blocks": 1, "matches": 2,
                "faults": 0, "missed": 0, "absent": false,
            });
            from_value(row).unwrap()
        })
    }

    #[test]
    fn three_decided_wins_in_a_ring_are_a_cycle() {
        let rows = rows([("x", 1600.0, 0.0), ("y", 1500.0, 0.0), ("z", 1400.0, 0.0)]);
        let found = |last_verdict| {
            let all = [("x", "y", "a"), ("y", "z", "a"), ("x", "z", last_verdict)];
            let all: [Pair; 3] = all.map(|(a, b, verdict)| {
                let pair = json!({
                    "game": "g", "a": a, "b": b, "verdict": verdict, "blocks": 1, "provisional": false,
                });
                from_value(pair).unwrap()
            });
            let both_ways = all.iter().flat_map(|p| [((&*p.a, &*p.b), p), ((&*p.b, &*p.a), p)]);
            cycle(&rows, &both_ways.collect())
        };
        assert!(found("b").unwrap().ends_with("z beats x, which beats y, which beats z."));
        assert_eq!([found("a"), found("undecided")], [None, None]);
    }

    #[test]
    fn a_higher_rating_with_less_money_is_pointed_out() {
        let info = json!({
            "game": "g", "seats": 2, "measure": "bb/100", "weight": 1, "margin": 5, "min_blocks": 1,
            "matches": 2, "capped": 0, "by_seat": [],
        });
        let rows = rows([("x", 1600.0, 4.0), ("y", 1500.0, 9.0), ("z", 1400.0, -13.0)]);
        assert_eq!(
            disagreements(&from_value(info).unwrap(), &rows).collect_vec(),
            [
                "rating and money disagree: x wins more blocks, but y wins more in all (+9.0 against +4.0)."
            ]
        );
    }
}
