//! A worker: threads that each take one block at a time from the queue.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use arena_core::Registry;
use arena_runtime::agent::AgentSpec;
use arena_runtime::llm::Models;
use arena_runtime::tournament::{Setback, Stop, Task, Worker};
use async_nats::jetstream::{AckKind, Context, Message};
use futures_util::StreamExt;
use tokio::runtime::{Builder, Handle};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::broker::PAUSE;
use crate::messages::{Order, Report};
use crate::postings::{Posting, Postings, decline, report};
use crate::{Broker, Tell};

/// A block that this many workers have taken and not finished has failed.
const MAX_TRIES: i64 = 5;
/// How long one request for an order waits.
const PULL: Duration = Duration::from_secs(1);
/// How often the broker is asked for its tournaments.
const LOOK: Duration = Duration::from_millis(500);

/// Plays blocks on `jobs` threads until `stop`. Besides built-in bots, only `allowed` agents play.
pub fn serve(
    broker: &Broker,
    (registry, models): (&Registry, &Models),
    allowed: &[AgentSpec],
    jobs: NonZeroUsize,
    stop: &Stop,
    tell: Tell<'_>,
) -> io::Result<()> {
    // The connection and the leases have this thread, so that a bot that computes cannot lose its block.
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let context = &runtime.block_on(broker.connect())?;
    tell("Waiting for tournaments. Ctrl-C hands any blocks back.".into());
    let (open, postings) = watch::channel(Vec::new());
    std::thread::scope(|scope| {
        let start = |postings| {
            let own = Builder::new_current_thread().enable_all().build()?;
            let mut job = Job { context, models, stop, tell, postings, leases: runtime.handle() };
            std::thread::Builder::new()
                .spawn_scoped(scope, move || own.block_on(job.run()))
                .map(drop)
        };
        let started = std::iter::repeat_n(postings, jobs.get()).try_for_each(start);
        let mut all = Postings { context, registry, allowed, tell, known: Default::default() };
        let looking = async {
            loop {
                all.refresh().await;
                open.send_replace(all.open());
                sleep(LOOK).await;
            }
        };
        let started = started.inspect_err(|_| stop.stop());
        runtime.block_on(async {
            tokio::select! {
                () = looking => {}
                () = open.closed() => {}
            }
            let _ = timeout(PULL, context.client().flush()).await;
        });
        started
    })
}

struct Job<'a> {
    context: &'a Context,
    models: &'a Models,
    stop: &'a Stop,
    tell: Tell<'a>,
    postings: watch::Receiver<Vec<Arc<Posting>>>,
    leases: &'a Handle,
}

impl Job<'_> {
    async fn run(&mut self) {
        while !self.stop.is_stopped() {
            let postings = self.postings.borrow_and_update().clone();
            for posting in &postings {
                self.play_for(posting).await;
            }
            if postings.iter().all(|posting| posting.closed.is_stopped()) {
                let _ = timeout(PAUSE, self.postings.changed()).await;
            }
        }
    }

    async fn is_over(&self, posting: &Posting) {
        tokio::select! {
            () = self.stop.stopped() => {}
            () = posting.closed.stopped() => {}
        }
    }

    /// It keeps its players, and stays, until the tournament has nothing for it and another might.
    async fn play_for(&self, posting: &Posting) {
        let mut worker = Worker::new(&posting.plan, self.models);
        loop {
            let taken = tokio::select! {
                biased;
                () = self.is_over(posting) => break,
                taken = take(posting) => taken,
            };
            let Some(message) = taken else {
                if self.postings.borrow().len() > 1 { break } else { continue }
            };
            let _lease = self.keep_lease(posting, message.clone());
            let is_reported = tokio::select! {
                biased;
                () = self.is_over(posting) => false,
                is_reported = self.fulfil(posting, &mut worker, &message) => is_reported,
            };
            let answer = if is_reported { AckKind::Ack } else { AckKind::Nak(None) };
            // If this is lost, the lease runs out and the block is played again.
            let _ = message.ack_with(answer).await;
            if !is_reported {
                return;
            }
        }
        worker.close().await;
    }

    /// Until the result is dropped.
    fn keep_lease(&self, posting: &Posting, message: Message) -> JoinSet<()> {
        let (mut lease, period) =
            (JoinSet::new(), posting.orders.cached_info().config.ack_wait / 4);
        let renewing = async move {
            loop {
                sleep(period).await;
                let _ = message.ack_with(AckKind::Progress).await;
            }
        };
        lease.spawn_on(renewing, self.leases);
        lease
    }

    /// False if it is this machine that cannot play the block, so that another should.
    async fn fulfil(&self, posting: &Posting, worker: &mut Worker<'_>, message: &Message) -> bool {
        let Ok(Order { block: index, first_leg, entrants }) =
            serde_json::from_slice(&message.payload)
        else {
            return true;
        };
        let block = posting.plan.block_at(index).without(|agent, _| !entrants.contains(&agent));
        let task = Task { block, first_leg };
        let mut legs = Vec::new();
        let played = match message.info().map_or(1, |info| info.delivered) {
            ..=MAX_TRIES => worker.play(&task, |_, leg| legs.push(leg)).await,
            _ => Err(Setback::Failed(format!(
                "{MAX_TRIES} workers took block {index} and none finished it"
            ))),
        };
        let legs = match played {
            Ok(()) => Ok(legs),
            Err(Setback::Failed(why)) => Err(why),
            // The fault may be this machine's, so the entrant stays in for the other workers.
            Err(Setback::Withdrawn(gone)) => return self.give_up(posting, gone.explanation).await,
            Err(Setback::Halted(why)) => return self.give_up(posting, why.to_string()).await,
        };
        report(self.context, posting.id, &Report::Block { index, legs }).await;
        true
    }

    /// Declines the rest of the run. The block in hand is not reported, so this returns false.
    async fn give_up(&self, posting: &Posting, why: String) -> bool {
        decline(self.context, posting.id, why, self.tell).await;
        posting.closed.stop();
        false
    }
}

/// One order, if any comes soon.
async fn take(posting: &Posting) -> Option<Message> {
    let pull = async {
        let mut batch = posting.orders.batch().max_messages(1).expires(PULL).messages().await?;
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
