//! The server's own matches of Monopoly and Clawpoly, in the tracker's format and on its page.

use std::sync::Arc;

use arena_monopoly::{Cash, Space};
use arena_protocol::Seat;
use arena_server::http::routes::{Snapshot, snapshot};
use arena_server::http::{Api, Param, serve_page};
use arena_server::{ApiError, Config, Extension, MatchReader};
use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;

use crate::game::{self, Deed, Game, Player};
use crate::game_state::{GameState, LogEntry, MAX_LOG};
use crate::page::{STATE_FILE, page};

/// The routes of a match's `game-state.json` and board page, for `arena_cli::Cli::extension`.
pub fn extension() -> Extension {
    let routes = |api: Api, _: &Config| {
        let summary = "A Monopoly or Clawpoly match in the format of `arena monop track`";
        Ok(api
            .route(
                "GET /api/matches/{match_id}/game-state.json",
                "getBoardState",
                summary,
                game_state,
            )
            .page("/api/matches/{match_id}/board", async || serve_page(page(STATE_FILE))))
    };
    Extension { routes, models: &[], dialects: Vec::new() }
}

/// What is needed of a spectator's view.
#[derive(Deserialize)]
struct View {
    current_player_id: Seat,
    players: Vec<ViewedPlayer>,
    board: Vec<ViewedSpace>,
}

#[derive(Deserialize)]
struct ViewedPlayer {
    id: Seat,
    cash: Cash,
    position: Space,
    in_jail: bool,
    jail_turns: u8,
    jail_cards: u8,
    bankrupt: bool,
}

#[derive(Deserialize)]
struct ViewedSpace {
    space_id: Space,
    name: String,
    owner: Option<Seat>,
    #[serde(default)]
    mortgaged: bool,
    #[serde(default)]
    houses: u8,
}

fn number(seat: Seat) -> game::Seat {
    seat.index() as game::Seat + 1
}

async fn game_state(
    reader: Arc<MatchReader>,
    Param(id): Param,
) -> Result<Json<GameState>, ApiError> {
    let Snapshot { game, names, state, events } = snapshot(&reader, &id, MAX_LOG).await?;
    let view = state.parse::<View>().ok().filter(|_| matches!(&*game, "monopoly" | "clawpoly"));
    let view = view.ok_or_else(|| {
        ApiError::new(
            StatusCode::NOT_FOUND,
            "wrong_game",
            "only Monopoly and Clawpoly have a board",
        )
    })?;

    let player = |player: &ViewedPlayer| Player {
        name: names[player.id].to_owned(),
        seat: number(player.id),
        money: player.cash,
        location: player.position,
        jail: player.in_jail.then_some(player.jail_turns),
        cards: player.jail_cards,
    };
    let deed = |&ViewedSpace { space_id, owner, mortgaged, houses, .. }| {
        Some((space_id, Deed { owner: number(owner?), mortgaged, houses }))
    };
    let entry = |(event, text): (arena_protocol::Event, String)| LogEntry {
        timestamp: event.ts,
        text,
        player: event.player.map(|seat| names[seat].to_owned()),
    };
    let position = Game {
        players: view.players.iter().filter(|player| !player.bankrupt).map(player).collect(),
        current: Some(number(view.current_player_id)),
        deeds: view.board.iter().filter_map(deed).collect(),
    };
    let mut state = GameState::new(&position, events.into_iter().map(entry).collect());
    if game == "clawpoly" {
        state
            .squares
            .iter_mut()
            .zip(view.board)
            .for_each(|(square, space)| square.name = space.name);
    }
    Ok(Json(state))
}
