//! The coordinator's side: blocks go onto the queue, and each result that comes back counts once.

use std::cell::Cell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::time::{Duration, Instant};

use arena_referee::to_json;
use arena_store::PackedMatch;
use arena_tournament::{Assignment, Executor, Plan, Setback, Task, Tasks};
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::context::GetStreamErrorKind;
use async_nats::jetstream::stream::{self, RetentionPolicy};
use async_nats::jetstream::{Context, ErrorCode};
use futures_util::StreamExt;
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use tokio::time::timeout;
use uuid::Uuid;

use crate::broker::{PAUSE, publish};
use crate::messages::{
    Notice, ORDERS, Order, Parts, REPORTS, Report, TERMS, VERSION, stream_name, subject,
};
use crate::{Broker, HandIn, Tell, sources};

pub const DEFAULT_LEASE: Duration = Duration::from_secs(15);
/// How soon a broker that has restarted is asked for reports again.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// The executor made of whatever workers the broker has.
pub struct Dispatcher<'a> {
    pub broker: Broker,
    /// How long a worker may be silent before its block goes to another.
    pub lease: Duration,
    /// If a worker has declined and none plays a block within this time, the run fails.
    pub patience: Option<Duration>,
    pub tell: Tell<'a>,
    /// Reads the code of the entrant with this index, if that was handed in.
    pub hand_in_of: &'a (dyn Fn(usize) -> io::Result<Option<HandIn>> + Sync),
}

impl Executor for Dispatcher<'_> {
    fn capacity(&self, _: &Plan) -> usize {
        Self::CAPACITY
    }

    fn run(self: Box<Self>, assignment: Assignment<'_>, tasks: Tasks) -> io::Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let link = self.broker.connect().await?;
            let awaited = Awaited::new(&assignment, self.tell, self.patience).into();
            let has_old_reports = Cell::new(true);
            let dispatching = async {
                let reports = self.open(&link.context, &assignment).await?;
                dispatch(
                    &link.context,
                    assignment.id,
                    reports,
                    tasks,
                    &awaited,
                    &has_old_reports,
                    self.tell,
                )
                .await
            };
            let ending = tokio::select! {
                () = assignment.stop.stopped() => Ok(()),
                refusal = link.forbidden() => Err(refusal),
                ending = dispatching => ending.map_err(io::Error::other),
            };
            // Deleting the stream calls the workers off. While it may hold what they played for an earlier
            // run, it is left for the next.
            if !has_old_reports.get() {
                let _ = link.context.delete_stream(stream_name(assignment.id)).await;
            }
            ending
        })
    }
}

impl Dispatcher<'_> {
    /// How many blocks are on the queue or with workers at once.
    pub const CAPACITY: usize = 4096;

    /// A stream that a killed run of this version left keeps its reports. Its orders are given anew.
    async fn open(
        &self,
        context: &Context,
        assignment: &Assignment<'_>,
    ) -> Result<PullConsumer, async_nats::Error> {
        let subject = |name| subject(assignment.id, name);
        let config = stream::Config {
            name: stream_name(assignment.id),
            subjects: vec![subject("*")],
            retention: RetentionPolicy::WorkQueue,
            ..stream::Config::default()
        };
        let stream = context.get_or_create_stream(config).await?;
        let old = stream.get_last_raw_message_by_subject(&subject(TERMS)).await.ok();
        let old =
            old.and_then(|old| serde_json::from_slice::<Notice<IgnoredAny>>(&old.payload).ok());
        if old.is_none_or(|old| old.version != VERSION) {
            stream.purge().filter(subject(REPORTS)).await?;
        }
        for name in [TERMS, ORDERS] {
            stream.purge().filter(subject(name)).await?;
        }
        let consumer = async |name: &'static str| {
            // A new one forgets the leases of the last run.
            let _ = stream.delete_consumer(name).await;
            let config = pull::Config {
                durable_name: Some(name.into()),
                filter_subject: subject(name),
                ack_wait: self.lease,
                max_ack_pending: Self::CAPACITY as i64,
                max_waiting: Self::CAPACITY as i64,
                ..pull::Config::default()
            };
            stream.create_consumer(config).await
        };
        consumer(ORDERS).await?;
        let reports = consumer(REPORTS).await?;
        for agent in 0..assignment.plan.terms.agents.len() {
            if let Some(hand_in) = (self.hand_in_of)(agent)? {
                sources::send(context, assignment.id, agent, &hand_in, self.tell).await?;
            }
        }
        let notice = Notice { version: VERSION.into(), terms: &assignment.plan.terms };
        context.publish(subject(TERMS), to_json(&notice).into()).await?.await?;
        Ok(reports)
    }
}

