//! What is kept of a finished match. These types are the stored format.

use std::io::{self, BufReader, Read};

use arena_core::{Analysis, Outcome};
use serde::{Deserialize, Serialize};

use crate::{Log, MatchHeader};

/// The version of the record format that this build writes, and the newest that it reads.
pub(crate) const FORMAT: u32 = 2;

/// A whole match. It can be shown and counted without its game's rules.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub summary: Summary,
    /// Moves, events, talk, thoughts and faults, in order.
    pub log: Log,
    /// What each seat wrote to stderr.
    pub stderr: Vec<String>,
}

/// What is kept of every match, even where the rest is not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    #[serde(flatten)]
    pub header: MatchHeader,
    pub result: Outcome,
    /// A hash of the moves of a match that was stored without them, or whose game has no chance. Playing
    /// it again must give the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moves_digest: Option<String>,
    /// A hash of the moves that were played at random to open it, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_digest: Option<String>,
    /// Its luck and breakdowns, if it was played for a tournament or a ladder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is not a match record")]
    Malformed(#[from] serde_json::Error),
    #[error("it is a record of format {0}, and this arena reads up to {FORMAT}; use a newer one")]
    TooNew(u32),
    #[error("it has {seats} seats but results for {results}")]
    Inconsistent { seats: usize, results: usize },
}

impl Summary {
    /// Checks what was read from a file or the store.
    pub fn check(&self) -> Result<(), RecordError> {
        let seats = self.header.seats.len();
        let results = self.result.standings.len();
        match self.format {
            format if format > FORMAT => Err(RecordError::TooNew(format)),
            _ if seats != results => Err(RecordError::Inconsistent { seats, results }),
            _ => Ok(()),
        }
    }
}

impl Record {
    /// A record in which nobody wrote to stderr.
    pub fn new(summary: Summary, log: Log) -> Self {
        Self { stderr: vec![String::new(); summary.header.seats.len()], summary, log }
    }

    /// Reads the JSON that `open` gives, without holding all of it. If it is no record, it is opened
    /// again to learn whether that is because it is of a newer format.
    pub fn read<'a>(
        open: &dyn Fn() -> io::Result<Box<dyn Read + 'a>>,
    ) -> Result<Self, RecordError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let mut record: Self = match serde_json::from_reader(BufReader::new(open()?)) {
            Ok(record) => record,
            Err(error) if error.is_io() => return Err(io::Error::from(error).into()),
            Err(error) => {
                return Err(match serde_json::from_reader(BufReader::new(open()?)) {
                    Ok(Version { format }) if format > FORMAT => RecordError::TooNew(format),
                    _ => error.into(),
                });
            }
        };
        record.summary.check()?;
        record.log.started_at = record.summary.header.started_at;
        Ok(record)
    }
}
