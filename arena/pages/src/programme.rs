//! What a page is told of a match before its steps.

use std::collections::BTreeMap;

use arena_core::{Outcome, SeatSet, Settings, Sides, Viewer};
use arena_engine::Registry;
use arena_protocol::Json;
use arena_referee::{MatchHeader, Sight, rfc3339};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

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
    has_talk: bool,
    /// `rivals`, `teams` or `cooperative`.
    #[schemars(with = "String")]
    sides: Sides,
    /// The sections of the summary, each with its types of event.
    highlights: BTreeMap<String, Vec<String>>,
    /// As in a record. Null while the match is live.
    result: Option<Json>,
}

impl Programme {
    pub fn new(registry: &Registry, header: &MatchHeader, sight: Sight) -> Self {
        let manifest = registry.get(&header.game).ok().map(|game| game.manifest());
        let names = header.names();
        let seats = SeatSet::all(header.seats.len()).iter();
        Self {
            match_id: header.match_id,
            game: header.game.clone(),
            title: header
                .set_up(registry)
                .map_or(header.game.clone(), |setup| setup.rules().name.clone()),
            started_at: rfc3339(header.started_at),
            config: header.config.clone(),
            names: seats.map(|seat| names[seat].to_owned()).collect(),
            sight: match sight {
                Sight::All => "all".into(),
                Sight::Of(Viewer::Spectator) => "spectator".into(),
                Sight::Of(Viewer::Seat(seat)) => seat.to_string(),
            },
            seed: (sight == Sight::All).then(|| header.seed.to_string()),
            has_drawing: manifest.is_some_and(|manifest| !manifest.drawing.is_empty()),
            has_talk: manifest.is_some_and(|manifest| manifest.abilities.talk),
            sides: manifest.map(|manifest| manifest.sides).unwrap_or_default(),
            highlights: manifest.map(|manifest| manifest.highlights.clone()).unwrap_or_default(),
            result: None,
        }
    }

    #[must_use]
    pub fn ended(self, outcome: &Outcome) -> Self {
        Self { result: Some(Json::of(outcome)), ..self }
    }
}
