//! Ratings with intervals, from a Bayesian bootstrap over blocks.

use std::f64::consts::LN_10;

use arena_core::Seed;
use itertools::Itertools;

use super::bradley_terry::{Wins, fit};

const MEAN_RATING: f64 = 1500.0;
const ELO_PER_LOG_ODDS: f64 = 400.0 / LN_10;
const RESAMPLES: usize = 1000;
/// A line-up's blocks are dealt into this many heaps, which are resampled whole, so that the cost has
/// a bound. It is prime, so that no heap keeps to one order of neighbours.
const HEAPS: usize = 127;
/// Line-ups that have played this many blocks count equally, however many more some have played.
const FULL_SAY: usize = 30;

/// Who beat whom in the blocks of one line-up.
#[derive(Clone, Debug)]
pub struct Comparisons {
    /// Every two of its agents.
    pairs: Vec<(usize, usize)>,
    blocks: usize,
    /// Heap after heap, for each pair: how much the first won and how much it lost.
    heaps: Vec<[f64; 2]>,
}

impl Comparisons {
    pub fn new(line_up: &[usize]) -> Self {
        Self {
            pairs: line_up.iter().copied().tuple_combinations().collect(),
            blocks: 0,
            heaps: Vec::new(),
        }
    }

    /// Adds a block, in which `beat(a, b)` is how much agent `a` beat agent `b`.
    pub fn add(&mut self, beat: impl Fn(usize, usize) -> f64) {
        let first = self.blocks % HEAPS * self.pairs.len();
        self.blocks += 1;
        self.heaps.resize(self.blocks.min(HEAPS) * self.pairs.len(), [0.0; 2]);
        for ([won, lost], &(a, b)) in self.heaps[first..].iter_mut().zip(&self.pairs) {
            (*won, *lost) = (*won + beat(a, b), *lost + beat(b, a));
        }
    }
}

/// An agent's place on the Elo scale, with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Rating {
    pub value: f64,
    pub interval: (f64, f64),
    /// The share of its comparisons that it won.
    pub won: Option<f64>,
}

impl Rating {
    /// That of an agent that was compared with nobody.
    pub const UNKNOWN: Self =
        Self { value: MEAN_RATING, interval: (MEAN_RATING, MEAN_RATING), won: None };
}

/// Each list is by agent, with `None` for one that was compared with nobody.
pub struct Ratings {
    pub games: Vec<Vec<Option<Rating>>>,
    pub overall: Vec<Option<Rating>>,
}

/// Rates agents in each of `games`, which are a weight and line-ups. Those for which `is_pooled` is true
/// are also rated in all the games at once, by their comparisons with each other.
pub fn rate(is_pooled: &[bool], games: &[(f64, Vec<&Comparisons>)]) -> Ratings {
    let agents = is_pooled.len();
    let pooled = (0..agents).filter(|&agent| is_pooled[agent]).collect_vec();
    let cells = || pooled.iter().copied().cartesian_product(pooled.iter().copied());
    let count = |draw: &mut dyn FnMut() -> f64| {
        games.iter().map(|(_, line_ups)| wins(agents, line_ups, draw)).collect_vec()
    };
    let observed = count(&mut || 1.0);
    let total = |wins: &Wins| cells().map(|(a, b)| wins[a][b]).sum::<f64>();
    let totals = observed.iter().map(total).collect_vec();
    let per_weight = totals.iter().sum::<f64>() / games.iter().map(|game| game.0).sum::<f64>();
    let with_pool = |mut tables: Vec<Wins>| {
        let mut pool = vec![vec![0.0; agents]; agents];
        for ((wins, (weight, _)), total) in tables.iter().zip(games).zip(&totals) {
            let scale = if *total > 0.0 { weight * per_weight / total } else { 0.0 };
            cells().for_each(|(a, b)| pool[a][b] += scale * wins[a][b]);
        }
        tables.push(pool);
        tables
    };

    let mut fits = with_pool(observed).into_iter().map(Fit::new).collect_vec();
    // The ratings follow from the results alone, so the resamples are always the same.
    let mut random = Seed::from_number(0).stream("bootstrap", 0);
    let exponential = (0..4096).map(|step| -((f64::from(step) + 0.5) / 4096.0).ln()).collect_vec();
    let mut draw = || *random.choose(&exponential);
    for _ in 0..RESAMPLES {
        for (fit, wins) in fits.iter_mut().zip(with_pool(count(&mut draw))) {
            fit.resample(&wins, &mut draw);
        }
    }
    let mut games = fits.into_iter().map(Fit::ratings).collect_vec();
    Ratings { overall: games.pop().expect("the pool is last"), games }
}

fn wins(agents: usize, line_ups: &[&Comparisons], draw: &mut dyn FnMut() -> f64) -> Wins {
    let played = line_ups.iter().filter(|line_up| !line_up.heaps.is_empty());
    let full_say = played.clone().map(|line_up| line_up.blocks).min().unwrap_or(0).max(FULL_SAY);
    let mut wins = vec![vec![0.0; agents]; agents];
    for Comparisons { pairs, blocks, heaps } in played {
        let say = (full_say as f64 / *blocks as f64).min(1.0);
        for heap in heaps.chunks(pairs.len()) {
            let weight = say * draw();
            for (&(a, b), [won, lost]) in pairs.iter().zip(heap) {
                wins[a][b] += weight * won;
                wins[b][a] += weight * lost;
            }
        }
    }
    wins
}

