//! What all the models of a process share: limits, spending and stored replies.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use arena_engine::{Call, Registry};
use arena_referee::{Incoming, Spend, Stall};
use itertools::Itertools;
use parking_lot::Mutex;

use super::line::Line;
use super::provider::Provider;
use super::{Budget, Completion, Model};

/// A line starts with this many calls, so that a wrong setting wastes few.
const FIRST_CALLS: usize = 4;
const MOST_CALLS: usize = 1024;

/// Where replies are kept, so that a match that is played again does not pay for them again.
pub trait ReplyArchive: Send + Sync {
    /// A reply of an earlier run. Each is handed out once.
    fn take(&self, key: &str) -> Option<Completion>;

    fn keep(&self, key: &str, completion: &Completion, spend: Spend) -> Result<(), String>;
}

/// What has come of the prompts that were sent to one model.
#[derive(Default)]
struct Reception {
    has_answered: bool,
    refused_in_a_row: u32,
    has_named_a_move: bool,
    /// How many of its replies have been cut off or empty.
    stunted: u32,
}

/// What all the model agents of a process share. Clones share the limits and the count.
#[derive(Clone)]
pub struct Models {
    pub(super) registry: Registry,
    /// The most calls to one provider at once, if the operator has said.
    concurrency: Option<NonZeroUsize>,
    /// By provider.
    lines: Arc<Mutex<HashMap<&'static str, Arc<Line>>>>,
    /// By all that shapes a model's replies.
    receptions: Arc<Mutex<HashMap<String, Reception>>>,
    spent: Arc<Mutex<Spend>>,
    pub budget: Option<Budget>,
    pub archive: Option<Arc<dyn ReplyArchive>>,
    /// Whether the house bot answers in the models' place, to count what they would be sent.
    pub is_dry_run: bool,
    /// Whether the providers are known to exist, so that even a first failure to connect is an outage.
    pub are_known: bool,
    /// Whether a move may take as long as it must, so that only each call is timed.
    pub is_patient: bool,
}

impl Models {
    pub fn new(registry: Registry, concurrency: Option<NonZeroUsize>) -> Self {
        Self {
            registry,
            concurrency,
            lines: Arc::default(),
            receptions: Arc::default(),
            spent: Arc::default(),
            budget: None,
            archive: None,
            is_dry_run: false,
            are_known: false,
            is_patient: false,
        }
    }

    pub fn spent(&self) -> Spend {
        *self.spent.lock()
    }

    /// Counts what an earlier run has spent.
    pub fn carry_over(&self, spend: Spend) {
        *self.spent.lock() += spend;
    }

    /// The most calls that the providers of these models may have in flight.
    pub fn most_calls<'a>(&self, models: impl IntoIterator<Item = &'a Model>) -> usize {
        let providers = models.into_iter().filter_map(|model| model.provider().ok());
        providers.unique_by(|provider| provider.name).map(|provider| self.widest(provider)).sum()
    }

    /// Counts what a program or a webhook says that it has spent on `message`. Its match must stop if the
    /// budget is used up, or cannot count this.
    pub fn count_reported(&self, message: &Incoming) -> Result<(), Stall> {
        let Incoming::Action(reply) = message else { return Ok(()) };
        let Some(call) = reply.usage.clone().map(Call::reported) else { return Ok(()) };
        self.pay(None, &Completion::default(), (&call).into()).map_err(Stall::Outage)?;
        match self.budget {
            Some(Budget::Usd(_)) if call.usd.is_none() => Err(Stall::Outage(
                "its `usage` has no `usd`, so a budget in money cannot hold it; give one in tokens"
                    .into(),
            )),
            _ if self.is_out_of_budget() => Err(Stall::Budget),
            _ => Ok(()),
        }
    }

    /// Counts a call, and stores it. Only one with a `key` is ever handed out again.
    pub(super) fn pay(
        &self,
        key: Option<&str>,
        completion: &Completion,
        spend: Spend,
    ) -> Result<(), String> {
        *self.spent.lock() += spend;
        let Some(archive) = &self.archive else { return Ok(()) };
        archive.keep(key.unwrap_or_default(), completion, spend)
    }

    pub(super) fn is_out_of_budget(&self) -> bool {
        self.budget.is_some_and(|budget| budget.is_used(Spend::default(), self.spent()))
    }

    pub(super) fn line_to(&self, provider: &Provider) -> Arc<Line> {
        let widest = self.widest(provider);
        let first = if self.concurrency.is_some() { widest } else { widest.min(FIRST_CALLS) };
        let new = || Arc::new(Line::new(first, widest));
        self.lines.lock().entry(provider.name).or_insert_with(new).clone()
    }

    pub(super) fn has_answered(&self, model: &Model) -> bool {
        self.with_reception(model, |reception| reception.has_answered)
    }

    pub(super) fn note_answer(&self, model: &Model) {
        self.with_reception(model, |reception| {
            reception.has_answered = true;
            reception.refused_in_a_row = 0;
        });
    }

    /// Returns how many of the model's replies have been cut off or empty, or 0 if it has ever named a move.
    pub(super) fn note_reply(&self, model: &Model, names_a_move: bool, is_stunted: bool) -> u32 {
        self.with_reception(model, |reception| {
            reception.has_named_a_move |= names_a_move;
            reception.stunted += u32::from(is_stunted);
            if reception.has_named_a_move { 0 } else { reception.stunted }
        })
    }

    /// Returns how many of the model's prompts have now been refused in a row.
    pub(super) fn note_refused_prompt(&self, model: &Model) -> u32 {
        self.with_reception(model, |reception| {
            reception.refused_in_a_row += 1;
            reception.refused_in_a_row
        })
    }

    fn with_reception<T>(&self, model: &Model, work: impl FnOnce(&mut Reception) -> T) -> T {
        work(self.receptions.lock().entry(model.sampling().to_string()).or_default())
    }

    fn widest(&self, provider: &Provider) -> usize {
        self.concurrency.map_or(provider.most_calls, |most| most.get().min(MOST_CALLS))
    }
}
