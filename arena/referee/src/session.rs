//! One outside agent's side of a match: its requests, retries and faults.

use std::time::Duration;

use arena_core::{Remark, Seat, Viewer};
use arena_engine::{Call, Entry, GameFailure, StepError, Table};
use arena_protocol::{
    ActionReply, ActionRequest, ClientMessage, ErrorNotice, Event, Extra, GameState, PlayerInfo,
    Resumption, Retry, ServerMessage, Tagged,
};
use serde::Deserialize;
use uuid::Uuid;

use crate::clock::SeatClock;
use crate::{Cursor, Incoming, Log, Sight, TimeControl, excerpt};

/// The code of a move that was played because a model's provider was down.
pub const OUTAGE: &str = "LLM_ERROR";
/// The code of the fault by which a provider refuses a prompt.
pub const PROMPT_REFUSED: &str = "prompt_refused";
/// After a refused answer, this many more are heard.
const RETRIES: u8 = 2;
/// How many `chat` actions one decision may have.
pub const MAX_CHATS: u8 = 3;
/// A seat that sends this many messages that answer nothing is not listened to until its next decision.
const MAX_STRAYS: u8 = 32;
/// A seat that is away is waited for once more when it reconnects, but only once in the time of this
/// many moves.
const MOVES_PER_COMEBACK: u32 = 10;
/// How much of one seat's talk, thoughts and stderr is logged. The rest is dropped.
const MAX_WORDS_BYTES: usize = 1 << 20;
/// A seat that reconnects is sent at least this many earlier events again.
const MIN_HISTORY: u64 = 256;
/// More events than this might not fit a client's frame.
const MAX_EVENTS: usize = 4096;

type Step = Result<(), GameFailure>;

/// Something that concerns one seat.
pub enum SeatInput {
    Message(Incoming),
    /// This much of the agent's own time has passed.
    Elapsed(Duration),
    /// The agent's program is starting, and may take this long on top of its move.
    Starting(Duration),
    /// The agent's time is used up and no answer is waiting. `hint` is a likely reason, for its author.
    TimeUp {
        hint: Option<String>,
    },
}

/// What an agent is to be told, once the log so far is stored.
#[expect(clippy::large_enum_variant, reason = "most effects are messages")]
pub enum Effect {
    Send(ServerMessage),
    /// Its decision is over: by its `own_move`, or else without it.
    Decided {
        own_move: bool,
    },
}

/// How a decision ended.
pub enum Ruling {
    /// A legal action in its plain form.
    Move(Tagged, Remark),
    Fault {
        code: String,
        message: String,
    },
}

/// A decision that is awaited.
#[derive(Clone, Copy)]
struct OpenDecision {
    retries_left: u8,
    chats_left: u8,
}

pub struct Session {
    pub seat: Seat,
    /// The seat's own id for the match.
    pub id: Uuid,
    effects: Vec<Effect>,
    /// Talk and calls to models that are not in the log yet.
    entries: Vec<Entry>,
    /// Whether it has chatted, and so is to be asked again once that is in the log.
    owes_request: bool,
    clock: SeatClock,
    /// The optional fields that it has asked for.
    extras: Vec<Extra>,
    cursor: Cursor,
    /// Two earlier cursors, [`MIN_HISTORY`] events apart or more. History is resent from the first.
    checkpoints: [Cursor; 2],
    last_request_id: u64,
    /// How far into the match the last request was sent.
    last_sent: Duration,
    /// The id of the last request that timed out.
    overdue_request_id: u64,
    open: Option<OpenDecision>,
    /// What each decision begins with.
    tries: OpenDecision,
    /// Why earlier replies to this decision were refused.
    refused: Vec<String>,
    ruling: Option<Ruling>,
    /// Whether it has missed a deadline while it was behind, and so is not waited for.
    is_away: bool,
    last_comeback: Option<Duration>,
    words_bytes: usize,
    strays: u8,
    is_gone: bool,
    /// Why the agent left, until a fault has said so.
    why_gone: Option<String>,
}

