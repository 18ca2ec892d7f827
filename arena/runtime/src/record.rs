//! What is kept of a match. These types are the stored format.

use arena_core::{Entry, Names, Outcome, Seed, Settings};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::llm::{Model, Spend};

/// The version of the record format that this build writes, and the newest that it reads.
pub(crate) const FORMAT: u32 = 2;

/// A whole match. It can be shown and counted without its game's rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record<Lines = Vec<Line>> {
    #[serde(flatten)]
    pub summary: Summary,
    /// Moves, events, talk, thoughts and faults, in order.
    pub log: Lines,
    /// What each seat wrote to stderr.
    pub stderr: Vec<String>,
}

/// What is kept of every match, even where the rest is not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub match_id: Uuid,
    pub game: String,
    pub revision: u32,
    pub config: Settings,
    pub seed: Seed,
    /// In RFC 3339.
    pub started_at: String,
    pub seats: Vec<Occupant>,
    pub result: Outcome,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Occupant {
    /// The agent's name.
    pub agent: String,
    /// The digest of a program's command and files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Its id, if it is registered with the server that hosted the match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<Uuid>,
    /// The built-in bot that played, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<String>,
    /// The language model that played, if the arena ran one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Box<Model>>,
    pub faults: u32,
    #[serde(default, skip_serializing_if = "Spend::is_nothing")]
    pub spend: Spend,
    #[serde(default, skip_serializing_if = "Thinking::is_nothing")]
    pub thinking: Thinking,
}

impl Occupant {
    /// Takes account of a line that it is the author of.
    pub(crate) fn count(&mut self, entry: &Entry) {
        match entry {
            Entry::Fault { .. } => self.faults += 1,
            Entry::Call { call, .. } => self.spend += (&**call).into(),
            Entry::Answer { micros, .. } => self.thinking.add(*micros),
            _ => {}
        }
    }
}

/// How long an outside agent took over its decisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thinking {
    pub decisions: u64,
    pub micros: u64,
    pub longest_micros: u64,
}

impl Thinking {
    fn add(&mut self, micros: u64) {
        self.merge(Self { decisions: 1, micros, longest_micros: micros });
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.decisions += other.decisions;
        self.micros += other.micros;
        self.longest_micros = self.longest_micros.max(other.longest_micros);
    }

    fn is_nothing(&self) -> bool {
        self.decisions == 0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// Milliseconds since the match started.
    pub ms: u64,
    pub turn: u32,
    #[serde(flatten)]
    pub entry: Entry,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("it is not a match record")]
    Malformed(#[from] serde_json::Error),
    #[error("it is a record of format {0}, and this arena reads up to {FORMAT}; use a newer one")]
    TooNew(u32),
    #[error("it has {seats} seats but results for {results}")]
    Inconsistent { seats: usize, results: usize },
}

impl Record {
    pub fn from_json(text: &str) -> Result<Self, RecordError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Version { format } = serde_json::from_str(text)?;
        if format > FORMAT {
            return Err(RecordError::TooNew(format));
        }
        let record: Self = serde_json::from_str(text)?;
        match (record.summary.seats.len(), record.summary.result.standings.len()) {
            (seats, results) if seats != results => {
                Err(RecordError::Inconsistent { seats, results })
            }
            _ => Ok(record),
        }
    }

    pub fn to_json(&self) -> String {
        crate::json(self)
    }
}

impl Summary {
    pub fn names(&self) -> Names {
        distinct_names(&self.seats.iter().map(|seat| seat.agent.clone()).collect::<Vec<_>>())
    }
}

/// The names of the agents in seat order, with the player id added to any that appears twice.
pub fn distinct_names(agents: &[String]) -> Names {
    let is_shared = |name: &String| agents.iter().filter(|other| *other == name).count() > 1;
    let names = agents.iter().enumerate();
    names
        .map(
            |(seat, name)| if is_shared(name) { format!("{name} (p{seat})") } else { name.clone() },
        )
        .collect()
}
