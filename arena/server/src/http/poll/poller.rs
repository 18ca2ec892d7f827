//! An agent that asks for its turns, by HTTP or through MCP.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::Dialects;
use super::mailbox::{self, Mailbox};
use super::reply::Poll;
use super::sent_move::Move;
use super::visit::Visit;
use crate::accounts::Account;
use crate::http::Me;
use crate::metrics::{Counted, Metrics};
use crate::{Accounts, ApiError};

pub(crate) const MAX_WAIT: Duration = Duration::from_secs(30);
/// A result counts as told only this long after its poll was answered, so that a crash before the answer
/// has left the server does not lose it.
const SENDING_TIME: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(crate) struct Poller {
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) accounts: Arc<Accounts>,
    /// How its games are worded. Changing them makes a new connection.
    pub(crate) dialects: Arc<Dialects>,
    pub(crate) me: Me,
}

impl Poller {
    /// Makes polling the agent's connection, if it is not yet.
    pub(crate) async fn connect(&self) -> Result<(), ApiError> {
        self.mailbox().await.map(drop)
    }

    /// Answers as soon as there is news or a turn to take, and otherwise after `wait`.
    pub(crate) async fn poll(&self, wait: Duration, resync: bool) -> Result<Poll, ApiError> {
        let _held = Counted::by(&self.metrics.polls);
        let mailbox = self.mailbox().await?;
        let visit = Visit::new(&mailbox, &self.me.account);
        self.accounts.note_change(&self.me.account);
        let poll = visit.collect(wait.min(MAX_WAIT), resync).await?;
        if let Some(session_id) = poll.result.as_ref().map(|over| over.session_id) {
            let accounts = self.accounts.clone();
            tokio::spawn(async move {
                tokio::time::sleep(SENDING_TIME).await;
                accounts.mark_told(session_id);
            });
        }
        Ok(poll)
    }

    /// Returns once the move is stored or refused.
    pub(crate) async fn act(&self, sent: Move) -> Result<(), ApiError> {
        let _held = Counted::by(&self.metrics.polls);
        let mailbox = self.own_mailbox().ok_or_else(mailbox::no_open_turn)?;
        let Some(verdict) = mailbox.submit(&self.me.account, sent)? else { return Ok(()) };
        // Sealed moves are stored together, which may take as long as the slowest seat.
        let verdict = timeout(MAX_WAIT, verdict).await.map_err(|_| mailbox::already_queued())?;
        verdict.unwrap_or_else(|_| Err(mailbox::no_open_turn()))
    }

    fn own_mailbox(&self) -> Option<Arc<Mailbox>> {
        let mailbox = self.me.account.connection::<Mailbox>();
        mailbox.filter(|mailbox| Arc::ptr_eq(&mailbox.dialects, &self.dialects))
    }

    async fn mailbox(&self) -> Result<Arc<Mailbox>, ApiError> {
        if let Some(mailbox) = self.own_mailbox() {
            return Ok(mailbox);
        }
        let mailbox = Arc::new(Mailbox::new(self.dialects.clone()));
        // In this order, a match that ends meanwhile is found in the store or finds the mailbox.
        self.accounts.connect(self.me.key, mailbox.clone());
        mailbox.add_endings(self.accounts.untold_endings(self.me.account.id).await?);
        Ok(mailbox)
    }
}

/// A poller that asks for a new match would take the end of an old one for that match's.
pub(crate) async fn forget_endings(accounts: &Accounts, account: &Account) -> Result<(), ApiError> {
    account.connection::<Mailbox>().inspect(|mailbox| mailbox.forget_endings());
    accounts.mark_all_told(account.id).await
}
