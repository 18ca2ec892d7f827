//! The specification's data models, from the spectator's view.

use std::collections::BTreeMap;

use arena_core::Seat;
use arena_monopoly::{Cash, Roll};
use arena_server::{ApiError, Frame};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::cast::Role;
use super::error;
use super::game::{BUILT_IN, Backend, Game};
use super::status::Status;

/// The parts of the game's state schema that are needed.
#[derive(Deserialize)]
struct View {
    turn_number: u32,
    current_player_id: Seat,
    turn_phase: String,
    consecutive_doubles: u8,
    last_roll: Option<Roll>,
    pending: Option<serde_json::Value>,
    players: Vec<ViewPlayer>,
    bank: BankState,
    board: Vec<ViewSpace>,
}

#[derive(Deserialize)]
struct ViewPlayer {
    cash: Cash,
    position: usize,
    net_worth: Cash,
    owned_space_ids: Vec<usize>,
    mortgaged_space_ids: Vec<usize>,
    in_jail: bool,
    jail_turns: u8,
    jail_cards: u8,
    bankrupt: bool,
}

#[derive(Deserialize)]
struct ViewSpace {
    space_id: usize,
    name: String,
    space_type: String,
    tax_amount: Option<Cash>,
    price: Option<Cash>,
    owner: Option<Seat>,
    #[serde(default)]
    mortgaged: bool,
    color_group: Option<String>,
    #[serde(default)]
    houses: u8,
    house_cost: Option<Cash>,
    rent_schedule: Option<[Cash; 6]>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MonopolyState")]
pub(super) struct GameState {
    game_id: Uuid,
    status: Status,
    /// From 0. Doubles stay in one turn.
    pub(super) turn_number: u32,
    current_player_id: usize,
    /// The same, under the name that the real frontend polls for.
    current_player_index: usize,
    /// `PRE_ROLL`, `ROLL`, `LANDED`, `POST_ROLL` or `END_TURN`.
    turn_phase: String,
    speed: f64,
    players: Vec<PlayerState>,
    pub(super) board: Vec<BoardSpaceState>,
    bank: BankState,
    last_roll: Option<Roll>,
    created_at: String,
}

#[derive(Serialize, JsonSchema)]
struct PlayerState {
    id: usize,
    /// Here, `model` is `built-in` where a bot plays.
    #[serde(flatten)]
    role: Role,
    position: usize,
    cash: Cash,
    properties: Vec<usize>,
    /// By position; 5 is a hotel.
    houses: BTreeMap<usize, u8>,
    mortgaged: Vec<usize>,
    in_jail: bool,
    jail_turns: u8,
    get_out_of_jail_cards: u8,
    is_bankrupt: bool,
    /// Cash, deeds at their price (half if mortgaged), and buildings at cost.
    net_worth: Cash,
    consecutive_doubles: u8,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct BoardSpaceState {
    position: usize,
    name: String,
    /// Such as `PROPERTY` or `GO_TO_JAIL`.
    #[serde(rename = "type")]
    kind: String,
    owner_id: Option<usize>,
    houses: u8,
    is_mortgaged: bool,
    /// Such as `LIGHT_BLUE`.
    color_group: Option<String>,
    price: Option<Cash>,
    rent_schedule: Option<[Cash; 6]>,
    house_cost: Option<Cash>,
    mortgage_value: Option<Cash>,
    tax_amount: Option<Cash>,
}

impl BoardSpaceState {
    pub(super) fn unowned(self) -> Self {
        Self { owner_id: None, houses: 0, is_mortgaged: false, ..self }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct BankState {
    houses_available: u8,
    hotels_available: u8,
}

/// A seat as a game starts.
#[derive(Serialize, JsonSchema)]
pub(super) struct StartingPlayer {
    id: usize,
    #[serde(flatten)]
    role: Role,
    backend: Backend,
    cash: i64,
    position: usize,
}

impl Game {
    pub(super) fn starting_players(&self) -> Vec<StartingPlayer> {
        let player = |(id, (role, backend))| StartingPlayer {
            id,
            role,
            backend,
            cash: self.starting_cash,
            position: 0,
        };
        self.seats.iter().cloned().enumerate().map(player).collect()
    }

    pub(super) fn state(&self, frame: &Frame) -> Result<GameState, ApiError> {
        let view: View =
            frame.state.parse().map_err(|problem| error::internal("internal_error", problem))?;
        let current = view.current_player_id.index();
        let player = |(id, (player, (role, backend))): (usize, (ViewPlayer, (Role, Backend)))| {
            let built =
                player.owned_space_ids.iter().map(|&space| (space, view.board[space].houses));
            PlayerState {
                id,
                role: if backend == Backend::Llm {
                    role
                } else {
                    Role { model: BUILT_IN.into(), ..role }
                },
                position: player.position,
                cash: player.cash,
                houses: built.filter(|&(_, houses)| houses > 0).collect(),
                properties: player.owned_space_ids,
                mortgaged: player.mortgaged_space_ids,
                in_jail: player.in_jail,
                jail_turns: player.jail_turns,
                get_out_of_jail_cards: player.jail_cards,
                is_bankrupt: player.bankrupt,
                net_worth: player.net_worth,
                consecutive_doubles: if id == current { view.consecutive_doubles } else { 0 },
            }
        };
        Ok(GameState {
            game_id: self.id,
            status: if view.pending.is_none() { Status::Finished } else { self.status },
            turn_number: view.turn_number,
            current_player_id: current,
            current_player_index: current,
            turn_phase: view.turn_phase,
            speed: self.speed,
            players: view
                .players
                .into_iter()
                .zip(self.seats.iter().cloned())
                .enumerate()
                .map(player)
                .collect(),
            board: view.board.into_iter().map(Into::into).collect(),
            bank: view.bank,
            last_roll: view.last_roll,
            created_at: self.created_at.clone(),
        })
    }
}

impl From<ViewSpace> for BoardSpaceState {
    fn from(space: ViewSpace) -> Self {
        Self {
            position: space.space_id,
            name: space.name,
            kind: space.space_type.to_uppercase(),
            owner_id: space.owner.map(Seat::index),
            houses: space.houses,
            is_mortgaged: space.mortgaged,
            color_group: space.color_group.map(|group| group.to_uppercase()),
            price: space.price,
            rent_schedule: space.rent_schedule,
            house_cost: space.house_cost,
            mortgage_value: space.price.map(|price| price / 2),
            tax_amount: space.tax_amount,
        }
    }
}
