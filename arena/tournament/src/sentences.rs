//! A tournament's findings in plain words.

use std::collections::{BTreeMap, VecDeque};

use arena_stats::Verdict;
use itertools::Itertools;

use crate::{Cause, Ending, GameInfo, Pair, Row, Standings};

/// A game with more pairs than this gets a sentence only for the nearest in its ranking.
const MAX_PAIRS_TOLD: usize = 10;
const MAX_CYCLES_TOLD: usize = 10;
const MAX_DISAGREEMENTS_TOLD: usize = 2;
const MAX_LEADERS_TOLD: usize = 4;

type Pairs<'a> = BTreeMap<(&'a str, &'a str), &'a Pair>;

/// `has_time_left` tells a tournament that its operator ended from one whose time was up.
pub(crate) fn findings(standings: &Standings, has_time_left: bool) -> Vec<String> {
    let mut findings = Vec::new();
    for (info, rows) in standings.tables() {
        let mut pairs = standings.pairs_of(&info.game);
        pairs.retain(|_, pair| !pair.is_given_up());
        let told = verdicts(info, rows, &pairs).into_iter().chain(cycles(rows, &pairs));
        let told = told
            .chain(disagreements(info, rows, &pairs))
            .chain(too_few(info, rows, &pairs))
            .chain(copies(info));
        findings.extend(told.map(|sentence| format!("{}: {sentence}", info.game)));
    }
    findings.extend(standings.agents().filter_map(attendance));
    findings.extend(leader(standings));
    findings.push(conclusion(standings, has_time_left));
    findings
}

