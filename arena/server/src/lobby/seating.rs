//! Who sits with whom.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

/// The gap in rating that an agent accepts at once, before any wait has widened it.
const FIRST_GAP: f64 = 150.0;
/// How many neighbours in rating are considered for one table.
const REACH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) rating: f64,
    pub(super) waited: Duration,
    pub(super) invitation: Option<i64>,
}

/// Full tables of similar ratings, as indices into `candidates`. The gap doubles by half of
/// `patience`, and is gone at its end.
pub(super) fn ranked(
    candidates: &[Candidate],
    seats: usize,
    patience: Duration,
) -> Vec<Vec<usize>> {
    let left = |host: &Candidate| patience.saturating_sub(host.waited).div_duration_f64(patience);
    let gap = |host: &Candidate| Some(FIRST_GAP / left(host));
    tables(candidates, seats..=seats, gap)
}

/// Tables for those who have waited for `patience`, with whoever else is waiting. They may have
/// empty seats.
pub(super) fn overdue(
    candidates: &[Candidate],
    seats: usize,
    patience: Duration,
) -> Vec<Vec<usize>> {
    tables(candidates, 1..=seats, |host| (host.waited >= patience).then_some(f64::INFINITY))
}

/// Whoever has waited longest hosts a table, and takes the nearest in rating within `gap`.
fn tables(
    candidates: &[Candidate],
    sizes: std::ops::RangeInclusive<usize>,
    gap: impl Fn(&Candidate) -> Option<f64>,
) -> Vec<Vec<usize>> {
    let key = |index: usize| (candidates[index].rating as i64, index);
    let mut free: BTreeSet<_> = (0..candidates.len()).map(key).collect();
    let mut tables = Vec::new();
    for host in
        (0..candidates.len()).sorted_by_key(|&index| std::cmp::Reverse(candidates[index].waited))
    {
        let Some(gap) = gap(&candidates[host]).filter(|_| free.contains(&key(host))) else {
            continue;
        };
        let distance = |(rating, _): &(i64, usize)| rating.abs_diff(key(host).0);
        let above = free.range(key(host)..);
        let below = free.range(..key(host)).rev();
        let nearest = above.merge_by(below, |a, b| distance(a) <= distance(b)).take(REACH);
        let near = nearest.take_while(|key| distance(key) as f64 <= gap).map(|&(_, index)| index);
        // Agents of one entrant could throw matches to each other.
        let strangers = near.unique_by(|&index| candidates[index].invitation.ok_or(index));
        let table = strangers.take(*sizes.end()).collect_vec();
        if sizes.contains(&table.len()) {
            table.iter().for_each(|&index| _ = free.remove(&key(index)));
            tables.push(table);
        }
    }
    tables
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(10);

    /// Each is a rating, the seconds waited, and an invitation or 0.
    fn waiting(agents: &[(u32, u64, i64)]) -> Vec<Candidate> {
        let candidate = |&(rating, waited, invitation): &(u32, u64, i64)| Candidate {
            rating: rating.into(),
            waited: Duration::from_secs(waited),
            invitation: (invitation > 0).then_some(invitation),
        };
        agents.iter().map(candidate).collect()
    }

    #[test]
    fn the_nearest_ratings_meet_and_a_gap_is_accepted_in_time() {
        let field =
            waiting(&[(1500, 1, 0), (1900, 0, 0), (1400, 0, 0), (1540, 0, 0), (1880, 0, 0)]);
        assert_eq!(ranked(&field, 2, PATIENCE), [[0, 3], [1, 4]]);
        assert!(ranked(&waiting(&[(1200, 7, 0), (1800, 0, 0)]), 2, PATIENCE).is_empty());
        assert_eq!(ranked(&waiting(&[(1200, 8, 0), (1800, 0, 0)]), 2, PATIENCE), [[0, 1]]);
    }

    #[test]
    fn agents_that_share_an_invitation_never_share_a_table() {
        let field = waiting(&[
            (1500, 99, 1),
            (1500, 0, 1),
            (1510, 0, 2),
            (1520, 0, 2),
            (1600, 0, 0),
            (1700, 0, 0),
        ]);
        assert_eq!(ranked(&field, 4, PATIENCE), [[0, 2, 4, 5]]);
        assert!(ranked(&field[..4], 3, PATIENCE).is_empty());
    }

    #[test]
    fn an_overdue_agent_takes_along_who_else_is_waiting() {
        let field = waiting(&[(1500, 2, 0), (2500, 10, 0)]);
        assert_eq!(overdue(&field, 4, PATIENCE), [[1, 0]]);
        assert!(overdue(&field, 4, PATIENCE * 2).is_empty());
    }
}
