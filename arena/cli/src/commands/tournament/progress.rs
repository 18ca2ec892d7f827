//! Showing what is still open, and how long that may take.

use std::time::{Duration, Instant};

use anyhow::Result;
use arena_referee::dollars;
use arena_tournament::{Plan, Progress};
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use crate::terminal::note;

/// Where stderr is no terminal, a line is written this often.
const LINE_EVERY: Duration = Duration::from_secs(30);

pub(super) struct ProgressLine<'a> {
    plan: &'a Plan,
    bar: ProgressBar,
    last_line: Instant,
    withdrawals_told: usize,
}

impl<'a> ProgressLine<'a> {
    pub(super) fn new(plan: &'a Plan) -> Result<Self> {
        let style = ProgressStyle::with_template("{elapsed_precise} {wide_msg}")?;
        let bar = ProgressBar::no_length().with_style(style);
        Ok(Self { plan, bar, last_line: Instant::now(), withdrawals_told: 0 })
    }

    pub(super) fn show(&mut self, progress: Progress<'_>) {
        let told = std::mem::replace(&mut self.withdrawals_told, progress.withdrawals.len());
        for gone in &progress.withdrawals[told..] {
            let name = self.plan.terms.agents[gone.agent].name();
            let line = match self.plan.terms.is_retired(gone.agent) {
                true => gone.explanation.clone(),
                false => format!("{}\n{name} is withdrawn.", gone.explanation),
            };
            self.bar.suspend(|| note(&line));
        }
        if !self.bar.is_hidden() {
            self.bar.set_message(self.in_words(progress) + ". Ctrl-C shows the standings");
        } else if self.last_line.elapsed() >= LINE_EVERY {
            self.last_line = Instant::now();
            note(&(self.in_words(progress) + "."));
        }
    }

    fn in_words(
        &self,
        Progress { matches, new_matches, remaining, spent, .. }: Progress<'_>,
    ) -> String {
        let mut words = format!("{} matches", HumanCount(matches));
        if self.plan.terms.blocks.is_none() {
            words += &format!("; pairs open: {}", remaining.pairs);
        }
        if spent.usd > 0.0 {
            words += &format!("; {} spent", dollars(spent.usd));
        } else if !spent.is_nothing() {
            words += &format!("; {} tokens spent", HumanCount(spent.tokens()));
        }
        if new_matches > 0 && remaining.matches > 0 {
            let seconds =
                self.bar.elapsed().as_secs_f64() * remaining.matches as f64 / new_matches as f64;
            let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            words += &format!(
                "; about {} more, in {}",
                HumanCount(remaining.matches),
                HumanDuration(time)
            );
        }
        words
    }
}

impl Drop for ProgressLine<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
