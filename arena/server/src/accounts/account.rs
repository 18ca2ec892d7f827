//! One registered agent: its connection, its seats and what it has asked for.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use arena_agents::{AgentKind, AgentSpec};
use arena_protocol::{QueueMode, ServerMessage};
use arena_referee::{Incoming, SeatRecord};
use arena_store::{AccountRow, AccountStatus, Policy};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use uuid::Uuid;

use super::{Connection, Farewell};
use crate::Allowance;
use crate::config::Limits;

/// Messages that may wait for a match to read them. More than that are a flood, and are dropped.
const INBOX: usize = 32;

pub(crate) struct Account {
    pub(crate) number: i64,
    pub(crate) id: Uuid,
    pub(crate) invitation: Option<i64>,
    pub(crate) allowance: Mutex<Allowance>,
    pub(super) connection: watch::Sender<Option<Arc<dyn Connection>>>,
    pub(super) attendance: Mutex<Attendance>,
    state: Mutex<State>,
    /// It is held while an archive of its own is in memory, so that it has one there at a time.
    pub(crate) transfer: Arc<tokio::sync::Mutex<()>>,
}

struct State {
    name: String,
    status: AccountStatus,
    active_version: Option<u32>,
    policy: Policy,
    /// Oldest first.
    requests: VecDeque<JoinRequest>,
    /// By session id, each with whether it is in a tournament.
    seats: HashMap<Uuid, (mpsc::Sender<Incoming>, bool)>,
}

/// What tournaments know of an agent.
pub(super) struct Attendance {
    /// The tournaments that it is entered in.
    pub(super) entries: usize,
    /// The blocks that it is playing.
    pub(super) claims: usize,
    pub(super) last_seen: Instant,
    /// Until when it counts as away, because it is connected but answers nothing.
    asleep_until: Option<Instant>,
}

/// One `join_queue`, which asks for one match.
#[derive(Clone, PartialEq)]
pub(crate) struct JoinRequest {
    pub(crate) game: String,
    pub(crate) mode: QueueMode,
    /// Whether a client made it on its own, so that the agent's daily limit applies.
    pub(crate) is_automatic: bool,
}

/// The match that an agent waits for now, by its oldest `join_queue` or else by standing by.
#[derive(Clone, PartialEq)]
pub(crate) struct QueueRequest {
    /// Any of these will do.
    pub(crate) games: Vec<String>,
    pub(crate) mode: QueueMode,
    /// How many matches it will start in a day, if it has a limit that applies to this one.
    pub(crate) daily_limit: Option<u32>,
    /// The `join_queue` that a match would fulfil, if there is one.
    join: Option<JoinRequest>,
}

impl Account {
    pub(super) fn new(
        AccountRow { number, id, name, invitation, policy, status, active_version, .. }: AccountRow,
        limits: &Limits,
    ) -> Self {
        Self {
            number,
            id,
            invitation,
            allowance: Mutex::new(Allowance::per_second(limits.messages_per_second)),
            transfer: Default::default(),
            connection: watch::Sender::new(None),
            attendance: Mutex::new(Attendance {
                entries: 0,
                claims: 0,
                last_seen: Instant::now(),
                asleep_until: None,
            }),
            state: Mutex::new(State {
                name,
                status,
                active_version,
                policy,
                requests: VecDeque::new(),
                seats: HashMap::new(),
            }),
        }
    }

    pub(crate) fn name(&self) -> String {
        self.state.lock().name.clone()
    }

    pub(super) fn set_name(&self, name: String) {
        self.state.lock().name = name;
    }

    /// Whether it is neither banned nor removed.
    pub(crate) fn may_play(&self) -> bool {
        self.state.lock().status == AccountStatus::Playing
    }

    pub(super) fn set_status(&self, status: AccountStatus) {
        self.state.lock().status = status;
    }

    /// The hand-in that plays for it, if one does.
    pub(crate) fn active_version(&self) -> Option<u32> {
        self.state.lock().active_version
    }

    pub(crate) fn set_active_version(&self, number: Option<u32>) {
        self.state.lock().active_version = number;
    }

    /// Charges for `messages`. If the agent is flooding, says how long it should wait.
    pub(crate) fn charge(&self, messages: u32) -> Result<(), Duration> {
        self.allowance.lock().spend(messages)
    }

    pub(super) fn connect(&self, connection: Arc<dyn Connection>) {
        self.note_awake();
        if let Some(old) = self.connection.send_replace(Some(connection)) {
            old.close(Farewell::Replaced);
            self.withdraw();
        }
    }

    pub(super) fn disconnect(&self, why: Farewell) {
        if let Some(old) = self.connection.send_replace(None) {
            old.close(why);
            self.withdraw();
        }
    }

    /// Forgets `connection`, which has ended, unless another has taken its place.
    pub(crate) fn hang_up(&self, connection: &Arc<dyn Connection>) {
        let is_it = |current: &mut Arc<dyn Connection>| Arc::ptr_eq(current, connection);
        if self.connection.send_if_modified(|current| current.take_if(is_it).is_some()) {
            self.withdraw();
        }
    }

    /// Has each of its matches treat the connection as new.
    pub(crate) fn reconnect(&self) {
        self.connection.send_modify(|_| ());
    }

    /// Its connection, if that is a `C`.
    pub(crate) fn connection<C: Connection>(&self) -> Option<Arc<C>> {
        let connection: Arc<dyn Any + Send + Sync> = self.connection.borrow().clone()?;
        connection.downcast().ok()
    }

