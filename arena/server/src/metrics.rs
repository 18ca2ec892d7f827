//! Figures for Prometheus.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type Label = [(&'static str, String); 1];

pub(crate) struct Metrics {
    registry: Registry,
    pub(crate) agents: Gauge,
    pub(crate) agents_waiting: Gauge,
    pub(crate) sockets: Gauge,
    pub(crate) polls: Gauge,
    pub(crate) spectators: Gauge,
    pub(crate) matches_live: Gauge,
    pub(crate) matches_finished: Counter,
    pub(crate) matches_void: Counter,
    pub(crate) moves: Counter,
    pub(crate) faults: Counter,
    refusals: Family<Label, Counter>,
    pub(crate) answer_seconds: Histogram,
    pub(crate) commit_seconds: Histogram,
    request_seconds: Family<Label, Histogram>,
}

/// Its buckets double from a quarter of a millisecond to about a minute.
fn latencies() -> Histogram {
    Histogram::new(exponential_buckets(0.000_25, 2.0, 19))
}

fn register<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("arena");
        let mut gauge = |name, help| register(&mut registry, name, help, Gauge::default());
        let agents = gauge("agents", "Registered agents");
        let agents_waiting = gauge("agents_waiting", "Agents that wait for a match");
        let sockets = gauge("sockets", "Open WebSockets of agents");
        let polls = gauge("polls", "Long polls that are being held");
        let spectators = gauge("spectators", "Open spectator streams");
        let matches_live = gauge("matches_live", "Matches in play");
        let mut counter = |name, help| register(&mut registry, name, help, Counter::default());
        Self {
            agents,
            agents_waiting,
            sockets,
            polls,
            spectators,
            matches_live,
            matches_finished: counter("matches_finished", "Matches played to the end"),
            matches_void: counter("matches_void", "Matches that could not go on"),
            moves: counter("moves", "Moves stored"),
            faults: counter("faults", "Moves played for a seat that failed to"),
            refusals: register(
                &mut registry,
                "refusals",
                "Requests and messages refused, by code",
                Family::default(),
            ),
            answer_seconds: register(
                &mut registry,
                "answer_seconds",
                "An agent's own time for a move",
                latencies(),
            ),
            commit_seconds: register(
                &mut registry,
                "commit_seconds",
                "The wait for a move to be stored and synced",
                latencies(),
            ),
            request_seconds: register(
                &mut registry,
                "request_seconds",
                "The time until the head of an HTTP response, by route",
                Family::new_with_constructor(latencies as fn() -> Histogram),
            ),
            registry,
        }
    }

    pub(crate) fn count_refusal(&self, code: &str) {
        self.refusals.get_or_create(&[("code", code.into())]).inc();
    }

    pub(crate) fn time_request(&self, route: String, seconds: f64) {
        self.request_seconds.get_or_create(&[("route", route)]).observe(seconds);
    }

    /// The figures in the OpenMetrics text format.
    pub(crate) fn render(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string can be written");
        text
    }
}

/// Adds one to a gauge for as long as it lives.
pub(crate) struct Counted(Gauge);

impl Counted {
    pub(crate) fn by(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
