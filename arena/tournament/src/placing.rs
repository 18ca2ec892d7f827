//! The order of a table, which follows the verdicts wherever they have no cycle.

use std::cmp::Reverse;

use arena_stats::Verdict;
use itertools::Itertools;

use crate::Row;

/// Merits that are closer than one part in this many are the same.
const PRECISION: f64 = 1e9;

/// One agent's row, with its index among the tournament's agents.
pub(crate) type Entry = (usize, Row);

/// Orders the rows and gives them their places. `verdict` is on two agents' indices.
///
/// The absent come after the others, and those who have missed everything last. That is a rule, so it is certain,
/// and each of the three groups is placed by itself.
pub(crate) fn placed(
    entries: impl Iterator<Item = Entry>,
    merit: fn(&Row) -> f64,
    verdict: impl Fn(usize, usize) -> Verdict,
) -> Vec<Row> {
    let has_missed_all = |row: &Row| row.blocks == 0 && (row.missed > 0 || row.withdrawn.is_some());
    let group = |(_, row): &Entry| (has_missed_all(row), row.absent && row.blocks > 0);
    let key =
        |row: &Row| (row.blocks == 0, Reverse((merit(row) * PRECISION).round() as i64), row.faults);
    let entries = entries.sorted_by_key(|entry| (group(entry), key(&entry.1)));
    let mut rows = Vec::new();
    for ((is_idle, _), entries) in &entries.chunk_by(group) {
        let entries = entries.collect_vec();
        let verdict = |a: usize, b: usize| match is_idle {
            true => Verdict::Equal,
            false => verdict(entries[a].0, entries[b].0),
        };
        let order = Order::of(entries.len(), verdict);
        let is_level = |a: usize, b: usize| match verdict(a, b) {
            Verdict::Undecided => key(&entries[a].1) == key(&entries[b].1),
            decided => decided == Verdict::Equal,
        };
        let first_place = rows.len() + 1;
        let sequence = order.sequence();
        let mut first_level = 0;
        for (position, &own) in sequence.iter().enumerate() {
            if !sequence[first_level..position].iter().all(|&other| is_level(other, own)) {
                first_level = position;
            }
            let others = || sequence.iter().copied().filter(|&other| other != own);
            let surely_above = others().filter(|&other| order.is_above(other, own)).count();
            let may_be_above = |&other: &usize| {
                !order.is_above(own, other) && verdict(own, other) != Verdict::Equal
            };
            rows.push(Row {
                place: first_place + first_level,
                best_place: first_place + surely_above.min(first_level),
                worst_place: first_place + others().filter(may_be_above).count().max(first_level),
                ..entries[own].1.clone()
            });
        }
    }
    rows
}

/// For each two agents, whether a chain of decided wins leads from the first to the second.
struct Order(Vec<Vec<bool>>);

impl Order {
    fn of(agents: usize, verdict: impl Fn(usize, usize) -> Verdict) -> Self {
        let wins_of = |a| (0..agents).map(|b| a != b && verdict(a, b) == Verdict::A).collect();
        let mut reaches: Vec<Vec<bool>> = (0..agents).map(wins_of).collect();
        for via in 0..agents {
            let onward = reaches[via].clone();
            for own in reaches.iter_mut().filter(|own| own[via]) {
                own.iter_mut().zip(&onward).for_each(|(own, onward)| *own |= onward);
            }
        }
        Self(reaches)
    }

    /// Agents in one cycle reach each other, and neither is above the other.
    fn is_above(&self, a: usize, b: usize) -> bool {
        self.0[a][b] && !self.0[b][a]
    }

    /// The agents in their own order, except that each waits for those that are above it.
    fn sequence(&self) -> Vec<usize> {
        let mut waiting = (0..self.0.len()).collect_vec();
        let next = || {
            let is_free = |&own: &usize| waiting.iter().all(|&other| !self.is_above(other, own));
            waiting.iter().position(is_free).map(|position| waiting.remove(position))
        };
        std::iter::from_fn(next).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Places agents `a`, `b` and so on, which have these scores. `ab` among the `verdicts` says that `a` beats
    /// `b`, and `a=b` that they are equal.
    fn table(scores: &[f64], absent: &str, verdicts: &str) -> String {
        let name = |agent: usize| char::from(b'a' + agent as u8);
        let entry = |(agent, &score): (usize, &f64)| {
            let absent = absent.contains(name(agent));
            (agent, Row { agent: name(agent).into(), score, blocks: 1, absent, ..Row::default() })
        };
        let says = |text: String| verdicts.split(' ').contains(&*text);
        let verdict = |a, b| match (name(a), name(b)) {
            (a, b) if says(format!("{a}{b}")) => Verdict::A,
            (a, b) if says(format!("{b}{a}")) => Verdict::B,
            (a, b) if says(format!("{a}={b}")) || says(format!("{b}={a}")) => Verdict::Equal,
            _ => Verdict::Undecided,
        };
        let rows = placed(scores.iter().enumerate().map(entry), |row| row.score, verdict);
        rows.iter().map(|row| format!("{} {} [{}]", row.place, row.agent, row.places())).join(", ")
    }

    #[test]
    fn a_decided_win_outranks_a_higher_score() {
        assert_eq!(table(&[9.0, 5.0, 1.0], "", "ba ac bc"), "1 b [1], 2 a [2], 3 c [3]");
    }

    #[test]
    fn in_a_cycle_the_score_decides_and_no_place_is_certain() {
        let found = table(&[1.0, 5.0, 9.0, 20.0], "", "ab bc ca ad");
        assert_eq!(found, "1 c [1-3], 2 b [1-3], 3 a [1-3], 4 d [4]");
    }

    #[test]
    fn equal_agents_share_a_place_and_undecided_ones_have_a_range() {
        assert_eq!(table(&[2.0, 1.0, 0.0], "", "a=b ac bc"), "1 a [1], 1 b [1], 3 c [3]");
        assert_eq!(table(&[2.0, 1.0, 0.0], "", "ac bc"), "1 a [1-2], 2 b [1-2], 3 c [3]");
    }

    #[test]
    fn an_absent_agent_is_last_for_certain_and_takes_nobodys_place() {
        assert_eq!(table(&[9.0, 5.0, 1.0], "a", "ab bc"), "1 b [1], 2 c [2], 3 a [3]");
    }
}
