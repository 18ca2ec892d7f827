//! What a game must keep to, and how a breach is reported.

use std::fmt;

use serde_json::Value;

/// What a game must keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Invariant {
    /// Every offer can be sent back as it is and is legal, as are the default action and the moves
    /// of the built-in bots.
    OffersAreLegal,
    /// A refused action changes nothing and says why, with a code.
    RefusalsChangeNothing,
    /// Every match ends with an outcome, whatever the agents do.
    MatchesEnd,
    /// What a viewer is shown does not depend on what `Game::redeal` changes, until an event
    /// reveals it; and `redeal` does change something.
    SecretsAreKept,
    /// The same seed and actions give the same match.
    Deterministic,
    /// Configs, views, offers, actions and events validate against the published schemas.
    SchemasHold,
    /// An encoding keeps to its layout, and every id that its mask allows is legal.
    EncodingHolds,
    /// The match that a witness makes shows its seat the same as the real one, and plays on alike.
    WitnessAgrees,
}

/// A broken invariant, and where to find it again.
#[derive(Clone, thiserror::Error)]
#[error("{invariant:?} is broken in {place}: {detail}")]
#[non_exhaustive]
pub struct Failure {
    /// Which one.
    pub invariant: Invariant,
    /// The match and the move.
    pub place: String,
    /// What was seen.
    pub detail: String,
}

/// `unwrap` prints this, so it reads like the message.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A [`Failure`] that does not know its place yet.
pub(super) struct Broken(pub(super) Invariant, pub(super) String);

pub(super) fn ensure(
    holds: bool,
    invariant: Invariant,
    why: impl FnOnce() -> String,
) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(Broken(invariant, why())) }
}

pub(super) fn to_value(value: &impl serde::Serialize) -> Value {
    serde_json::to_value(value).expect("the type serialises to JSON")
}