/// One table of ratings and its resamples.
struct Fit {
    observed: Wins,
    /// The agents that were compared. Strengths are in their order.
    rated: Vec<usize>,
    strengths: Vec<f64>,
    resamples: Vec<Vec<f64>>,
}

impl Fit {
    fn new(observed: Wins) -> Self {
        let rated =
            (0..observed.len()).filter(|&agent| won(&observed, agent).is_some()).collect_vec();
        let mut this =
            Self { strengths: vec![0.0; rated.len()], observed, rated, resamples: Vec::new() };
        this.strengths = this.fitted(&this.observed, &mut || 1.0);
        this
    }

    fn resample(&mut self, wins: &Wins, draw: &mut dyn FnMut() -> f64) {
        self.resamples.push(self.fitted(wins, draw));
    }

    /// The prior is one draw for each agent, shared among its opponents. It is resampled like any
    /// result: otherwise the rating of an agent that never lost would seem certain.
    fn fitted(&self, wins: &Wins, draw: &mut dyn FnMut() -> f64) -> Vec<f64> {
        let half_draw = 0.5 / (self.rated.len() as f64 - 1.0);
        let losers = self.rated.iter().map(|&loser| (loser, half_draw * draw())).collect_vec();
        let row = |&winner: &usize| {
            let weight = draw();
            losers.iter().map(|&(loser, prior)| wins[winner][loser] + weight * prior).collect()
        };
        let mut strengths = self.strengths.clone();
        fit(&self.rated.iter().map(row).collect(), &mut strengths);
        strengths
    }

    fn ratings(self) -> Vec<Option<Rating>> {
        let elo = |strength: f64| MEAN_RATING + ELO_PER_LOG_ODDS * strength;
        let mut ratings = vec![None; self.observed.len()];
        for (index, &agent) in self.rated.iter().enumerate() {
            let value = elo(self.strengths[index]);
            let (low, high) = central_95(self.resamples.iter().map(|all| elo(all[index])));
            ratings[agent] = Some(Rating {
                value,
                interval: (low.min(value), high.max(value)),
                won: won(&self.observed, agent),
            });
        }
        ratings
    }
}

fn won(wins: &Wins, agent: usize) -> Option<f64> {
    let (won, lost): (f64, f64) =
        (wins[agent].iter().sum(), wins.iter().map(|row| row[agent]).sum());
    (won + lost > 0.0).then(|| won / (won + lost))
}

fn central_95(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let sorted = values.sorted_by(f64::total_cmp).collect_vec();
    let tail = (sorted.len() - 1) / 40;
    (sorted[tail], sorted[sorted.len() - 1 - tail])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn duel(a: usize, b: usize, won: usize, lost: usize) -> Comparisons {
        let mut comparisons = Comparisons::new(&[a, b]);
        for block in 0..won + lost {
            // The wins are spread evenly, as no heap should have more than its share.
            let is_won = (block + 1) * won / (won + lost) > block * won / (won + lost);
            comparisons.add(|winner, _| f64::from((winner == a) == is_won));
        }
        comparisons
    }

    fn gap(ratings: &[Option<Rating>]) -> f64 {
        ratings[0].unwrap().value - ratings[1].unwrap().value
    }

    #[test]
    fn three_wins_in_four_are_191_points_less_a_little_for_the_prior() {
        let ratings = rate(&[true; 3], &[(1.0, vec![&duel(0, 1, 75, 25)])]).overall;
        assert!((gap(&ratings) - 400.0 * (75.5f64 / 25.5).log10()).abs() < 1e-3);
        assert!(ratings[2].is_none());
    }

    #[test]
    fn an_unbeaten_agent_has_a_finite_rating_and_a_wide_interval() {
        let rating = rate(&[true; 2], &[(1.0, vec![&duel(0, 1, 100, 0)])]).overall[0].unwrap();
        assert!(
            rating.value < 2000.0 && rating.interval.1 - rating.interval.0 > 300.0,
            "{rating:?}"
        );
    }

    #[test]
    fn games_count_by_their_weights_and_not_by_their_matches() {
        let short = duel(0, 1, 30, 10);
        let long = duel(0, 1, 1000, 3000);
        let pooled =
            |weight| gap(&rate(&[true; 2], &[(weight, vec![&short]), (1.0, vec![&long])]).overall);
        assert!(pooled(1.0).abs() < 1e-3);
        assert!((pooled(3.0) - 400.0 * (5.0f64 / 3.0).log10()).abs() < 0.1);
    }

    #[test]
    fn a_line_up_that_played_on_has_no_more_say_than_the_others() {
        let first = duel(0, 1, 90, 10);
        let second = duel(1, 2, 90, 10);
        let with = |third| gap(&rate(&[true; 3], &[(1.0, vec![&first, &second, &third])]).overall);
        assert!((with(duel(2, 0, 60, 40)) - with(duel(2, 0, 6000, 4000))).abs() < 1e-3);
    }
}
