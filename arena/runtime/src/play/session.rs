//! One outside agent's side of a match: its requests, deadlines, retries and faults.

use std::time::Duration;

use arena_core::{Call, Entry, Remark, Seat, SeatSet, Table, Viewer};
use arena_protocol::{
    ActionReply, ActionRequest, ClientMessage, ErrorNotice, Event, GameState, PlayerInfo,
    Resumption, Retry, ServerMessage, Tagged,
};
use serde::Deserialize;
use tokio::time::Instant;
use uuid::Uuid;

use super::log::{Cursor, Log, Sight};
use crate::agent::{Agent, Incoming};
use crate::excerpt;

/// The code of a move that was played because a model's provider was down.
pub const OUTAGE: &str = "LLM_ERROR";
/// After a refused answer, this many more are heard.
const RETRIES: u8 = 2;
/// After this many missed deadlines in a row, a seat is not waited for until it is heard from.
const MISSES_UNTIL_AWAY: u8 = 3;
/// `chat` actions per decision.
pub const MAX_CHATS: u8 = 3;
/// Messages that answer nothing, per decision. A seat that sends more is not listened to until its
/// next one.
const MAX_STRAYS: u8 = 32;
/// A seat that keeps missing deadlines is waited for once more when it reconnects, but only once in
/// the time of this many moves.
const MOVES_PER_COMEBACK: u32 = 10;
/// Talk, thoughts and stderr in the log, per seat and match. Later ones are dropped.
const MAX_WORDS_BYTES: usize = 1 << 20;
/// Events that a seat is sent again when it reconnects. More might not fit a client's frame.
const MAX_HISTORY: usize = 4096;

pub(super) struct Session<'a> {
    pub(super) seat: Seat,
    pub(super) agent: &'a mut dyn Agent,
    pub(super) id: Uuid,
    cursor: Cursor,
    seats: SeatSet,
    move_time: Duration,
    /// The id of the last request.
    requests: u64,
    last_sent: Instant,
    open: Option<Open>,
    asked: Instant,
    /// The replies to this decision that were refused.
    refused: Vec<String>,
    /// How the decision ended, and after how long.
    ruling: Option<(Ruling, Duration)>,
    /// What the agent is told once the log is stored.
    follow_up: Option<FollowUp>,
    misses: u8,
    last_comeback: Option<Instant>,
    words: usize,
    strays: u8,
    is_gone: bool,
    /// Why the agent left, until a fault has said so.
    why_gone: Option<String>,
}

/// A decision that is awaited.
#[derive(Clone, Copy)]
struct Open {
    deadline: Instant,
    retries_left: u8,
    chats_left: u8,
}

enum FollowUp {
    RepeatRequest,
    Decided { own_move: bool },
}

/// How a decision ended.
pub(super) enum Ruling {
    /// A legal action in its plain form.
    Move(Tagged, Remark),
    Fault {
        code: &'static str,
        message: String,
    },
}

impl<'a> Session<'a> {
    pub(super) fn new(
        seat: Seat,
        seats: SeatSet,
        id: Uuid,
        agent: &'a mut dyn Agent,
        move_time: Duration,
    ) -> Self {
        Self {
            seat,
            agent,
            id,
            cursor: Cursor::new(Sight::Of(Viewer::Seat(seat))),
            seats,
            move_time,
            requests: 0,
            last_sent: Instant::now(),
            open: None,
            asked: Instant::now(),
            refused: Vec::new(),
            ruling: None,
            follow_up: None,
            misses: 0,
            last_comeback: None,
            words: 0,
            strays: 0,
            is_gone: false,
            why_gone: None,
        }
    }

    /// Numbers its requests so that no answer to one from before the restart fits them.
    pub(super) fn resumed(self) -> Self {
        Self { requests: (u64::from(rand::random::<u32>()) + 1) * 1_000_000, ..self }
    }

    /// How the decision ended, if it has, and its line for the log.
    pub(super) fn take_ruling(&mut self) -> Option<(Ruling, Entry)> {
        let (ruling, took) = self.ruling.take()?;
        let mut stderr = self.agent.recent_stderr();
        self.words += stderr.len();
        if self.words > MAX_WORDS_BYTES {
            stderr.clear();
        }
        let (micros, refused) = (took.as_micros() as u64, std::mem::take(&mut self.refused));
        Some((ruling, Entry::Answer { seat: self.seat, micros, refused, stderr }))
    }

    pub(super) fn decided(&mut self, own_move: bool) {
        self.follow_up = Some(FollowUp::Decided { own_move });
    }

    pub(super) fn follow_up(&mut self, table: &mut dyn Table, log: &Log) {
        match self.follow_up.take() {
            Some(FollowUp::RepeatRequest) => self.request(None, table, log),
            Some(FollowUp::Decided { own_move }) => self.agent.decided(own_move),
            None => {}
        }
    }

