//! Renaming, banning and removing agents.

use std::sync::Arc;

use arena_store::{AccountStatus, Store, StoreError};

use super::registration::{check_name, name_taken};
use super::{Account, Accounts, Farewell};
use crate::ApiError;

impl Accounts {
    /// Does `change` to the agent with this id or name. It runs on the writer's thread, so that memory and the
    /// store take changes in the same order.
    async fn moderate(
        self: &Arc<Self>,
        agent: String,
        change: impl FnOnce(&Self, &Store, Arc<Account>) -> Result<Result<(), ApiError>, StoreError>
        + Send
        + 'static,
    ) -> Result<(), ApiError> {
        let accounts = self.clone();
        let changed = self.store.write(move |store| match accounts.find(&agent) {
            Ok(account) => change(&accounts, store, account),
            Err(unknown) => Ok(Err(unknown)),
        });
        changed.await?
    }

    /// Its earlier matches and tournaments keep the name that it had then.
    pub(crate) async fn rename(
        self: &Arc<Self>,
        agent: String,
        name: &str,
    ) -> Result<(), ApiError> {
        let name = check_name(name)?;
        self.moderate(agent, move |accounts, store, account| {
            let old_name = account.name();
            if let Some(other) = accounts.look_alike(&name).filter(|other| *other != old_name) {
                return Ok(Err(name_taken(&other)));
            }
            store.rename_agent(account.id, &name)?;
            accounts.free_name(&old_name);
            account.set_name(name);
            accounts.index_name(&account);
            Ok(Ok(()))
        })
        .await
    }

    pub(crate) async fn set_banned(
        self: &Arc<Self>,
        agent: String,
        is_banned: bool,
    ) -> Result<(), ApiError> {
        self.moderate(agent, move |accounts, store, account| {
            account.set_status(if is_banned {
                AccountStatus::Banned
            } else {
                AccountStatus::Playing
            });
            if is_banned {
                account.disconnect(Farewell::Banned);
            }
            accounts.note_change(&account);
            store.set_banned(account.id, is_banned).map(Ok)
        })
        .await
    }

    pub(crate) async fn remove(self: &Arc<Self>, agent: String) -> Result<(), ApiError> {
        self.moderate(agent, move |accounts, store, account| {
            account.set_status(AccountStatus::Removed);
            account.set_active_version(None);
            accounts.free_name(&account.name());
            accounts.index_key(&account, None);
            store.remove_agent(account.id).map(Ok)
        })
        .await
    }
}
