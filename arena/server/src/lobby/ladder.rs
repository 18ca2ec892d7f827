//! Ranked tables for active versions, which play with their authors away. Each plays until it has its rated
//! matches, and after that only as the opponent of others.

use std::collections::HashMap;
use std::sync::Arc;

use arena_agents::secret_seed;
use arena_referee::SeatRecord;
use arena_store::{LadderVersion, Store, StoreError};
use itertools::Itertools;
use parking_lot::Mutex;
use uuid::Uuid;

use crate::accounts::Account;
use crate::catalogue::OfferedGame;
use crate::{Accounts, Config};

/// How many line-ups are drawn for one agent, in search of one that can still be rated today.
const DRAWS: usize = 4;
/// A version whose matches keep ending void is given up after this many times its due.
const TRIES_PER_MATCH: u32 = 2;

pub(super) struct Ladder {
    config: Arc<Config>,
    accounts: Arc<Accounts>,
    /// How many tables have been made for each game, agent and version.
    tries: Mutex<HashMap<(String, Uuid, u32), u32>>,
}

/// Whoever can sit at a table.
#[derive(Clone)]
struct Contender {
    record: SeatRecord,
    invitation: Option<i64>,
}

impl Ladder {
    pub(super) fn new(config: Arc<Config>, accounts: Arc<Accounts>) -> Self {
        Self { config, accounts, tries: Mutex::default() }
    }

    /// A table for the first of `guests` that can have one, who are connected and have waited in vain, or else
    /// for the version that has played least. Its first seat is theirs.
    pub(super) fn next_table(
        &self,
        store: &Store,
        game: &OfferedGame,
        guests: &[Arc<Account>],
    ) -> Result<Option<Vec<SeatRecord>>, StoreError> {
        let mut field = Vec::new();
        let mut due = Vec::new();
        for LadderVersion { agent, version, digest, rated_matches } in
            store.ladder_versions(game.name())?
        {
            let Some(account) =
                self.accounts.with_id(agent).filter(|account| !account.is_entered())
            else {
                continue;
            };
            if game.stakes.as_ref().map_or(Ok(true), |stakes| store.can_pay(stakes, agent))? {
                let record = SeatRecord {
                    submission: Some(version),
                    version: Some(digest),
                    ..account.seat_record()
                };
                due.push((rated_matches, (game.name().to_owned(), agent, version), field.len()));
                field.push(Contender { record, invitation: account.invitation });
            }
        }
        for guest in guests {
            let guest = Contender { record: guest.seat_record(), invitation: guest.invitation };
            if let Some(table) = self.draw(store, game, &guest, &field)? {
                return Ok(Some(table));
            }
        }
        let wanted = self.config.limits.ladder_matches;
        let mut tries = self.tries.lock();
        for (_, key, index) in due.into_iter().filter(|(played, ..)| *played < wanted).sorted() {
            let tried = tries.entry(key).or_default();
            if *tried / TRIES_PER_MATCH < wanted
                && let Some(table) = self.draw(store, game, &field[index], &field)?
            {
                *tried += 1;
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    /// Fills a table around `first` at random, with no two agents of one entrant.
    fn draw(
        &self,
        store: &Store,
        game: &OfferedGame,
        first: &Contender,
        field: &[Contender],
    ) -> Result<Option<Vec<SeatRecord>>, StoreError> {
        let mut others = field.iter().collect_vec();
        let mut random = secret_seed().stream("opponents", 0);
        for _ in 0..DRAWS {
            random.shuffle(&mut others);
            let strangers =
                [first].into_iter().chain(others.iter().copied()).unique_by(|it| it.invitation);
            let table =
                strangers.take(game.setup.seats()).map(|it| it.record.clone()).collect_vec();
            if table.len() == game.setup.seats()
                && store.rated_today(game.name(), &table)? < self.config.limits.rated_per_day
            {
                return Ok(Some(table));
            }
        }
        Ok(None)
    }
}
