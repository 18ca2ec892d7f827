//! What a page is told of a match before its steps.

use std::collections::BTreeMap;

use arena_core::{Outcome, Registry, SeatSet, Settings, Viewer};
use arena_protocol::Json;
use arena_runtime::play::Sight;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::Deal;

/// A match, as far as one viewer may know it.
#[derive(Serialize, JsonSchema)]
pub struct Programme {
    match_id: Uuid,
    game: String,
    title: String,
    started_at: String,
    config: Settings,
    /// In seat order.
    names: Vec<String>,
    /// Whose secrets the steps hold: `all`, `spectator` for nobody's, or a player id.
    pub sight: String,
    /// Null unless the sight is `all`.
    seed: Option<String>,
    has_drawing: bool,
    /// The sections of the summary, each with its types of event.
    highlights: BTreeMap<&'static str, &'static [&'static str]>,
    /// As in a record. Null while the match is live.
    result: Option<Json>,
}

impl Programme {
    pub fn new(registry: &Registry, deal: &Deal<'_>, sight: Sight) -> Self {
        let (game, seats) = (registry.get(deal.game).ok(), SeatSet::all(deal.seats).iter());
        Self {
            match_id: deal.match_id,
            game: deal.game.into(),
            title: deal.set_up(registry).map_or(deal.game.into(), |setup| setup.rules().name),
            started_at: deal.started_at.clone(),
            config: deal.config.clone(),
            names: seats.map(|seat| deal.names[seat].to_owned()).collect(),
            sight: match sight {
                Sight::All => "all".into(),
                Sight::Of(Viewer::Spectator) => "spectator".into(),
                Sight::Of(Viewer::Seat(seat)) => seat.to_string(),
            },
            seed: (sight == Sight::All).then(|| deal.seed.to_string()),
            has_drawing: game.is_some_and(|game| !game.drawing().is_empty()),
            highlights: game.iter().flat_map(|game| game.highlights()).copied().collect(),
            result: None,
        }
    }

    #[must_use]
    pub fn ended(self, outcome: &Outcome) -> Self {
        Self { result: Some(Json::of(outcome)), ..self }
    }
}
