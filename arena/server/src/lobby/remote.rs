//! A registered agent's seat, as the match loop sees it.

use std::sync::Arc;
use std::time::Duration;

use arena_core::Seed;
use arena_protocol::{ServerMessage, Tagged};
use arena_runtime::agent::{Agent, CannotStart, Incoming};
use async_trait::async_trait;
use tokio::sync::{mpsc, watch};
use uuid::Uuid;

use super::{Connection, Member};
use crate::{Arena, lock};

/// Each request earns the agent this many messages: a poll and an answer. So quick play is no flood.
const MESSAGES_PER_REQUEST: u32 = 2;
/// How often a tournament's match checks that the agent is still there.
const ROLL_CALL: Duration = Duration::from_millis(250);

pub(crate) struct Remote {
    arena: Arena,
    member: Arc<Member>,
    session_id: Uuid,
    inbox: mpsc::Receiver<Incoming>,
    connections: watch::Receiver<Option<Arc<dyn Connection>>>,
    /// The connection that knows of this match. A newer one gets nothing until the loop has heard
    /// of it, and what is sent meanwhile is not needed: the loop then sends everything again.
    connection: Option<Arc<dyn Connection>>,
    /// In a tournament, how long it may be away before the match goes on without it.
    wait: Option<Duration>,
}

impl Remote {
    pub(crate) fn seat(
        arena: &Arena,
        member: Arc<Member>,
        session_id: Uuid,
        wait: Option<Duration>,
    ) -> Self {
        let (inbox, mut connections) =
            (member.sit_down(session_id, wait.is_some()), member.connection.subscribe());
        let connection = connections.borrow_and_update().clone();
        arena.lobby.review(&member);
        Self { arena: arena.clone(), member, session_id, inbox, connections, connection, wait }
    }
}

#[async_trait]
impl Agent for Remote {
    fn begin(&mut self, _: &Seed) -> Result<(), CannotStart> {
        Ok(())
    }

    fn send(&mut self, message: ServerMessage) {
        match &message {
            ServerMessage::GameOver(_) => {
                self.member.stand_up(self.session_id, message);
                return self.arena.lobby.review(&self.member);
            }
            ServerMessage::ActionRequest(_) => {
                lock(&self.member.allowance).earn(MESSAGES_PER_REQUEST)
            }
            ServerMessage::Error(error) => self.arena.metrics.count_refusal(&error.code),
            _ => {}
        }
        if let Some(connection) = &self.connection {
            connection.deliver(message);
        }
    }

    fn consult(&mut self, house: &mut dyn FnMut() -> Tagged) {
        if let Some(connection) = &self.connection {
            connection.consult(self.session_id, house);
        }
    }

    fn decided(&mut self, own_move: bool) {
        if let Some(connection) = &self.connection {
            connection.decided(self.session_id, own_move);
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        loop {
            if self.wait.is_some_and(|wait| self.member.away_for().is_some_and(|away| away >= wait))
            {
                return Ok(Incoming::Gone("it is absent from the tournament".into()));
            }
            tokio::select! {
                // An answer that came over the old connection still counts.
                biased;
                Some(message) = self.inbox.recv() => return Ok(message),
                _ = self.connections.changed() => {
                    self.connection = self.connections.borrow_and_update().clone();
                    if self.connection.is_some() {
                        return Ok(Incoming::Reconnected);
                    }
                }
                () = tokio::time::sleep(ROLL_CALL), if self.wait.is_some() => {}
            }
        }
    }
}
