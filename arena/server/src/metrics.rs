//! Counts for Prometheus.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Arena, lock};

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) moves: Counter,
    pub(crate) faults: Counter,
    pub(crate) matches_finished: Counter,
    pub(crate) matches_void: Counter,
    pub(crate) sockets: Gauge,
    pub(crate) polls: Gauge,
    pub(crate) spectators: Gauge,
    refusals: Mutex<BTreeMap<String, u64>>,
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn add(&self, count: usize) {
        self.0.fetch_add(count as u64, Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// Counts its clones that are alive.
#[derive(Clone, Default)]
pub(crate) struct Gauge(Arc<()>);

impl Gauge {
    fn get(&self) -> u64 {
        Arc::strong_count(&self.0) as u64 - 1
    }
}

impl Metrics {
    pub(crate) fn count_refusal(&self, code: &str) {
        *lock(&self.refusals).entry(code.to_owned()).or_default() += 1;
    }

    pub(crate) fn waiting_clients(&self) -> u64 {
        self.sockets.get() + self.polls.get()
    }
}

/// The metrics in Prometheus's text format.
pub(crate) fn render(arena: &Arena) -> String {
    let metrics = &arena.metrics;
    let figures = [
        ("agents", "Registered agents.", arena.lobby.agent_count() as u64),
        ("agents_waiting", "Agents that wait for a match.", arena.lobby.waiting_count() as u64),
        ("sockets", "Open WebSockets of agents.", metrics.sockets.get()),
        ("polls", "Long polls that are being held.", metrics.polls.get()),
        ("spectators", "Open spectator streams.", metrics.spectators.get()),
        ("matches_live", "Matches in play.", arena.host.live_count() as u64),
        ("matches_finished_total", "Matches played to the end.", metrics.matches_finished.get()),
        ("matches_void_total", "Matches that could not go on.", metrics.matches_void.get()),
        ("moves_total", "Moves stored.", metrics.moves.get()),
        ("faults_total", "Moves played for a seat that failed to.", metrics.faults.get()),
    ];
    let mut text = String::new();
    let mut family = |name: &str, help: &str, samples: &[(String, u64)]| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP arena_{name} {help}\n# TYPE arena_{name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(text, "arena_{name}{labels} {value}");
        }
    };
    for (name, help, value) in figures {
        family(name, help, &[(String::new(), value)]);
    }
    let by_code = |(code, count): (&String, &u64)| (format!("{{code={code:?}}}"), *count);
    let refusals: Vec<_> = lock(&metrics.refusals).iter().map(by_code).collect();
    family("refusals_total", "Requests and messages refused, by code.", &refusals);
    text
}
