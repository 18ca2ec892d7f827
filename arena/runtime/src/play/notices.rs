//! The messages that open and close a match.

use arena_core::{Outcome, Seat, SeatSet, Seed, Setup};
use arena_protocol::{GameOver, GameResult, GameStart, PlayerIdentity, PlayerSeat, ServerMessage};
use uuid::Uuid;

use crate::record::Occupant;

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

/// `ending` is the outcome, or why the match is void.
pub fn game_over(
    match_id: Uuid,
    session_id: Uuid,
    occupants: &[Occupant],
    ending: Result<&Outcome, &str>,
) -> GameOver {
    let seats = SeatSet::all(occupants.len());
    let winners = ending.map_or(seats, Outcome::winners);
    let payoff = |seat: Seat| ending.map_or(0, |outcome| outcome.standings[seat.index()].payoff);
    let identity = |seat: Seat| {
        let Occupant { agent: agent_name, agent_id, .. } = occupants[seat.index()].clone();
        // A local agent is not registered anywhere, so its name is its identity.
        let agent_id =
            agent_id.unwrap_or(Uuid::new_v5(&Uuid::NAMESPACE_OID, agent_name.as_bytes()));
        PlayerIdentity { player_id: seat, position: seat.index(), agent_id, agent_name }
    };
    GameOver {
        match_id,
        session_id,
        result: GameResult {
            payoffs: seats.iter().map(|seat| (seat, payoff(seat))).collect(),
            is_draw: winners.len() > 1,
            winner: winners.first().filter(|_| winners.len() == 1),
        },
        players: seats.iter().map(identity).collect(),
        forfeit_reason: ending.err().map(str::to_owned),
    }
}
