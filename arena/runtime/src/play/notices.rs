//! The messages that open and close a match.

use arena_core::{Seat, SeatSet, Seed, Setup};
use arena_protocol::{GameOver, GameResult, GameStart, PlayerIdentity, PlayerSeat, ServerMessage};
use uuid::Uuid;

use crate::record::Summary;

pub(super) fn game_start(
    setup: &Setup,
    seed: &Seed,
    seat: Seat,
    session_id: Uuid,
) -> ServerMessage {
    let mut config = setup.config();
    config.insert("seed_hash".into(), seed.hash().into());
    let player = |seat: Seat| PlayerSeat {
        position: seat.index(),
        name: format!("Player {}", seat.index() + 1),
        player_id: seat,
    };
    ServerMessage::GameStart(GameStart {
        match_id: session_id,
        game: setup.game().name().into(),
        rules: setup.rules(),
        config,
        your_position: seat.index(),
        your_player_id: seat,
        players: SeatSet::all(setup.seats()).iter().map(player).collect(),
    })
}

pub(super) fn game_over(summary: &Summary, session_id: Uuid) -> ServerMessage {
    let seats = SeatSet::all(summary.seats.len()).iter();
    let winners = summary.result.winners();
    let identity = |seat: Seat| {
        let agent_name = summary.seats[seat.index()].agent.clone();
        // A local agent is not registered anywhere, so its name is its identity.
        let agent_id = Uuid::new_v5(&Uuid::NAMESPACE_OID, agent_name.as_bytes());
        PlayerIdentity { player_id: seat, position: seat.index(), agent_id, agent_name }
    };
    ServerMessage::GameOver(GameOver {
        match_id: summary.match_id,
        session_id,
        result: GameResult {
            payoffs: seats.clone().zip(summary.result.standings.iter().map(|s| s.payoff)).collect(),
            is_draw: winners.len() > 1,
            winner: winners.first().filter(|_| winners.len() == 1),
        },
        players: seats.map(identity).collect(),
    })
}
