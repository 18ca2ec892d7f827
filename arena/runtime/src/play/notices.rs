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
    let player =
        |seat: Seat| PlayerSeat::new(seat.index(), format!("Player {}", seat.index() + 1), seat);
    let (game, players) =
        (setup.game().name().into(), SeatSet::all(setup.seats()).iter().map(player).collect());
    ServerMessage::GameStart(GameStart::new(
        session_id,
        game,
        setup.rules(),
        config,
        seat.index(),
        seat,
        players,
    ))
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
        let occupant = &occupants[seat.index()];
        let agent_name = occupant.public_name().into_owned();
        // A local agent is not registered anywhere, so its name is its identity.
        let agent_id =
            occupant.agent_id.unwrap_or(Uuid::new_v5(&Uuid::NAMESPACE_OID, agent_name.as_bytes()));
        PlayerIdentity::new(seat, seat.index(), agent_id, agent_name)
    };
    let payoffs = seats.iter().map(|seat| (seat, payoff(seat))).collect();
    let (is_draw, winner) = (winners.len() > 1, winners.first().filter(|_| winners.len() == 1));
    let (players, void_reason) =
        (seats.iter().map(identity).collect(), ending.err().map(Into::into));
    GameOver::new(
        match_id,
        session_id,
        GameResult::new(payoffs, is_draw, winner),
        players,
        void_reason,
    )
}
