//! A measure averaged over blocks, and how far off it may be.

/// The blocks of one line-up. Each has a total and a weight, and the measure is the ratio of their
/// sums, so that a short match counts for less than a long one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub(crate) blocks: u32,
    total: f64,
    weight: f64,
    total_squared: f64,
    weight_squared: f64,
    product: f64,
}

impl Sample {
    pub fn add(&mut self, total: f64, weight: f64) {
        self.blocks += 1;
        self.total += total;
        self.weight += weight;
        self.total_squared += total * total;
        self.weight_squared += weight * weight;
        self.product += total * weight;
    }

    fn mean(&self) -> f64 {
        self.total / self.weight
    }

    /// The variance of the mean, by the delta method. It needs two blocks.
    fn variance(&self) -> f64 {
        let mean = self.mean();
        let blocks = f64::from(self.blocks);
        let residue = self.total_squared - mean * (2.0 * self.product - mean * self.weight_squared);
        residue.max(0.0) / (self.weight * self.weight) * blocks / (blocks - 1.0)
    }
}

/// A measure over several line-ups, each counting equally however many blocks it has played.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    pub blocks: u32,
    /// The sum of the blocks' weights.
    pub weight: f64,
    /// The standard error, which one block cannot give.
    pub error: Option<f64>,
    degrees_of_freedom: u32,
}

impl Mean {
    /// `None` if no block has been played.
    pub fn of<'a>(line_ups: impl IntoIterator<Item = &'a Sample>) -> Option<Self> {
        let played: Vec<&Sample> =
            line_ups.into_iter().filter(|sample| sample.weight > 0.0).collect();
        let mut means = Sample::default();
        played.iter().for_each(|sample| means.add(sample.mean(), 1.0));
        let blocks = played.iter().map(|sample| sample.blocks).sum::<u32>();
        let (variance, degrees_of_freedom) = if played.iter().all(|sample| sample.blocks > 1) {
            let within: f64 = played.iter().map(|sample| sample.variance()).sum();
            (within / means.weight.powi(2), blocks - means.blocks)
        } else {
            // This also holds the real differences between line-ups, so it errs on the wide side.
            (means.variance(), means.blocks - 1)
        };
        let error = (degrees_of_freedom > 0).then(|| variance.sqrt());
        let weight = played.iter().map(|sample| sample.weight).sum();
        (blocks > 0).then(|| Self {
            value: means.mean(),
            blocks,
            weight,
            error,
            degrees_of_freedom,
        })
    }

    /// The 97.5% point of Student's t. From four degrees of freedom, its series is right to three decimals.
    fn t(&self) -> f64 {
        match self.degrees_of_freedom {
            ..=1 => 12.706,
            2 => 4.303,
            3 => 3.182,
            degrees => {
                let terms = [1.5895, 2.5558, 2.8225, 2.3723, 1.96];
                terms.into_iter().fold(0.0, |sum, term| sum / f64::from(degrees) + term)
            }
        }
    }

    /// A 95% interval.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.error.map(|error| (self.value - self.t() * error, self.value + self.t() * error))
    }

    /// A 95% interval for the mean of `units` results that lie from `least` to `most`. Results that were
    /// all alike do not prove that no other can come, so it always leaves room for that.
    pub fn interval_within(&self, least: f64, most: f64, units: f64) -> Option<(f64, f64)> {
        Some(self.widened(self.interval()?, (least, most), units))
    }

    /// A 95% interval for a share: Wilson's, for as many coin tosses as would be this precise.
    pub fn share_interval(&self) -> Option<(f64, f64)> {
        let share = self.value.clamp(0.0, 1.0);
        let variance = self.error?.powi(2);
        let spread = share * (1.0 - share);
        let per_toss = if spread > 0.0 { variance / spread } else { 0.0 };
        let pull = self.t().powi(2) * per_toss;
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let radius = (pull * spread + pull * pull / 4.0).sqrt() / (1.0 + pull);
        Some(self.widened((centre - radius, centre + radius), (0.0, 1.0), self.blocks.into()))
    }

    fn widened(
        &self,
        (low, high): (f64, f64),
        (least, most): (f64, f64),
        units: f64,
    ) -> (f64, f64) {
        // A result that comes this often is missed by so many tries once in forty times.
        let unseen = 1.0 - 0.025f64.powf(1.0 / units);
        let value = self.value.clamp(least, most);
        let low = low.min(value - unseen * (value - least));
        let high = high.max(value + unseen * (most - value));
        (low.max(least), high.min(most))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(totals: &[f64]) -> Sample {
        let mut sample = Sample::default();
        totals.iter().for_each(|&total| sample.add(total, 1.0));
        sample
    }

    #[test]
    fn one_line_up_gives_students_interval() {
        let mean = Mean::of([&sample(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0])]).unwrap();
        let (low, high) = mean.interval().unwrap();
        // 5 ± 2.365 × 2.138 / √8
        assert!((low - 3.2125).abs() < 0.002 && (high - 6.7875).abs() < 0.002, "{low} {high}");
        assert_eq!(Mean::of([&sample(&[2.0])]).unwrap().interval(), None);
        assert!(Mean::of([&sample(&[])]).is_none());
    }

    #[test]
    fn line_ups_count_equally_and_their_differences_are_no_noise() {
        let mean = Mean::of([&sample(&[100.0; 2]), &sample(&[0.0; 50])]).unwrap();
        assert_eq!((mean.value, mean.interval()), (50.0, Some((50.0, 50.0))));
    }

    #[test]
    fn an_agent_that_never_won_might_still_win() {
        let (low, high) = Mean::of([&sample(&[0.0; 100])]).unwrap().share_interval().unwrap();
        assert!(low == 0.0 && (high - 0.036).abs() < 0.001, "{low} {high}");
    }

    #[test]
    fn blocks_that_were_all_alike_still_leave_doubt() {
        let (low, high) = Mean::of([&sample(&[0.5; 2])]).unwrap().share_interval().unwrap();
        assert!(low < 0.1 && high > 0.9, "{low} {high}");
    }

    #[test]
    fn students_t_is_that_of_the_tables() {
        for (degrees, expected) in
            [(1, 12.71), (2, 4.30), (3, 3.18), (4, 2.78), (5, 2.57), (30, 2.04)]
        {
            let t = Mean::of([&sample(&vec![0.0; degrees + 1])]).unwrap().t();
            assert!((t - expected).abs() < 0.005, "{degrees}: {t}");
        }
    }
}
