//! Who meets whom, in which seats, on which deals.

use arena_core::Seed;
use itertools::Itertools;

use super::plan::Plan;

/// With more combinations than this, a balanced selection is played instead of them all.
const MAX_EXHAUSTIVE_LINE_UPS: usize = 500;

/// One seed played by one line-up through every rotation of its seats.
pub(super) struct Block {
    pub(super) contest: usize,
    /// How many blocks this line-up has played before.
    pub(super) round: u32,
    /// The agents round the table; `None` is a filler.
    pub(super) circle: Vec<Option<usize>>,
    seed: Seed,
    /// Whether an agent could remember one leg's cards in the next.
    fresh_deals: bool,
}

impl Block {
    /// Each match's seed, and its agents in seat order.
    pub(super) fn legs(&self) -> impl Iterator<Item = (Seed, Vec<Option<usize>>)> {
        (0..self.circle.len()).map(|leg| {
            let mut seating = self.circle.clone();
            seating.rotate_right(leg);
            (
                if self.fresh_deals { self.seed.derive("leg", leg as u64) } else { self.seed },
                seating,
            )
        })
    }
}

impl Plan {
    pub(super) fn blocks_per_round(&self) -> u32 {
        self.contests.iter().map(|contest| contest.line_ups.len() as u32).sum()
    }

    /// Block number `index`, if there are that many. Every line-up of every game plays a block before
    /// any plays its next, so a tournament that is cut short is still even.
    pub(super) fn block(&self, index: u32) -> Option<Block> {
        let per_round = self.blocks_per_round();
        let round = index.checked_div(per_round).filter(|&round| round < self.blocks)?;
        let mut number = (index % per_round) as usize;
        for (contest_index, contest) in self.contests.iter().enumerate() {
            let Some(line_up) = contest.line_ups.get(number) else {
                number -= contest.line_ups.len();
                continue;
            };
            let seed = self.seed.derive(contest.setup.game().name(), number as u64);
            return Some(Block {
                contest: contest_index,
                round,
                circle: circle(contest.setup.seats(), round)
                    .map(|place| line_up.get(place).copied())
                    .collect(),
                seed: seed.derive("block", round.into()),
                fresh_deals: line_up.iter().any(|&agent| self.agents[agent].could_remember()),
            });
        }
        None
    }
}

/// An order of `0..seats` round the table. Over `2 * (seats - 1)` rounds everyone sits directly after
/// everyone else equally often: one player stays put and the rest follow the rows of a Williams
/// square, each forwards and then backwards.
fn circle(seats: usize, round: u32) -> impl Iterator<Item = usize> {
    let (others, round) = (seats - 1, round as usize);
    let row = (0..others).map(move |step| {
        let place = if round % 2 == 0 { step } else { others - 1 - step };
        let zigzag = if place % 2 == 1 { place.div_ceil(2) } else { others - place / 2 };
        1 + (zigzag + round / 2) % others
    });
    [0].into_iter().chain(row)
}

/// Every combination of `entrants` that fills the seats or, where those are too many, rounds of
/// tables until every two entrants have met.
pub(super) fn line_ups(entrants: &[usize], seats: usize) -> Vec<Vec<usize>> {
    let all = entrants.iter().copied().combinations(seats.min(entrants.len()));
    if seats <= 2 || all.clone().nth(MAX_EXHAUSTIVE_LINE_UPS).is_none() {
        return all.collect();
    }
    let count = entrants.len();
    let (mut met, mut played) = (vec![vec![0u32; count]; count], vec![0u32; count]);
    let mut line_ups = Vec::new();
    while (0..count).tuple_combinations().any(|(a, b)| met[a][b] == 0) {
        let mut table: Vec<usize> = Vec::new();
        while table.len() < seats {
            let strangers = |agent: usize| met[agent].iter().filter(|&&times| times == 0).count();
            let cost = |&agent: &usize| {
                let repeats = table.iter().filter(|&&other| met[agent][other] > 0).count();
                // Nobody gets more than two tables ahead of anybody else.
                let is_ahead = played.iter().any(|&other| played[agent] > other + 1);
                (is_ahead, repeats, played[agent], std::cmp::Reverse(strangers(agent)))
            };
            table.extend((0..count).filter(|agent| !table.contains(agent)).min_by_key(cost));
        }
        table.iter().cartesian_product(&table).for_each(|(&a, &b)| met[a][b] += 1);
        table.iter().for_each(|&agent| played[agent] += 1);
        line_ups.push(table.into_iter().map(|index| entrants[index]).collect());
    }
    line_ups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyone_takes_each_seat_and_follows_each_other_equally_often() {
        for seats in 2..=9 {
            let (mut sat, mut followed) = (Vec::new(), Vec::new());
            for round in 0..2 * (seats as u32 - 1) {
                let circle = circle(seats, round).map(Some).collect();
                let block = Block {
                    contest: 0,
                    round,
                    circle,
                    seed: Seed::from_number(0),
                    fresh_deals: false,
                };
                for (seed, seating) in block.legs() {
                    assert_eq!(seed, block.seed);
                    sat.extend(seating.iter().copied().enumerate());
                    followed.extend(seating.into_iter().circular_tuple_windows::<(_, _)>());
                }
            }
            let (sat, followed) = (sat.into_iter().counts(), followed.into_iter().counts());
            assert_eq!((sat.len(), followed.len()), (seats * seats, seats * (seats - 1)));
            assert!(sat.values().all_equal() && followed.values().all_equal(), "{seats} seats");
        }
    }

    #[test]
    fn small_fields_play_every_combination() {
        assert_eq!(line_ups(&[3, 5], 4), [[3, 5]]);
        assert_eq!(line_ups(&[0, 1, 2], 2), [[0, 1], [0, 2], [1, 2]]);
        assert_eq!(line_ups(&[0, 1, 2, 3, 4, 5], 4).len(), 15);
    }

    #[test]
    fn large_fields_meet_in_few_and_even_line_ups() {
        for (count, seats) in
            (13..40).cartesian_product([4, 6, 9]).chain([(50, 4), (30, 3), (100, 4)])
        {
            let line_ups = line_ups(&(0..count).collect_vec(), seats);
            let pairs = line_ups
                .iter()
                .flat_map(|table| table.iter().sorted().tuple_combinations::<(_, _)>());
            assert_eq!(pairs.unique().count(), count * (count - 1) / 2);
            assert!(line_ups.iter().all(|table| table.iter().unique().count() == seats));
            assert!(
                line_ups.len() * seats * (seats - 1) <= 3 * count * (count - 1),
                "{count}, {seats}: {}",
                line_ups.len()
            );
            let (fewest, most) = line_ups
                .concat()
                .into_iter()
                .counts()
                .into_values()
                .minmax()
                .into_option()
                .unwrap();
            assert!(most - fewest <= 2, "{count} agents, {seats} seats: {fewest} to {most}");
        }
    }
}