impl Session {
    pub fn new(seat: Seat, id: Uuid, time: TimeControl) -> Self {
        let cursor = Cursor::new(Sight::Of(Viewer::Seat(seat)));
        Self {
            seat,
            id,
            effects: Vec::new(),
            entries: Vec::new(),
            owes_request: false,
            clock: SeatClock::new(time),
            extras: Vec::new(),
            cursor,
            checkpoints: [cursor; 2],
            last_request_id: 0,
            last_sent: Duration::ZERO,
            overdue_request_id: 0,
            open: None,
            tries: match time.is_lenient {
                true => OpenDecision { retries_left: u8::MAX, chats_left: u8::MAX },
                false => OpenDecision { retries_left: RETRIES, chats_left: MAX_CHATS },
            },
            refused: Vec::new(),
            ruling: None,
            is_away: false,
            last_comeback: None,
            words_bytes: 0,
            strays: 0,
            is_gone: false,
            why_gone: None,
        }
    }

    /// Takes up a match whose `log` an earlier process wrote. Requests are numbered from after
    /// `last_request_id`, so that no answer from before fits them.
    pub fn resume(&mut self, log: &Log, last_request_id: u64) {
        self.last_request_id = last_request_id;
        let mut reader = self.cursor;
        for line in log.lines() {
            reader.pass(&line.entry);
            if let Entry::Answer { seat, bank_micros, .. } = line.entry
                && seat == self.seat
            {
                self.cursor = reader;
                self.note_checkpoint();
                bank_micros.inspect(|&left| self.clock.restore_bank(Duration::from_micros(left)));
            }
        }
        // What the agent was last sent is not known, so it gets the recent events again.
        self.cursor = self.checkpoints[0];
    }

    /// How much of the agent's own time is left, or `None` if no answer is awaited.
    pub fn time_left(&self) -> Option<Duration> {
        self.open.map(|_| self.clock.time_left())
    }

    /// The time that the agent has for an ordinary move.
    pub fn move_time(&self) -> Duration {
        self.clock.move_time()
    }

    pub fn is_away(&self) -> bool {
        self.is_away
    }

    pub fn is_listened_to(&self) -> bool {
        !self.is_gone && self.strays < MAX_STRAYS
    }

