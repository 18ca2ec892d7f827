//! A match as steps: what each move showed to one viewer, and what it changed.

use arena_core::{
    Audience, Entry, GameType, Names, Registry, Seat, SeatSet, Seed, Settings, Setup, Table,
};
use arena_protocol::Json;
use arena_runtime::llm::Spend;
use arena_runtime::play::Sight;
use arena_runtime::record::{Line, Summary};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use uuid::Uuid;

use crate::picture::Picture;

/// What is settled when a match starts.
pub struct Premise<'a> {
    pub match_id: Uuid,
    pub started_at: String,
    pub game: &'a str,
    pub revision: u32,
    pub config: &'a Settings,
    pub seed: Seed,
    pub seats: usize,
    pub names: Names,
}

impl<'a> Premise<'a> {
    pub(crate) fn of(summary: &'a Summary) -> Self {
        let Summary { match_id, revision, seed, .. } = *summary;
        let (game, config, started_at) =
            (&*summary.game, &summary.config, summary.started_at.clone());
        let (seats, names) = (summary.seats.len(), summary.names());
        Self { match_id, started_at, game, revision, config, seed, seats, names }
    }

    /// `None` if its rules are not this build's.
    pub(crate) fn set_up(&self, registry: &Registry) -> Option<Setup> {
        registry.set_up_again(self.game, self.revision, self.config, self.seats).ok()
    }
}

/// One move, or the part of one that belongs to one turn. Every viewer gets the same number of steps.
#[derive(Serialize, JsonSchema)]
pub struct Step {
    turn: u32,
    notes: Vec<Note>,
    /// A JSON Patch of the picture so far, which starts as `{}`. The picture has the spectator's
    /// `state`, `to_act`, and by player id `wealth`, `status` and `secrets`: the fields in which that
    /// seat's state differs. It stays empty if the match was played under other rules.
    #[schemars(with = "Vec<Value>")]
    patch: json_patch::Patch,
}

/// A line of the log.
#[derive(Default, Serialize, JsonSchema)]
struct Note {
    /// `event`, `talk`, `thought`, `fault` or `call`.
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Seat>,
    /// The one seat that knew it during the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    only: Option<Seat>,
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
    game: Option<GameType>,
    table: Option<Box<dyn Table>>,
    seats: SeatSet,
    names: Names,
    sight: Sight,
    picture: Option<Picture>,
    /// The turn and the notes of the step that is being gathered.
    turn: Option<u32>,
    notes: Vec<Note>,
    /// Whether that step has its move, or needs none.
    is_played: bool,
}

impl Timeline {
    pub fn new(registry: &Registry, premise: &Premise<'_>, sight: Sight) -> Self {
        let start = |setup: Setup| setup.start(&premise.seed, &vec![None; premise.seats], false);
        Self {
            game: registry.get(premise.game).ok().cloned(),
            table: premise.set_up(registry).map(start),
            seats: SeatSet::all(premise.seats),
            names: premise.names.clone(),
            sight,
            picture: None,
            turn: None,
            notes: Vec::new(),
            is_played: true,
        }
    }

    /// Takes the next line, and returns the step that it comes after, if it begins another.
    pub fn read(&mut self, Line { turn, entry, .. }: &Line) -> Option<Step> {
        let is_event = matches!(entry, Entry::Event { .. });
        let goes_on = is_event && self.turn.is_none_or(|current| current == *turn);
        let step = if goes_on { None } else { self.rest() };
        self.turn = Some(*turn);
        self.is_played = is_event || matches!(entry, Entry::Action { .. });
        if let Entry::Action { seat, action } = entry {
            self.table.take_if(|table| table.apply(*seat, action).is_err());
        }
        let is_seen = |note: &Note| note.only.is_none_or(|seat| self.sight.covers(seat));
        self.notes.extend(self.note(entry).filter(is_seen));
        step
    }

    /// The last step of a log that ends with a whole move. Talk before a move waits for that move.
    pub fn rest(&mut self) -> Option<Step> {
        std::mem::take(&mut self.is_played).then(|| {
            let picture =
                self.table.as_deref().map(|table| Picture::of(table, self.seats, self.sight));
            let patch = Picture::patch(self.picture.as_ref(), picture.as_ref());
            self.picture = picture;
            let turn = self.turn.or(self.table.as_ref().map(|table| table.turn())).unwrap_or(0);
            Step { turn, notes: std::mem::take(&mut self.notes), patch }
        })
    }

    fn note(&self, entry: &Entry) -> Option<Note> {
        let (player, only) = (entry.author(), entry.author());
        let note =
            |kind, text: &str| Note { kind, player, only, text: text.into(), ..Note::default() };
        Some(match entry {
            Entry::Event { player, audience, event } => {
                let told =
                    self.game.as_ref().and_then(|game| game.narrate(event, *player, &self.names));
                Note {
                    player: *player,
                    only: match audience {
                        Audience::Everyone => None,
                        Audience::Only(seat) => Some(*seat),
                        _ => return None,
                    },
                    event: Some(event.kind.clone()),
                    data: event.data.clone(),
                    ..note("event", &told.unwrap_or_else(|| event.to_string()))
                }
            }
            Entry::Talk { text, .. } => Note { only: None, ..note("talk", text) },
            Entry::Thought { text, .. } => note("thought", text),
            Entry::Fault { message, .. } => note("fault", message),
            Entry::Call { call, .. } => {
                Note { tokens: Some(Spend::from(&**call).tokens()), ..note("call", "") }
            }
            Entry::Action { .. } | Entry::Answer { .. } => return None,
        })
    }
}
