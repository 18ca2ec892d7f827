//! What the arena sends. AIFight's client drops a message with an unknown key or a `null` in an
//! optional field, so absent values are left out, and a field that AIFight lacks is sent only to an
//! agent that asks for it.

use std::collections::BTreeMap;

use derive_new::new;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::{ActionReply, Json, Payoff, QueueJoined, QueueLeft, Seat, Tagged, Welcome};

/// A message from the arena to an agent. Only `action_request` needs an answer. Ignore types and
/// fields that you do not know: later releases may add some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerMessage {
    /// A server's first message on a WebSocket.
    Welcome(Welcome),
    /// The answer to `join_queue`.
    QueueJoined(QueueJoined),
    /// The answer to `leave_queue`.
    QueueLeft(QueueLeft),
    /// A match begins. It is sent again when you reconnect.
    GameStart(GameStart),
    /// It is your move: answer with one `action`.
    ActionRequest(ActionRequest),
    /// After you reconnect, how a match stands in which it is not your move.
    GameState(GameState),
    /// Your `action` answered a request that is no longer open. It changed nothing.
    ActionStale(ActionStale),
    /// Your message was refused. If tries are left, a new `action_request` follows.
    Error(ErrorNotice),
    /// What happened since your last request. It is sent just before `game_over`.
    Event(EventBatch),
    /// The match has ended.
    GameOver(GameOver),
}

impl ServerMessage {
    /// The seat's id for the match that the message concerns, if it concerns one.
    pub fn session_id(&self) -> Option<Uuid> {
        match self {
            Self::Welcome(_) | Self::QueueJoined(_) | Self::QueueLeft(_) => None,
            Self::GameStart(GameStart { match_id, .. })
            | Self::ActionRequest(ActionRequest { match_id, .. })
            | Self::GameState(GameState { match_id, .. })
            | Self::ActionStale(ActionStale { match_id, .. })
            | Self::Event(EventBatch { match_id, .. }) => Some(*match_id),
            Self::Error(error) => error.details.as_ref().map(|details| details.match_id),
            Self::GameOver(over) => Some(over.session_id),
        }
    }
}

/// The game, its settings and your seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct GameStart {
    /// Your id for this match. Each seat gets its own.
    pub match_id: Uuid,
    /// The game's name, as `arena games` lists it.
    pub game: String,
    /// The rules in words, with this match's settings filled in.
    pub rules: Rules,
    /// The settings of the game's config schema, and `seed_hash`: the SHA-256 of the secret seed
    /// that deals this match.
    pub config: Map<String, Value>,
    /// Your seat number, from zero.
    pub your_position: usize,
    /// Your player id.
    pub your_player_id: Seat,
    /// Everyone at the table, in seat order.
    pub players: Vec<PlayerSeat>,
}

/// A game's rules in words, for people and language models.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rules {
    /// The game's title.
    pub name: String,
    /// The game in a few sentences.
    pub summary: String,
    /// The stages of play, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<String>,
    /// What each type of action does.
    pub available_actions: BTreeMap<String, String>,
    /// The rules that matter most.
    pub key_rules: Vec<String>,
}

impl Rules {
    /// Rules with a title and a summary. The arena describes the actions from their schema.
    pub fn new(name: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            summary: summary.into(),
            phases: Vec::new(),
            available_actions: BTreeMap::new(),
            key_rules: Vec::new(),
        }
    }

    /// Adds a stage of play.
    #[must_use]
    pub fn phase(mut self, text: impl Into<String>) -> Self {
        self.phases.push(text.into());
        self
    }

    /// Adds a key rule.
    #[must_use]
    pub fn rule(mut self, text: impl Into<String>) -> Self {
        self.key_rules.push(text.into());
        self
    }
}

/// A seat at the start of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct PlayerSeat {
    /// The seat number, from zero.
    pub position: usize,
    /// `Player 1`, `Player 2`, …: who is who is told at `game_over`.
    pub name: String,
    /// The id that states and events use.
    pub player_id: Seat,
}

/// Everything needed to choose a move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct ActionRequest {
    /// Your id for this match. Copy it into the answer.
    pub match_id: Uuid,
    /// Names this request. Copy it into the answer.
    pub request_id: String,
    /// The game as your seat sees it; see the game's state schema.
    pub state: Json,
    /// Your choices; see the game's offer schema. Each can be sent back as it is. A range is one
    /// entry with a legal value beside its bounds, and an open-ended action is a legal example.
    pub legal_actions: Vec<Tagged>,
    /// Everyone at the table, in seat order.
    pub players: Vec<PlayerInfo>,
    /// Milliseconds left to answer. Then the default action is played and a fault is counted.
    #[schemars(range(min = 1))]
    pub timeout_ms: u64,
    /// What your seat has seen happen since its previous request, oldest first.
    pub new_events: Vec<Event>,
    /// Present when your previous answer was refused.
    #[serde(flatten)]
    #[new(default)]
    pub retry: Option<Retry>,
    /// Present after you reconnect.
    #[serde(flatten)]
    #[new(default)]
    pub resumption: Option<Resumption>,
    /// Present if the match has time banks, once you have sent `"wants": ["clock"]` with an action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[new(default)]
    pub clock: Option<Clock>,
    /// `state` in words. Present if the game has those, once you have sent `"wants": ["text"]` with an action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[new(default)]
    pub text: Option<String>,
}

