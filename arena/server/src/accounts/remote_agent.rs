//! A registered agent's seat, as the match loop sees it.

use std::sync::Arc;
use std::time::Duration;

use arena_agents::{Agent, CannotStart};
use arena_core::Seed;
use arena_protocol::{ServerMessage, Tagged};
use arena_referee::Incoming;
use async_trait::async_trait;
use tokio::sync::{mpsc, watch};
use uuid::Uuid;

use super::{Account, Accounts, Connection};

/// Each request earns the agent this many messages: a poll and an answer. So quick play is no flood.
const MESSAGES_PER_REQUEST: u32 = 2;
/// How often a tournament's match checks that the agent is still there.
const ROLL_CALL: Duration = Duration::from_millis(250);

pub(crate) struct RemoteAgent {
    accounts: Arc<Accounts>,
    account: Arc<Account>,
    session_id: Uuid,
    inbox: mpsc::Receiver<Incoming>,
    connections: watch::Receiver<Option<Arc<dyn Connection>>>,
    /// The connection that knows of this match. A newer one gets nothing until the loop has heard
    /// of it, and what is sent meanwhile is not needed: the loop then sends everything again.
    connection: Option<Arc<dyn Connection>>,
    /// In a tournament, how long it may be away before the match goes on without it.
    wait: Option<Duration>,
}

impl RemoteAgent {
    pub(crate) fn seat(
        accounts: Arc<Accounts>,
        account: Arc<Account>,
        session_id: Uuid,
        wait: Option<Duration>,
    ) -> Self {
        let inbox = account.sit_down(session_id, wait.is_some());
        let mut connections = account.connection.subscribe();
        let connection = connections.borrow_and_update().clone();
        accounts.note_change(&account);
        Self { accounts, account, session_id, inbox, connections, connection, wait }
    }
}

#[async_trait]
impl Agent for RemoteAgent {
    fn begin(&mut self, _: &Seed) -> Result<(), CannotStart> {
        Ok(())
    }

    fn send(&mut self, message: ServerMessage) {
        match &message {
            ServerMessage::GameOver(_) => {
                self.account.stand_up(self.session_id, message);
                return self.accounts.note_change(&self.account);
            }
            ServerMessage::ActionRequest(_) => {
                self.account.allowance.lock().earn(MESSAGES_PER_REQUEST)
            }
            ServerMessage::Error(error) => self.accounts.metrics.count_refusal(&error.code),
            _ => {}
        }
        if let Some(connection) = &self.connection {
            connection.deliver(message);
        }
    }

    fn wants_advice(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.wants_advice(self.session_id))
    }

    fn advise(&mut self, advice: Tagged) {
        if let Some(connection) = &self.connection {
            connection.advise(self.session_id, advice);
        }
    }

    fn decided(&mut self, own_move: bool) {
        if let Some(connection) = &self.connection {
            connection.decided(self.session_id, own_move);
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        loop {
            if self
                .wait
                .is_some_and(|wait| self.account.away_for().is_some_and(|away| away >= wait))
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
