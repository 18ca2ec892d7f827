//! What a model is reminded of. Each part has its own bound, so that none crowds out another.

use std::collections::{BTreeMap, VecDeque};

use arena_core::{Seat, Settings};
use arena_engine::GameType;
use arena_protocol::Event;
use arena_referee::{Narrator, to_json};
use itertools::Itertools;
use serde_json::Value;

const TALK_LINES: usize = 3;
const EARLIER_LINES: usize = 5;
const LINE_CHARS: usize = 400;
pub(super) const NOTES_CHARS: usize = 400;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Play,
    /// Play that the game wants to be recalled for longer.
    Memorable,
    Talk,
}

pub(super) struct Memory {
    game: Option<GameType>,
    narrator: Narrator,
    history: usize,
    /// The latest play and talk, in their order.
    recent: VecDeque<(Kind, String)>,
    /// The latest memorable events that are no longer recent.
    earlier: VecDeque<String>,
    /// How often each player has done each of the things that the game counts as habits.
    habits: BTreeMap<Seat, BTreeMap<String, u32>>,
    notes: String,
}

impl Memory {
    pub(super) fn new(game: Option<GameType>, narrator: Narrator, history: usize) -> Self {
        Self {
            game,
            narrator,
            history,
            recent: VecDeque::new(),
            earlier: VecDeque::new(),
            habits: BTreeMap::new(),
            notes: String::new(),
        }
    }

    pub(super) fn hear(&mut self, events: &[Event]) {
        for event in events {
            self.count_habit(event);
            let line = self.narrator.tell_event(event);
            self.recent.push_back(match self.kind_of(event) {
                // Talk is short already, and cutting it would lose its closing quote.
                Kind::Talk => (Kind::Talk, line),
                kind => (kind, format!("{line:.LINE_CHARS$}")),
            });
        }
        self.forget_oldest();
    }

    /// Empty notes leave the earlier ones in place.
    pub(super) fn keep_notes(&mut self, notes: &str) {
        if !notes.trim().is_empty() {
            self.notes = format!("{:.NOTES_CHARS$}", notes.trim());
        }
    }

    /// Forgets all that agents wrote, since that is what a provider's filter would object to.
    pub(super) fn forget_words(&mut self) {
        self.recent.retain(|(kind, _)| *kind != Kind::Talk);
        self.notes.clear();
    }

    /// Each part that has anything in it, followed by a blank line.
    pub(super) fn in_words(&self) -> String {
        let habits = self.habits.iter().map(|(seat, counts)| {
            let counts = counts.iter().map(|(habit, count)| format!("{habit} {count}")).join(", ");
            format!("{seat}: {counts}")
        });
        let notes = if self.notes.is_empty() { String::new() } else { to_json(&self.notes) };
        let parts = [
            ("Your notes", notes),
            ("Counts so far", habits.format("\n").to_string()),
            ("Earlier", self.earlier.iter().join("\n")),
            ("Recently", self.recent.iter().map(|(_, line)| line).join("\n")),
        ];
        let parts = parts.into_iter().filter(|(_, text)| !text.is_empty());
        parts.map(|(heading, text)| format!("{heading}:\n{text}\n\n")).collect()
    }

    fn kind_of(&self, event: &Event) -> Kind {
        let mut patterns = self.game.iter().flat_map(|game| &game.manifest().memorable);
        let fits = |(kind, fields): &(String, Settings)| {
            *kind == event.kind && fields.iter().all(|(key, value)| data_of(event)[key] == *value)
        };
        match &*event.kind {
            "chat" => Kind::Talk,
            _ if patterns.any(fits) => Kind::Memorable,
            _ => Kind::Play,
        }
    }

    fn count_habit(&mut self, event: &Event) {
        let is_habit = self.game.iter().any(|game| game.manifest().habits.contains(&event.kind));
        let Some(player) = event.player.filter(|_| is_habit) else { return };
        let habit = data_of(event)["action"].as_str().unwrap_or(&event.kind).to_owned();
        *self.habits.entry(player).or_default().entry(habit).or_default() += 1;
    }

    fn forget_oldest(&mut self) {
        let talk = self.recent.iter().filter(|(kind, _)| *kind == Kind::Talk).count();
        let mut spare_talk = talk.saturating_sub(TALK_LINES);
        let mut spare_play = (self.recent.len() - talk).saturating_sub(self.history);
        self.recent.retain(|(kind, line)| {
            // Talk that came before forgotten play goes with it.
            let is_kept = spare_play == 0 && (*kind != Kind::Talk || spare_talk == 0);
            let spare = if *kind == Kind::Talk { &mut spare_talk } else { &mut spare_play };
            *spare = spare.saturating_sub(1);
            if !is_kept && *kind == Kind::Memorable {
                self.earlier.push_back(line.clone());
            }
            is_kept
        });
        self.earlier.drain(..self.earlier.len().saturating_sub(EARLIER_LINES));
    }
}

fn data_of(event: &Event) -> Value {
    event.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or_default()
}
