//! One registered agent: its connection, its seats and what it has asked for.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arena_protocol::{QueueMode, ServerMessage, Tagged};
use arena_runtime::agent::Incoming;
use arena_runtime::record::Occupant;
use tokio::sync::{mpsc, watch};
use uuid::Uuid;

use super::entry::Attendance;
use crate::config::Limits;
use crate::db::agents::{Account, Policy};
use crate::lock;
use crate::web::Allowance;

/// Messages that may wait for a match to read them. More than that are a flood, and are dropped.
const INBOX: usize = 32;

/// The way to an agent: a WebSocket or a long poll's mailbox. No method waits.
pub(crate) trait Connection: Any + Send + Sync {
    fn deliver(&self, message: ServerMessage);

    fn close(&self, why: Farewell);

    /// Whether the agent is there, in a match or not.
    fn is_attended(&self) -> bool {
        true
    }

    /// Whether the agent is there to be seated.
    fn is_present(&self) -> bool {
        true
    }

    /// As in [`arena_runtime::agent::Agent`], for the seat with this id.
    fn consult(&self, _session_id: Uuid, _house: &mut dyn FnMut() -> Tagged) {}

    fn decided(&self, _session_id: Uuid, _own_move: bool) {}
}

/// Why the server ends a connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Farewell {
    Replaced,
    KeyChanged,
    Flood,
    Overlong,
    NotReading,
    Silent,
    Stopping,
    Failed,
}

pub(crate) struct Member {
    pub(crate) number: i64,
    pub(crate) id: Uuid,
    pub(crate) name: String,
    pub(crate) invitation: Option<i64>,
    pub(crate) allowance: Mutex<Allowance>,
    pub(super) connection: watch::Sender<Option<Arc<dyn Connection>>>,
    pub(super) attendance: Mutex<Attendance>,
    state: Mutex<State>,
}

struct State {
    policy: Policy,
    /// Oldest first, and no more than it has room for.
    requests: VecDeque<Request>,
    /// By session id, each with whether it is in a tournament.
    seats: HashMap<Uuid, (mpsc::Sender<Incoming>, bool)>,
}

/// An agent's request for one match.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) game: &'static str,
    pub(super) mode: QueueMode,
    pub(super) is_automatic: bool,
}

/// The match that an agent waits for.
#[derive(Clone, PartialEq)]
pub(crate) struct Wish {
    /// Any of these will do.
    pub(crate) games: Vec<String>,
    pub(super) mode: QueueMode,
    /// How many matches it will start in a day, if it has a limit that applies to this one.
    pub(super) daily_limit: Option<u32>,
}

impl Member {
    pub(super) fn new(
        Account { number, id, name, invitation, policy, .. }: Account,
        limits: &Limits,
    ) -> Self {
        Self {
            number,
            id,
            name,
            invitation,
            allowance: Mutex::new(Allowance::per_second(limits.messages_per_second)),
            connection: watch::Sender::new(None),
            attendance: Mutex::new(Attendance::new()),
            state: Mutex::new(State { policy, requests: VecDeque::new(), seats: HashMap::new() }),
        }
    }

    /// Charges for `messages`. If the agent is flooding, says how long it should wait.
    pub(crate) fn charge(&self, messages: u32) -> Result<(), Duration> {
        lock(&self.allowance).spend(messages)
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

    pub(crate) fn is_present(&self) -> bool {
        let connection = self.connection.borrow().clone();
        connection.is_some_and(|connection| connection.is_present())
    }

    pub(crate) fn policy(&self) -> Policy {
        lock(&self.state).policy.clone()
    }

    pub(super) fn change_policy(&self, change: impl FnOnce(&mut Policy)) -> Policy {
        let policy = &mut lock(&self.state).policy;
        change(policy);
        policy.clone()
    }

    /// If its requests fill its room already, this replaces the last. Returns false if it has none.
    pub(super) fn request(&self, request: Request) -> bool {
        let mut state = lock(&self.state);
        let Some(others) = state.room().checked_sub(1) else { return false };
        state.requests.truncate(others);
        state.requests.push_back(request);
        true
    }

    pub(super) fn withdraw(&self) {
        lock(&self.state).requests.clear();
    }

    pub(crate) fn wish(&self) -> Option<Wish> {
        let state = lock(&self.state);
        let Policy { standby_games, auto_requeue, max_games_per_day, .. } = &state.policy;
        let standby_games = if *auto_requeue { &standby_games[..] } else { &[] };
        let daily_limit = Some(*max_games_per_day).filter(|&limit| limit > 0);
        let wish = match state.requests.front().copied() {
            Some(Request { game, mode, is_automatic }) => {
                let stands_by =
                    mode == QueueMode::Ranked && standby_games.iter().any(|name| name == game);
                let mode = if stands_by { QueueMode::Standby } else { mode };
                Wish {
                    games: vec![game.into()],
                    mode,
                    daily_limit: daily_limit.filter(|_| is_automatic),
                }
            }
            None => Wish { games: standby_games.into(), mode: QueueMode::Standby, daily_limit },
        };
        (state.room() > 0 && !wish.games.is_empty() && !self.is_entered()).then_some(wish)
    }

    pub(crate) fn has_room(&self) -> bool {
        lock(&self.state).room() > 0
    }

    pub(crate) fn occupant(&self) -> Occupant {
        Occupant { agent: self.name.clone(), agent_id: Some(self.id), ..Occupant::default() }
    }

    pub(crate) fn seats(&self) -> usize {
        lock(&self.state).seats.len()
    }

    pub(super) fn seats_outside_tournaments(&self) -> usize {
        lock(&self.state).seats.values().filter(|(_, is_leg)| !is_leg).count()
    }

    pub(super) fn sit_down(&self, session_id: Uuid, is_leg: bool) -> mpsc::Receiver<Incoming> {
        let ((sender, inbox), mut state) = (mpsc::channel(INBOX), lock(&self.state));
        state.requests.pop_front();
        state.seats.insert(session_id, (sender, is_leg));
        inbox
    }

    /// Frees a seat and sends `last_words` as one step, so that an agent that hears of the end can
    /// join again, and none hears of a new match first.
    pub(super) fn stand_up(&self, session_id: Uuid, last_words: ServerMessage) {
        let mut state = lock(&self.state);
        state.seats.remove(&session_id);
        if let Some(connection) = self.connection.borrow().clone() {
            connection.deliver(last_words);
        }
    }

    /// Passes a message to the match that the agent knows as `session_id`, or else gives it back.
    pub(crate) fn post(&self, session_id: Uuid, message: Incoming) -> Result<(), Incoming> {
        self.note_awake();
        let Some((inbox, _)) = lock(&self.state).seats.get(&session_id).cloned() else {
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
