//! Follows a game of monop-irc from what is said in its channel. It does no I/O.
//!
//! A line of the program is parsed (`wording`), settles the question before it (`questions`), and
//! takes effect (`play`, `dealings`). Whatever it states outright is held against what was worked
//! out (`corrections`).

mod cards;
mod corrections;
mod dealings;
mod fields;
mod knowledge;
mod line;
mod play;
mod questions;
mod table;
#[cfg(test)]
mod tests;
mod wording;

use itertools::Itertools;

use crate::channel::Message;
use crate::game_state::{GameState, MAX_LOG, timestamp};
pub(crate) use knowledge::Tracker;
use line::Line;
use questions::Input;

/// No IRC message is longer.
const MAX_TEXT: usize = 512;

impl Tracker {
    /// Carries on from `state`, without knowing what the program was asking.
    pub(crate) fn from_state(state: &GameState) -> Self {
        let log = state.log.iter().rev().take(MAX_LOG).rev().cloned().collect();
        Self { game: state.game(), log, ..Self::default() }
    }

    pub(crate) fn state(&self) -> GameState {
        GameState::new(&self.game, self.log.iter().cloned().collect())
    }

    /// Takes in a message, and returns a warning for each thing that it showed to be wrong.
    pub(crate) fn hear(&mut self, message: &Message, game_nick: &str) -> Vec<String> {
        let words =
            |text: &str| text[..text.floor_char_boundary(MAX_TEXT)].split_whitespace().join(" ");
        let Message { time, nick, text } = message;
        if message.is_from(game_nick) {
            self.time = timestamp(*time);
            self.read(&words(text));
        } else if let Some(input) = text.strip_prefix('.')
            // The bridge passes on no other nick's input.
            && nick.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        {
            self.questions.push(Input { nick: nick.clone(), text: words(input) });
        }
        std::mem::take(&mut self.warnings)
    }

    fn read(&mut self, text: &str) {
        let line = Line::parse(text);
        if text.is_empty() || self.questions.absorbs(&line, text) {
            return;
        }
        if let Some((question, answer)) = self.questions.settle(&line) {
            self.answered(question, answer, &line);
        }
        if !matches!(line, Line::Header { .. } | Line::Purse { .. } | Line::Rows(_)) {
            self.end_listing();
        }
        if line.is_news() {
            self.note(text.to_owned());
        }
        self.apply(line, text);
    }
}
