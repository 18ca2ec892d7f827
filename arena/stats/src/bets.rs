//! A confidence sequence for bounded results, by betting on them (Waudby-Smith and Ramdas, arXiv
//! 2010.09686).
//!
//! A gambler who stakes a share `s` of their wealth on each result `x` has `∏ (1 + s·x)`. If the results'
//! expectations average `m`, that wealth times `exp(−s·n·m)` is a supermartingale, however each result
//! depends on the earlier ones. So it ever exceeds `1/α` with a chance of at most `α`.

use std::sync::LazyLock;

const GAMBLERS: usize = 16;
/// A product of this many factors, each from 0.1 to 1.9, is still in the range of an `f64`.
const LONGEST_PRODUCT: usize = 256;
const NEWTON_STEPS: usize = 4;

/// Nobody knows the best stake beforehand, so several gamblers share the first wealth.
struct Gamblers {
    stakes: [f64; GAMBLERS],
    /// The bold get more, since they decide within few results, where a few more would be felt.
    log_first_wealth: [f64; GAMBLERS],
}

static TABLE: LazyLock<Gamblers> = LazyLock::new(|| {
    let shares: [f64; GAMBLERS] = std::array::from_fn(|rank| (rank as f64 + 2.0).powi(-2));
    let total: f64 = shares.iter().sum();
    Gamblers {
        stakes: std::array::from_fn(|rank| 0.9 * 0.6f64.powi(rank as i32)),
        log_first_wealth: shares.map(|share| (share / total).ln()),
    }
});

/// What bets on results from −1 to 1 have won. The order of the results does not matter.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bets {
    /// How many results there were. One that is the mean over only some matches counts in part.
    count: f64,
    /// For each gambler who bets on a mean above zero, the logarithm of what their wealth has grown by.
    on_rise: [f64; GAMBLERS],
    on_fall: [f64; GAMBLERS],
}

impl Bets {
    /// The bets after `count` results that fell by turns at `spread` above and below `mean`.
    pub(crate) fn imagined(mean: f64, spread: f64, count: f64) -> Self {
        let mut two = Self::default();
        two.add(&[mean + spread, mean - spread], 2.0);
        let repeated = |growth: f64| growth * count / 2.0;
        Self { count, on_rise: two.on_rise.map(repeated), on_fall: two.on_fall.map(repeated) }
    }

    /// Adds `results`, which weigh `count` in all. One beyond the bounds counts as the bound.
    pub(crate) fn add(&mut self, results: &[f64], count: f64) {
        self.count += count;
        let stakes = &TABLE.stakes;
        for results in results.chunks(LONGEST_PRODUCT) {
            let mut on_rise = [1.0; GAMBLERS];
            let mut on_fall = [1.0; GAMBLERS];
            for result in results.iter().filter(|&&result| result != 0.0) {
                let result = result.clamp(-1.0, 1.0);
                for gambler in 0..GAMBLERS {
                    on_rise[gambler] *= 1.0 + stakes[gambler] * result;
                    on_fall[gambler] *= 1.0 - stakes[gambler] * result;
                }
            }
            for gambler in 0..GAMBLERS {
                self.on_rise[gambler] += on_rise[gambler].ln();
                self.on_fall[gambler] += on_fall[gambler].ln();
            }
        }
    }

    /// The means that the bets have not ruled out. They ever rule out the true one with a chance of `risk`.
    pub(crate) fn interval(&self, risk: f64) -> (f64, f64) {
        let goal = (2.0 / risk).ln();
        let low = self.lowest_mean(&self.on_rise, goal);
        let high = -self.lowest_mean(&self.on_fall, goal);
        (low.max(-1.0), high.min(1.0))
    }

    /// The mean at which the gamblers' wealth in all is `exp(goal)`. Newton's method nears it from below,
    /// so stopping early errs on the safe side.
    fn lowest_mean(&self, growth: &[f64; GAMBLERS], goal: f64) -> f64 {
        let lines = (0..GAMBLERS).map(|gambler| {
            let surplus = TABLE.log_first_wealth[gambler] + growth[gambler] - goal;
            (surplus, TABLE.stakes[gambler] * self.count)
        });
        let alone = lines.clone().map(|(surplus, slope)| surplus / slope);
        (0..NEWTON_STEPS).fold(alone.fold(f64::MIN, f64::max), |mean, _| {
            let mut wealth = 0.0;
            let mut steepness = 0.0;
            for (surplus, slope) in lines.clone() {
                let own = (surplus - slope * mean).exp();
                wealth += own;
                steepness += slope * own;
            }
            mean + wealth.ln() * wealth / steepness
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_low_end_is_where_the_gamblers_have_forty_times_their_wealth() {
        let results: Vec<f64> = (0..1000).map(|turn| [0.5, -0.3, 0.0][turn % 3]).collect();
        let mut bets = Bets::default();
        bets.add(&results, 1000.0);
        let (low, high) = bets.interval(0.05);
        let wealth_of = |(stake, log_first): (&f64, &f64)| {
            let won: f64 = results.iter().map(|result| 1.0 + stake * result).product();
            log_first.exp() * won * (-stake * 1000.0 * low).exp()
        };
        let wealth: f64 = TABLE.stakes.iter().zip(&TABLE.log_first_wealth).map(wealth_of).sum();
        assert!((wealth - 40.0).abs() < 1e-3 && 0.0 < low && high > 0.067, "{wealth} {low} {high}");
    }
}
