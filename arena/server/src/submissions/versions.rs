//! Taking a hand-in, and choosing the version that plays.

use std::sync::Arc;

use arena_store::{SharedStore, Store, StoreError, StoredCode, VersionRow, VersionStatus};
use arena_submissions::{Builder, Source};
use axum::http::StatusCode;
use tokio::sync::{Notify, Semaphore};

use super::builds::Builds;
use super::cores::Cores;
use crate::accounts::Account;
use crate::{Accounts, ApiError, Config};

const MAX_WAITING_PER_ENTRANT: u32 = 3;
const MAX_MIB_PER_ENTRANT: u64 = 512;
/// Unpacking takes a core and much memory.
const UNPACKED_AT_ONCE: usize = 1;

pub(crate) struct HandIn {
    /// The archive as it was sent.
    pub(crate) archive: Vec<u8>,
    pub(crate) run: String,
    pub(crate) build: Option<String>,
    pub(crate) activates: bool,
}

/// A server has this only if it takes hand-ins.
pub(crate) struct Submissions {
    pub(super) store: SharedStore,
    pub(super) config: Arc<Config>,
    pub(super) accounts: Arc<Accounts>,
    pub(crate) cores: Arc<Cores>,
    pub(crate) builds: Builds,
    /// It wakes the checker.
    pub(super) arrivals: Notify,
    unpacking: Arc<Semaphore>,
}

impl Submissions {
    pub(crate) fn new(
        store: SharedStore,
        config: Arc<Config>,
        accounts: Arc<Accounts>,
        builder: Builder,
    ) -> Self {
        Self {
            cores: Cores::new(builder.jail.cores()).into(),
            builds: Builds::new(store.clone(), builder, config.limits.for_builds()),
            arrivals: Notify::new(),
            unpacking: Semaphore::new(UNPACKED_AT_ONCE).into(),
            store,
            config,
            accounts,
        }
    }

    /// Says why `account` cannot hand in now, before its archive is read.
    pub(crate) async fn check_room(
        self: &Arc<Self>,
        account: &Arc<Account>,
    ) -> Result<(), ApiError> {
        let submissions = self.clone();
        let account = account.clone();
        self.store.read(move |store| submissions.room_for(store, &account, 0)).await?
    }

    fn room_for(
        &self,
        store: &Store,
        account: &Account,
        more_bytes: usize,
    ) -> Result<Result<(), ApiError>, StoreError> {
        let forbidden =
            |code, message: &str| Ok(Err(ApiError::new(StatusCode::FORBIDDEN, code, message)));
        let is_invited = store.has_invitation(account.id)?;
        let Some(invitation) = account.invitation.filter(|_| is_invited) else {
            return forbidden(
                "not_invited",
                "only an agent that was registered with an invitation, which still stands, may hand in code",
            );
        };
        let StoredCode { versions, bytes, waiting } = store.stored_code(invitation)?;
        let most = self.config.limits.versions_per_entrant;
        if versions >= most || bytes + more_bytes as u64 > MAX_MIB_PER_ENTRANT << 20 {
            let message = format!(
                "an entrant may hand in {most} versions, and {MAX_MIB_PER_ENTRANT} MiB in all"
            );
            return forbidden("too_many_versions", &message);
        }
        let message = format!("{waiting} of your versions are still being checked; wait for one");
        Ok(if waiting < MAX_WAITING_PER_ENTRANT {
            Ok(())
        } else {
            Err(ApiError::new(StatusCode::CONFLICT, "still_checking", message))
        })
    }

    /// Stores a new version for the checker. Once this has returned, no crash loses it.
    pub(crate) async fn receive(
        self: &Arc<Self>,
        account: Arc<Account>,
        hand_in: HandIn,
    ) -> Result<VersionRow, ApiError> {
        let HandIn { archive, run, build, activates } = hand_in;
        let permit = self.unpacking.clone().acquire_owned().await;
        let unpacked =
            tokio::task::spawn_blocking(move || (Source::receive(&archive, run, build), permit).0);
        let unpacked = unpacked.await.map_err(|_| "it cannot be read".to_owned());
        let (source, digest) = unpacked
            .and_then(|source| source.map_err(|error| error.to_string()))
            .map_err(|why| {
                ApiError::bad_request("invalid_archive", format!("the archive is refused: {why}"))
            })?;
        let submissions = self.clone();
        let stored = self.store.write(move |store| {
            if let Err(refusal) = submissions.room_for(store, &account, source.archive.len())? {
                return Ok(Err(refusal));
            }
            let number = store.insert_version(account.id, &source, &digest, activates)?;
            tracing::info!(name = account.name(), number, "version handed in");
            submissions.arrivals.notify_one();
            Ok(Ok(store.version(account.id, number)?.expect("it has just been stored")))
        });
        stored.await?
    }

    /// With no version, the agent plays over its connection again.
    pub(crate) async fn activate(
        self: &Arc<Self>,
        account: Arc<Account>,
        version: Option<u32>,
    ) -> Result<(), ApiError> {
        if let Some(number) = version {
            let agent = account.id;
            playable(self.store.read(move |store| store.version(agent, number)).await?)?;
        }
        let submissions = self.clone();
        Ok(self.store.write(move |store| submissions.set_active(store, &account, version)).await?)
    }

    /// This runs on the writer's thread, so that memory and the store take changes in the same order.
    pub(super) fn set_active(
        &self,
        store: &Store,
        account: &Arc<Account>,
        version: Option<u32>,
    ) -> Result<(), StoreError> {
        account.set_active_version(version);
        self.accounts.note_change(account);
        store.set_active_version(account.id, version)
    }
}

/// Refuses a version that does not exist, or has not passed its check.
pub(crate) fn playable(version: Option<VersionRow>) -> Result<VersionRow, ApiError> {
    let version = version.ok_or_else(|| ApiError::not_found("version"))?;
    let message = format!("version {} has not passed its check", version.version);
    match version.status {
        VersionStatus::Passed => Ok(version),
        _ => Err(ApiError::new(StatusCode::CONFLICT, "not_passed", message)),
    }
}
