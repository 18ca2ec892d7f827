//! Who looks at a match.

use arena_protocol::Seat;

/// Someone who looks at a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// A player, who knows what is public and their own secrets.
    Seat(Seat),
    /// Anyone else, who knows only what is public.
    Spectator,
}

impl Viewer {
    /// The viewer's seat, if they have one.
    #[inline]
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Seat(seat) => Some(seat),
            Self::Spectator => None,
        }
    }
}
