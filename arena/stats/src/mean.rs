//! A measure averaged over blocks, and how far off it may be.

/// The blocks of one line-up. Each has a total and a weight, and the measure is the ratio of their
/// sums, so that a short match counts for less than a long one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    blocks: u32,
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
        (blocks > 0).then(|| Self { value: means.mean(), blocks, error, degrees_of_freedom })
    }

    /// The 97.5% point of Student's t, from the first terms of its series.
    fn t(&self) -> f64 {
        let degrees = f64::from(self.degrees_of_freedom);
        1.96 + (2.372 + (2.823 + 2.556 / degrees) / degrees) / degrees
    }

    /// A 95% interval.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.error.map(|error| (self.value - self.t() * error, self.value + self.t() * error))
    }

    /// A 95% interval for a share: Wilson's, for as many coin tosses as would be this precise. It
    /// stays between 0 and 1, and does not shrink to nothing for an agent that has never won.
    pub fn share_interval(&self) -> Option<(f64, f64)> {
        let share = self.value;
        let variance = self.error?.powi(2);
        let spread = share * (1.0 - share);
        let per_toss = if spread > 0.0 { variance / spread } else { 1.0 / f64::from(self.blocks) };
        let pull = self.t().powi(2) * per_toss;
        let centre = share + pull / 2.0;
        let radius = (pull * spread + pull * pull / 4.0).sqrt();
        let bound = |bound: f64| (bound / (1.0 + pull)).clamp(0.0, 1.0);
        Some((bound(centre - radius).min(share), bound(centre + radius).max(share)))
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
        assert!(low == 0.0 && (high - 0.038).abs() < 0.001, "{low} {high}");
    }
}
