//! Tournaments that start at a set time, once or again and again.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_agents::AgentSpec;
use arena_referee::rfc3339;
use arena_store::{Schedule, Store, StoreError};
use arena_tournament::{Spec, Until};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::Tournaments;
use super::field::OpenField;
use crate::ApiError;
use crate::error::unless_damaged;

const MAX_SCHEDULES: usize = 64;
const SHORTEST_PERIOD: Duration = Duration::from_secs(1);
/// The clock is looked at this often at least, since it may be set, or the machine may sleep.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);
/// A tournament that fell due while the server was down waits this long for entrants who connect.
const TIME_TO_RECONNECT: Duration = Duration::from_secs(15);
/// The season of a tournament that repeats, unless it names one.
const USUAL_SEASON: &str = "main";

/// A tournament for later. Its entrants and their versions are settled when it starts.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSchedule {
    /// When it first starts, such as `2027-01-31T18:00:00Z`, or after how long, such as `90m`.
    #[schemars(with = "String")]
    pub at: Until,
    /// The time from one start to the next, such as `1week`. By default it is played once.
    pub every: Option<String>,
    pub tournament: Spec,
}

/// A tournament that waits for its time.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ScheduleRow {
    pub schedule_id: u32,
    /// Null if it was to be played once, and could not start.
    pub next_at: Option<String>,
    pub every: Option<String>,
    pub season: Option<String>,
    /// Empty means every game.
    pub games: Vec<String>,
    /// The agents that would play if it started now.
    pub ready: Vec<String>,
    /// The agents that have no active version and are not connected.
    pub waiting_for: Vec<String>,
    /// Why it last failed to start, if it did.
    pub problem: Option<String>,
}

fn invalid(problem: impl ToString) -> ApiError {
    ApiError::bad_request("invalid_request", problem)
}

impl Tournaments {
    pub(crate) async fn schedule(
        self: &Arc<Self>,
        NewSchedule { at, every, mut tournament }: NewSchedule,
    ) -> Result<ScheduleRow, ApiError> {
        let period = |text: String| match text.parse() {
            Ok(Until::After(period)) if period >= SHORTEST_PERIOD => Ok(period),
            _ => Err(invalid("/every: write a time such as 1week or 1day")),
        };
        let every = every.map(period).transpose()?;
        if at.time_left().is_zero() {
            return Err(invalid(format!("/at: {} has passed", String::from(at))));
        }
        let at = match at {
            Until::At(time) => time,
            Until::After(wait) => SystemTime::now() + wait,
        };
        if matches!(tournament.until, Some(Until::At(end)) if every.is_some() || end <= at) {
            return Err(invalid("/tournament/until: give it as a length, such as 90m"));
        }
        if every.is_some() {
            tournament.season.get_or_insert(USUAL_SEASON.into());
        }
        let tournaments = self.clone();
        let trial = tournament.clone();
        self.store.read(move |store| Ok(tournaments.try_out(store, trial))).await??;
        let tournaments = self.clone();
        let stored = self.store.write(move |store| {
            if store.schedules::<Spec>()?.len() >= MAX_SCHEDULES {
                return Ok(None);
            }
            let number = store.insert_schedule(&tournament, at, every)?;
            tournaments.schedule_changes.notify_one();
            Ok(tournaments.schedules(store)?.into_iter().find(|row| row.schedule_id == number))
        });
        stored
            .await?
            .ok_or_else(|| invalid(format!("a server keeps at most {MAX_SCHEDULES} schedules")))
    }

    /// Refuses now what could not be played later. An open field may still be empty, so bots stand in for it.
    fn try_out(&self, store: &Store, mut spec: Spec) -> Result<(), ApiError> {
        if spec.agents.is_empty() {
            spec = Spec {
                agents: vec![AgentSpec::bot("house"); 2],
                gauntlet: None,
                trusted: Vec::new(),
                ..spec
            };
        }
        self.plan(store, spec).map(drop)
    }

    /// The soonest first.
    pub(crate) fn schedules(&self, store: &Store) -> Result<Vec<ScheduleRow>, StoreError> {
        let OpenField { entered, missing } = self.open_field(store)?;
        let is_ready = |name: &String| {
            self.accounts
                .named(name)
                .is_none_or(|account| account.active_version().is_some() || account.is_connected())
        };
        let row = |Schedule { number, spec, next_at, every, problem }: Schedule<Spec>| {
            let named = spec
                .agents
                .iter()
                .map(|agent| agent.remote_name().map_or(agent.name(), str::to_owned));
            let field = if spec.agents.is_empty() {
                [&entered[..], &missing].concat()
            } else {
                named.collect()
            };
            let (ready, waiting_for) = field.into_iter().partition(is_ready);
            ScheduleRow {
                schedule_id: number,
                next_at: next_at.map(rfc3339),
                every: every.map(|period| humantime::format_duration(period).to_string()),
                season: spec.season,
                games: spec.games.into_iter().map(|game| game.name).collect(),
                ready,
                waiting_for,
                problem,
            }
        };
        Ok(store.schedules()?.into_iter().filter_map(unless_damaged).map(row).collect())
    }

    /// Starts each scheduled tournament when it is due.
    pub(crate) async fn keep_schedules(self: &Arc<Self>) {
        let started = SystemTime::now();
        while let Ok(schedules) = self.store.write(|store| store.schedules::<Spec>()).await {
            let first = schedules.into_iter().flatten().find(|schedule| schedule.next_at.is_some());
            let wait = first
                .as_ref()
                .and_then(|first| first.next_at)
                .map(|at| if at < started { started + TIME_TO_RECONNECT } else { at })
                .map_or(LONGEST_SLEEP, |at| Until::At(at).time_left());
            match first.filter(|_| wait.is_zero()) {
                Some(Schedule { number, spec, .. }) => self.start_scheduled(number, spec).await,
                None => {
                    drop(timeout(wait.min(LONGEST_SLEEP), self.schedule_changes.notified()).await)
                }
            }
        }
    }

    async fn start_scheduled(self: &Arc<Self>, number: u32, spec: Spec) {
        let tournaments = self.clone();
        let started = async {
            let plan = self.store.read(move |store| Ok(tournaments.plan(store, spec))).await??;
            self.clone().start(plan, Some(number)).await
        };
        if let Err(ApiError { message, .. }) = started.await {
            tracing::error!(schedule = number, message, "a scheduled tournament cannot start");
            let problem = message.trim_start_matches("/agents: ").to_owned();
            // If it cannot be stored, the server stops and says why.
            let _ =
                self.store.write(move |store| store.advance_schedule(number, Some(&problem))).await;
        }
    }
}
