//! A match as a spectator knows it now, for a game's own routes.

use arena_core::Names;
use arena_protocol::{Event, Json};

use super::matches;
use super::spectating::{Happening, Narrator};
use crate::Arena;
use crate::reading::{aside, frames};
use crate::web::ApiError;

/// Enough lines of a log to hold an event, among the actions and thoughts between two.
const LINES_PER_EVENT: usize = 8;

pub struct Glimpse {
    pub game: String,
    /// Those of a live ranked match are anonymous.
    pub names: Names,
    pub state: Json,
    /// The latest, each with its words, oldest first. Their `seq` counts from no fixed point.
    pub events: Vec<(Event, String)>,
}

/// Reads only the end of the log, so it suits a route that is polled.
pub async fn glimpse(arena: &Arena, id: &str, max_events: usize) -> Result<Glimpse, ApiError> {
    let known = matches::find(arena, id).await?;
    let (narrator, (frame, _)) = (Narrator::new(arena, &known), frames(arena, known.id()).await?);
    let (game, names) = (known.game().to_owned(), matches::names(&known));
    aside(arena, move || {
        let first = frame.log.end().saturating_sub(max_events * LINES_PER_EVENT);
        let news: Vec<_> = frame.log.news(&mut narrator.cursor().at_line(first)).collect();
        let older = news.len().saturating_sub(max_events);
        let told = news.into_iter().skip(older).map(|news| narrator.tell(news));
        let events = told.map(|Happening { event, text, .. }| (event, text)).collect();
        Glimpse { game, names, state: frame.state.clone(), events }
    })
    .await
}
