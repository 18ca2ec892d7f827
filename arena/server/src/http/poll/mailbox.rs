//! A long-poll agent's connection: it keeps what the match loop sends until a poll collects it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arena_protocol::{
    ActionReply, ActionRequest, Event, GameOver, GameStart, Json, ServerMessage, Tagged,
};
use arena_referee::Incoming;
use arena_store::Fingerprint;
use axum::http::StatusCode;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;
use uuid::Uuid;

use super::reply::{Status, Window};
use super::sent_move::Move;
use super::{Dialect, Dialects, Turn};
use crate::ApiError;
use crate::accounts::{Account, Connection, Farewell};

const REMEMBERED_MOVES: usize = 32;
const MAX_EVENTS: usize = 256;

type Answered = Result<(), ApiError>;

/// An idempotency key, and the hash of the move that it went with.
type Receipt = (String, Fingerprint);

pub(super) struct Mailbox {
    pub(super) dialects: Arc<Dialects>,
    pub(super) contents: Mutex<Contents>,
    pub(super) news: Notify,
}

#[derive(Default)]
pub(super) struct Contents {
    /// Oldest first. Actions name no match, so only the first is shown until it ends.
    pub(super) seats: Vec<Seated>,
    pub(super) endings: VecDeque<(String, GameOver, Vec<Event>)>,
    /// The status and match of the last answer.
    pub(super) told: Option<(Status, Option<Uuid>)>,
    /// The last moves that had an idempotency key.
    accepted: VecDeque<Receipt>,
    pub(super) visits: u32,
    pub(super) present_until: Option<Instant>,
    pub(super) closed: Option<Farewell>,
}

pub(super) struct Seated {
    pub(super) start: GameStart,
    pub(super) dialect: Option<&'static dyn Dialect>,
    advice: Option<Tagged>,
    pub(super) window: Option<Window>,
    /// The move that awaits the match's verdict.
    pub(super) pending: Option<(Option<Receipt>, oneshot::Sender<Answered>)>,
    /// Why that move was refused. The client hears it once the next window is open.
    refusal: Option<ApiError>,
    last_events: Vec<Event>,
    /// Whether the last decision went by without it, so that the match may not be waiting for it.
    pub(super) missed: bool,
}

pub(super) fn no_open_turn() -> ApiError {
    ApiError::new(
        StatusCode::CONFLICT,
        "action_stale",
        "no turn that you have been shown is open; poll again",
    )
}

pub(super) fn already_queued() -> ApiError {
    ApiError::new(StatusCode::CONFLICT, "action_already_queued", "you have answered this turn")
}

impl Mailbox {
    pub(super) fn new(dialects: Arc<Dialects>) -> Self {
        Self { dialects, contents: Mutex::default(), news: Notify::new() }
    }

    pub(super) fn dialect(&self, game: &str) -> Option<&'static dyn Dialect> {
        self.dialects.0.get(game).copied()
    }

    fn change(&self, change: impl FnOnce(&mut Contents)) {
        change(&mut self.contents.lock());
        self.news.notify_waiters();
    }

    pub(super) fn add_endings(&self, endings: Vec<(String, GameOver)>) {
        self.change(|contents| {
            endings.into_iter().for_each(|(game, over)| contents.end(game, over, Vec::new()))
        });
    }

    pub(super) fn forget_endings(&self) {
        self.contents.lock().endings.clear();
    }

    /// Puts a move to its match, and returns the verdict to come; `None` if it was accepted before.
    pub(super) fn submit(
        &self,
        account: &Account,
        sent: Move,
    ) -> Result<Option<oneshot::Receiver<Answered>>, ApiError> {
        let mut contents = self.contents.lock();
        let hash = Fingerprint::of(&json!([sent.action, sent.params]).to_string());
        match contents.accepted.iter().find(|(key, _)| Some(key) == sent.idempotency_key.as_ref()) {
            Some((_, old)) if *old == hash => return Ok(None),
            Some(_) => {
                return Err(ApiError::new(
                    StatusCode::CONFLICT,
                    "idempotency_key_reused",
                    "that key was used for another move",
                ));
            }
            None => {}
        }
        let seat = contents.seats.first_mut().ok_or_else(no_open_turn)?;
        if seat.pending.is_some() {
            return Err(already_queued());
        }
        let is_meant = |window: &&Window| {
            window.is_shown && sent.action_window_id.as_ref().is_none_or(|id| *id == window.id())
        };
        let reply = seat.reply(
            &seat.window.as_ref().filter(is_meant).ok_or_else(no_open_turn)?.turn.request,
            &sent,
        );
        let ((verdict, receiver), session_id) = (oneshot::channel(), reply.match_id);
        seat.pending = Some((sent.idempotency_key.map(|key| (key, hash)), verdict));
        drop(contents);
        if account.post(session_id, Incoming::Action(Box::new(reply))).is_err() {
            self.change(|contents| contents.settle(session_id, Err(no_open_turn())));
        }
        Ok(Some(receiver))
    }
}

impl Seated {
    fn reply(&self, request: &ActionRequest, sent: &Move) -> ActionReply {
        let mut params = sent.params.clone();
        let mut say = None;
        // serde_json gives one such key a meaning of its own, if it comes first.
        params.retain(|key, _| !key.starts_with('$'));
        if sent.action != "chat" {
            say =
                params.shift_remove("message").as_ref().and_then(Value::as_str).map(str::to_owned);
            self.dialect.inspect(|dialect| dialect.translate(&sent.action, &mut params));
        }
        let action = Tagged { kind: sent.action.clone(), data: Some(Json::of(&params)) };
        let mut reply = ActionReply::new(request.match_id, request.request_id.clone(), action);
        reply.say = say;
        reply.thought = sent.thought.clone();
        reply.wants = sent.wants.clone();
        reply
    }

