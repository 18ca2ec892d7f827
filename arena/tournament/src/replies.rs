//! The replies of models that a tournament has paid for, so that resuming it pays for none again.

use std::collections::HashMap;

use arena_agents::llm::{Completion, ReplyArchive};
use arena_referee::Spend;
use arena_store::{SharedStore, Store, StoreError};
use parking_lot::Mutex;
use uuid::Uuid;

pub(crate) struct StoredReplies {
    tournament: Uuid,
    store: SharedStore,
    /// The numbers of the earlier runs' replies that have not been handed out, by key.
    earlier: Mutex<HashMap<String, Vec<i64>>>,
}

impl StoredReplies {
    /// Also returns what the tournament has spent so far.
    pub(crate) fn open(store: SharedStore, tournament: Uuid) -> Result<(Self, Spend), StoreError> {
        let mut earlier = HashMap::<_, Vec<_>>::new();
        let mut spent = Spend::default();
        for (number, key, spend) in store.read_now(|store| store.replies(tournament))? {
            earlier.entry(key).or_default().push(number);
            spent += spend;
        }
        Ok((Self { tournament, store, earlier: earlier.into() }, spent))
    }

    /// Drops the replies of a tournament whose matches are all stored, and keeps what it has `spent`.
    pub(crate) fn close(store: &Store, tournament: Uuid, spent: Spend) -> Result<(), StoreError> {
        store.delete_replies(tournament)?;
        match spent.is_nothing() {
            true => Ok(()),
            false => store.insert_reply(tournament, "", &Completion::default(), spent),
        }
    }
}

impl ReplyArchive for StoredReplies {
    fn take(&self, key: &str) -> Option<Completion> {
        let number = self.earlier.lock().get_mut(key)?.pop()?;
        self.store.read_now(|store| store.reply(number)).ok()?
    }

    fn keep(&self, key: &str, completion: &Completion, spend: Spend) -> Result<(), String> {
        let tournament = self.tournament;
        let key = key.to_owned();
        let completion = serde_json::json!(completion);
        let kept = self
            .store
            .write_now(move |store| store.insert_reply(tournament, &key, &completion, spend));
        kept.map_err(|error| format!("its reply cannot be stored: {error}"))
    }
}
