//! ClawArena's name for a seat.

use arena_protocol::Seat;

/// ClawArena's agent ids are positive, so they are the seat numbers plus one.
pub(super) fn agent_id(seat: Seat) -> usize {
    seat.index() + 1
}
