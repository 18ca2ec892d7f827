//! Who meets whom, in which seats, on which deals.
//!
//! A stored match says only which block and leg it is, so the schedule is part of the stored format.

use arena_core::Seed;
use arena_engine::Setup;
use itertools::Itertools;

/// With more combinations than this, a balanced selection is played instead of them all.
const MAX_EXHAUSTIVE_LINE_UPS: usize = 500;

/// How a line-up is seated in the matches of a block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seating {
    /// It fills a table of so many seats, and moves on by one for each match.
    Rotation(usize),
    /// It is a pair, and each plays the game alone.
    Solo,
    /// It is a pair. Each plays with copies of itself in all so many seats, and then the two play together.
    SelfAndCrossPlay(usize),
}

impl Seating {
    pub(crate) fn of(setup: &Setup) -> Self {
        match setup.seats() {
            seats if setup.has_opponents() => Self::Rotation(seats),
            1 => Self::Solo,
            seats => Self::SelfAndCrossPlay(seats),
        }
    }

    /// How many agents a line-up has room for.
    pub(crate) fn places(self) -> usize {
        if let Self::Rotation(seats) = self { seats } else { 2 }
    }

    /// How many matches a block has.
    pub(crate) fn legs(self) -> usize {
        if let Self::SelfAndCrossPlay(_) = self { 4 } else { self.places() }
    }

    /// The place in the line-up of whoever has each seat of `leg`.
    pub(crate) fn places_in(self, leg: usize) -> Vec<usize> {
        match self {
            Self::Rotation(seats) => (0..seats).map(|seat| (seat + seats - leg) % seats).collect(),
            Self::Solo => vec![leg],
            Self::SelfAndCrossPlay(seats) if leg < 2 => vec![leg; seats],
            Self::SelfAndCrossPlay(seats) => (0..seats).map(|seat| (seat + leg) % 2).collect(),
        }
    }

    /// Whether `seat` in `leg` counts towards its agent's score. A match of copies counts once, and
    /// cross-play is kept apart.
    pub(crate) fn is_scored(self, leg: usize, seat: usize) -> bool {
        matches!(self, Self::Rotation(_)) || leg < 2 && seat == 0
    }
}

/// One seed played by one line-up in each of its seatings.
#[derive(Clone)]
pub struct Block {
    /// Its place in the schedule, by which its matches are stored.
    pub index: u32,
    pub round: u32,
    pub(crate) contest: usize,
    pub(crate) line_up: usize,
    /// The agents round the table; `None` is a filler.
    pub(crate) circle: Vec<Option<usize>>,
    pub(crate) seating: Seating,
    pub(crate) seed: Seed,
    /// Whether each leg has cards of its own.
    pub(crate) fresh_deals: bool,
}

impl Block {
    /// Each match's seed, and its agents in seat order.
    pub fn legs(&self) -> impl Iterator<Item = (Seed, Vec<Option<usize>>)> {
        (0..self.seating.legs()).map(|leg| {
            let seating =
                self.seating.places_in(leg).into_iter().map(|place| self.circle[place]).collect();
            let seed =
                if self.fresh_deals { self.seed.derive("leg", leg as u64) } else { self.seed };
            (seed, seating)
        })
    }

    pub fn entrants(&self) -> impl Iterator<Item = usize> + Clone {
        self.circle.iter().flatten().copied()
    }

    /// Gives a filler the seat of each entrant that `is_absent`, which is told its seat in the first leg.
    pub fn without(&self, is_absent: impl Fn(usize, usize) -> bool) -> Self {
        let stays =
            |(seat, agent): (usize, &Option<usize>)| agent.filter(|&agent| !is_absent(agent, seat));
        Self { circle: self.circle.iter().enumerate().map(stays).collect(), ..*self }
    }
}

/// After how many rounds the neighbours are even at tables of all these sizes.
pub(crate) fn rounds_per_cycle(seats: impl Iterator<Item = usize>) -> u32 {
    seats.map(|seats| (2 * (seats as u32 - 1)).max(1)).fold(1, |common, cycle| {
        (1..=cycle)
            .map(|times| times * common)
            .find(|multiple| multiple % cycle == 0)
            .unwrap_or(common)
    })
}

/// An order of `0..seats` round the table. Over `2 * (seats - 1)` rounds everyone sits directly after
/// everyone else equally often: one player stays put and the rest follow the rows of a Williams
/// square, each forwards and then backwards.
pub(crate) fn circle(seats: usize, round: u32) -> impl Iterator<Item = usize> {
    let others = seats - 1;
    let round = round as usize;
    let row = (0..others).map(move |step| {
        let place = if round.is_multiple_of(2) { step } else { others - 1 - step };
        let zigzag = if place % 2 == 1 { place.div_ceil(2) } else { others - place / 2 };
        1 + (zigzag + round / 2) % others
    });
    [0].into_iter().chain(row)
}

