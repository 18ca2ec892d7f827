//! A match as steps: what each move showed to one viewer, and what it changed.

use arena_core::{Audience, Seat};
use arena_engine::{Entry, Registry};
use arena_protocol::Json;
use arena_referee::replay::Replay;
use arena_referee::{Line, MatchHeader, Narrator, OUTAGE, Sight, Spend};
use json_patch::Patch;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::picture::Picture;

/// One move, or the part of one that belongs to one turn. Every viewer gets the same number of steps.
#[derive(Serialize, JsonSchema)]
pub struct Step {
    turn: u32,
    notes: Vec<Note>,
    /// A JSON Patch of the picture so far, which starts as `{}`. The picture has the spectator's
    /// `state`, `to_act`, and by player id `wealth`, `status` and `secrets`: the fields in which that
    /// seat's state differs. A game of perfect information has no `secrets` but your own, while you
    /// play. The picture stays empty if the match was played under other rules.
    #[schemars(with = "Vec<Value>")]
    patch: Patch,
}

/// A line of the log.
#[derive(Default, Serialize, JsonSchema)]
struct Note {
    /// `event`, `talk`, `thought`, `fault`, `call`, or `outage` for a move that was played for a model.
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Seat>,
    /// The one seat that knew it during the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    only: Option<Only>,
    text: String,
    /// This and `data` are an event's.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    event: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Json>,
    /// Of a call to a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<u64>,
}

/// Turns the lines of a log into steps, by playing its moves again.
pub struct Timeline {
    /// `None` if these rules cannot play the match. Its steps then have only their notes.
    replay: Option<Replay>,
    narrator: Narrator,
    sight: Sight,
    picture: Option<Picture>,
    /// The turn and the notes of the step that is being gathered.
    turn: Option<u32>,
    notes: Vec<Note>,
    /// Whether that step has its move, or needs none.
    is_played: bool,
}

/// The seat or the seats that were told.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Only {
    One(Seat),
    Several(Vec<Seat>),
}

impl Only {
    fn of(audience: Audience) -> Option<Self> {
        match audience {
            Audience::Only(seat) => Some(Self::One(seat)),
            Audience::Seats(seats) => Some(Self::Several(seats.iter().collect())),
            _ => None,
        }
    }
}

impl Timeline {
    pub fn new(registry: &Registry, header: &MatchHeader, sight: Sight) -> Self {
        Self {
            replay: Replay::of(registry, header).ok(),
            narrator: Narrator::new(registry, &header.game, header.names()),
            sight,
            picture: None,
            turn: None,
            notes: Vec::new(),
            is_played: true,
        }
    }

    /// Takes the next line, and returns the step that it comes after, if it begins another.
    pub fn read(&mut self, line: &Line) -> Option<Step> {
        let is_event = matches!(line.entry, Entry::Event { .. });
        let goes_on = is_event && self.turn.is_none_or(|current| current == line.turn);
        let step = if goes_on { None } else { self.last_step() };
        self.turn = Some(line.turn);
        self.is_played = is_event || matches!(line.entry, Entry::Action { .. });
        self.replay.take_if(|replay| replay.step(line).is_err());
        if self.sight.sees(&line.entry) {
            self.notes.extend(self.note(&line.entry));
        }
        // Faults are private, but nobody should take a random move for a model's own.
        if let Entry::Fault { seat, code, .. } = &line.entry
            && code == OUTAGE
        {
            self.notes.push(Note { kind: "outage", player: Some(*seat), ..Note::default() });
        }
        step
    }

    /// The last step of a log that ends with a whole move. Talk before a move waits for that move.
    pub fn last_step(&mut self) -> Option<Step> {
        std::mem::take(&mut self.is_played).then(|| {
            let patch = self.update_picture();
            let table = self.replay.as_ref().map(|replay| &replay.table);
            let turn = self.turn.or(table.map(|table| table.turn())).unwrap_or(0);
            Step { turn, notes: std::mem::take(&mut self.notes), patch }
        })
    }

    fn update_picture(&mut self) -> Patch {
        let mut patch = Patch::default();
        let is_updated = self.replay.as_ref().is_some_and(|Replay { table, .. }| {
            let picture =
                self.picture.get_or_insert_with(|| Picture::new(table, self.sight, &mut patch));
            picture.update(table, &mut patch).is_ok()
        });
        if let Some(picture) = self.picture.take_if(|_| !is_updated) {
            picture.erase(&mut patch);
        }
        patch
    }

    fn note(&self, entry: &Entry) -> Option<Note> {
        let author = entry.author();
        let note = |kind, text| Note {
            kind,
            player: author,
            only: author.map(Only::One),
            text,
            ..Note::default()
        };
        Some(match entry {
            Entry::Event { player, audience, event } => Note {
                player: *player,
                only: Only::of(*audience),
                event: Some(event.kind.clone()),
                data: event.data.clone(),
                ..note("event", self.narrator.tell_entry(entry)?)
            },
            Entry::Talk { text, audience, .. } => {
                Note { only: Only::of(*audience), ..note("talk", text.clone()) }
            }
            Entry::Thought { text, .. } => note("thought", text.clone()),
            Entry::Fault { message, .. } => note("fault", message.clone()),
            Entry::Call { call, .. } => {
                Note { tokens: Some(Spend::from(&**call).tokens()), ..note("call", String::new()) }
            }
            Entry::Action { .. } | Entry::Answer { .. } => return None,
        })
    }
}
