//! `arena worker`

use anyhow::{Context as _, Result};
use arena_agents::AgentSpec;
use arena_nats::Allowed;
use arena_programs::Jail;
use arena_submissions::Builder;
use clap::Args;

use super::grants::GrantOptions;
use super::options::{Jobs, ModelOptions, NatsOptions};
use crate::signals::run_stoppably;
use crate::terminal::note;
use crate::{Context, wrong_usage};

/// Play blocks for the tournaments on a NATS server
#[derive(Args)]
#[command(mut_arg("nats", |arg| arg.required(true)), after_help = "Examples:
  arena worker --nats nats://localhost:4222
  arena worker --nats tls://broker:4222 --nats-creds worker.creds --allow mine='cmd:python3 bot.py'")]
pub(crate) struct Worker {
    #[command(flatten)]
    nats: NatsOptions,

    /// Run or call this agent, for entrants that are the same or, after NAME=, that have that name
    /// [default: only built-in bots]
    #[arg(long = "allow", value_name = "AGENT")]
    allowed: Vec<AgentSpec>,

    /// Build and run the code that a server's entrants have handed in, in bubblewrap.
    #[arg(long)]
    submissions: bool,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    model_options: ModelOptions,

    #[command(flatten)]
    grants: GrantOptions,
}

impl Worker {
    pub(super) fn run(mut self, context: &Context) -> Result<()> {
        self.grants.prepare(context, &mut self.allowed, &self.nats.secret_files())?;
        let builder = self.submissions.then(|| self.builder(context)).transpose()?;
        let broker = self.nats.broker()?.context("--nats is required")?;
        let models = self.model_options.models(context, &self.allowed)?;
        let jobs = self.jobs.count(&self.allowed, &models);
        let allowed = Allowed { agents: self.allowed, builder };
        let tell = |news: String| note(&news);
        Ok(run_stoppably(|stop| {
            arena_nats::serve(
                &broker,
                &context.registry.closed(),
                &models,
                &allowed,
                jobs,
                stop,
                &tell,
            )
        })?)
    }

    fn builder(&self, context: &Context) -> Result<Builder> {
        let jail = Jail::new(&context.surroundings(&self.nats.secret_files())?);
        let jail = jail.map_err(|why| {
            wrong_usage(format!("--submissions: entrants' code cannot be jailed here: {why}"))
        })?;
        Ok(Builder { jail: jail.into(), folder: std::env::temp_dir() })
    }
}
