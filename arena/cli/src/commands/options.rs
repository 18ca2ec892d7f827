//! Options that several commands share.

use std::num::NonZeroUsize;

use arena_core::Seed;
use arena_runtime::agent::{AgentSpec, Timeout};
use arena_runtime::llm::{Budget, DEFAULT_CONCURRENCY, Models};
use arena_runtime::play::OnFault;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;

use crate::{Context, wrong_usage};

#[derive(Args)]
pub(super) struct MatchOptions {
    /// Repeat a run: a number, or the seed that it printed [default: secret and random]
    #[arg(long)]
    pub(super) seed: Option<Seed>,

    /// The time for a move, such as 500ms, or `none` for a debugger [default: 2s; 60s for a
    /// webhook, 120s for a model]
    #[arg(long, value_name = "TIME")]
    pub(super) timeout: Option<Timeout>,

    /// The time that a program may take to start, on top of its first move [default: 5s]
    #[arg(long, value_name = "TIME")]
    pub(super) startup: Option<Timeout>,

    /// What is played for an agent that fails to move: the game's default action, or a random one
    #[arg(long, value_name = "ACTION", value_parser = on_fault())]
    pub(super) on_fault: Option<OnFault>,
}

/// Limits on language models.
#[derive(Args)]
pub(super) struct ModelOptions {
    /// Stop once the models have spent this: tokens, such as 500k or 2m, or money, such as 50usd
    #[arg(long, value_name = "AMOUNT")]
    pub(super) budget: Option<Budget>,

    /// The most calls to one provider at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CONCURRENCY)]
    pub(super) concurrency: NonZeroUsize,
}

impl ModelOptions {
    pub(super) fn models<'a>(
        &self,
        context: &Context,
        agents: impl IntoIterator<Item = &'a AgentSpec>,
    ) -> anyhow::Result<Models> {
        let checked =
            self.budget.map(|budget| budget.check(agents.into_iter().filter_map(AgentSpec::model)));
        checked.transpose().map_err(wrong_usage)?;
        let mut models = Models::new(context.registry.clone(), self.concurrency);
        models.budget = self.budget;
        Ok(models)
    }
}

fn on_fault() -> impl TypedValueParser<Value = OnFault> {
    let choose = |word: String| if word == "random" { OnFault::Random } else { OnFault::Default };
    PossibleValuesParser::new(["default", "random"]).map(choose)
}

/// Reads `KEY=VALUE`. The value is JSON if it can be, and otherwise a string.
pub(super) fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    let json = value.parse().or_else(|_| value.to_lowercase().parse());
    Ok((key.trim().to_lowercase(), json.unwrap_or_else(|_| value.trim().into())))
}
