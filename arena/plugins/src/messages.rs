//! What Arena asks of a plug-in, and what it answers. The doc comments become the published schemas.

use std::collections::BTreeMap;

use arena_core::{Payoff, Settings, Sides};
use arena_protocol::{Json, Schema, Tagged};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) const PROTOCOL: u32 = 1;

/// One line to the plug-in.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Request<'a> {
    /// The reply must have the same.
    pub(crate) id: u64,
    /// Matches that will not be named again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) forget: Vec<u64>,
    #[serde(flatten)]
    pub(crate) question: &'a Question<'a>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Question<'a> {
    /// It comes first. The result is a `hello`.
    Hello { protocol: u32 },
    /// It is only for a game of a catalogue. The result is a `description`.
    Describe { game: &'a str },
    /// It is only for a game that `configures`. The result is a `configuration`, and an error refuses the settings.
    Configure { game: &'a str, config: &'a Settings, seats: usize },
    /// The result is a `position`. All the match's chance must come from `seed`, which is 64 hexadecimal digits.
    Start { r#match: u64, game: &'a str, config: &'a Settings, seats: usize, seed: &'a str },
    /// The result is a `position`.
    Step { r#match: u64, seat: usize, action: &'a Tagged },
    /// One of the game's `bots` moves, with chance from `seed`. The result is a `position` that has its `action`.
    StepBot { r#match: u64, seat: usize, bot: &'a str, seed: u32 },
    /// The result is the action that this bot would play.
    Advise { r#match: u64, seat: usize, bot: &'a str, seed: u32 },
    /// It is only for a game that `redeals`: all that `seat` cannot know is drawn anew. The result is a `position`.
    Redeal { r#match: u64, seat: usize, seed: &'a str },
    /// It is only for a game that has an `encoding_version`. The result is an `observation`.
    Observe { r#match: u64, seat: usize },
}

/// One line from the plug-in. It has one of `result`, `error` and `refused`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reply<T> {
    pub(crate) id: u64,
    pub(crate) result: Option<T>,
    /// What went wrong. The match is void, and the plug-in goes on.
    pub(crate) error: Option<String>,
    /// Why a move is illegal, in a game with `open_moves`. It is sent to the seat, and the match is unchanged.
    pub(crate) refused: Option<String>,
}

/// The games that a plug-in serves.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hello {
    /// It must change whenever a seed and its moves would give another match.
    pub(crate) version: String,
    #[serde(default)]
    pub(crate) games: Vec<Description>,
    /// The names of games that are described only on request.
    #[serde(default)]
    pub(crate) catalogue: Vec<String>,
}

/// A game's facts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Description {
    /// Small letters, digits and `_`.
    pub(crate) name: String,
    /// Its name for people.
    pub(crate) title: Option<String>,
    pub(crate) summary: String,
    #[serde(default)]
    pub(crate) rules: Vec<String>,
    pub(crate) min_seats: usize,
    pub(crate) max_seats: usize,
    /// By default, the fewest.
    pub(crate) default_seats: Option<usize>,
    /// By their `type`.
    pub(crate) actions: BTreeMap<String, ActionType>,
    /// A JSON Schema for each setting, with its `default`.
    #[serde(default)]
    pub(crate) settings: Settings,
    /// Other defaults for tournaments.
    #[serde(default)]
    pub(crate) tournament_settings: Settings,
    /// A JSON Schema that every view is held to.
    pub(crate) state_schema: Option<Value>,
    /// The bots that the plug-in plays. Arena plays `random`, and also `house` unless that is here.
    #[serde(default)]
    pub(crate) bots: Vec<String>,
    #[serde(default)]
    pub(crate) sides: Sides,
    /// Whether agents may talk. By default they may, unless there are partners.
    pub(crate) talk: Option<bool>,
    /// Whether it is scored by its mean payoff, and not by wins. A game without opponents always is.
    #[serde(default)]
    pub(crate) scored_by_payoff: bool,
    /// The least and the most that a seat can get. Without it, no verdict by payoff comes before 100 blocks.
    pub(crate) payoff_range: Option<(f64, f64)>,
    /// Whether it has no chance.
    #[serde(default)]
    pub(crate) deterministic: bool,
    /// Whether every seat's view is the public one.
    #[serde(default)]
    pub(crate) perfect_information: bool,
    /// Whether it answers `redeal`, which the leak test needs.
    #[serde(default)]
    pub(crate) redeals: bool,
    /// Whether a seat that acts alone may send a move that no offer covers, for the plug-in to judge.
    #[serde(default)]
    pub(crate) open_moves: bool,
    /// Whether it answers `configure`.
    #[serde(default)]
    pub(crate) configures: bool,
    /// The version of its observations and action ids, whose layout `configure` gives.
    pub(crate) encoding_version: Option<u32>,
    /// Whether a view's `text` tells all that has happened, so that a language model needs no events beside it.
    #[serde(default)]
    pub(crate) view_has_history: bool,
    /// The text of each file of its drawing, by name.
    #[serde(default)]
    pub(crate) drawing: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActionType {
    pub(crate) description: String,
    /// A JSON Schema for each field of its `data`. All are required.
    #[serde(default)]
    pub(crate) parameters: Settings,
}

/// What depends on a game's settings and seats.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Configuration {
    pub(crate) rules: Option<Vec<String>>,
    pub(crate) payoff_range: Option<(f64, f64)>,
    /// How many numbers an observation has.
    pub(crate) observation_size: Option<usize>,
    /// How many action ids there are.
    pub(crate) action_ids: Option<usize>,
}

/// A match after its start or a move. Seats are numbered from 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Position {
    /// The seats that must act: several for sealed moves, and none at the end.
    pub(crate) to_act: Vec<Mover>,
    /// What each seat may know. A view's `text`, if it has one, is what language models are shown.
    pub(crate) views: Vec<Json>,
    /// What anyone may know.
    pub(crate) public: Json,
    /// What has just happened.
    #[serde(default)]
    pub(crate) events: Vec<Event>,
    /// The turn, hand or round. By default it is the number of moves so far.
    pub(crate) turn: Option<u32>,
    /// It is there once no seat must act.
    pub(crate) outcome: Option<Ending>,
    /// After `step_bot`, what the bot played.
    pub(crate) action: Option<Tagged>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mover {
    pub(crate) seat: usize,
    /// Its legal moves, of which the first is played if it fails to move. A number may have `min_KEY` and `max_KEY`
    /// beside it, and a `text` may have `max_length`; any value within those is then legal too.
    pub(crate) offers: Vec<Tagged>,
    /// The seats that hear it, in a game with talk. By default everyone does, spectators too.
    pub(crate) listeners: Option<Vec<usize>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Event {
    /// The event in words. The name of its `player` is put before them.
    pub(crate) text: String,
    /// By default, `note`.
    pub(crate) r#type: Option<String>,
    /// More fields, for programs.
    #[serde(default)]
    pub(crate) data: Settings,
    /// Who did it, or to whom it happened.
    pub(crate) player: Option<usize>,
    /// The seats that are told. By default everyone is, spectators too.
    pub(crate) to: Option<Vec<usize>>,
    /// Whether it tells everyone something that was secret or up to chance.
    #[serde(default)]
    pub(crate) reveals: bool,
}

/// Each list has an item for each seat.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ending {
    /// They also rank the seats.
    pub(crate) payoffs: Vec<Payoff>,
    /// Seats with the same number played together. A game of `teams` must say.
    #[serde(default)]
    pub(crate) teams: Vec<u8>,
    #[serde(default)]
    pub(crate) roles: Vec<String>,
    /// Whether a limit on turns ended the match.
    #[serde(default)]
    pub(crate) capped: bool,
}

/// A seat's view as numbers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Observation {
    pub(crate) numbers: Vec<f32>,
    /// The action id of each of its offers.
    pub(crate) ids: Vec<usize>,
}

/// The published schemas, each with its name.
pub fn schemas() -> [(&'static str, Schema); 7] {
    [
        ("request", Schema::sending::<Request<'static>>()),
        ("reply", Schema::accepting::<Reply<Value>>()),
        ("hello", Schema::accepting::<Hello>()),
        ("description", Schema::accepting::<Description>()),
        ("configuration", Schema::accepting::<Configuration>()),
        ("position", Schema::accepting::<Position>()),
        ("observation", Schema::accepting::<Observation>()),
    ]
}
