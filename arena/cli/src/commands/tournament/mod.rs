//! `arena tournament`

mod choices;
mod dry_run;
mod hosted;
mod output;
mod progress;
mod versions;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use arena_agents::llm::Models;
use arena_agents::match_loop::MatchError;
use arena_nats::Dispatcher;
use arena_referee::Spend;
use arena_store::folder::Claim;
use arena_store::{SharedStore, Store};
use arena_tournament::{
    Cause, Coordinator, Ending, Estimate, Executor, Plan, Played, Results, Terms, Threads, Venue,
    results_so_far,
};
use clap::Args;
use reqwest::Url;
use uuid::Uuid;

use super::grants::LOCAL_GRANTS;
use super::options::{Jobs, NatsOptions};
use crate::signals::{run_stoppably, until_interrupted};
use crate::terminal::{note, print_json};
use crate::{Context, remote, wrong_usage};
use choices::{Choices, SETTLED_AT_THE_START};
use hosted::Timing;
pub(super) use hosted::follow;
pub(super) use output::Output;
use progress::ProgressLine;

/// Play agents against each other until it is clear which is better
#[derive(Args)]
#[command(mut_arg("nats", |arg| arg.conflicts_with_all(["jobs", "budget", "server", "show"])))]
#[command(after_help = "Examples:
  arena tournament
  arena tournament --game texas_holdem --agent mine='cmd:python3 examples/bot.py' --agent bot:house
  arena tournament --game texas_holdem --seats 6 --blocks 200 --report report.html
  arena tournament examples/tournament.toml --until 10m
  arena tournament --resume ID --agent new='cmd:python3 new.py'
  arena tournament --nats nats://localhost:4222
  arena tournament --server http://localhost:8000 --game clawpoly --until 1h
  arena tournament --server http://localhost:8000 --until 1h --at 2027-01-31T18:00:00Z --every 1week")]
pub(crate) struct Tournament {
    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    nats: NatsOptions,

    /// How long a worker may be silent before its block goes to another
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = lease, requires = "nats")]
    lease: Duration,

    /// Play nothing, and estimate the cost, the time and what could be decided
    #[arg(long, conflicts_with_all = ["show", "server", "report", "csv"])]
    dry_run: bool,

    /// Go on with a tournament, perhaps with more --blocks or a larger limit. --agent adds an entrant or a
    /// version, or says where one is now
    #[arg(long, value_name = "ID", value_parser = id, conflicts_with_all = SETTLED_AT_THE_START, conflicts_with = "server")]
    resume: Option<Uuid>,

    /// Play nothing, and show a past or running tournament
    #[arg(long, value_name = "ID", value_parser = id, conflicts_with_all = SETTLED_AT_THE_START)]
    #[arg(conflicts_with_all = ["resume", "agents", "blocks", "until", "max_matches", "persistent", "trusted"], conflicts_with_all = LOCAL_GRANTS)]
    show: Option<Uuid>,

    /// Have this server play it, among remote:NAME agents [default: one for each entrant]
    #[arg(long, value_name = "URL", value_parser = remote::base_url)]
    #[arg(conflicts_with_all = ["jobs", "persistent", "startup", "budget"], conflicts_with_all = LOCAL_GRANTS)]
    server: Option<Url>,

    #[command(flatten)]
    timing: Timing,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    choices: Choices,
}

impl Tournament {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        self.output.check_paths(context, self.choices.file.as_deref())?;
        if let Some(url) = self.server {
            return hosted::run(context, url, self.show, self.choices, self.timing, &self.output);
        }
        if let Some(id) = self.show {
            return show(context, id, &self.output);
        }
        let models = Models::new(context.registry.clone(), self.choices.model_options.concurrency);
        let file = self.choices.file.clone();
        let broker = self.nats.broker()?;
        let id = self.resume.unwrap_or_else(Uuid::now_v7);
        let mut played = Played::default();
        let (mut plan, resumed) = match self.resume {
            Some(id) => {
                let store = context.open_store()?;
                let claim = claim(context, id)?;
                let (mut terms, results) = stored(&store, id)?;
                let earlier = Plan::of(terms.clone(), &context.registry)?;
                let ending = results.map(|results| results.standings.ending);
                self.choices.amend(context, id, &mut terms, ending, broker.is_none())?;
                let field = earlier.terms.agents.len();
                played = Played {
                    matches: store.matches_in(id)?,
                    spent: store.replies(id)?.into_iter().map(|(.., spend)| spend).sum(),
                    first_newcomer: (terms.agents.len() > field).then_some(field),
                };
                let plan = Plan::of(terms, &context.registry)?;
                plan.check_limits().map_err(wrong_usage)?;
                (plan, Some((earlier, claim)))
            }
            None => (self.choices.check(context, Venue::Local)?.1, None),
        };
        let jobs = self.jobs.count(&plan.terms.agents, &models);
        let estimate = || {
            let estimating = arena_tournament::estimate(&plan, played, models.clone(), jobs.get());
            anyhow::Ok(until_interrupted(estimating)?.context("interrupted")??)
        };
        if self.dry_run {
            return Ok(match self.output.json {
                true => print_json(&estimate()?),
                false => dry_run::write(&mut io::stdout(), &estimate()?),
            }?);
        }
        let estimate = plan.terms.budget.map(|_| estimate()).transpose()?;
        let outlook =
            estimate.as_ref().map_or_else(|| plan.outlook(played.matches), |it| it.outlook.clone());

