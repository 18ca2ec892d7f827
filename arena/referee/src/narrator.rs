//! The one place where a match is put into words: for the terminal, the pages, spectators and models.

use arena_core::{Names, Seat};
use arena_engine::{Entry, GameType, Registry};
use arena_protocol::{Event, Tagged};
use serde::Deserialize;

use crate::to_json;

/// Talk from another server may be longer than ours can be.
const MAX_TALK_CHARS: usize = 280;

pub struct Narrator {
    /// The events of a game that this binary lacks are told as their JSON.
    game: Option<GameType>,
    names: Names,
}

impl Narrator {
    pub fn new(registry: &Registry, game: &str, names: Names) -> Self {
        Self { game: registry.get(game).ok().cloned(), names }
    }

    /// Tells an event, talk, a thought or a fault. Other entries have no words.
    pub fn tell_entry(&self, entry: &Entry) -> Option<String> {
        Some(match entry {
            Entry::Event { player, event, .. } => self.game_event(event, *player),
            Entry::Talk { seat, text, .. } => self.quote(Some(*seat), "says", text),
            Entry::Thought { seat, text, .. } => self.quote(Some(*seat), "thinks", text),
            Entry::Fault { seat, code, message } => {
                format!("fault by {} ({code}): {message}", &self.names[*seat])
            }
            Entry::Action { .. } | Entry::Call { .. } | Entry::Answer { .. } => return None,
        })
    }

    /// Tells an event as agents and spectators are sent it.
    pub fn tell_event(&self, Event { kind, player, data, .. }: &Event) -> String {
        #[derive(Default, Deserialize)]
        struct Words {
            message: String,
        }
        let words =
            || data.as_ref().and_then(|data| data.parse::<Words>().ok()).unwrap_or_default();
        match &**kind {
            "chat" => self.quote(*player, "says", &format!("{:.MAX_TALK_CHARS$}", words().message)),
            "thought" => self.quote(*player, "thinks", &words().message),
            _ => self.game_event(&Tagged { kind: kind.clone(), data: data.clone() }, *player),
        }
    }

    fn game_event(&self, event: &Tagged, player: Option<Seat>) -> String {
        let words = self.game.as_ref().and_then(|game| game.narrate(event, player, &self.names));
        words
            .or_else(|| self.own_words(event, player))
            .unwrap_or_else(|| format!("{} {event}", self.name(player)))
    }

    /// An event may carry its words, and is then told even without its game.
    fn own_words(&self, event: &Tagged, player: Option<Seat>) -> Option<String> {
        #[derive(Deserialize)]
        struct Words {
            text: String,
        }
        let Words { text } = event.data.as_ref()?.parse().ok()?;
        // No later line can pass for an event of its own.
        let text = text.trim_end().replace('\n', "\n  | ");
        Some(player.map_or_else(|| text.clone(), |seat| format!("{} {text}", &self.names[seat])))
    }

    /// As a JSON string, an agent's words can neither end their quotes nor start a line.
    fn quote(&self, player: Option<Seat>, verb: &str, text: &str) -> String {
        format!("{} {verb} {}", self.name(player), to_json(text))
    }

    fn name(&self, player: Option<Seat>) -> &str {
        player.map_or("-", |seat| &self.names[seat])
    }
}
