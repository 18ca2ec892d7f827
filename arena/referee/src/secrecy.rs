//! The one filter of secrets. A [`Sight`] keeps the game's from those who may not know them, and
//! publishing keeps the operator's and the entrants' from everyone: stderr, prompts, command lines,
//! addresses and private thoughts.

use std::borrow::Cow;

use arena_core::{Seat, Viewer};
use arena_engine::{Call, Entry};
use arena_protocol::{Event, Json};
use serde_json::json;
use uuid::Uuid;

use crate::{Log, MatchHeader, Record, SeatRecord};

/// The settings of a model that may tell its address, its key or its instructions.
const PRIVATE_MODEL_SETTINGS: [&str; 3] = ["prompt", "base_url", "key_variable"];

/// How much of a match someone may know.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Of(Viewer),
    /// Every card and thought, as in an exhibition.
    All,
}

impl Sight {
    /// Whether it takes in the secrets of `seat`.
    pub fn covers(self, seat: Seat) -> bool {
        [Self::All, Self::Of(Viewer::Seat(seat))].contains(&self)
    }

    pub fn sees(self, entry: &Entry) -> bool {
        match (self, entry) {
            (Self::All, _) => true,
            (Self::Of(viewer), Entry::Event { audience, .. } | Entry::Talk { audience, .. }) => {
                audience.includes(viewer)
            }
            (_, entry) => entry.author().is_some_and(|seat| self.covers(seat)),
        }
    }

    /// Whether `entry` is sent as an event. A seat is not sent its own thoughts back.
    fn is_told(self, entry: &Entry) -> bool {
        match entry {
            Entry::Event { .. } | Entry::Talk { .. } => self.sees(entry),
            Entry::Thought { .. } => self == Self::All,
            _ => false,
        }
    }
}

/// How far through a log someone has been told its events.
#[derive(Clone, Copy)]
pub struct Cursor {
    sight: Sight,
    line: usize,
    /// It is counted for each viewer, so that no gap betrays another seat's secrets or thoughts.
    seq: u64,
}

impl Cursor {
    pub fn new(sight: Sight) -> Self {
        Self { sight, line: 0, seq: 0 }
    }

    /// Skips what comes before line number `line`, without counting it.
    #[must_use]
    pub fn at_line(self, line: usize) -> Self {
        Self { line, ..self }
    }

    /// The `seq` of the next event.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// Moves past the next line, whose entry this is. Returns its `seq` if it is told.
    pub(crate) fn pass(&mut self, entry: &Entry) -> Option<u64> {
        self.line += 1;
        self.sight.is_told(entry).then(|| {
            self.seq += 1;
            self.seq - 1
        })
    }

    /// The events that its owner may know and has not been told, each with its turn.
    pub fn news<'a>(&'a mut self, log: &'a Log) -> impl Iterator<Item = (u32, Event)> + 'a {
        log.since(self.line).filter_map(move |line| {
            let seq = self.pass(&line.entry)?;
            let words = |text| Some(Json::of(&json!({"message": text})));
            let (kind, player, data) = match &line.entry {
                Entry::Event { player, event, .. } => (&*event.kind, *player, event.data.clone()),
                Entry::Talk { seat, text, .. } => ("chat", Some(*seat), words(text)),
                Entry::Thought { seat, text, .. } => ("thought", Some(*seat), words(text)),
                _ => return None,
            };
            Some((line.turn, Event::new(kind.into(), player, data, seq, log.time(line.ms))))
        })
    }
}

/// An agent that was given no name is called by its command line or its URL, which may hold a secret.
/// Others know it by a digest of that.
pub fn public_name(name: &str) -> Cow<'_, str> {
    let kind = match name.split_once(':') {
        Some(("cmd", _)) => "program",
        Some(("http" | "https", _)) => "webhook",
        _ => return name.into(),
    };
    let digest = Uuid::new_v5(&Uuid::NAMESPACE_OID, name.as_bytes());
    format!("{kind}-{:.8}", digest.to_string()).into()
}

/// The message of a fault, as anyone may read it. That of a program, a webhook or a model may quote its
/// output, its address or its provider.
pub fn public_fault<'a>(seat: &SeatRecord, message: &'a str) -> &'a str {
    match seat.submission {
        Some(_) => "the details are for its author and the operator alone",
        None if seat.is_operators_own() => "the details are for the operator alone",
        None => message,
    }
}

/// Removes what is not public from an entry of the log of a match among `seats`. Returns false if all of it must go.
#[must_use]
pub fn publish_entry(entry: &mut Entry, seats: &[SeatRecord]) -> bool {
    // A damaged log may name a seat that is not there, which is then taken for the operator's.
    let unknown = SeatRecord::default();
    let record_of = |seat: Seat| seats.get(seat.index()).unwrap_or(&unknown);
    match entry {
        Entry::Fault { seat, message, .. } => {
            *message = public_fault(record_of(*seat), message).to_owned();
        }
        Entry::Call { call, .. } => {
            **call = Call { usage: call.usage.clone(), usd: call.usd, ..Call::default() };
        }
        Entry::Answer { seat, refused, stderr, .. } => {
            stderr.clear();
            let record = record_of(*seat);
            if record.is_operators_own() || record.submission.is_some() {
                refused.clear();
            }
        }
        Entry::Thought { seat, .. } => return !record_of(*seat).has_private_thoughts,
        Entry::Action { .. } | Entry::Event { .. } | Entry::Talk { .. } => {}
    }
    true
}

impl SeatRecord {
    /// Whether it is a program, a webhook or a model that the operator set up.
    fn is_operators_own(&self) -> bool {
        self.agent_id.is_none() && self.bot.is_none()
    }

    pub fn public_name(&self) -> Cow<'_, str> {
        if self.is_operators_own() { public_name(&self.agent) } else { (&self.agent).into() }
    }
}

impl MatchHeader {
    /// Removes what only the operator may see.
    pub fn publish(&mut self) {
        for seat in &mut self.seats {
            seat.agent = seat.public_name().into_owned();
            if let Some(model) = &mut seat.model {
                model.settings.retain(|key, _| !PRIVATE_MODEL_SETTINGS.contains(&key.as_str()));
            }
        }
    }
}

impl Record {
    /// The record without what is not public, but for the lines of the registered agent `reader`. It still
    /// replays and verifies.
    pub fn published(self, reader: Option<Uuid>) -> Self {
        let Self { mut summary, log: private, stderr } = self;
        let seats = &summary.header.seats;
        let is_own = |index: usize| {
            reader.is_some() && seats.get(index).is_some_and(|seat| seat.agent_id == reader)
        };
        let mut log = Log::new(summary.header.started_at);
        for line in private.lines() {
            let mut line = line.into_owned();
            let is_readers = line.entry.author().is_some_and(|seat| is_own(seat.index()));
            if is_readers || publish_entry(&mut line.entry, seats) {
                log.push(line);
            }
        }
        let own_only = |(index, text)| if is_own(index) { text } else { String::new() };
        let stderr = stderr.into_iter().enumerate().map(own_only).collect();
        summary.header.publish();
        Self { summary, log, stderr }
    }
}