        if broker.is_none() {
            versions::prepare(context, &mut plan.terms, file.as_deref())?;
        }
        let plan = Arc::new(plan);
        let tell = |news: String| note(&news);
        let executor: Box<dyn Executor> = match broker {
            Some(_) if plan.terms.budget.is_some() => {
                return Err(wrong_usage("with --nats, give each worker its own --budget"));
            }
            Some(broker) => {
                note("Its blocks are played by `arena worker --nats URL`; start any number.");
                Box::new(Dispatcher {
                    broker,
                    lease: self.lease,
                    patience: None,
                    tell: &tell,
                    hand_in_of: &|_| Ok(None),
                })
            }
            None => Box::new(Threads(jobs)),
        };
        let store = context.open_shared_store()?;
        let _claim = match resumed {
            Some((earlier, claim)) => plan.store_growth(id, &earlier, &store).map(|()| claim)?,
            None => claim(context, id)?,
        };
        outlook.iter().for_each(|sentence| note(sentence));
        let resume = format!("`arena tournament --resume {id}`");
        let (results, suspension) =
            play(id, &plan, estimate.as_ref(), executor, models.clone(), store).inspect_err(
                |_| {
                    if !models.spent().is_nothing() {
                        note(&format!("Spent in all: {}.", models.spent()));
                    }
                    note(&format!("What was played is stored; go on with {resume}."))
                },
            )?;
        let standings = &results.standings;
        let played = standings.matches;
        let withdrawn = standings
            .agents()
            .filter(|row| row.withdrawn.is_some_and(|cause| cause != Cause::Retired));
        let withdrawn: Vec<_> = withdrawn.map(|row| &*row.agent).collect();
        if played == 0 && standings.ending.is_final() && !withdrawn.is_empty() {
            bail!("no match could be played without {}", withdrawn.join(", "));
        }
        self.output.write_local(context, &results)?;

        match (standings.ending, suspension) {
            (Ending::Unfinished, _) => {
                bail!("interrupted after {played} matches, which are stored; go on with {resume}")
            }
            (Ending::Outage, Some(reason)) => {
                bail!(
                    "{reason}\nThe tournament is suspended after {played} matches; go on with {resume}"
                )
            }
            (Ending::Budget, _) => note(&format!(
                "The budget is used up, or has no room for another block; go on with {resume} and a larger \
                 --budget."
            )),
            (Ending::MaxMatches, _) => {
                note(&format!("To play on, give {resume} a larger --max-matches."))
            }
            (Ending::Until, _) => note(&format!("To play on, give {resume} another --until.")),
            _ => {}
        }
        if let [first, ..] = &standings.failures[..] {
            bail!("{} blocks were left out; in the first, {first}", standings.failures.len());
        }
        if !withdrawn.is_empty() {
            bail!(
                "it was finished without {}; once that is mended, go on with {resume}",
                withdrawn.join(", ")
            );
        }
        Ok(())
    }
}

fn id(text: &str) -> Result<Uuid, &'static str> {
    text.parse().map_err(|_| "copy a whole id from `arena list tournaments`")
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    let lease = humantime::parse_duration(text).ok();
    lease.filter(|lease| (1..=3600).contains(&lease.as_secs())).ok_or("write a time from 1s to 1h")
}

fn claim(context: &Context, id: Uuid) -> Result<Claim> {
    Claim::take(&context.data_folder()?, id)?
        .ok_or_else(|| wrong_usage(format!("another command is playing tournament {id}")))
}

fn stored(store: &Store, id: Uuid) -> Result<(Terms, Option<Results>)> {
    let unknown =
        || wrong_usage(format!("there is no tournament {id}; see `arena list tournaments`"));
    let (terms, results): (Terms, _) = store.tournament(id)?.ok_or_else(unknown)?;
    if terms.is_hosted() && results.is_none() {
        bail!("a server is playing that tournament; see it with --server URL --show {id}");
    }
    Ok((terms, results))
}

fn show(context: &Context, id: Uuid, output: &Output) -> Result<()> {
    let results = match stored(&context.open_store()?, id)? {
        (_, Some(mut results)) => {
            results.standings.count_spend(Spend::default());
            results
        }
        (terms, None) => {
            let plan = Plan::of(terms, &context.registry)?;
            results_so_far(id, plan.into(), context.open_shared_store()?)?
        }
    };
    output.write_local(context, &results)
}

fn play(
    id: Uuid,
    plan: &Arc<Plan>,
    estimate: Option<&Estimate>,
    executor: Box<dyn Executor + '_>,
    models: Models,
    store: SharedStore,
) -> Result<(Results, Option<MatchError>)> {
    let mut line = ProgressLine::new(plan)?;
    Ok(run_stoppably(|stop| {
        let coordinator = Coordinator::open(id, plan.clone(), store)?.expecting(estimate);
        coordinator.run(executor, models, stop, |it| line.show(it))
    })?)
}
