//! Every account, held in memory so that a key is checked, right or wrong, without the store.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use arena_protocol::GameOver;
use arena_referee::notices::game_over;
use arena_store::{
    AccountRow, AccountStatus, Fingerprint, MatchRow, Policy, SharedStore, StoreError,
};
use parking_lot::Mutex;
use tokio::sync::Notify;
use uuid::Uuid;

use super::{Account, Connection, Farewell};
use crate::allowance::Allowances;
use crate::metrics::Metrics;
use crate::names::{self, Look};
use crate::{Allowance, ApiError, Config};

pub struct Accounts {
    pub(super) store: SharedStore,
    pub(super) config: Arc<Config>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) registrations: Allowances,
    roster: Mutex<Roster>,
    /// The accounts whose queue requests may have changed since the matchmaker last looked.
    changed: Mutex<HashMap<Uuid, Arc<Account>>>,
    /// It wakes the matchmaker.
    pub(crate) changes: Notify,
    /// Why the server is stopping, or nothing while it runs.
    closed: OnceLock<Farewell>,
}

#[derive(Default)]
struct Roster {
    by_id: HashMap<Uuid, (Arc<Account>, Option<Fingerprint>)>,
    by_key: HashMap<Fingerprint, Arc<Account>>,
    /// The names are in lower case.
    by_name: HashMap<String, Arc<Account>>,
    by_look: HashMap<Look, Arc<Account>>,
}