    pub(super) fn news(&mut self, log: &Log) -> Vec<Event> {
        log.news(&mut self.cursor).map(|(_, event)| event).collect()
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        let once_started = self.agent.ready_by().map(|ready| ready + self.move_time);
        self.open.map(|open| open.deadline.max(once_started.unwrap_or(open.deadline)))
    }

    pub(super) fn is_away(&self) -> bool {
        self.misses >= MISSES_UNTIL_AWAY
    }

    pub(super) fn is_listened_to(&self) -> bool {
        !self.is_gone && self.strays < MAX_STRAYS
    }

    /// Asks for a move. A seat that cannot be expected to answer is at fault at once.
    pub(super) fn ask(&mut self, table: &mut dyn Table, log: &Log) {
        self.strays = 0;
        self.asked = Instant::now();
        let deadline = self.asked + self.move_time;
        self.open = Some(Open { deadline, retries_left: RETRIES, chats_left: MAX_CHATS });
        if self.is_gone {
            let why = self.why_gone.take().unwrap_or_else(|| "it has left the match".into());
            return self.fault("agent_gone", why);
        }
        // An absent seat gets a request now and then, to answer if it comes back, but no backlog.
        if !self.is_away() || self.last_sent.elapsed() >= self.move_time {
            self.request(None, table, log);
        }
        if self.is_away() {
            self.fault(
                "timeout",
                format!("not waited for, after {MISSES_UNTIL_AWAY} missed deadlines"),
            );
        }
    }

