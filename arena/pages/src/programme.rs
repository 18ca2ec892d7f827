//! What a page is told of a match before its steps.

use std::collections::BTreeMap;

use arena_core::{Outcome, Registry, SeatSet, Settings, Viewer};
use arena_protocol::Json;
use arena_runtime::play::Sight;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::Premise;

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
    pub fn new(registry: &Registry, premise: &Premise<'_>, sight: Sight) -> Self {
        let (game, seats) = (registry.get(premise.game).ok(), SeatSet::all(premise.seats).iter());
        Self {
            match_id: premise.match_id,
            game: premise.game.into(),
            title: premise.set_up(registry).map_or(premise.game.into(), |setup| setup.rules().name),
            started_at: premise.started_at.clone(),
            config: premise.config.clone(),
            names: seats.map(|seat| premise.names[seat].to_owned()).collect(),
            sight: match sight {
                Sight::All => "all".into(),
                Sight::Of(Viewer::Spectator) => "spectator".into(),
                Sight::Of(Viewer::Seat(seat)) => seat.to_string(),
            },
            seed: (sight == Sight::All).then(|| premise.seed.to_string()),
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
