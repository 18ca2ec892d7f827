//! The replies that an unfinished tournament has paid for.

use std::collections::HashMap;
use std::sync::Mutex;

use rusqlite::params;
use uuid::Uuid;

use super::{Store, StoreError, json};
use crate::llm::{Archive, Completion, Spend};
use crate::lock;
use crate::record::RecordError;

pub(crate) struct Replies {
    tournament: Uuid,
    store: Mutex<Store>,
    /// The rows of earlier runs that have not been handed out, by key.
    earlier: Mutex<HashMap<String, Vec<i64>>>,
}

impl Replies {
    /// Also returns what the tournament has spent so far.
    pub(crate) fn open(store: Store, tournament: Uuid) -> Result<(Self, Spend), StoreError> {
        let (mut earlier, mut spent) = (HashMap::<_, Vec<_>>::new(), Spend::default());
        let mut query =
            store.0.prepare("SELECT rowid, key, spend FROM replies WHERE tournament_id = ?")?;
        for row in query.query_map([tournament.to_string()], |row| row.try_into())? {
            let (number, key, spend): (i64, String, String) = row?;
            earlier.entry(key).or_default().push(number);
            spent += serde_json::from_str(&spend).map_err(RecordError::from)?;
        }
        drop(query);
        Ok((Self { tournament, store: Mutex::new(store), earlier: Mutex::new(earlier) }, spent))
    }
}

impl Archive for Replies {
    fn take(&self, key: &str) -> Option<Completion> {
        let number = lock(&self.earlier).get_mut(key)?.pop()?;
        let sql = "SELECT completion FROM replies WHERE rowid = ?";
        serde_json::from_str(
            &lock(&self.store).0.query_row(sql, [number], |row| row.get::<_, String>(0)).ok()?,
        )
        .ok()
    }

    fn keep(&self, key: &str, completion: &Completion, spend: Spend) -> Result<(), String> {
        let values = params![self.tournament.to_string(), key, json(completion), json(&spend)];
        let kept = lock(&self.store).0.execute("INSERT INTO replies VALUES (?, ?, ?, ?)", values);
        kept.map(drop).map_err(|error| format!("its reply cannot be stored: {error}"))
    }
}