    /// Whether it is there, in a match or not.
    pub(crate) fn is_connected(&self) -> bool {
        let connection = self.connection.borrow().clone();
        connection.is_some_and(|connection| connection.is_attended())
    }

    pub(crate) fn is_present(&self) -> bool {
        let connection = self.connection.borrow().clone();
        connection.is_some_and(|connection| connection.is_present())
    }

    pub(crate) fn policy(&self) -> Policy {
        self.state.lock().policy.clone()
    }

    pub(super) fn change_policy(&self, change: impl FnOnce(&mut Policy)) -> Policy {
        let policy = &mut self.state.lock().policy;
        change(policy);
        policy.clone()
    }

    /// If its requests fill its room already, this replaces the last. Returns false if it has none.
    pub(crate) fn request(&self, request: JoinRequest) -> bool {
        let mut state = self.state.lock();
        let Some(others) = state.room().checked_sub(1) else { return false };
        state.requests.truncate(others);
        state.requests.push_back(request);
        true
    }

    pub(crate) fn withdraw(&self) {
        self.state.lock().requests.clear();
    }

    pub(crate) fn queue_request(&self) -> Option<QueueRequest> {
        let state = self.state.lock();
        let Policy { standby_games, auto_requeue, max_games_per_day, .. } = &state.policy;
        let standby_games = if *auto_requeue { &standby_games[..] } else { &[] };
        let daily_limit = Some(*max_games_per_day).filter(|&limit| limit > 0);
        let queue_request = match state.requests.front() {
            Some(join @ JoinRequest { game, mode, is_automatic }) => {
                let stands_by = *mode == QueueMode::Ranked && standby_games.contains(game);
                QueueRequest {
                    games: vec![game.clone()],
                    mode: if stands_by { QueueMode::Standby } else { *mode },
                    daily_limit: daily_limit.filter(|_| *is_automatic),
                    join: Some(join.clone()),
                }
            }
            None => QueueRequest {
                games: standby_games.into(),
                mode: QueueMode::Standby,
                daily_limit,
                join: None,
            },
        };
        let is_free = state.room() > 0 && state.active_version.is_none() && !self.is_entered();
        (is_free && !queue_request.games.is_empty()).then_some(queue_request)
    }

    /// Notes that the matchmaker has seated it for `request`. No other seat uses a request up.
    pub(crate) fn fulfil(&self, request: &QueueRequest) {
        self.state.lock().requests.pop_front_if(|oldest| Some(&*oldest) == request.join.as_ref());
    }

    pub(crate) fn has_room(&self) -> bool {
        self.state.lock().room() > 0
    }

    /// The agent as it plays over its connection. One that was invited is in a contest in all its matches.
    pub(crate) fn spec(&self, is_in_tournament: bool) -> AgentSpec {
        let is_in_contest = is_in_tournament || self.invitation.is_some();
        AgentSpec {
            agent_id: Some(self.id),
            has_private_thoughts: is_in_contest && !self.policy().shares_thoughts,
            ..AgentSpec::of(AgentKind::Remote(self.name()))
        }
    }

    pub(crate) fn seat_record(&self) -> SeatRecord {
        self.spec(false).seat_record()
    }

    pub(crate) fn seats(&self) -> usize {
        self.state.lock().seats.len()
    }

    pub(super) fn seats_outside_tournaments(&self) -> usize {
        self.state.lock().seats.values().filter(|(_, is_leg)| !is_leg).count()
    }

    pub(super) fn sit_down(&self, session_id: Uuid, is_leg: bool) -> mpsc::Receiver<Incoming> {
        let (sender, inbox) = mpsc::channel(INBOX);
        self.state.lock().seats.insert(session_id, (sender, is_leg));
        inbox
    }

    /// Frees a seat and sends `last_words` as one step, so that an agent that hears of the end can
    /// join again, and none hears of a new match first.
    pub(super) fn stand_up(&self, session_id: Uuid, last_words: ServerMessage) {
        let mut state = self.state.lock();
        state.seats.remove(&session_id);
        if let Some(connection) = self.connection.borrow().clone() {
            connection.deliver(last_words);
        }
    }

    pub(crate) fn is_entered(&self) -> bool {
        self.attendance.lock().entries > 0
    }

    /// How long it has been away, or `None` if it is there to play. The time is counted from the last call that found it so.
    pub(crate) fn away_for(&self) -> Option<Duration> {
        let is_there = self.is_connected();
        let now = Instant::now();
        let mut attendance = self.attendance.lock();
        if attendance.asleep_until.is_some_and(|until| now < until) {
            return Some(Duration::MAX);
        }
        if is_there {
            attendance.last_seen = now;
        }
        (!is_there).then(|| now - attendance.last_seen)
    }

    pub(crate) fn note_asleep(&self, time: Duration) {
        self.attendance.lock().asleep_until = Some(Instant::now() + time);
    }

    fn note_awake(&self) {
        self.attendance.lock().asleep_until = None;
    }

    /// Passes a message to the match that the agent knows as `session_id`, or else gives it back.
    pub(crate) fn post(&self, session_id: Uuid, message: Incoming) -> Result<(), Incoming> {
        self.note_awake();
        let Some((inbox, _)) = self.state.lock().seats.get(&session_id).cloned() else {
            return Err(message);
        };
        inbox.try_send(message).map_err(mpsc::error::TrySendError::into_inner)
    }
}

impl State {
    fn room(&self) -> usize {
        (self.policy.max_concurrent as usize).saturating_sub(self.seats.len())
    }
}
