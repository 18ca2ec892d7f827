//! The lines of a match's log.

use arena_core::{Audience, Remark};
use arena_protocol::{Seat, Tagged, Usage};
use serde::{Deserialize, Serialize};

const MAX_TALK_CHARS: usize = 280;
const MAX_THOUGHT_CHARS: usize = 2000;

/// One thing that happened in a match. This is part of the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Entry {
    /// A move that was played. The seed and these recreate the match.
    Action { seat: Seat, action: Tagged },
    /// An event of the game.
    Event {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        player: Option<Seat>,
        audience: Audience,
        event: Tagged,
    },
    /// Table talk.
    Talk {
        seat: Seat,
        #[serde(default, skip_serializing_if = "is_everyone")]
        audience: Audience,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    /// A seat's reasoning, which no seat is sent.
    Thought {
        seat: Seat,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    /// A seat failed to move, so the action that follows was played for it.
    Fault { seat: Seat, code: String, message: String },
    /// A seat called a language model.
    Call { seat: Seat, call: Box<Call> },
    /// An outside agent's decision is over. Its fault, if any, and the action follow.
    Answer {
        seat: Seat,
        /// The agent's own time from the first request, retries included.
        micros: u64,
        /// What is left in its time bank, if it has one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        bank_micros: Option<u64>,
        /// The replies that were refused, each with the reason.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        refused: Vec<String>,
        /// The end of what it wrote to stderr since its last decision.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        stderr: String,
    },
}

fn is_everyone(audience: &Audience) -> bool {
    *audience == Audience::Everyone
}

/// One call to a language model. Of an agent that runs its own, only the usage is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
    /// The part of the prompt that never changes, with the seat's first call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<String>,
}

impl Call {
    /// The call that an agent says it has made itself.
    pub fn reported(usage: Usage) -> Self {
        Self { usd: usage.usd, usage, ..Self::default() }
    }
}

impl Entry {
    /// The seat that made the entry, or `None` for an event of the game.
    pub fn author(&self) -> Option<Seat> {
        match *self {
            Self::Event { .. } => None,
            Self::Action { seat, .. }
            | Self::Talk { seat, .. }
            | Self::Thought { seat, .. }
            | Self::Fault { seat, .. }
            | Self::Call { seat, .. }
            | Self::Answer { seat, .. } => Some(seat),
        }
    }

    /// The thought and the talk of `remark`, each as one line of bounded length. Talk without
    /// `listeners` is dropped.
    pub fn from_remark(
        seat: Seat,
        remark: Remark,
        listeners: Option<Audience>,
    ) -> impl Iterator<Item = Self> {
        let thought = remark.thought.and_then(|text| one_line(&text, MAX_THOUGHT_CHARS));
        let talk = remark.say.and_then(|text| one_line(&text, MAX_TALK_CHARS));
        let thought = thought.map(|text| Self::Thought { seat, text, label: remark.thought_kind });
        thought.into_iter().chain(talk.zip(listeners).map(|(text, audience)| Self::Talk {
            seat,
            audience,
            text,
            label: remark.say_kind,
        }))
    }
}

/// Talk that cannot start a line of its own cannot pose as the dealer.
fn one_line(text: &str, max_chars: usize) -> Option<String> {
    let is_blank = |c: char| c.is_control() || c.is_whitespace();
    let kept = text.trim_matches(is_blank).chars().take(max_chars);
    let line: String = kept.map(|c| if is_blank(c) { ' ' } else { c }).collect();
    (!line.is_empty()).then_some(line)
}