    pub(super) fn check_deadline(&mut self) {
        if self.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
            self.misses += 1;
            let mut message =
                format!("no answer within {}", humantime::format_duration(self.move_time));
            if self.agent.ready_by().is_some() {
                message += " after the time to start";
            }
            message.extend(self.agent.explain_silence().map(|hint| format!("; {hint}")));
            self.fault("timeout", message);
        }
    }

    pub(super) fn hear(&mut self, incoming: Incoming, table: &mut dyn Table, log: &mut Log) {
        match incoming {
            Incoming::Action(reply) if self.is_answered_by(&reply) => {
                self.misses = 0;
                self.judge(*reply, table, log);
            }
            Incoming::Action(reply)
                if reply.request_id == self.requests.to_string() && self.open.is_some() =>
            {
                let message = format!("/match_id: copy {} from the request", self.id);
                self.refuse("wrong_match", message, table, log);
            }
            Incoming::Action(reply) => {
                self.misses = 0;
                self.agent.send(ServerMessage::ActionStale((*reply).into()));
                self.count_stray();
            }
            Incoming::Malformed(problem) => self.refuse("malformed_message", problem, table, log),
            Incoming::Overlong => {
                let message = format!("a message is at most {} bytes", ClientMessage::MAX_BYTES);
                self.send_error("message_too_long", &message);
                self.fault("message_too_long", message);
                self.count_stray();
            }
            Incoming::Gone(why) => {
                self.is_gone = true;
                self.why_gone = self.open.is_none().then(|| why.clone());
                self.fault("agent_gone", why);
            }
            Incoming::Reconnected => self.catch_up(table, log),
            Incoming::Called(call) => {
                log.append([(table.turn(), Entry::Call { seat: self.seat, call })])
            }
            Incoming::Stalled(stall) => self.fault(OUTAGE, stall.to_string()),
        }
    }

    /// Tells a seat that has reconnected all that it needs. Its deadline runs on.
    fn catch_up(&mut self, table: &mut dyn Table, log: &Log) {
        if self.is_away()
            && self
                .last_comeback
                .is_none_or(|last| last.elapsed() >= self.move_time * MOVES_PER_COMEBACK)
        {
            (self.misses, self.last_comeback) = (MISSES_UNTIL_AWAY - 1, Some(Instant::now()));
        }
        // What was sent to the old connection may never have arrived.
        self.cursor = Cursor::new(Sight::Of(Viewer::Seat(self.seat)));
        let message = if self.open.is_some() {
            let mut history = self.news(log);
            let event_history = history.split_off(history.len().saturating_sub(MAX_HISTORY));
            let mut request = self.next_request(table, log);
            request.resumption = Some(Resumption { is_reconnect: true, event_history });
            ServerMessage::ActionRequest(request)
        } else {
            let (state, players) = (table.view(Viewer::Seat(self.seat)), self.players(table));
            ServerMessage::GameState(GameState::new(self.id, state, players))
        };
        self.agent.send(message);
    }

    fn is_answered_by(&self, reply: &ActionReply) -> bool {
        self.open.is_some()
            && reply.match_id == self.id
            && reply.request_id == self.requests.to_string()
    }

    fn judge(&mut self, reply: ActionReply, table: &mut dyn Table, log: &mut Log) {
        let call = reply.usage.map(|usage| Box::new(Call { usage, ..Call::default() }));
        log.append(call.map(|call| (table.turn(), Entry::Call { seat: self.seat, call })));
        let mut remark = Remark::default();
        self.words +=
            [&reply.say, &reply.thought].into_iter().flatten().map(String::len).sum::<usize>();
        if self.words <= MAX_WORDS_BYTES {
            (remark.say, remark.say_kind) = (reply.say, reply.say_kind);
            (remark.thought, remark.thought_kind) = (reply.thought, reply.thought_kind);
        }
        if reply.data.kind == "chat" {
            return self.chat(&reply.data, remark, table, log);
        }
        match table.check(self.seat, &reply.data) {
            Ok(action) => self.close(Ruling::Move(action, remark)),
            Err(refusal) => {
                let message =
                    format!("{} was refused: {refusal}", excerpt(&reply.data.to_string()));
                self.refuse(refusal.code, message, table, log);
            }
        }
    }

    /// Talk without a move. The request comes again, with the time that is left.
    fn chat(&mut self, action: &Tagged, mut remark: Remark, table: &mut dyn Table, log: &mut Log) {
        #[derive(Deserialize)]
        struct Chat {
            message: String,
        }
        let chat = action.data.as_ref().and_then(|data| data.parse::<Chat>().ok());
        match (chat, self.open.as_mut().filter(|open| open.chats_left > 0)) {
            (Some(Chat { message }), Some(open)) => {
                open.chats_left -= 1;
                self.words += message.len();
                remark.say = (self.words <= MAX_WORDS_BYTES).then_some(message);
                log.append(
                    Entry::from_remark(self.seat, remark).map(|entry| (table.turn(), entry)),
                );
                self.follow_up = Some(FollowUp::RepeatRequest);
            }
            (None, _) => self.refuse(
                "invalid_action",
                "chat needs a string at /data/message".into(),
                table,
                log,
            ),
            (_, None) => self.refuse(
                "too_much_chat",
                format!("after {MAX_CHATS} chats you must move"),
                table,
                log,
            ),
        }
    }

    fn refuse(&mut self, code: &'static str, message: String, table: &mut dyn Table, log: &Log) {
        self.send_error(code, &message);
        match &mut self.open {
            None => self.count_stray(),
            Some(Open { retries_left: 0, .. }) => self.fault(code, message),
            Some(Open { retries_left, .. }) => {
                *retries_left -= 1;
                self.refused.push(message.clone());
                let retry =
                    Retry { retry: true, retry_reason: message, retries_left: *retries_left };
                self.request(Some(retry), table, log);
            }
        }
    }

    fn count_stray(&mut self) {
        self.strays += 1;
        if self.strays == MAX_STRAYS {
            let message = format!("{MAX_STRAYS} messages in a row answered no open request");
            self.fault("too_many_messages", message);
        }
    }

    /// Ends the open decision, if there is one, with a fault.
    fn fault(&mut self, code: &'static str, message: String) {
        self.close(Ruling::Fault { code, message });
    }

    fn close(&mut self, ruling: Ruling) {
        if self.open.take().is_some() {
            self.ruling = Some((ruling, self.asked.elapsed()));
        }
    }

    fn send_error(&mut self, code: &str, message: &str) {
        self.agent.send(ServerMessage::Error(ErrorNotice::new(code, message, Some(self.id))));
    }

    fn request(&mut self, retry: Option<Retry>, table: &mut dyn Table, log: &Log) {
        let mut request = self.next_request(table, log);
        request.retry = retry;
        self.agent.send(ServerMessage::ActionRequest(request));
    }

    pub(super) fn next_request(&mut self, table: &mut dyn Table, log: &Log) -> ActionRequest {
        self.requests += 1;
        self.last_sent = Instant::now();
        self.agent.consult(&mut || table.advice(self.seat));
        let time_left =
            self.deadline().map_or(Duration::ZERO, |deadline| deadline - self.last_sent);
        let timeout_ms = time_left.min(self.move_time).as_micros().div_ceil(1000).max(1) as u64;
        let mut news = self.news(log);
        news.drain(..news.len().saturating_sub(MAX_HISTORY));
        let (state, offers) = (table.view(Viewer::Seat(self.seat)), table.offers(self.seat));
        let request_id = self.requests.to_string();
        ActionRequest::new(
            self.id,
            request_id,
            state,
            offers,
            self.players(table),
            timeout_ms,
            news,
        )
    }

    fn players(&self, table: &dyn Table) -> Vec<PlayerInfo> {
        self.seats.iter().map(|id| PlayerInfo::new(id, table.status(id).into())).collect()
    }
}
