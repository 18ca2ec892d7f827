//! Joining and leaving the queue.

use std::sync::Arc;

use arena_protocol::{JoinQueue, QueueJoined, QueueMode};
use arena_store::{Policy, SharedStore};
use axum::http::StatusCode;

use crate::accounts::{Account, JoinRequest};
use crate::{Accounts, ApiError, Catalogue};

pub(crate) struct Queue {
    pub(crate) store: SharedStore,
    pub(crate) catalogue: Arc<Catalogue>,
    pub(crate) accounts: Arc<Accounts>,
}

pub(crate) fn match_limit() -> ApiError {
    let message = "you are in as many matches as your policy's max_concurrent allows";
    ApiError::new(StatusCode::CONFLICT, "match_limit", message)
}

impl Queue {
    /// Takes an agent's request for a match, which [`Accounts::note_change`] then puts to the matchmaker.
    pub(crate) async fn join(
        &self,
        account: &Account,
        JoinQueue { game, mode, one_shot, .. }: JoinQueue,
        is_automatic: bool,
    ) -> Result<QueueJoined, ApiError> {
        let game = self.catalogue.game(&game)?;
        if let Some(version) = account.active_version() {
            let message = format!(
                "version {version} of your hand-ins plays for you; to play over a connection, make none active"
            );
            return Err(ApiError::new(StatusCode::CONFLICT, "has_active_version", message));
        }
        if let Some(stakes) = game.stakes.clone().filter(|_| mode == QueueMode::Ranked) {
            let message = format!(
                "a ranked match takes a stake of {} {}; more comes once a day, and practice is free",
                stakes.stake, stakes.currency
            );
            let id = account.id;
            if !self.store.read(move |store| store.can_pay(&stakes, id)).await? {
                return Err(ApiError::new(StatusCode::CONFLICT, "insufficient_balance", message));
            }
        }
        if !account.request(JoinRequest { game: game.name().into(), mode, is_automatic }) {
            return Err(match_limit());
        }
        Ok(QueueJoined::new(game.name().into(), mode, one_shot))
    }

    /// Withdraws an agent's requests, and pauses its standing by.
    pub(crate) async fn leave(&self, account: &Arc<Account>) -> Result<(), ApiError> {
        account.withdraw();
        let pause = |policy: &mut Policy| policy.auto_requeue &= policy.standby_games.is_empty();
        self.accounts.change_policy(account, pause).await.map(drop)
    }
}
