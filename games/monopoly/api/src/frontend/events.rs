//! The specification's 27 events.

use std::borrow::Cow;
use std::sync::LazyLock;

use arena_monopoly::{Cash, Ending, JailCause, Release, Roll, Space};
use schemars::{JsonSchema, Schema, schema_for};
use serde::Serialize;
use serde_json::{Number, Value, json};
use uuid::Uuid;

use super::state::{BoardSpaceState, GameState, StartingPlayer};

type Name = Cow<'static, str>;

/// An [`Envelope`] as JSON, to which cash changes and the frontend's extras can be added.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "Envelope")]
pub(super) struct Message(pub(super) Value);

impl Message {
    pub(super) fn new(
        payload: Payload,
        timestamp: String,
        turn_number: u32,
        sequence: i64,
    ) -> Self {
        Self(json!(Envelope { payload, timestamp, turn_number, sequence }))
    }

    pub(super) fn event(&self) -> &str {
        self.0["event"].as_str().unwrap_or_default()
    }
}

/// A message of the Monopoly frontend's WebSocket, or an entry of a game's history.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MonopolyEvent")]
struct Envelope {
    #[serde(flatten)]
    payload: Payload,
    timestamp: String,
    turn_number: u32,
    /// Counts the game's events from 0, without gaps. It is 0 on `game_state_sync` and -1 on `error`,
    /// which are not of the history.
    sequence: i64,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", content = "data", rename_all = "snake_case")]
#[schemars(transform = allow_cash_changes)]
pub(super) enum Payload {
    GameStateSync {
        #[serde(flatten)]
        state: Box<GameState>,
        /// The `sequence` of the next event.
        next_sequence: i64,
    },
    GameStarted {
        game_id: Uuid,
        players: Vec<StartingPlayer>,
        board: Vec<BoardSpaceState>,
        seed: Option<Number>,
    },
    TurnStarted {
        player_id: usize,
        turn_number: u32,
    },
    DiceRolled {
        player_id: usize,
        #[serde(flatten)]
        roll: Roll,
    },
    PlayerMoved {
        player_id: usize,
        new_position: Space,
        #[serde(flatten)]
        how: Movement,
    },
    PassedGo {
        player_id: usize,
        salary: Cash,
    },
    PropertyPurchased {
        player_id: usize,
        position: Space,
        price: Cash,
        name: Name,
    },
    AuctionStarted {
        position: Space,
        name: Name,
        starting_bid: Cash,
    },
    AuctionBid {
        player_id: usize,
        position: Space,
        amount: Cash,
    },
    AuctionWon {
        player_id: usize,
        position: Space,
        bid: Cash,
        name: Name,
    },
    RentPaid {
        player_id: usize,
        amount: Cash,
        to_player: usize,
        position: Space,
        property_name: Name,
    },
    CardDrawn {
        player_id: usize,
        description: String,
        deck: &'static str,
    },
    /// Only in the real frontend's dialect.
    CardEffect {
        player_id: usize,
    },
    TaxPaid {
        player_id: usize,
        amount: Cash,
        space: Name,
    },
    HouseBuilt {
        player_id: usize,
        position: Space,
        houses: u8,
        name: Name,
        cost: Cash,
    },
    HotelBuilt {
        player_id: usize,
        position: Space,
        name: Name,
        cost: Cash,
    },
    BuildingSold {
        player_id: usize,
        position: Space,
        refund: Cash,
        remaining_houses: u8,
    },
    PropertyMortgaged {
        player_id: usize,
        position: Space,
        value: Cash,
        name: Name,
    },
    PropertyUnmortgaged {
        player_id: usize,
        position: Space,
        cost: Cash,
        name: Name,
    },
    TradeProposed {
        proposer_id: usize,
        receiver_id: usize,
        details: TradeDetails,
    },
    TradeAccepted {
        proposer_id: usize,
        receiver_id: usize,
        details: TradeDetails,
    },
    /// A counter-offer is this, and then a proposal the other way.
    TradeRejected {
        proposer_id: usize,
        receiver_id: usize,
        reason: String,
    },
    PlayerJailed {
        player_id: usize,
        reason: JailCause,
    },
    PlayerFreed {
        player_id: usize,
        method: Release,
        #[serde(skip_serializing_if = "Option::is_none")]
        roll: Option<u8>,
    },
    PlayerBankrupt {
        player_id: usize,
        creditor_id: Option<usize>,
        assets_transferred: Estate,
    },
    AgentSpoke {
        player_id: usize,
        message: String,
        context: &'static str,
    },
    AgentThought {
        player_id: usize,
        thought: String,
        category: &'static str,
    },
    GameOver {
        winner_id: usize,
        winner_name: String,
        reason: Ending,
        total_turns: u32,
        duration_seconds: u64,
        final_standings: Vec<FinalStanding>,
    },
    Error {
        error: String,
        code: String,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Movement {
    SpacesMoved(u8),
    DirectMove(bool),
    WentBack(u8),
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TradeDetails {
    pub(super) offered_properties: Vec<Space>,
    pub(super) requested_properties: Vec<Space>,
    pub(super) offered_cash: Cash,
    pub(super) requested_cash: Cash,
    pub(super) offered_jail_cards: u8,
    pub(super) requested_jail_cards: u8,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Estate {
    pub(super) properties: Vec<Space>,
    pub(super) cash: Cash,
    pub(super) jail_cards: u8,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FinalStanding {
    pub(super) rank: u32,
    pub(super) player_id: usize,
    pub(super) name: String,
    pub(super) net_worth: Cash,
    pub(super) properties_owned: usize,
    pub(super) is_bankrupt: bool,
    pub(super) eliminated_on_turn: Option<u32>,
}

fn allow_cash_changes(schema: &mut Schema) {
    let changes = json!({
        "description": "Where cash moved, the signed amount by player id. Each movement is in one event.",
        "type": "object",
        "additionalProperties": {"type": "integer"},
    });
    for variant in schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten() {
        variant["properties"]["data"]["properties"]["cash_changes"] = changes.clone();
    }
}

/// Whether a history can be filtered by `name`.
pub(super) fn is_event_type(name: &str) -> bool {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| schema_for!(Payload));
    let mut variants = SCHEMA.as_value()["oneOf"].as_array().into_iter().flatten();
    name != "error" && variants.any(|variant| variant["properties"]["event"]["const"] == name)
}