impl Accounts {
    pub(crate) async fn load(
        store: SharedStore,
        config: Arc<Config>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, StoreError> {
        let (rows, damages) = store.read(|store| store.accounts()).await?;
        for damage in damages {
            tracing::error!("{damage}; it has the default policy");
        }
        let accounts = Self {
            registrations: Allowances::new(Allowance::per_hour(
                config.limits.registrations_per_hour,
            )),
            store,
            config,
            metrics,
            roster: Mutex::default(),
            changed: Mutex::default(),
            changes: Notify::new(),
            closed: OnceLock::new(),
        };
        rows.into_iter().for_each(|row| drop(accounts.admit(row)));
        Ok(accounts)
    }

    pub(super) fn admit(&self, row: AccountRow) -> Arc<Account> {
        let key = row.key;
        let is_removed = row.status == AccountStatus::Removed;
        let account = Arc::new(Account::new(row, &self.config.limits));
        // One that was removed keeps its id, since a match or a tournament may still have it.
        self.index_key(&account, key);
        if !is_removed {
            self.index_name(&account);
        }
        account
    }

    pub(super) fn index_name(&self, account: &Arc<Account>) {
        let name = account.name();
        let mut roster = self.roster.lock();
        roster.by_name.insert(name.to_lowercase(), account.clone());
        roster.by_look.extend(names::looks(&name).map(|look| (look, account.clone())));
        self.metrics.agents.set(roster.by_name.len() as i64);
    }

    pub(super) fn free_name(&self, name: &str) {
        let mut roster = self.roster.lock();
        roster.by_name.remove(&name.to_lowercase());
        names::looks(name).iter().for_each(|look| drop(roster.by_look.remove(look)));
        self.metrics.agents.set(roster.by_name.len() as i64);
    }

    /// Whoever is connected with the old key is put out.
    pub(super) fn index_key(&self, account: &Arc<Account>, key: Option<Fingerprint>) {
        let mut roster = self.roster.lock();
        if let Some((_, Some(old))) = roster.by_id.insert(account.id, (account.clone(), key)) {
            roster.by_key.remove(&old);
        }
        roster.by_key.extend(key.map(|key| (key, account.clone())));
        account.disconnect(Farewell::KeyChanged);
    }

    pub(super) fn count(&self) -> usize {
        self.roster.lock().by_name.len()
    }

    pub(crate) fn with_id(&self, id: Uuid) -> Option<Arc<Account>> {
        self.roster.lock().by_id.get(&id).map(|(account, _)| account.clone())
    }

    pub(crate) fn with_key(&self, key: Fingerprint) -> Option<Arc<Account>> {
        self.roster.lock().by_key.get(&key).cloned()
    }

    /// The account that is called `name`, in any letter case.
    pub(crate) fn named(&self, name: &str) -> Option<Arc<Account>> {
        let roster = self.roster.lock();
        let find = |name: &str| roster.by_name.get(&name.to_lowercase()).cloned();
        find(name).or_else(|| find(&names::tidy(name)))
    }

    /// The account that a route names, unless it was removed.
    pub(crate) fn find(&self, id_or_name: &str) -> Result<Arc<Account>, ApiError> {
        let by_id = id_or_name.parse().ok().and_then(|id| self.with_id(id));
        let is_listed = |account: &Arc<Account>| {
            self.named(&account.name()).is_some_and(|it| it.id == account.id)
        };
        by_id
            .filter(is_listed)
            .or_else(|| self.named(id_or_name))
            .ok_or_else(|| ApiError::not_found("agent"))
    }

    /// The name of a registered agent that `name` would pass for.
    pub(super) fn look_alike(&self, name: &str) -> Option<String> {
        let by_look = |look: &Look| self.roster.lock().by_look.get(look).cloned();
        let account = self.named(name).or_else(|| names::looks(name).iter().find_map(by_look));
        account.map(|account| account.name())
    }

    /// Checks the name that a request gives to a seat. `holder` is the registered agent in that seat.
    pub fn check_seat_name(&self, name: &str, holder: Option<&str>) -> Result<(), String> {
        names::check_for_seat(name)?;
        match self.look_alike(name).filter(|other| Some(&**other) != holder) {
            Some(other) => Err(format!("{name:?} would pass for the registered agent {other:?}")),
            None => Ok(()),
        }
    }

    /// Makes `connection` the way to the holder of `key`, in place of any other.
    pub(crate) fn connect(&self, key: Fingerprint, connection: Arc<dyn Connection>) {
        let roster = self.roster.lock();
        match (self.closed.get(), roster.by_key.get(&key)) {
            (Some(&why), _) => connection.close(why),
            (None, None) => connection.close(Farewell::KeyChanged),
            (None, Some(account)) if !account.may_play() => connection.close(Farewell::Banned),
            (None, Some(account)) => {
                account.connect(connection);
                self.note_change(account);
            }
        }
    }

    /// Ends every connection, and refuses later ones.
    pub(crate) fn close(&self, why: Farewell) {
        self.closed.get_or_init(|| why);
        self.roster.lock().by_id.values().for_each(|(account, _)| account.disconnect(why));
    }

    /// Has the matchmaker look at what `account` wants.
    pub(crate) fn note_change(&self, account: &Arc<Account>) {
        self.changed.lock().insert(account.id, account.clone());
        self.changes.notify_one();
    }

    pub(crate) fn take_changed(&self) -> HashMap<Uuid, Arc<Account>> {
        std::mem::take(&mut self.changed.lock())
    }

    pub(crate) async fn change_policy(
        self: &Arc<Self>,
        account: &Arc<Account>,
        change: impl FnOnce(&mut Policy) + Send + 'static,
    ) -> Result<Policy, ApiError> {
        let accounts = self.clone();
        let account = account.clone();
        // This runs on the writer's thread, so that memory and the store take changes in the same order.
        let stored = self.store.write(move |store| {
            let policy = account.change_policy(change);
            accounts.note_change(&account);
            store.set_policy(account.id, &policy).map(|()| policy)
        });
        Ok(stored.await?)
    }

    /// The ends of matches that `agent` has not heard of, each with its game.
    pub(crate) async fn untold_endings(
        &self,
        agent: Uuid,
    ) -> Result<Vec<(String, GameOver)>, ApiError> {
        let ending = |(session_id, row): (Uuid, MatchRow)| {
            let ending = row.result.as_ref().map(Ok).or(row.void_reason.as_deref().map(Err))?;
            Some((row.header.game.clone(), game_over(&row.header, session_id, ending)))
        };
        let untold = self.store.read(move |store| store.untold_matches(agent)).await?;
        Ok(untold.into_iter().filter_map(ending).collect())
    }

    /// Notes that `game_over` has reached the seat with this id.
    pub(crate) fn mark_told(&self, session_id: Uuid) {
        drop(self.store.write(move |store| store.mark_told(session_id)));
    }

    pub(crate) async fn mark_all_told(&self, agent: Uuid) -> Result<(), ApiError> {
        Ok(self.store.write(move |store| store.mark_all_told(agent)).await?)
    }

    /// Whether `agent` has had a seat that it knew as `session_id`.
    pub(crate) async fn had_seat(&self, agent: Uuid, session_id: Uuid) -> Result<bool, ApiError> {
        Ok(self.store.read(move |store| store.had_seat(agent, session_id)).await?)
    }
}
