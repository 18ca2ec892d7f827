//! One game: finding it, and steering it.

use std::ops::RangeInclusive;
use std::time::Duration;

use arena_referee::{GateState, MatchHeader, SeatRecord, rfc3339};
use arena_server::http::LocalOrAdmin;
use arena_server::{ApiError, Config, Exhibition, Exhibitions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;
use uuid::Uuid;

use super::cast::Role;
use super::error;
use super::status::Status;

pub(super) const NAME: &str = "monopoly";
pub(super) const SEATS: usize = 4;
const SPEEDS: RangeInclusive<f64> = 0.25..=5.0;
/// The wait before each turn at speed 1.
const PACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Backend {
    /// A built-in bot, since the model's key is missing or the request may not use models.
    Builtin,
    Llm,
}

/// What the start route stores with the match.
#[derive(Serialize, Deserialize)]
pub(super) struct Notes {
    pub(super) roles: Vec<Role>,
    pub(super) seed: Option<Number>,
}

pub(super) struct Game {
    pub(super) id: Uuid,
    pub(super) status: Status,
    pub(super) speed: f64,
    pub(super) created_at: String,
    pub(super) starting_cash: i64,
    /// `None` if it was started elsewhere.
    pub(super) seed: Option<Number>,
    pub(super) seats: Vec<(Role, Backend)>,
    pub(super) seat_records: Vec<SeatRecord>,
}

/// The frontend cannot send a token, so `--frontend` stands for it on these routes.
pub(super) fn check_may_use_models(config: &Config, access: LocalOrAdmin) -> Result<(), ApiError> {
    if config.serves_frontend { Ok(()) } else { access.admin.map(drop) }
}

pub(super) fn pace_at(speed: f64) -> Result<Duration, ApiError> {
    let out_of_range = || {
        ApiError::bad_request(
            "invalid_speed",
            format!("Speed must be from {} to {}", SPEEDS.start(), SPEEDS.end()),
        )
    };
    SPEEDS.contains(&speed).then(|| PACE.div_f64(speed)).ok_or_else(out_of_range)
}

impl Game {
    /// Only an exhibition of Monopoly for four is one: any other match has secrets, or another shape.
    pub(super) async fn find(exhibitions: &Exhibitions, id: &str) -> Result<Self, ApiError> {
        let found = exhibitions.find(id.parse().map_err(|_| error::not_found())?).await?;
        let found = found
            .filter(|found| found.header.game == NAME && found.header.seats.len() == SEATS)
            .ok_or_else(error::not_found)?;
        let Exhibition { header, gate, notes, is_live, void_reason } = found;
        let MatchHeader { match_id: id, config, seats, started_at, .. } = header;
        if let Some(reason) = void_reason {
            return Err(error::internal("internal_error", format!("The game is void: {reason}")));
        }
        let Notes { roles, seed } = serde_json::from_value(notes).unwrap_or_else(|_| {
            let roles = seats.iter().enumerate().map(|(index, seat)| {
                Role::guessed(
                    index,
                    &seat.agent,
                    seat.bot.as_deref(),
                    seat.model.as_ref().map_or(BUILT_IN, |model| &model.name),
                )
            });
            Notes { roles: roles.collect(), seed: None }
        });
        let backends = seats
            .iter()
            .map(|seat| if seat.model.is_some() { Backend::Llm } else { Backend::Builtin });
        // A pace is whole nanoseconds.
        let speed = (PACE.div_duration_f64(gate.pace) * 1e6).round() / 1e6;
        Ok(Self {
            id,
            status: if is_live { status_at(gate) } else { Status::Finished },
            speed: speed.clamp(*SPEEDS.start(), *SPEEDS.end()),
            created_at: rfc3339(started_at),
            starting_cash: config
                .get("starting_cash")
                .and_then(|cash| cash.as_i64())
                .unwrap_or_default(),
            seed,
            seats: roles.into_iter().zip(backends).collect(),
            seat_records: seats,
        })
    }

    pub(super) async fn find_to_steer(
        config: &Config,
        exhibitions: &Exhibitions,
        access: LocalOrAdmin,
        id: &str,
    ) -> Result<Self, ApiError> {
        let game = Self::find(exhibitions, id).await?;
        if game.seats.iter().any(|(_, backend)| *backend == Backend::Llm) {
            check_may_use_models(config, access)?;
        }
        Ok(game)
    }

    pub(super) async fn set_paused(
        &self,
        exhibitions: &Exhibitions,
        paused: bool,
    ) -> Result<Status, ApiError> {
        let (code, status) = if paused {
            ("game_not_running", Status::Paused)
        } else {
            ("game_not_paused", Status::InProgress)
        };
        let change = move |gate: &mut GateState| match std::mem::replace(&mut gate.paused, paused)
            == paused
        {
            true => Err(error::conflict(code, status)),
            false => Ok(()),
        };
        self.steer(exhibitions, code, change).await.map(|()| status)
    }

    pub(super) async fn set_speed(
        &self,
        exhibitions: &Exhibitions,
        speed: f64,
    ) -> Result<(), ApiError> {
        let pace = pace_at(speed)?;
        let change = move |gate: &mut GateState| {
            gate.pace = pace;
            Ok(())
        };
        self.steer(exhibitions, "game_already_finished", change).await
    }

    async fn steer(
        &self,
        exhibitions: &Exhibitions,
        if_finished: &str,
        change: impl FnOnce(&mut GateState) -> Result<(), ApiError> + Send + 'static,
    ) -> Result<(), ApiError> {
        let steered = match self.status {
            Status::Finished => None,
            _ => exhibitions.steer(self.id, change).await?,
        };
        steered.unwrap_or_else(|| Err(error::conflict(if_finished, Status::Finished)))
    }
}

/// What the state calls the model of a seat that a bot plays.
pub(super) const BUILT_IN: &str = "built-in";

fn status_at(gate: GateState) -> Status {
    if gate.paused { Status::Paused } else { Status::InProgress }
}