/// The line-ups of one game. The agents below `first_field` were entered at the start. Each later one
/// challenges all before it, in line-ups that come after the earlier ones, so that those keep their deals.
pub(crate) fn line_ups(
    entrants: &[usize],
    first_field: usize,
    challenger: Option<usize>,
    seats: usize,
) -> Vec<Vec<usize>> {
    let founders = entrants.partition_point(|&agent| agent < first_field);
    let mut line_ups = match challenger {
        Some(challenger) => gauntlet(challenger, &entrants[..founders], seats),
        None => round_robin(&entrants[..founders], seats),
    };
    for place in founders..entrants.len() {
        line_ups.extend(gauntlet(entrants[place], &entrants[..=place], seats));
    }
    line_ups
}

/// `challenger` with every combination of the other `entrants` or, where those are too many, with each
/// of them and the next few. There are none if it is no entrant.
fn gauntlet(challenger: usize, entrants: &[usize], seats: usize) -> Vec<Vec<usize>> {
    let field = entrants.iter().copied().filter(|&agent| agent != challenger).collect_vec();
    let others = field.len().min(seats - 1);
    let mut tables =
        field.iter().copied().combinations(others).take(MAX_EXHAUSTIVE_LINE_UPS + 1).collect_vec();
    if tables.len() > MAX_EXHAUSTIVE_LINE_UPS {
        let from = |first| field.iter().copied().cycle().skip(first).take(others).collect();
        tables = (0..field.len()).map(from).collect();
    }
    tables.retain(|_| entrants.contains(&challenger));
    tables.into_iter().map(|table| [vec![challenger], table].concat()).collect()
}

/// Every combination of `entrants` that fills the seats or, where those are too many, rounds of
/// tables until every two entrants have met.
fn round_robin(entrants: &[usize], seats: usize) -> Vec<Vec<usize>> {
    let all = entrants.iter().copied().combinations(seats.min(entrants.len()));
    if seats <= 2 || all.clone().nth(MAX_EXHAUSTIVE_LINE_UPS).is_none() {
        return all.collect();
    }
    let count = entrants.len();
    let mut met = vec![vec![0u32; count]; count];
    let mut played = vec![0u32; count];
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
            let mut sat = Vec::new();
            let mut followed = Vec::new();
            for round in 0..2 * (seats as u32 - 1) {
                let circle = circle(seats, round).map(Some).collect();
                let block = Block {
                    index: 0,
                    contest: 0,
                    line_up: 0,
                    round,
                    circle,
                    seating: Seating::Rotation(seats),
                    seed: Seed::from_number(0),
                    fresh_deals: false,
                };
                for (seed, seating) in block.legs() {
                    assert_eq!(seed, block.seed);
                    sat.extend(seating.iter().copied().enumerate());
                    followed.extend(seating.into_iter().circular_tuple_windows::<(_, _)>());
                }
            }
            let sat = sat.into_iter().counts();
            let followed = followed.into_iter().counts();
            assert_eq!((sat.len(), followed.len()), (seats * seats, seats * (seats - 1)));
            assert!(sat.values().all_equal() && followed.values().all_equal(), "{seats} seats");
        }
    }

    #[test]
    fn the_schedule_of_format_1_stands() {
        let circles = (0..6).map(|round| circle(4, round).join("")).join(" ");
        let field = (0..13).collect_vec();
        let tables = round_robin(&field, 4);
        let challenges = gauntlet(3, &field, 6);
        let written = |tables: &[Vec<usize>]| {
            tables
                .iter()
                .map(|table| table.iter().map(|agent| format!("{agent:x}")).join(""))
                .join(" ")
        };
        expect_test::expect![[r#"
            0123 0321 0231 0132 0312 0213
            0123 4567 89ab c048 159c 26ac 37b0 3492 1687 5a30 b258 6b14 79ac 3609 a14c 2783 bc50 1245 6789 ab3c
            301245 312456 324567 345678 356789 36789a 3789ab 389abc 39abc0 3abc01 3bc012 3c0124"#]]
            .assert_eq(&[circles, written(&tables), written(&challenges)].join("\n"));
    }

    #[test]
    fn small_fields_play_every_combination() {
        assert_eq!(round_robin(&[3, 5], 4), [[3, 5]]);
        assert_eq!(round_robin(&[0, 1, 2], 2), [[0, 1], [0, 2], [1, 2]]);
        assert_eq!(round_robin(&[0, 1, 2, 3, 4, 5], 4).len(), 15);
    }

    #[test]
    fn a_challenger_meets_each_of_the_field_equally_often() {
        assert_eq!(gauntlet(1, &[0, 1, 2], 2), [[1, 0], [1, 2]]);
        let mut played = gauntlet(7, &(0..50).collect_vec(), 4).concat().into_iter().counts();
        assert_eq!((played.remove(&7), played.len()), (Some(49), 49));
        assert!(played.values().all(|&tables| tables == 3));
    }

    #[test]
    fn large_fields_meet_in_few_and_even_line_ups() {
        for (count, seats) in
            (13..40).cartesian_product([4, 6, 9]).chain([(50, 4), (30, 3), (100, 4)])
        {
            let line_ups = round_robin(&(0..count).collect_vec(), seats);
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
