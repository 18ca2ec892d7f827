//! The tournaments that a broker has, and which of them this worker will play.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use arena_agents::AgentSpec;
use arena_agents::check::examine;
use arena_agents::llm::Models;
use arena_engine::Registry;
use arena_submissions::Builder;
use arena_tournament::{Plan, Stop, Terms};
use async_nats::jetstream::Context;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::stream::Stream;
use futures_util::TryStreamExt;
use serde::de::IgnoredAny;
use uuid::Uuid;

use crate::broker::publish;
use crate::messages::{
    Notice, ORDERS, REPORTS, Report, STREAM_PREFIX, TERMS, VERSION, stream_name, subject,
};
use crate::{HandIn, Tell, sources};

/// How long a report that nothing depends on is tried for.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);

/// One run of a tournament, which this worker plays.
pub(crate) struct Run {
    pub(crate) id: Uuid,
    pub(crate) plan: Plan,
    pub(crate) orders: PullConsumer,
    /// When the run is over, or this worker cannot play it after all.
    pub(crate) closed: Stop,
}

/// What a worker's operator lets it run, besides built-in bots.
pub struct Allowed {
    pub agents: Vec<AgentSpec>,
    /// What builds entrants' hand-ins, if those may run here.
    pub builder: Option<Builder>,
}

pub(crate) struct Runs<'a> {
    pub(crate) context: &'a Context,
    pub(crate) registry: &'a Registry,
    pub(crate) models: &'a Models,
    pub(crate) allowed: &'a Allowed,
    pub(crate) tell: Tell<'a>,
    /// By tournament, when its latest run was announced, and that run unless it was declined.
    pub(crate) known: BTreeMap<Uuid, (i128, Option<Arc<Run>>)>,
}

impl Runs<'_> {
    /// Oldest first.
    pub(crate) fn open(&self) -> Vec<Arc<Run>> {
        let all = self.known.values().filter_map(|(_, run)| run.clone());
        all.filter(|run| !run.closed.is_stopped()).collect()
    }

    /// Changes nothing while the broker is away.
    pub(crate) async fn refresh(&mut self) {
        let Ok(names) = self.context.stream_names().try_collect::<Vec<_>>().await else { return };
        let id = |name: &String| name.strip_prefix(STREAM_PREFIX)?.parse().ok();
        let ids: Vec<Uuid> = names.iter().filter_map(id).collect();
        let gone = self.known.extract_if(.., |id, _| !ids.contains(id));
        gone.filter_map(|(_, (_, run))| run).for_each(|run| run.closed.interrupt());
        for id in ids {
            // It may be half made or half deleted. The next look will tell.
            let _ = self.look_at(id).await;
        }
    }

    async fn look_at(&mut self, id: Uuid) -> Result<(), async_nats::Error> {
        let stream = self.context.get_stream_no_info(stream_name(id)).await?;
        let notice = stream.get_last_raw_message_by_subject(&subject(id, TERMS)).await?;
        let announced = notice.time.unix_timestamp_nanos();
        if self.known.get(&id).is_some_and(|(known, _)| *known == announced) {
            return Ok(());
        }
        let orders = stream.get_consumer(ORDERS).await?;
        let plan = match self.plan(&notice.payload) {
            Ok(plan) => self.with_hand_ins(plan, &stream, id).await?,
            refused => refused,
        };
        let run = match plan {
            Ok(plan) => {
                (self.tell)(format!("Playing tournament {id}."));
                Some(Arc::new(Run { id, plan, orders, closed: Stop::default() }))
            }
            Err(why) => {
                decline(self.context, id, why, self.tell).await;
                None
            }
        };
        if let Some((_, Some(old))) = self.known.insert(id, (announced, run)) {
            old.closed.interrupt();
        }
        Ok(())
    }

    /// Builds the entrants' hand-ins. The inner error is why this machine cannot.
    async fn with_hand_ins(
        &self,
        mut plan: Plan,
        stream: &Stream<()>,
        id: Uuid,
    ) -> Result<Result<Plan, String>, async_nats::Error> {
        for (index, agent) in
            plan.terms.agents.iter_mut().enumerate().filter(|(_, agent)| agent.submission.is_some())
        {
            let Some(builder) = &self.allowed.builder else {
                return Ok(Err(
                    "it has entrants' code, which a worker runs only with --submissions".into(),
                ));
            };
            let hand_in = sources::fetch(stream, id, index).await?;
            if let Err(why) = self.build(builder, agent, hand_in).await {
                return Ok(Err(format!(
                    "{} works on the server but not here. {why:.1000}",
                    agent.name()
                )));
            }
        }
        Ok(Ok(plan))
    }

    /// It is tried out too. If this machine lacks its language, its faults would be taken for its play.
    async fn build(
        &self,
        builder: &Builder,
        agent: &mut AgentSpec,
        HandIn { source, limits, game }: HandIn,
    ) -> Result<(), String> {
        let core = builder.jail.cores().pop();
        let (program, _) =
            builder.build(source, limits, core).await.map_err(|error| error.to_string())?;
        agent.built = Some(Ok(program.into()));
        let setup = self
            .registry
            .get(&game)
            .and_then(|game| game.set_up(&Default::default(), game.manifest().default_seats));
        let setup = setup.map_err(|error| error.to_string())?;
        let findings = examine(agent, &setup, self.models, 1, core)
            .await
            .map_err(|error| error.to_string())?;
        if findings.has_crashed() { Err(findings.lines().join("\n")) } else { Ok(()) }
    }

    fn plan(&self, notice: &[u8]) -> Result<Plan, String> {
        let unreadable = |error| format!("its terms cannot be read: {error}");
        let Notice::<IgnoredAny> { version, .. } =
            serde_json::from_slice(notice).map_err(unreadable)?;
        if version != VERSION {
            return Err(format!("it is run by arena {version}, and this is {VERSION}"));
        }
        let Notice::<Terms> { mut terms, .. } =
            serde_json::from_slice(notice).map_err(unreadable)?;
        let has_fresh_deals = terms.fresh_deals;
        let playing: Vec<_> = (0..terms.agents.len()).filter(|&it| !terms.is_retired(it)).collect();
        for agent in playing {
            allow(&mut terms.agents[agent], &self.allowed.agents, has_fresh_deals)?;
        }
        Plan::of(terms, self.registry).map_err(|error| error.to_string())
    }
}

