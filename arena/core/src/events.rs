//! Where a game reports what happens, and who may know it.

use arena_protocol::{Seat, SeatSet};
use serde::{Deserialize, Serialize};

use crate::Viewer;

/// Who is shown an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Audience {
    /// Every seat and every spectator.
    #[default]
    Everyone,
    /// One seat.
    Only(Seat),
    /// Several seats, such as a team.
    Seats(SeatSet),
}

impl Audience {
    /// Whether `viewer` is shown the event.
    pub fn includes(self, viewer: Viewer) -> bool {
        match self {
            Self::Everyone => true,
            Self::Only(seat) => viewer == Viewer::Seat(seat),
            Self::Seats(seats) => viewer.seat().is_some_and(|seat| seats.contains(seat)),
        }
    }
}

/// An event with its envelope.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted<E> {
    /// The turn that it belongs to.
    pub turn: u32,
    /// Who did it, or to whom it happened.
    pub player: Option<Seat>,
    /// Who is shown it.
    pub audience: Audience,
    /// Whether it tells its audience something that they could not have known.
    pub reveals: bool,
    /// The event.
    pub event: E,
}

/// The sink for a game's events. Each is given as a closure that runs only if the match is being
/// recorded, so an event may allocate without slowing matches among built-in bots.
#[derive(Debug)]
pub struct Events<E> {
    kept: Option<Vec<Emitted<E>>>,
    turn: u32,
}

impl<E> Events<E> {
    /// A sink that keeps events until they are taken.
    pub fn kept() -> Self {
        Self { kept: Some(Vec::new()), turn: 0 }
    }

    /// A sink that never builds them.
    pub fn discarded() -> Self {
        Self { kept: None, turn: 0 }
    }

    /// Tells everyone something that follows from what they already know.
    #[inline]
    pub fn public(&mut self, player: impl Into<Option<Seat>>, event: impl FnOnce() -> E) {
        self.emit(player.into(), Audience::Everyone, false, event);
    }

    /// Tells everyone something that was secret or up to chance: a roll, a card turned over.
    #[inline]
    pub fn reveal(&mut self, player: impl Into<Option<Seat>>, event: impl FnOnce() -> E) {
        self.emit(player.into(), Audience::Everyone, true, event);
    }

    /// Tells one seat a secret.
    #[inline]
    pub fn private(&mut self, seat: Seat, event: impl FnOnce() -> E) {
        self.emit(Some(seat), Audience::Only(seat), true, event);
    }

    /// Tells several seats a secret, such as a team.
    #[inline]
    pub fn shared(
        &mut self,
        seats: SeatSet,
        player: impl Into<Option<Seat>>,
        event: impl FnOnce() -> E,
    ) {
        self.emit(player.into(), Audience::Seats(seats), true, event);
    }

    /// Files the events that follow under `turn`. Without this call, all the events of an action
    /// belong to the turn in which it was played.
    #[inline]
    pub fn begin_turn(&mut self, turn: u32) {
        self.turn = turn;
    }

    /// Removes and returns the events so far.
    pub fn take(&mut self) -> Vec<Emitted<E>> {
        self.kept.as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[inline]
    fn emit(
        &mut self,
        player: Option<Seat>,
        audience: Audience,
        reveals: bool,
        event: impl FnOnce() -> E,
    ) {
        if let Some(kept) = &mut self.kept {
            kept.push(Emitted { turn: self.turn, player, audience, reveals, event: event() });
        }
    }
}