/// Returns when the tasks end, which they do only once every result is in or none is wanted.
async fn dispatch(
    context: &Context,
    id: Uuid,
    reports: PullConsumer,
    mut tasks: Tasks,
    awaited: &Mutex<Awaited<'_>>,
    has_old_reports: &Cell<bool>,
    tell: Tell<'_>,
) -> Result<(), async_nats::Error> {
    let orders = subject(id, ORDERS);
    let give = async |order: Option<Order>| match order {
        Some(order) => publish(context, &orders, to_json(&order).as_bytes(), tell).await,
        None => Ok(()),
    };
    let mut left_over = reports.cached_info().num_pending;
    let mut messages = reports.stream().heartbeat(HEARTBEAT).messages().await?;
    let mut hear = async || {
        match timeout(4 * HEARTBEAT, messages.next()).await {
            Ok(Some(Ok(message))) => {
                let order = awaited.lock().hear(&message.payload);
                // If it is never stored, the block is simply ordered again by the next run.
                let _ = message.ack().await;
                give(order).await?;
            }
            _ => {
                check_stream(context, id).await?;
                tokio::time::sleep(PAUSE).await;
            }
        }
        match awaited.lock().is_in_vain() {
            true => Err(async_nats::Error::from("every worker has declined it")),
            false => Ok(()),
        }
    };
    while let Some(fewer) = left_over.checked_sub(1) {
        left_over = fewer;
        hear().await?;
    }
    has_old_reports.set(false);
    let ordering = async {
        while let Some(task) = tasks.recv().await {
            let order = awaited.lock().expect(task);
            give(order).await?;
        }
        Ok(())
    };
    let hearing = async {
        loop {
            hear().await?;
        }
    };
    tokio::select! {
        ending = ordering => ending,
        failure = hearing => failure,
    }
}

/// A broker that is away is waited for, but not one that has lost the work.
async fn check_stream(context: &Context, id: Uuid) -> Result<(), async_nats::Error> {
    match context.get_stream(stream_name(id)).await.map_err(|error| error.kind()) {
        Err(GetStreamErrorKind::JetStream(error))
            if error.error_code() == ErrorCode::STREAM_NOT_FOUND =>
        {
            Err("NATS has lost the tournament's stream".into())
        }
        _ => Ok(()),
    }
}

type Legs = Result<Vec<PackedMatch>, String>;

/// Matches reports with tasks.
struct Awaited<'a> {
    assignment: &'a Assignment<'a>,
    tell: Tell<'a>,
    parts: Parts,
    tasks: HashMap<u32, Task>,
    /// Tasks come in order, so a report of an earlier block that is not awaited is a copy.
    last_given: Option<u32>,
    /// What was played for a killed run, until its task comes.
    early: HashMap<u32, Legs>,
    /// The dispatcher's, until a worker has played a block.
    patience: Option<Duration>,
    first_refusal: Option<Instant>,
}

impl<'a> Awaited<'a> {
    fn new(assignment: &'a Assignment<'a>, tell: Tell<'a>, patience: Option<Duration>) -> Self {
        Self {
            assignment,
            tell,
            parts: Parts::default(),
            tasks: HashMap::new(),
            last_given: None,
            early: HashMap::new(),
            patience,
            first_refusal: None,
        }
    }

    fn is_in_vain(&self) -> bool {
        self.first_refusal.zip(self.patience).is_some_and(|(at, patience)| at.elapsed() > patience)
    }

    /// Returns the order to give, unless the block has been played already.
    fn expect(&mut self, task: Task) -> Option<Order> {
        let order = order_for(&task);
        self.last_given = Some(order.block);
        match self.early.remove(&order.block).filter(|legs| fits(&task, legs)) {
            Some(legs) => {
                self.count(task, legs);
                None
            }
            None => {
                self.tasks.insert(order.block, task);
                Some(order)
            }
        }
    }

    /// Returns the order to give again, if a worker has handed one back.
    fn hear(&mut self, message: &[u8]) -> Option<Order> {
        match self.parts.add(message) {
            Some(Report::Block { index, legs }) if Some(index) > self.last_given => {
                self.early.insert(index, legs);
            }
            Some(Report::Block { index, legs }) => {
                if let Entry::Occupied(task) = self.tasks.entry(index)
                    && fits(task.get(), &legs)
                {
                    let task = task.remove();
                    self.patience = None;
                    self.count(task, legs);
                }
            }
            Some(Report::Refusal(why)) => {
                self.first_refusal.get_or_insert_with(Instant::now);
                (self.tell)(format!("A worker declines: {why}"));
            }
            Some(Report::HandedBack(index)) => return self.tasks.get(&index).map(order_for),
            None => {}
        }
        None
    }

    fn count(&self, Task { block, first_leg, .. }: Task, legs: Legs) {
        // A failure names its seed, and a hosted tournament's standings are public while it is sealed.
        let failed = |why| match self.assignment.plan.terms.is_hosted() {
            true => {
                (self.tell)(why);
                Setback::Failed("a game could not go on; the server's log says why".into())
            }
            false => Setback::Failed(why),
        };
        let reported = legs.map_err(failed).map(|legs| {
            let numbered = (block.legs().count().saturating_sub(legs.len())..).zip(legs);
            for (leg, packed) in numbered.filter(|(leg, _)| *leg >= first_leg) {
                self.assignment.report_match(&block, leg as u32, packed);
            }
        });
        self.assignment.report_end(block, reported);
    }
}

fn order_for(Task { block, first_leg, .. }: &Task) -> Order {
    Order { block: block.index, first_leg: *first_leg, entrants: block.entrants().collect() }
}

/// Whether `legs` end with all that the task asks for. An earlier run's order may have asked for more.
fn fits(Task { block, first_leg, .. }: &Task, legs: &Legs) -> bool {
    let Ok(legs) = legs else { return true };
    let asked = block.legs().skip(*first_leg).map(|(seed, seating)| (seed, [seating.len(); 2]));
    let played = legs.iter().map(|PackedMatch { summary, .. }| {
        (summary.header.seed, [summary.header.seats.len(), summary.result.standings.len()])
    });
    played.collect::<Vec<_>>().ends_with(&asked.collect::<Vec<_>>())
}
