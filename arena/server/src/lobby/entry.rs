//! An agent's place in a hosted tournament.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Member;
use crate::{Arena, lock};

/// What tournaments know of an agent.
pub(super) struct Attendance {
    entries: usize,
    /// The blocks that it is playing.
    claims: usize,
    last_seen: Instant,
    /// While it is connected but answers nothing.
    asleep_until: Option<Instant>,
}

impl Attendance {
    pub(super) fn new() -> Self {
        Self { entries: 0, claims: 0, last_seen: Instant::now(), asleep_until: None }
    }
}

impl Member {
    pub(crate) fn is_entered(&self) -> bool {
        lock(&self.attendance).entries > 0
    }

    /// `None` if it is there to play. The time is counted from the last call that found it so.
    pub(crate) fn away_for(&self) -> Option<Duration> {
        let connection = self.connection.borrow().clone();
        let (is_there, now) =
            (connection.is_some_and(|connection| connection.is_attended()), Instant::now());
        let mut attendance = lock(&self.attendance);
        if attendance.asleep_until.is_some_and(|until| now < until) {
            return Some(Duration::MAX);
        }
        if is_there {
            attendance.last_seen = now;
        }
        (!is_there).then(|| now - attendance.last_seen)
    }

    pub(crate) fn note_asleep(&self, time: Duration) {
        lock(&self.attendance).asleep_until = Some(Instant::now() + time);
    }

    pub(super) fn note_awake(&self) {
        lock(&self.attendance).asleep_until = None;
    }
}

/// While it lasts, the matchmaker leaves the agent alone.
pub(crate) struct Entrant {
    arena: Arena,
    pub(crate) member: Arc<Member>,
}

impl Entrant {
    pub(crate) fn new(arena: &Arena, member: Arc<Member>) -> Self {
        let mut attendance = lock(&member.attendance);
        (attendance.entries, attendance.last_seen) = (attendance.entries + 1, Instant::now());
        drop(attendance);
        Self { arena: arena.clone(), member }
    }

    pub(crate) fn has_room(&self) -> bool {
        let claims = lock(&self.member.attendance).claims;
        let taken = claims + self.member.seats_outside_tournaments();
        taken < self.member.policy().max_concurrent as usize && self.member.is_present()
    }

    pub(crate) fn claim(&self) -> Claim {
        lock(&self.member.attendance).claims += 1;
        Claim(self.member.clone())
    }
}

impl Drop for Entrant {
    fn drop(&mut self) {
        lock(&self.member.attendance).entries -= 1;
        self.arena.lobby.review(&self.member);
    }
}

/// Room for one block.
pub(crate) struct Claim(Arc<Member>);

impl Drop for Claim {
    fn drop(&mut self) {
        lock(&self.0.attendance).claims -= 1;
    }
}
