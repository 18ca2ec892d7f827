//! The registered agents: who is connected, who wants a match, and who is seated with whom.

mod entry;
mod matchmaker;
mod member;
mod rating;
mod remote;
mod seating;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use arena_protocol::{JoinQueue, QueueJoined, QueueMode};
use axum::http::StatusCode;
use itertools::Itertools;
use tokio::sync::Notify;
use uuid::Uuid;

use crate::config::Limits;
use crate::db::agents::{self, Account, Fingerprint, Policy};
use crate::db::ledger;
use crate::names::{self, Look};
use crate::web::ApiError;
use crate::{Arena, lock};
pub(crate) use entry::{Claim, Entrant};
pub(crate) use matchmaker::make_matches;
use member::Request;
pub(crate) use member::{Connection, Farewell, Member};
pub(crate) use rating::Rating;
pub(crate) use remote::Remote;

/// Every agent is in memory, so that a key is checked, right or wrong, without the store.
#[derive(Default)]
pub(crate) struct Lobby {
    roster: Mutex<Roster>,
    /// Those whose wishes may have changed since the matchmaker last looked.
    changed: Mutex<HashMap<Uuid, Arc<Member>>>,
    bell: Notify,
    waiting: AtomicUsize,
    closed: OnceLock<Farewell>,
}

#[derive(Default)]
struct Roster {
    by_id: HashMap<Uuid, (Arc<Member>, Option<Fingerprint>)>,
    by_key: HashMap<Fingerprint, Arc<Member>>,
    /// In lower case.
    by_name: HashMap<String, Arc<Member>>,
    by_look: HashMap<Look, Arc<Member>>,
}

impl Lobby {
    pub(crate) fn new(accounts: Vec<Account>, limits: &Limits) -> Self {
        let lobby = Self::default();
        accounts.into_iter().for_each(|account| drop(lobby.admit(account, limits)));
        lobby
    }

    pub(crate) fn admit(&self, account: Account, limits: &Limits) -> Arc<Member> {
        let (key, member) = (account.key, Arc::new(Member::new(account, limits)));
        let mut roster = lock(&self.roster);
        roster.by_name.insert(member.name.to_lowercase(), member.clone());
        roster.by_look.extend(names::looks(&member.name).map(|look| (look, member.clone())));
        drop(roster);
        self.set_key(&member, key);
        member
    }

    /// Whoever is connected with the old key is put out.
    pub(crate) fn set_key(&self, member: &Arc<Member>, key: Option<Fingerprint>) {
        let mut roster = lock(&self.roster);
        if let Some((_, Some(old))) = roster.by_id.insert(member.id, (member.clone(), key)) {
            roster.by_key.remove(&old);
        }
        roster.by_key.extend(key.map(|key| (key, member.clone())));
        member.disconnect(Farewell::KeyChanged);
    }

    pub(crate) fn member(&self, id: Uuid) -> Option<Arc<Member>> {
        lock(&self.roster).by_id.get(&id).map(|(member, _)| member.clone())
    }

    /// In any letter case.
    pub(crate) fn named(&self, name: &str) -> Option<Arc<Member>> {
        let roster = lock(&self.roster);
        let find = |name: &str| roster.by_name.get(&name.to_lowercase()).cloned();
        find(name).or_else(|| find(&names::tidy(name)))
    }

    /// The name of a registered agent that `name` would pass for.
    pub(crate) fn look_alike(&self, name: &str) -> Option<String> {
        let by_look = |look: &Look| lock(&self.roster).by_look.get(look).cloned();
        let member = self.named(name).or_else(|| names::looks(name).iter().find_map(by_look));
        member.map(|member| member.name.clone())
    }

    /// Of those that have a key and enter open tournaments, in the order in which they registered.
    pub(crate) fn willing_entrants(&self) -> Vec<String> {
        let roster = lock(&self.roster);
        roster
            .by_key
            .values()
            .filter(|member| member.policy().open_tournaments)
            .sorted_by_key(|member| member.number)
            .map(|member| member.name.clone())
            .collect()
    }

    pub(crate) fn holder_of(&self, key: Fingerprint) -> Option<Arc<Member>> {
        lock(&self.roster).by_key.get(&key).cloned()
    }

    pub(crate) fn agent_count(&self) -> usize {
        lock(&self.roster).by_id.len()
    }

    pub(crate) fn waiting_count(&self) -> usize {
        self.waiting.load(Ordering::Relaxed)
    }

    /// Makes `connection` the way to the holder of `key`, in place of any other.
    pub(crate) fn connect(&self, key: Fingerprint, connection: Arc<dyn Connection>) {
        let roster = lock(&self.roster);
        match (self.closed.get(), roster.by_key.get(&key)) {
            (Some(&why), _) => connection.close(why),
            (None, None) => connection.close(Farewell::KeyChanged),
            (None, Some(member)) => {
                member.connect(connection);
                self.review(member);
            }
        }
    }

    /// Has the matchmaker look at what `member` wants.
    pub(crate) fn review(&self, member: &Arc<Member>) {
        lock(&self.changed).insert(member.id, member.clone());
        self.wake();
    }

    pub(crate) fn wake(&self) {
        self.bell.notify_one();
    }

    pub(crate) fn close(&self, why: Farewell) {
        self.closed.get_or_init(|| why);
        lock(&self.roster).by_id.values().for_each(|(member, _)| member.disconnect(why));
    }
}

pub(crate) fn match_limit() -> ApiError {
    let message = "you are in as many matches as your policy's max_concurrent allows";
    ApiError::new(StatusCode::CONFLICT, "match_limit", message)
}

/// Takes an agent's request for a match. It is put to the matchmaker by [`Lobby::review`]. One that
/// `is_automatic` was made by a client on its own, and is held to the agent's daily limit.
pub(crate) async fn join(
    arena: &Arena,
    member: &Member,
    request: JoinQueue,
    is_automatic: bool,
) -> Result<QueueJoined, ApiError> {
    let JoinQueue { game, mode, one_shot, .. } = request;
    let table = arena.table(&game)?;
    if let Some(stakes) = table.stakes.filter(|_| mode == QueueMode::Ranked) {
        let id = member.id;
        if !arena.db.read(move |store| ledger::can_pay(store.connection(), stakes, id)).await? {
            let (stake, currency) = (stakes.stake, stakes.currency);
            let message = format!(
                "a ranked match takes a stake of {stake} {currency}; more comes once a day, and \
                 practice is free"
            );
            return Err(ApiError::new(StatusCode::CONFLICT, "insufficient_balance", message));
        }
    }
    if !member.request(Request { game: table.name(), mode, is_automatic }) {
        return Err(match_limit());
    }
    Ok(QueueJoined::new(table.name().into(), mode, one_shot))
}

pub(crate) async fn leave(arena: &Arena, member: &Arc<Member>) -> Result<(), ApiError> {
    member.withdraw();
    change_policy(arena, member, |policy| policy.auto_requeue &= policy.standby_games.is_empty())
        .await?;
    Ok(())
}

pub(crate) async fn change_policy(
    arena: &Arena,
    member: &Arc<Member>,
    change: impl FnOnce(&mut Policy) + Send + 'static,
) -> Result<Policy, ApiError> {
    let (parts, member) = (arena.clone(), member.clone());
    // In the writer's thread, so that memory and the store take changes in the same order.
    let stored = arena.db.write(move |db| {
        let policy = member.change_policy(change);
        parts.lobby.review(&member);
        agents::set_policy(db, member.id, &policy).map(|()| policy)
    });
    Ok(stored.await?)
}
