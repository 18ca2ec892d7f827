//! One outside agent's side of a match: its requests, deadlines, retries and faults.

use std::time::Duration;

use arena_core::{Entry, Remark, Seat, SeatSet, Table, Viewer};
use arena_protocol::{
    ActionReply, ActionRequest, ActionStale, ClientMessage, ErrorNotice, PlayerInfo, Retry,
    ServerMessage, Tagged,
};
use serde::Deserialize;
use tokio::time::Instant;
use uuid::Uuid;

use super::log::{Cursor, Log};
use crate::agent::{Agent, Incoming};
use crate::excerpt;

/// After a refused answer, this many more are heard.
const RETRIES: u8 = 2;
/// After this many missed deadlines in a row, a seat is not waited for until it is heard from.
const MISSES_UNTIL_AWAY: u8 = 3;
/// `chat` actions per decision.
const MAX_CHATS: u8 = 3;
/// Messages that answer nothing, per decision. A seat that sends more is not listened to until its
/// next one.
const MAX_STRAYS: u8 = 32;

pub(super) struct Session<'a> {
    pub(super) seat: Seat,
    pub(super) agent: &'a mut dyn Agent,
    /// The seat's own id for the match, so that agents cannot find each other by it.
    pub(super) id: Uuid,
    pub(super) cursor: Cursor,
    seats: SeatSet,
    move_time: Duration,
    /// How many requests were sent; also the id of the last.
    requests: u64,
    last_sent: Instant,
    open: Option<Open>,
    pub(super) verdict: Option<Verdict>,
    misses: u8,
    strays: u8,
    gone: Option<String>,
}

/// A decision that is awaited.
#[derive(Clone, Copy)]
struct Open {
    deadline: Instant,
    retries_left: u8,
    chats_left: u8,
}

/// How a decision ended.
pub(super) enum Verdict {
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
        agent: &'a mut dyn Agent,
        move_time: Duration,
    ) -> Self {
        Self {
            seat,
            agent,
            id: Uuid::new_v4(),
            cursor: Cursor::default(),
            seats,
            move_time,
            requests: 0,
            last_sent: Instant::now(),
            open: None,
            verdict: None,
            misses: 0,
            strays: 0,
            gone: None,
        }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        let once_started = self.agent.ready_by().map(|ready| ready + self.move_time);
        self.open.map(|open| open.deadline.max(once_started.unwrap_or(open.deadline)))
    }

    pub(super) fn is_away(&self) -> bool {
        self.misses >= MISSES_UNTIL_AWAY
    }

    pub(super) fn is_listened_to(&self) -> bool {
        self.gone.is_none() && self.strays < MAX_STRAYS
    }

    /// Asks for a move. A seat that cannot be expected to answer is at fault at once.
    pub(super) fn ask(&mut self, table: &mut dyn Table, log: &Log<'_>) {
        self.strays = 0;
        let deadline = Instant::now() + self.move_time;
        self.open = Some(Open { deadline, retries_left: RETRIES, chats_left: MAX_CHATS });
        if let Some(why) = &self.gone {
            return self.fault("agent_gone", why.clone());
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
                message += " after the time to start; is stdout flushed after each line?";
            }
            self.fault("timeout", message);
        }
    }

    pub(super) fn hear(&mut self, incoming: Incoming, table: &mut dyn Table, log: &mut Log<'_>) {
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
                let ActionReply { match_id, request_id, .. } = *reply;
                let reason =
                    "that request is not open: it was answered, replaced or timed out".into();
                self.agent.send(ServerMessage::ActionStale(ActionStale {
                    match_id,
                    request_id,
                    reason,
                }));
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
                self.fault("agent_gone", why.clone());
                self.gone = Some(why);
            }
        }
    }

    fn is_answered_by(&self, reply: &ActionReply) -> bool {
        self.open.is_some()
            && reply.match_id == self.id
            && reply.request_id == self.requests.to_string()
    }

    fn judge(&mut self, reply: ActionReply, table: &mut dyn Table, log: &mut Log<'_>) {
        let mut remark = Remark::default();
        (remark.say, remark.say_kind) = (reply.say, reply.say_kind);
        (remark.thought, remark.thought_kind) = (reply.thought, reply.thought_kind);
        if reply.data.kind == "chat" {
            return self.chat(&reply.data, remark, table, log);
        }
        match table.check(self.seat, &reply.data) {
            Ok(action) => (self.open, self.verdict) = (None, Some(Verdict::Move(action, remark))),
            Err(refusal) => {
                let message =
                    format!("{} was refused: {refusal}", excerpt(&reply.data.to_string()));
                self.refuse(refusal.code, message, table, log);
            }
        }
    }

    /// Talk without a move. The request comes again, with the time that is left.
    fn chat(
        &mut self,
        action: &Tagged,
        mut remark: Remark,
        table: &mut dyn Table,
        log: &mut Log<'_>,
    ) {
        #[derive(Deserialize)]
        struct Chat {
            message: String,
        }
        let chat = action.data.as_ref().and_then(|data| data.parse::<Chat>().ok());
        match (chat, self.open.as_mut().filter(|open| open.chats_left > 0)) {
            (Some(Chat { message }), Some(open)) => {
                open.chats_left -= 1;
                remark.say = Some(message);
                log.append(
                    Entry::from_remark(self.seat, remark).map(|entry| (table.turn(), entry)),
                );
                self.request(None, table, log);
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

    fn refuse(
        &mut self,
        code: &'static str,
        message: String,
        table: &mut dyn Table,
        log: &Log<'_>,
    ) {
        self.send_error(code, &message);
        match &mut self.open {
            None => self.count_stray(),
            Some(Open { retries_left: 0, .. }) => self.fault(code, message),
            Some(Open { retries_left, .. }) => {
                *retries_left -= 1;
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
        if self.open.take().is_some() {
            self.verdict = Some(Verdict::Fault { code, message });
        }
    }

    fn send_error(&mut self, code: &str, message: &str) {
        self.agent
            .send(ServerMessage::Error(ErrorNotice { code: code.into(), message: message.into() }));
    }

    fn request(&mut self, retry: Option<Retry>, table: &mut dyn Table, log: &Log<'_>) {
        self.requests += 1;
        self.last_sent = Instant::now();
        let time_left =
            self.deadline().map_or(Duration::ZERO, |deadline| deadline - self.last_sent);
        let player = |id| PlayerInfo { id, status: table.status(id).into() };
        self.agent.send(ServerMessage::ActionRequest(ActionRequest {
            match_id: self.id,
            request_id: self.requests.to_string(),
            state: table.view(Viewer::Seat(self.seat)),
            players: self.seats.iter().map(player).collect(),
            legal_actions: table.offers(self.seat),
            timeout_ms: time_left.min(self.move_time).as_micros().div_ceil(1000).max(1) as u64,
            new_events: log.news(self.seat, &mut self.cursor),
            retry,
        }));
    }
}