fn attendance(Row { agent, blocks, missed, absent, withdrawn, .. }: &Row) -> Option<String> {
    if let Some(cause) = withdrawn {
        let gone = if *cause == Cause::Retired { "retired" } else { "withdrawn" };
        return Some(format!(
            "{agent} was {gone} after {blocks} blocks, because {}.",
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
    let decimals = info.decimals();
    let is_upset = pair.lead_of(first).is_some_and(|lead| lead.value < 0.0);
    let (ahead, behind) = if is_upset { (second, first) } else { (first, second) };
    let by = pair.lead_of(ahead).map_or_else(String::new, |lead| {
        let interval = lead.interval().map(|(low, high)| {
            format!(" ({:.decimals$} to {:.decimals$})", info.lead(low), info.lead(high))
        });
        let raw = pair.raw_lead.map(|raw| if pair.a == ahead { raw } else { 0.0 - raw });
        let raw = raw.map(|raw| format!(", or {:.decimals$} with luck", info.lead(raw)));
        let size = format!("{:.decimals$} {}", info.lead(lead.value), info.lead_unit());
        size + &interval.unwrap_or_default() + &raw.unwrap_or_default()
    });
    match pair.verdict {
        Verdict::A | Verdict::B => format!("{ahead} beats {behind} by {by}."),
        Verdict::Equal => format!(
            "{ahead} and {behind} are equal to within {:.decimals$}: the gap is {by}.",
            info.lead(info.margin)
        ),
        Verdict::Undecided => format!(
            "{ahead} against {behind} is undecided, at a lead of {by}; it needs about {} more matches.",
            roughly(pair.more_matches.unwrap_or_default())
        ),
    }
}

/// Names a cycle for each decided win that goes against the table, unless both agents are in one that has been
/// named. The table follows every other win.
fn cycles(rows: &[Row], pairs: &Pairs<'_>) -> Vec<String> {
    let beats = |a: usize, b: usize| {
        let a = &*rows[a].agent;
        let b = &*rows[b].agent;
        pairs.get(&(a, b)).is_some_and(|pair| pair.winner() == Some(a))
    };
    let shortest_cycle = |high: usize, low: usize| {
        let mut paths = VecDeque::from([vec![low, high]]);
        let mut unseen = (0..rows.len()).filter(|&agent| agent != high).collect_vec();
        loop {
            let path = paths.pop_front()?;
            let last = *path.last()?;
            if last == low {
                return Some(path);
            }
            let beaten = unseen.extract_if(.., |agent| beats(last, *agent));
            paths.extend(beaten.map(|agent| [&path[..], &[agent]].concat()));
        }
    };
    let mut cycles: Vec<Vec<usize>> = Vec::new();
    for (high, low) in (0..rows.len()).tuple_combinations().filter(|&(high, low)| beats(low, high))
    {
        if !cycles.iter().any(|cycle| cycle.contains(&high) && cycle.contains(&low)) {
            cycles.extend(shortest_cycle(high, low));
        }
    }
    let in_words = |cycle: &Vec<usize>| {
        let chain = cycle[1..].iter().map(|&agent| &rows[agent].agent).join(", which beats ");
        format!(
            "the results are cyclic, so no ranking tells all: {} beats {chain}.",
            rows[cycle[0]].agent
        )
    };
    let untold = cycles.len().saturating_sub(MAX_CYCLES_TOLD);
    let rest =
        (untold > 0).then(|| format!("{untold} more wins go against the table, each in a cycle."));
    cycles.iter().take(MAX_CYCLES_TOLD).map(in_words).chain(rest).collect()
}

/// Where an agent is placed above one that it beats, but has the lower score or rating.
fn disagreements(info: &GameInfo, rows: &[Row], pairs: &Pairs<'_>) -> Vec<String> {
    let beats = |(high, low): &(&Row, &Row)| {
        pairs
            .get(&(&*high.agent, &*low.agent))
            .is_some_and(|pair| pair.winner() == Some(&high.agent))
    };
    let explained = |(high, low): (&Row, &Row)| {
        let [ours, theirs] = [high, low].map(|row| row.merit().value);
        let other = if ours < theirs {
            let [ours, theirs] = [ours, theirs].map(|score| info.score(score));
            format!("scores more against the whole field ({theirs} against {ours})")
        } else if high.rating < low.rating {
            "has the higher rating, which counts how often it wins in the whole field".into()
        } else {
            return None;
        };
        Some(format!(
            "{} is placed above {}, which it beats, although that {other}.",
            high.agent, low.agent
        ))
    };
    let wins = rows.iter().tuple_combinations().filter(beats);
    wins.filter_map(explained).take(MAX_DISAGREEMENTS_TOLD).collect()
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
        (1, _) => format!("1 of {all} pairs has"),
        _ => format!("{few} of {all} pairs have"),
    };
    Some(format!("{which} too few blocks for a verdict, which takes {least} or more."))
}

fn copies(&GameInfo { copies, matches, .. }: &GameInfo) -> Option<String> {
    (copies > 0).then(|| {
        format!("{copies} of {matches} matches are not counted, as they repeated earlier ones. More opening_moves may vary them.")
    })
}

fn leader(standings: &Standings) -> Option<String> {
    let first = who_is_first(&standings.overall).filter(|_| standings.games.len() > 1)?;
    Some(format!("Overall, {}", first.replacen(NO_WINNER, &NO_WINNER.to_lowercase(), 1)))
}

const NO_WINNER: &str = "No winner is proven";

/// Who is first in a table, in a sentence, unless it has no results.
pub fn who_is_first(rows: &[Row]) -> Option<String> {
    let [first, _, ..] = rows else { return None };
    if first.blocks == 0 {
        return None;
    }
    let named = |is_meant: fn(&&Row) -> bool, conjunction: &str| {
        let mut names = rows.iter().filter(is_meant).map(|row| row.agent.clone()).collect_vec();
        if names.len() > MAX_LEADERS_TOLD {
            let others = names.split_off(MAX_LEADERS_TOLD - 1);
            names.push(format!("{} others", others.len()));
        }
        names.join(conjunction)
    };
    let leaders = rows.iter().filter(|row| row.place == 1).collect_vec();
    Some(match (&leaders[..], leaders.iter().all(|row| row.worst_place == 1)) {
        ([winner], true) => format!("{} is first.", winner.agent),
        (_, true) => format!("{} tie.", named(|row| row.place == 1, " and ")),
        _ => {
            let contenders = named(|row| row.place == 1 || row.best_place == 1, " or ");
            format!("{NO_WINNER}: it could be {contenders}.")
        }
    })
}

fn conclusion(standings: &Standings, has_time_left: bool) -> String {
    let Standings { ending, matches, pairs, more_matches, .. } = standings;
    let played = match ending {
        Ending::Decided | Ending::Blocks => format!("After {matches} matches"),
        Ending::MaxMatches => format!("The limit of matches was reached after {matches}, and"),
        Ending::Until if has_time_left => {
            format!("The operator ended it after {matches} matches, and")
        }
        Ending::Until => format!("Time was up after {matches} matches, and"),
        Ending::Stalled => format!("After {matches} matches no more could be played, and"),
        Ending::Budget => format!("The budget ran out after {matches} matches, and"),
        Ending::Outage | Ending::Unfinished => format!("After {matches} matches so far,"),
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
pub(crate) fn roughly(count: u64) -> u64 {
    count.next_multiple_of(10u64.pow(count.max(10).ilog10() - 1))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    /// Each is an agent with its rating and its score.
    fn rows(agents: [(&str, f64, f64); 3]) -> [Row; 3] {
        agents.map(|(agent, rating, score)| Row {
            agent: agent.into(),
            rating,
            score,
            ..Row::default()
        })
    }

    /// What `tell` says when x beats y, y beats z, and x against z has `last_verdict`.
    fn told(last_verdict: &str, tell: impl Fn(&Pairs<'_>) -> Vec<String>) -> String {
        let all = [("x", "y", "a"), ("y", "z", "a"), ("x", "z", last_verdict)];
        let all: [Pair; 3] = all.map(|(a, b, verdict)| {
            let pair = json!({
                "game": "g", "a": a, "b": b, "verdict": verdict, "blocks": 1, "provisional": false,
            });
            from_value(pair).unwrap()
        });
        let both_ways = all.iter().flat_map(|p| [((&*p.a, &*p.b), p), ((&*p.b, &*p.a), p)]);
        tell(&both_ways.collect()).join(" ")
    }

    #[test]
    fn three_decided_wins_in_a_ring_are_a_cycle() {
        let rows = rows([("x", 1600.0, 0.0), ("y", 1500.0, 0.0), ("z", 1400.0, 0.0)]);
        let found = |last_verdict| told(last_verdict, |pairs| cycles(&rows, pairs));
        assert!(found("b").ends_with("z beats x, which beats y, which beats z."));
        assert_eq!([found("a"), found("undecided")], ["", ""]);
    }

    #[test]
    fn a_place_above_a_higher_score_is_explained() {
        let info = json!({
            "game": "g", "seats": 2, "measure": "bb/100", "weight": 1, "margin": 5, "min_blocks": 1,
            "matches": 2, "capped": 0, "by_seat": [],
        });
        let info = from_value(info).unwrap();
        let rows = rows([("x", 1600.0, 4.0), ("y", 1500.0, 9.0), ("z", 1400.0, -13.0)]);
        assert_eq!(
            told("a", |pairs| disagreements(&info, &rows, pairs)),
            "x is placed above y, which it beats, although that scores more against the whole field \
             (+9.0 against +4.0)."
        );
    }
}
