//! Ratings that follow each match: Glickman's first Glicko system, without its drift over time.

use std::f64::consts::{LN_10, PI};

/// Turns Elo points into natural log-odds.
const Q: f64 = LN_10 / 400.0;

/// A normal belief about an agent's strength, on an Elo scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glicko {
    pub mean: f64,
    pub deviation: f64,
}

impl Glicko {
    pub const UNKNOWN: Self = Self { mean: 1500.0, deviation: 350.0 };
    pub const Z_95: f64 = 1.96;

    pub fn interval(self) -> (f64, f64) {
        let margin = Self::Z_95 * self.deviation;
        (self.mean - margin, self.mean + margin)
    }

    /// Each seat is compared with each opponent by rank, and its comparisons weigh one game in all.
    pub fn after_match(
        ratings: &[Self],
        ranks: &[u32],
        are_opponents: impl Fn(usize, usize) -> bool,
    ) -> Vec<Self> {
        let update = |seat: usize| {
            let score = |other: usize| f64::from(ranks[other].cmp(&ranks[seat]) as i8 + 1) / 2.0;
            let others = (0..ratings.len()).filter(|&other| are_opponents(seat, other));
            let weight = 1.0 / others.clone().count().max(1) as f64;
            ratings[seat].after(others.map(|other| (ratings[other], score(other))), weight)
        };
        (0..ratings.len()).map(update).collect()
    }

    fn after(self, games: impl Iterator<Item = (Self, f64)>, weight: f64) -> Self {
        let mut precision = self.deviation.powi(-2);
        let mut surprise = 0.0;
        for (opponent, score) in games {
            // A result against an opponent of unsure strength says less.
            let slope = Q / (1.0 + 3.0 * (Q * opponent.deviation / PI).powi(2)).sqrt();
            let expected = 1.0 / (1.0 + (slope * (opponent.mean - self.mean)).exp());
            precision += weight * slope * slope * expected * (1.0 - expected);
            surprise += weight * slope * (score - expected);
        }
        Self { mean: self.mean + surprise / precision, deviation: precision.sqrt().recip() }
    }
}

#[cfg(test)]
mod tests {
    use arena_core::Seed;

    use super::*;

    #[test]
    fn the_example_in_glickmans_description_comes_out() {
        let rating = |mean, deviation| Glicko { mean, deviation };
        let games = [
            (rating(1400.0, 30.0), 1.0),
            (rating(1550.0, 100.0), 0.0),
            (rating(1700.0, 300.0), 0.0),
        ];
        let after = rating(1500.0, 200.0).after(games.into_iter(), 1.0);
        assert_eq!((after.mean.round(), (after.deviation * 10.0).round()), (1464.0, 1514.0));
    }

    /// Of 200 ladders of 8 agents, the share whose interval holds their true strength.
    fn coverage(seats: usize, matches: usize) -> f64 {
        let mut random = Seed::from_number(1).stream("ladder", 0);
        let mut covered = 0;
        for _ in 0..200 {
            let strengths: [f64; 8] = std::array::from_fn(|agent| 1150.0 + 100.0 * agent as f64);
            let mut ratings = [Glicko::UNKNOWN; 8];
            let mut agents = [0, 1, 2, 3, 4, 5, 6, 7];
            for _ in 0..matches {
                random.shuffle(&mut agents);
                let table = &agents[..seats];
                // Gumbel noise makes every pair's odds those of their Elo difference.
                let mut noise =
                    || -(-(f64::from(random.below(1 << 30) + 1) / 1.0737419e9).ln()).ln();
                let form: Vec<_> =
                    table.iter().map(|&agent| Q * strengths[agent] + noise()).collect();
                let rank = |own: &f64| 1 + form.iter().filter(|other| *other > own).count() as u32;
                let before: Vec<_> = table.iter().map(|&agent| ratings[agent]).collect();
                let after = Glicko::after_match(
                    &before,
                    &form.iter().map(rank).collect::<Vec<_>>(),
                    |a, b| a != b,
                );
                table.iter().zip(after).for_each(|(&agent, rating)| ratings[agent] = rating);
            }
            // Ratings only mean something against the field's.
            let shift = ratings.iter().map(|rating| rating.mean).sum::<f64>() / 8.0 - 1500.0;
            let holds = |(rating, strength): &(&Glicko, f64)| {
                let (low, high) = rating.interval();
                (low..high).contains(&(strength + shift))
            };
            covered += ratings.iter().zip(strengths).filter(holds).count();
        }
        covered as f64 / 1600.0
    }

    #[test]
    fn intervals_hold_the_true_strength() {
        for (seats, matches) in [(2, 40), (2, 800), (4, 20), (4, 400)] {
            let coverage = coverage(seats, matches);
            assert!(coverage >= 0.93, "{coverage} at {seats} seats after {matches} matches");
        }
    }
}