/// Only what this machine's operator typed is ever run or called: in the place of the entrant of its
/// name, or else of one that is the same. A program has this machine's grants, never the broker's.
fn allow(
    agent: &mut AgentSpec,
    allowed: &[AgentSpec],
    has_fresh_deals: bool,
) -> Result<(), String> {
    if agent.bot_name().is_some() || agent.remote_name().and(agent.submission).is_some() {
        return Ok(());
    }
    let name = agent.name();
    let by_name = allowed.iter().find(|own| own.given_name.as_ref() == Some(&name));
    let own = by_name.or_else(|| allowed.iter().find(|own| own.is_same_as(&agent.kind)));
    let own = own.ok_or_else(|| format!("{name:?} is {}, which no --allow names", agent.kind))?;
    if own.is_program() {
        if agent.version.is_some() && agent.version != own.version {
            return Err(format!("{name:?} has played with other files than this machine has"));
        }
        if own.could_remember() && !(has_fresh_deals || agent.trusted || agent.could_remember()) {
            return Err(format!(
                "{name:?} could remember deals here; give the tournament the same grants, or --fresh-deals"
            ));
        }
    }
    agent.given_name = Some(name);
    agent.version.clone_from(&own.version);
    agent.program.clone_from(&own.program);
    agent.replace(own.kind.clone())
}

pub(crate) async fn report(
    context: &Context,
    id: Uuid,
    report: &Report,
    tell: Tell<'_>,
) -> io::Result<()> {
    for message in report.messages(context.client().max_payload()) {
        publish(context, &subject(id, REPORTS), &message, tell).await?;
    }
    Ok(())
}

/// Tells this worker's operator, and the tournament's if it is there to hear.
pub(crate) async fn decline(context: &Context, id: Uuid, why: String, tell: Tell<'_>) {
    tell(format!("Declining tournament {id}: {why}"));
    let refusal = Report::Refusal(why);
    let _ = tokio::time::timeout(PATIENCE, report(context, id, &refusal, tell)).await;
}
