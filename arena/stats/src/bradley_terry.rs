//! The strengths that make a table of wins likeliest.

use itertools::Itertools;

/// In log odds, which is a fiftieth of an Elo point.
const TOLERANCE: f64 = 1e-4;
const MAX_STEPS: usize = 200;

/// `wins[a][b]` is how often `a` beat `b`.
pub(super) type Wins = Vec<Vec<f64>>;

/// Moves `strengths`, which are log odds, to the best fit with the same sum, by Newton's method.
/// Everyone must have beaten everyone else at least a little.
pub(super) fn fit(wins: &Wins, strengths: &mut [f64]) {
    let agents = strengths.len();
    for _ in 0..if agents > 1 { MAX_STEPS } else { 0 } {
        let mut slope = vec![0.0; agents];
        let mut curvature = vec![vec![0.0; agents]; agents];
        for (a, b) in (0..agents).tuple_combinations() {
            let chance = 1.0 / (1.0 + (strengths[b] - strengths[a]).exp());
            let surplus = wins[a][b] * (1.0 - chance) - wins[b][a] * chance;
            let information = (wins[a][b] + wins[b][a]) * chance * (1.0 - chance);
            (slope[a], slope[b]) = (slope[a] + surplus, slope[b] - surplus);
            (curvature[a][b], curvature[b][a]) = (-information, -information);
            curvature[a][a] += information;
            curvature[b][b] += information;
        }
        // Only differences are determined. This makes the step's sum zero.
        curvature.iter_mut().flatten().for_each(|cell| *cell += 1.0);
        let step = solve(curvature, slope);
        let (least, most) = step.iter().minmax().into_option().expect("there are agents");
        let span = (most - least).max(f64::MIN_POSITIVE);
        // A long step is shortened just enough that it cannot overshoot.
        let share = span.ln_1p() / span;
        strengths.iter_mut().zip(&step).for_each(|(strength, step)| *strength += share * step);
        if span < TOLERANCE {
            return;
        }
    }
}

/// Solves linear equations by Gaussian elimination. `matrix` is positive definite, so it needs no pivoting.
pub fn solve(mut matrix: Vec<Vec<f64>>, mut values: Vec<f64>) -> Vec<f64> {
    for pivot in 0..values.len() {
        let (above, below) = matrix.split_at_mut(pivot + 1);
        let upper = &above[pivot][pivot..];
        for (lower, index) in below.iter_mut().zip(pivot + 1..) {
            let factor = lower[pivot] / upper[0];
            lower[pivot..].iter_mut().zip(upper).for_each(|(cell, upper)| *cell -= factor * upper);
            values[index] -= factor * values[pivot];
        }
    }
    for (index, row) in matrix.iter().enumerate().rev() {
        let known: f64 = row.iter().zip(&values).skip(index + 1).map(|(a, x)| a * x).sum();
        values[index] = (values[index] - known) / row[index];
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strengths_behind_a_table_are_found_however_far_apart() {
        let truth = [-9.0, -0.5, 0.0, 0.25, 9.25];
        let expected = |a: f64, b: f64| 1e4 / (1.0 + f64::exp(b - a));
        let wins = truth.iter().map(|&a| truth.iter().map(|&b| expected(a, b)).collect()).collect();
        let mut found = [0.0; 5];
        fit(&wins, &mut found);
        assert!(
            found.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-6),
            "{found:?}"
        );
    }
}