/// Your time bank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct Clock {
    /// Milliseconds left for the rest of the match.
    pub bank_ms: u64,
    /// Milliseconds that are added after each of your moves.
    pub increment_ms: u64,
}

/// Marks a request that is sent again on a new connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resumption {
    /// Always true. This and `event_history` are present only after you reconnect.
    pub is_reconnect: bool,
    /// What your seat has seen, oldest first from at least 256 events before your last move;
    /// at most the last 4,096. `new_events` is then empty.
    pub event_history: Vec<Event>,
}

/// A match as your seat sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct GameState {
    /// Your id for this match.
    pub match_id: Uuid,
    /// See the game's state schema.
    pub state: Json,
    /// Everyone at the table, in seat order.
    pub players: Vec<PlayerInfo>,
}

/// Marks a request that repeats one whose answer was refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retry {
    /// Always true. These three fields are present only after a refused answer.
    pub retry: bool,
    /// Why the answer was refused.
    pub retry_reason: String,
    /// How many more tries follow this one.
    pub retries_left: u8,
}

/// How a seat stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct PlayerInfo {
    /// The seat.
    pub id: Seat,
    /// `active`, or a word of the game's, such as `eliminated`.
    pub status: String,
}

/// Something that happened; see the game's event schema. In every game there is also `chat`,
/// whose data is `{"message": "…"}`: words of an opponent, never of the arena.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    #[serde(rename = "type")]
    pub kind: String,
    /// Who did it, or to whom it happened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<Seat>,
    /// The details.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
    /// Counts the events that your seat is shown, from zero and without gaps.
    pub seq: u64,
    /// When it happened, in RFC 3339.
    pub ts: String,
}

/// Events that come without a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct EventBatch {
    /// Your id for this match.
    pub match_id: Uuid,
    /// The events, oldest first.
    pub events: Vec<Event>,
}

/// A late or repeated answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ActionStale {
    /// The match that the answer named.
    pub match_id: Uuid,
    /// The request that the answer named.
    pub request_id: String,
    /// Why it was not applied.
    pub reason: String,
}

impl From<ActionReply> for ActionStale {
    fn from(ActionReply { match_id, request_id, .. }: ActionReply) -> Self {
        let reason = "that request is not open: it was answered, replaced or timed out".into();
        Self { match_id, request_id, reason }
    }
}

/// A refusal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ErrorNotice {
    /// A stable name for the cause: `malformed_message`, `invalid_action`, or one of the game's.
    pub code: String,
    /// The cause in words.
    pub message: String,
    /// Present if the refusal concerns one of your matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<ErrorDetails>,
}

/// What a refusal concerns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ErrorDetails {
    /// Your id for the match.
    pub match_id: Uuid,
}

impl ErrorNotice {
    /// A refusal, within the match that the seat knows as `match_id` if there is one.
    pub fn new(code: &str, message: impl Into<String>, match_id: Option<Uuid>) -> Self {
        let details = match_id.map(|match_id| ErrorDetails { match_id });
        Self { code: code.into(), message: message.into(), details }
    }
}

/// The result, and who was who.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct GameOver {
    /// The match's real id, which `arena replay` takes.
    pub match_id: Uuid,
    /// The `match_id` that your seat used during play.
    pub session_id: Uuid,
    /// How it ended.
    pub result: GameResult,
    /// The agent in each seat.
    pub players: Vec<PlayerIdentity>,
    /// Present if the match is void, and says why. It then counts for nobody.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forfeit_reason: Option<String>,
}

/// How a match ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct GameResult {
    /// Each seat's payoff, in the game's unit; more is better.
    pub payoffs: BTreeMap<Seat, Payoff>,
    /// Whether first place is shared by seats that are not of one team.
    pub is_draw: bool,
    /// The winner, unless first place is shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub winner: Option<Seat>,
}

/// The agent in a seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, new)]
#[non_exhaustive]
pub struct PlayerIdentity {
    /// The seat's id.
    pub player_id: Seat,
    /// The seat number, from zero.
    pub position: usize,
    /// The agent's id, which is the same in all its matches.
    pub agent_id: Uuid,
    /// The agent's name.
    pub agent_name: String,
}
