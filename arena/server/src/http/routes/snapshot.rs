//! A match as a spectator knows it now, for a game's own routes.

use arena_core::Names;
use arena_protocol::{Event, Json};

use super::matches::spectators_header;
use super::spectating::spectate;
use crate::{ApiError, MatchReader};

/// This many lines of a log hold an event, among the actions and thoughts between two.
const LINES_PER_EVENT: usize = 8;

pub struct Snapshot {
    pub game: String,
    /// Those of a live ranked match are anonymous.
    pub names: Names,
    pub state: Json,
    /// The latest, each with its words, oldest first. Their `seq` counts from no fixed point.
    pub events: Vec<(Event, String)>,
}

/// Reads only the end of the log, so it suits a route that is polled.
pub async fn snapshot(
    reader: &MatchReader,
    id: &str,
    max_events: usize,
) -> Result<Snapshot, ApiError> {
    let row = reader.find(id).await?;
    let (narrator, cursor) = spectate(&reader.registry, &row);
    let (frame, _) = reader.frames(row.header.match_id).await?;
    let reading = move || {
        let first = frame.log.end().saturating_sub(max_events * LINES_PER_EVENT);
        let news: Vec<_> = cursor.at_line(first).news(&frame.log).collect();
        let older = news.len().saturating_sub(max_events);
        let with_words = |(_, event)| {
            let words = narrator.tell_event(&event);
            (event, words)
        };
        let events = news.into_iter().skip(older).map(with_words).collect();
        let header = spectators_header(&row);
        Snapshot { names: header.names(), game: header.game, state: frame.state.clone(), events }
    };
    reader.spawn_blocking(reading).await
}