    fn open(&mut self, mut request: ActionRequest, is_after_chat: bool) {
        let (mut events, chats, is_shown) = self
            .window
            .take()
            .map(|window| (window.turn.events, window.chats, window.is_shown))
            .unwrap_or_default();
        events = request.resumption.take().map_or(events, |resumption| resumption.event_history);
        events.append(&mut request.new_events);
        events.drain(..events.len().saturating_sub(MAX_EVENTS));
        let deadline = SystemTime::now() + Duration::from_millis(request.timeout_ms);
        let turn = Turn { request, events, advice: self.advice.take() };
        self.window =
            Some(Window { turn, deadline, chats: chats + u8::from(is_after_chat), is_shown });
    }
}

impl Contents {
    fn is_polled(&self) -> bool {
        self.visits > 0 || self.present_until.is_some_and(|until| Instant::now() < until)
    }

    fn seat(&mut self, session_id: Uuid) -> Option<&mut Seated> {
        self.seats.iter_mut().find(|seat| seat.start.match_id == session_id)
    }

    /// Answers the pending move with its refusal if it has one, and otherwise with `verdict`.
    fn settle(&mut self, session_id: Uuid, verdict: Answered) {
        let Some(seat) = self.seat(session_id) else { return };
        let Some((receipt, sender)) = seat.pending.take() else { return };
        let verdict = seat.refusal.take().map_or(verdict, Err);
        if let Some(receipt) = receipt.filter(|_| verdict.is_ok()) {
            self.accepted.truncate(REMEMBERED_MOVES - 1);
            self.accepted.push_front(receipt);
        }
        let _ = sender.send(verdict);
    }

    fn end(&mut self, game: String, over: GameOver, events: Vec<Event>) {
        let is_told = self.told == Some((Status::Finished, Some(over.session_id)));
        if !is_told && self.endings.iter().all(|(_, known, _)| known.session_id != over.session_id)
        {
            self.endings.push_back((game, over, events));
        }
    }
}

impl Connection for Mailbox {
    fn deliver(&self, message: ServerMessage) {
        let Some(id) = message.session_id() else { return };
        self.change(|contents| match (message, contents.seat(id)) {
            (ServerMessage::GameStart(mut start), None) => {
                let dialect = self.dialect(&start.game);
                dialect.inspect(|dialect| dialect.word_rules(&mut start.rules, &start.config));
                let seat = Seated {
                    start,
                    dialect,
                    advice: None,
                    window: None,
                    pending: None,
                    refusal: None,
                    last_events: Vec::new(),
                    missed: false,
                };
                contents.seats.push(seat);
            }
            (ServerMessage::ActionRequest(request), Some(seat)) => {
                // Only an accepted chat brings the request again with no refusal before it.
                let is_answer = seat.pending.is_some() && request.resumption.is_none();
                seat.open(request, is_answer && seat.refusal.is_none());
                if is_answer {
                    contents.settle(id, Ok(()));
                }
            }
            (ServerMessage::Error(error), Some(seat)) if seat.pending.is_some() => {
                let message = match seat.dialect {
                    Some(dialect) => dialect.word_refusal(&error.message),
                    None => error.message,
                };
                seat.refusal = Some(ApiError::bad_request(&error.code, message));
            }
            (ServerMessage::ActionStale(_), _) => contents.settle(id, Err(no_open_turn())),
            (ServerMessage::Event(batch), Some(seat)) => seat.last_events = batch.events,
            (ServerMessage::GameOver(over), seat) => {
                let (game, mut events) = seat
                    .map(|seat| (seat.start.game.clone(), std::mem::take(&mut seat.last_events)))
                    .unwrap_or_default();
                events.drain(..events.len().saturating_sub(MAX_EVENTS));
                contents.seats.retain(|seat| seat.start.match_id != id);
                contents.end(game, over, events);
            }
            _ => {}
        });
    }

    fn wants_advice(&self, session_id: Uuid) -> bool {
        self.contents.lock().seat(session_id).is_some_and(|seat| seat.dialect.is_some())
    }

    fn advise(&self, session_id: Uuid, advice: Tagged) {
        if let Some(seat) = self.contents.lock().seat(session_id) {
            seat.advice = Some(advice);
        }
    }

    fn decided(&self, session_id: Uuid, own_move: bool) {
        self.change(|contents| {
            contents.settle(session_id, if own_move { Ok(()) } else { Err(no_open_turn()) });
            if let Some(seat) = contents.seat(session_id) {
                (seat.window, seat.missed) = (None, !own_move);
            }
        });
    }

    fn close(&self, why: Farewell) {
        self.change(|contents| {
            contents.closed = Some(why);
            let pending = contents.seats.drain(..).filter_map(|seat| seat.pending);
            pending.for_each(|(_, sender)| drop(sender.send(Err(why.into()))));
        });
    }

    fn is_attended(&self) -> bool {
        let contents = self.contents.lock();
        let is_thinking =
            |seat: &Seated| seat.window.as_ref().is_some_and(|window| window.is_shown);
        contents.is_polled() || contents.seats.iter().any(is_thinking)
    }

    fn is_present(&self) -> bool {
        let contents = self.contents.lock();
        // A client may stop at the end of a match, so it gets no other until it polls after that.
        contents.is_polled() && contents.seats.is_empty() && contents.endings.is_empty()
    }
}
