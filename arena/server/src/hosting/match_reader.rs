//! Reading a match, live or stored, without holding up play.

use std::sync::Arc;
use std::time::Duration;

use arena_engine::Registry;
use arena_referee::{Log, Record, replay};
use arena_store::{MatchRow, SharedStore, Store};
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::timeout;
use uuid::Uuid;

use super::{Frame, Frames, Host, TimelineCache};
use crate::ApiError;

/// How many long logs are read at once. It leaves agents some of the store's readers.
const AT_ONCE: usize = 2;
const LONGEST_QUEUE: Duration = Duration::from_secs(10);

pub struct MatchReader {
    store: SharedStore,
    pub(crate) registry: Registry,
    host: Arc<Host>,
    permits: Arc<Semaphore>,
    pub(crate) timelines: TimelineCache,
}

pub(crate) fn sealed() -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, "sealed", "the match, or its tournament, has not ended")
}

impl MatchReader {
    pub(crate) fn new(store: SharedStore, registry: Registry, host: Arc<Host>) -> Self {
        let permits = Semaphore::new(AT_ONCE).into();
        Self { store, registry, host, permits, timelines: TimelineCache::default() }
    }

    /// The match whose id a request gave.
    pub(crate) async fn find(&self, id: &str) -> Result<MatchRow, ApiError> {
        let message = "there is no such match; a seat's own id differs from the real one, which \
            /api/agents/me/matches gives";
        let unknown = || ApiError::new(StatusCode::NOT_FOUND, "unknown_match", message);
        let id = id.parse().map_err(|_| unknown())?;
        self.store.read(move |store| store.match_row(id)).await?.ok_or_else(unknown)
    }

    async fn permit(&self) -> Result<OwnedSemaphorePermit, ApiError> {
        let permit = timeout(LONGEST_QUEUE, self.permits.clone().acquire_owned()).await;
        let busy = || ApiError::unavailable("busy", "too many matches are being read; try again");
        permit.ok().and_then(Result::ok).ok_or_else(busy)
    }

    /// Does `work` on a log in its turn, away from the threads that play.
    pub async fn spawn_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        let permit = self.permit().await?;
        let done = tokio::task::spawn_blocking(move || (work(), permit).0).await;
        done.map_err(|_| {
            ApiError::new(
                StatusCode::INTERNAL_SERVER_ERROR,
                "internal_error",
                "the log cannot be read",
            )
        })
    }

    /// Does `work` likewise on the store.
    pub(crate) async fn with_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let permit = self.permit().await?;
        self.store.read(move |store| Ok((work(store), permit).0)).await?
    }

    /// Does `work` likewise on the record of a finished match, secrets and all.
    pub(crate) async fn with_record<T: Send + 'static>(
        &self,
        id: Uuid,
        work: impl FnOnce(Record) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let registry = self.registry.clone();
        let void =
            || ApiError::new(StatusCode::CONFLICT, "void", "the match is void, and has no record");
        let done =
            self.with_store(move |store| match (store.load_match(id)?, store.match_row(id)?) {
                (Some(stored), _) => work(stored.into_record(&registry)?),
                (None, Some(row)) if row.is_live() => Err(sealed()),
                (None, Some(_)) => Err(void()),
                (None, None) => Err(ApiError::not_found("match")),
            });
        done.await
    }

    /// The match as it is now and the frames that follow, or `None` if it is not in play.
    pub(crate) async fn live_frames(&self, id: Uuid) -> Option<(Arc<Frame>, Frames)> {
        self.host.live(id)?.watch().await
    }

    /// It changes whenever the match is paused, resumed or paced, and is `None` if that is not in play.
    pub(crate) fn steerings(&self, id: Uuid) -> Option<watch::Receiver<()>> {
        Some(self.host.live(id)?.steerings.subscribe())
    }

    /// The whole log of a live or finished match, secrets and all.
    pub(crate) async fn log(&self, id: Uuid) -> Result<Arc<Log>, ApiError> {
        match self.live_frames(id).await {
            Some((frame, _)) => Ok(frame.log.clone()),
            None => self.with_record(id, |record| Ok(record.log.into())).await,
        }
    }

    /// The match as it is now, and the frames that follow.
    pub async fn frames(&self, id: Uuid) -> Result<(Arc<Frame>, Frames), ApiError> {
        if let Some(live) = self.live_frames(id).await {
            return Ok(live);
        }
        let registry = self.registry.clone();
        let last = move |mut record: Record| {
            let table = replay::final_table(&registry, &record)?;
            // Many slow viewers may each hold such a frame.
            record.log.pack();
            Ok((Arc::new(Frame::new(&table, record.log)), Frames::default()))
        };
        self.with_record(id, last).await
    }
}
