//! The messages that open and close a match.

use arena_core::{Outcome, Seat, SeatSet, Seed};
use arena_engine::Setup;
use arena_protocol::{GameOver, GameResult, GameStart, PlayerIdentity, PlayerSeat, ServerMessage};
use uuid::Uuid;

use crate::MatchHeader;

pub fn game_start(setup: &Setup, seed: &Seed, seat: Seat, session_id: Uuid) -> ServerMessage {
    let mut config = setup.config().clone();
    config.insert("seed_hash".into(), seed.hash().into());
    let player =
        |seat: Seat| PlayerSeat::new(seat.index(), format!("Player {}", seat.index() + 1), seat);
    let players = SeatSet::all(setup.seats()).iter().map(player).collect();
    ServerMessage::GameStart(GameStart::new(
        session_id,
        setup.game().name().into(),
        setup.rules().clone(),
        config,
        seat.index(),
        seat,
        players,
    ))
}

/// `ending` is the outcome, or why the match is void.
pub fn game_over(
    header: &MatchHeader,
    session_id: Uuid,
    ending: Result<&Outcome, &str>,
) -> GameOver {
    let seats = SeatSet::all(header.seats.len());
    let payoff =
        |seat: Seat| ending.map_or(0.into(), |outcome| outcome.standings[seat.index()].payoff);
    let identity = |seat: Seat| {
        let record = &header.seats[seat.index()];
        let agent_name = record.public_name().into_owned();
        // A local agent is not registered anywhere, so its name is its identity.
        let agent_id =
            record.agent_id.unwrap_or(Uuid::new_v5(&Uuid::NAMESPACE_OID, agent_name.as_bytes()));
        PlayerIdentity::new(seat, seat.index(), agent_id, agent_name)
    };
    let payoffs = seats.iter().map(|seat| (seat, payoff(seat))).collect();
    let is_draw = ending.map_or(seats.len(), Outcome::winning_sides) > 1;
    let winners =
        ending.map(|outcome| seats.iter().filter(|&seat| outcome.has_won(seat)).collect());
    let winners: SeatSet = winners.unwrap_or_default();
    let winner = winners.first().filter(|_| winners.len() == 1);
    let players = seats.iter().map(identity).collect();
    let void_reason = ending.err().map(Into::into);
    GameOver::new(
        header.match_id,
        session_id,
        GameResult::new(payoffs, is_draw, winner),
        players,
        void_reason,
    )
}