    pub fn has_ruling(&self) -> bool {
        self.ruling.is_some()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn send(&mut self, message: ServerMessage) {
        self.effects.push(Effect::Send(message));
    }

    /// Asks for a move. A seat that cannot be expected to answer is at fault at once.
    pub fn ask(&mut self, table: &mut Table, log: &Log) -> Step {
        self.strays = 0;
        self.open = Some(self.tries);
        if self.is_gone {
            let why = self.why_gone.take().unwrap_or_else(|| "it has left the match".into());
            self.fault("agent_gone", why);
        } else if self.clock.allowance_left().is_zero() {
            self.fault("timeout", "its time bank is empty".into());
        } else if self.is_away {
            // It gets a request now and then, to answer if it comes back, but no backlog.
            if log.now() - self.last_sent >= self.move_time() {
                self.request(None, table, log)?;
            }
            self.fault("timeout", "not waited for, since it has stopped answering".into());
        } else {
            self.request(None, table, log)?;
        }
        Ok(())
    }

    /// [`Session::take_entries`] and [`Session::follow_up`] must come next.
    pub fn handle(&mut self, input: SeatInput, table: &mut Table, log: &Log) -> Step {
        match input {
            SeatInput::Message(incoming) => self.hear(incoming, table, log)?,
            SeatInput::Starting(allowance) => self.clock.allow_startup(allowance),
            SeatInput::Elapsed(time) if self.open.is_some() => self.clock.charge(time),
            SeatInput::TimeUp { hint } if self.open.is_some() => {
                self.is_away = self.clock.is_behind();
                self.overdue_request_id = self.last_request_id;
                let mut message = self.clock.note_timeout();
                message.extend(hint.map(|hint| format!("; {hint}")));
                self.fault("timeout", message);
            }
            SeatInput::Elapsed(_) | SeatInput::TimeUp { .. } => {}
        }
        Ok(())
    }

    /// What the last input adds to the log.
    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    /// Repeats the request after a chat.
    pub fn follow_up(&mut self, table: &mut Table, log: &Log) -> Step {
        if std::mem::take(&mut self.owes_request) { self.request(None, table, log) } else { Ok(()) }
    }

    /// How the decision ended, if it has, and its entry for the log. `stderr` is what the agent has
    /// written since its last decision.
    pub fn take_ruling(&mut self, mut stderr: String) -> Option<(Ruling, Entry)> {
        let ruling = self.ruling.take()?;
        if !self.has_room_for_words(stderr.len()) {
            stderr.clear();
        }
        let answer = Entry::Answer {
            seat: self.seat,
            micros: self.clock.end_move().as_micros() as u64,
            bank_micros: self.clock.bank().map(|bank| bank.as_micros() as u64),
            refused: std::mem::take(&mut self.refused),
            stderr,
        };
        Some((ruling, answer))
    }

    pub fn note_decided(&mut self, own_move: bool) {
        self.effects.push(Effect::Decided { own_move });
    }

    /// The events that the seat has not been sent, or the latest of them.
    pub fn news(&mut self, log: &Log) -> Vec<Event> {
        let mut news: Vec<_> = self.cursor.news(log).map(|(_, event)| event).collect();
        news.drain(..news.len().saturating_sub(MAX_EVENTS));
        self.note_checkpoint();
        news
    }

    pub fn next_request(
        &mut self,
        table: &mut Table,
        log: &Log,
    ) -> Result<ActionRequest, GameFailure> {
        self.last_request_id += 1;
        self.last_sent = log.now();
        let mut request = ActionRequest::new(
            self.id,
            self.last_request_id.to_string(),
            table.view(Viewer::Seat(self.seat))?,
            table.offers(self.seat)?,
            players(table)?,
            self.clock.allowance_left().as_micros().div_ceil(1000).max(1) as u64,
            self.news(log),
        );
        request.clock = self.clock.shown().filter(|_| self.extras.contains(&Extra::Clock));
        if self.extras.contains(&Extra::Text) {
            request.text = table.game().text_view(&request.state);
        }
        Ok(request)
    }

    fn note_checkpoint(&mut self) {
        if self.cursor.seq() >= self.checkpoints[1].seq() + MIN_HISTORY {
            self.checkpoints = [self.checkpoints[1], self.cursor];
        }
    }

    fn has_room_for_words(&mut self, bytes: usize) -> bool {
        self.words_bytes += bytes;
        self.words_bytes <= MAX_WORDS_BYTES
    }

    fn hear(&mut self, incoming: Incoming, table: &mut Table, log: &Log) -> Step {
        self.clock.note_started();
        match incoming {
            Incoming::Action(reply) => self.hear_reply(*reply, table, log)?,
            Incoming::Malformed(problem) => {
                self.refuse("malformed_message", problem, table, log)?
            }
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
            Incoming::Reconnected => self.catch_up(table, log)?,
            Incoming::Called(call) => self.entries.push(Entry::Call { seat: self.seat, call }),
            Incoming::PromptRefused(why) => self.fault(PROMPT_REFUSED, why),
            Incoming::Stalled(stall) => self.fault(OUTAGE, stall.to_string()),
        }
        Ok(())
    }

    fn hear_reply(&mut self, reply: ActionReply, table: &mut Table, log: &Log) -> Step {
        let is_current =
            self.open.is_some() && reply.request_id == self.last_request_id.to_string();
        if is_current && reply.match_id != self.id {
            let message = format!("/match_id: copy {} from the request", self.id);
            return self.refuse("wrong_match", message, table, log);
        }
        self.is_away = false;
        for &extra in &reply.wants {
            if !self.extras.contains(&extra) {
                self.extras.push(extra);
            }
        }
        if is_current {
            return self.judge(reply, table, log);
        }
        if reply.request_id.parse().is_ok_and(|id: u64| id >= self.overdue_request_id) {
            self.clock.note_caught_up();
        }
        self.send(ServerMessage::ActionStale(reply.into()));
        self.count_stray();
        Ok(())
    }

    /// Tells a seat that has reconnected all that it needs. Its clock runs on.
    fn catch_up(&mut self, table: &mut Table, log: &Log) -> Step {
        let is_due = |last| log.now() - last >= self.move_time() * MOVES_PER_COMEBACK;
        if self.is_away && self.last_comeback.is_none_or(is_due) {
            self.is_away = false;
            self.last_comeback = Some(log.now());
        }
        // What was sent to the old connection may never have arrived.
        self.cursor = self.checkpoints[0];
        let message = if self.open.is_some() {
            let mut request = self.next_request(table, log)?;
            let event_history = std::mem::take(&mut request.new_events);
            request.resumption = Some(Resumption { is_reconnect: true, event_history });
            ServerMessage::ActionRequest(request)
        } else {
            let state = table.view(Viewer::Seat(self.seat))?;
            ServerMessage::GameState(GameState::new(self.id, state, players(table)?))
        };
        self.send(message);
        Ok(())
    }

    fn judge(&mut self, reply: ActionReply, table: &mut Table, log: &Log) -> Step {
        let call = reply.usage.map(|usage| Box::new(Call::reported(usage)));
        self.entries.extend(call.map(|call| Entry::Call { seat: self.seat, call }));
        let mut remark = Remark::default();
        let words = [&reply.say, &reply.thought].into_iter().flatten();
        if self.has_room_for_words(words.map(String::len).sum()) {
            remark.say = reply.say;
            remark.say_kind = reply.say_kind;
            remark.thought = reply.thought;
            remark.thought_kind = reply.thought_kind;
        }
        if reply.data.kind == "chat" {
            return self.chat(&reply.data, remark, table, log);
        }
        match table.check(self.seat, &reply.data) {
            Ok(action) => {
                self.clock.note_answer();
                self.close(Ruling::Move(action, remark));
                Ok(())
            }
            Err(StepError::Refused { code, message }) => {
                let message =
                    format!("{} was refused: {message}", excerpt(&reply.data.to_string()));
                self.refuse(&code, message, table, log)
            }
            Err(StepError::Failed(failure)) => Err(failure),
        }
    }

    /// Takes talk without a move. The request comes again, with the time that is left.
    fn chat(&mut self, action: &Tagged, mut remark: Remark, table: &mut Table, log: &Log) -> Step {
        #[derive(Deserialize)]
        struct Chat {
            message: String,
        }
        let Some(Chat { message }) = action.data.as_ref().and_then(|data| data.parse().ok()) else {
            let problem = "chat needs a string at /data/message".into();
            return self.refuse("invalid_action", problem, table, log);
        };
        let Some(open) = self.open.as_mut().filter(|open| open.chats_left > 0) else {
            let problem = format!("after {} chats you must move", self.tries.chats_left);
            return self.refuse("too_much_chat", problem, table, log);
        };
        open.chats_left -= 1;
        remark.say = self.has_room_for_words(message.len()).then_some(message);
        self.entries.extend(Entry::from_remark(self.seat, remark, table.listeners(self.seat)?));
        self.owes_request = true;
        Ok(())
    }

    fn refuse(&mut self, code: &str, message: String, table: &mut Table, log: &Log) -> Step {
        self.send_error(code, &message);
        match &mut self.open {
            None => self.count_stray(),
            Some(OpenDecision { retries_left: 0, .. }) => self.fault(code, message),
            Some(OpenDecision { retries_left, .. }) => {
                *retries_left -= 1;
                self.refused.push(message.clone());
                let retry =
                    Retry { retry: true, retry_reason: message, retries_left: *retries_left };
                self.request(Some(retry), table, log)?;
            }
        }
        Ok(())
    }

    fn count_stray(&mut self) {
        self.strays += 1;
        if self.strays == MAX_STRAYS {
            let message = format!("{MAX_STRAYS} messages in a row answered no open request");
            self.fault("too_many_messages", message);
        }
    }

    /// Ends the open decision, if there is one, with a fault.
    fn fault(&mut self, code: &str, message: String) {
        self.close(Ruling::Fault { code: code.into(), message });
    }

    fn close(&mut self, ruling: Ruling) {
        if self.open.take().is_some() {
            self.ruling = Some(ruling);
        }
    }

    fn send_error(&mut self, code: &str, message: &str) {
        self.send(ServerMessage::Error(ErrorNotice::new(code, message, Some(self.id))));
    }

    fn request(&mut self, retry: Option<Retry>, table: &mut Table, log: &Log) -> Step {
        let mut request = self.next_request(table, log)?;
        request.retry = retry;
        self.send(ServerMessage::ActionRequest(request));
        Ok(())
    }
}

fn players(table: &Table) -> Result<Vec<PlayerInfo>, GameFailure> {
    table.seats().iter().map(|seat| Ok(PlayerInfo::new(seat, table.status(seat)?))).collect()
}
