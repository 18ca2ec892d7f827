//! A worker: threads that each take one block at a time from the queue.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use arena_agents::llm::Models;
use arena_engine::Registry;
use arena_tournament::{BlockRunner, Setback, Stop};
use async_nats::jetstream::{AckKind, Context, Message};
use futures_util::StreamExt;
use tokio::runtime::{Builder, Handle};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::broker::PAUSE;
use crate::messages::{Order, Report};
use crate::runs::{PATIENCE, Run, Runs, decline, report};
use crate::{Allowed, Broker, Tell};

/// A block fails once this many workers in a row have taken it and fallen silent.
const MAX_TRIES: i64 = 5;
/// How long one request for an order waits.
const PULL: Duration = Duration::from_secs(1);
/// How often the broker is asked for its tournaments.
const LOOK: Duration = Duration::from_millis(500);

/// Plays blocks on `jobs` threads until `stop`.
pub fn serve(
    broker: &Broker,
    registry: &Registry,
    models: &Models,
    allowed: &Allowed,
    jobs: NonZeroUsize,
    stop: &Stop,
    tell: Tell<'_>,
) -> io::Result<()> {
    // The connection and the leases have this thread, so that a bot that computes cannot lose its block.
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let link = runtime.block_on(broker.connect())?;
    let context = &link.context;
    tell("Waiting for tournaments. Ctrl-C hands any blocks back.".into());
    let (open, runs) = watch::channel(Vec::new());
    std::thread::scope(|scope| {
        let cores =
            allowed.builder.as_ref().map(|builder| builder.jail.cores()).unwrap_or_default();
        let mut cores = cores.into_iter().cycle();
        let start = |runs| {
            let own = Builder::new_current_thread().enable_all().build()?;
            let mut job = Job {
                context,
                models,
                stop,
                tell,
                runs,
                leases: runtime.handle(),
                core: cores.next(),
            };
            std::thread::Builder::new()
                .spawn_scoped(scope, move || own.block_on(job.run()))
                .map(drop)
        };
        let started = std::iter::repeat_n(runs, jobs.get()).try_for_each(start);
        let mut all = Runs { context, registry, models, allowed, tell, known: Default::default() };
        let looking = async {
            loop {
                all.refresh().await;
                open.send_replace(all.open());
                sleep(LOOK).await;
            }
        };
        let started = started.inspect_err(|_| stop.interrupt());
        let served = runtime.block_on(async {
            let served = tokio::select! {
                () = looking => Ok(()),
                () = open.closed() => Ok(()),
                refusal = link.forbidden() => Err(refusal),
            };
            stop.interrupt();
            open.closed().await;
            let _ = timeout(PULL, context.client().flush()).await;
            served
        });
        started.and(served)
    })
}

struct Job<'a> {
    context: &'a Context,
    models: &'a Models,
    stop: &'a Stop,
    tell: Tell<'a>,
    runs: watch::Receiver<Vec<Arc<Run>>>,
    leases: &'a Handle,
    /// The processor on which it runs entrants' hand-ins.
    core: Option<usize>,
}

impl Job<'_> {
    async fn run(&mut self) {
        while !self.stop.is_stopped() {
            let runs = self.runs.borrow_and_update().clone();
            for run in &runs {
                self.play_for(run).await;
            }
            if runs.iter().all(|run| run.closed.is_stopped()) {
                let _ = timeout(PAUSE, self.runs.changed()).await;
            }
        }
    }

    async fn is_over(&self, run: &Run) {
        tokio::select! {
            () = self.stop.stopped() => {}
            () = run.closed.stopped() => {}
        }
    }

    /// It keeps its agents, and stays, until the tournament has nothing for it and another might.
    async fn play_for(&self, run: &Run) {
        let mut runner = BlockRunner::new(&run.plan, self.models);
        runner.core = self.core;
        loop {
            let taken = tokio::select! {
                biased;
                () = self.is_over(run) => break,
                taken = take(run) => taken,
            };
            let Some(message) = taken else {
                if self.runs.borrow().len() > 1 { break } else { continue }
            };
            let Ok(order) = serde_json::from_slice::<Order>(&message.payload) else {
                let _ = message.ack().await;
                continue;
            };
            let _lease = self.keep_lease(run, message.clone());
            let played = tokio::select! {
                biased;
                () = self.is_over(run) => None,
                played = self.fulfil(run, &mut runner, &order, &message) => Some(played),
            };
            match played {
                // If this is lost, the lease runs out and the block is played again.
                Some(Ok(())) => drop(message.ack().await),
                Some(Err(why)) => {
                    run.closed.interrupt();
                    decline(self.context, run.id, why, self.tell).await;
                    return self.hand_back(run, &order, &message).await;
                }
                None => return self.hand_back(run, &order, &message).await,
            }
        }
        runner.close().await;
    }

    /// Until the result is dropped.
    fn keep_lease(&self, run: &Run, message: Message) -> JoinSet<()> {
        let mut lease = JoinSet::new();
        let period = run.orders.cached_info().config.ack_wait / 4;
        let renewing = async move {
            loop {
                sleep(period).await;
                let _ = message.ack_with(AckKind::Progress).await;
            }
        };
        lease.spawn_on(renewing, self.leases);
        lease
    }

    /// Plays a block and reports it. The error is why this machine cannot, so that another should.
    async fn fulfil(
        &self,
        run: &Run,
        runner: &mut BlockRunner<'_>,
        Order { block: index, first_leg, entrants }: &Order,
        message: &Message,
    ) -> Result<(), String> {
        let block = run.plan.block_at(*index).without(|agent, _| !entrants.contains(&agent));
        let mut legs = Vec::new();
        let played = match message.info().map_or(1, |info| info.delivered) {
            ..=MAX_TRIES => runner.play(&block, *first_leg, |_, leg| legs.push(leg)).await,
            _ => Err(Setback::Failed(format!(
                "{MAX_TRIES} workers took block {index} and none finished it"
            ))),
        };
        let legs = match played {
            Ok(()) => Ok(legs),
            Err(Setback::Failed(why)) => Err(why),
            // The fault may be this machine's, so the entrant stays in for the other workers.
            Err(Setback::Withdrawn(gone)) => return Err(gone.explanation),
            Err(Setback::Halted(why)) => return Err(why.to_string()),
            Err(Setback::Deserted) => unreachable!("only a server has absent entrants"),
        };
        let result = Report::Block { index: *index, legs };
        report(self.context, run.id, &result, self.tell).await.map_err(|error| error.to_string())
    }

    /// Has the coordinator order the block anew, since JetStream would count a plain refusal as a try.
    async fn hand_back(&self, run: &Run, order: &Order, message: &Message) {
        let notice = Report::HandedBack(order.block);
        let told = timeout(PATIENCE, report(self.context, run.id, &notice, self.tell)).await;
        let answer = if matches!(told, Ok(Ok(()))) { AckKind::Ack } else { AckKind::Nak(None) };
        let _ = message.ack_with(answer).await;
    }
}

/// One order, if any comes soon.
async fn take(run: &Run) -> Option<Message> {
    let pull = async {
        let mut batch = run.orders.batch().max_messages(1).expires(PULL).messages().await?;
        batch.next().await.transpose()
    };
    match timeout(2 * PULL, pull).await {
        Ok(Ok(message)) => message,
        _ => {
            sleep(PAUSE).await;
            None
        }
    }
}
