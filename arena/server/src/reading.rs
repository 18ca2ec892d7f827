//! Reading a match's log, live or stored, without holding up play.

use std::sync::Arc;
use std::time::Duration;

use arena_runtime::play::Log;
use arena_runtime::record::Record;
use arena_runtime::replay;
use arena_runtime::store::Store;
use axum::http::StatusCode;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;
use uuid::Uuid;

use crate::Arena;
use crate::db::matches;
use crate::host::{Frame, Frames};
use crate::web::ApiError;

/// How many long logs are read at once. It leaves agents some of the store's readers.
pub(crate) const AT_ONCE: usize = 2;
const LONGEST_QUEUE: Duration = Duration::from_secs(10);

async fn turn(arena: &Arena) -> Result<OwnedSemaphorePermit, ApiError> {
    let permit = timeout(LONGEST_QUEUE, arena.log_readers.clone().acquire_owned()).await;
    permit
        .ok()
        .and_then(Result::ok)
        .ok_or_else(|| ApiError::unavailable("busy", "too many matches are being read; try again"))
}

/// Does `work` on a log in its turn, away from the threads that play.
pub async fn aside<T: Send + 'static>(
    arena: &Arena,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    let turn = turn(arena).await?;
    let done = tokio::task::spawn_blocking(move || (work(), turn).0).await;
    done.map_err(|_| {
        ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the log cannot be read")
    })
}

pub(crate) fn sealed() -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, "sealed", "the match, or its tournament, has not ended")
}

/// Does `work` likewise on the store.
pub(crate) async fn with_store<T: Send + 'static>(
    arena: &Arena,
    work: impl FnOnce(&Store) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let turn = turn(arena).await?;
    arena.db.read(move |store| Ok((work(store), turn).0)).await?
}

/// Does `work` likewise on the published record of a finished match, which holds all its cards.
pub(crate) async fn with_record<T: Send + 'static>(
    arena: &Arena,
    id: Uuid,
    work: impl FnOnce(Record) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let parts = arena.clone();
    let done = with_store(arena, move |store| {
        match (store.load(id)?, matches::get(store.connection(), id)?) {
            (Some(stored), _) => work(stored.into_record(&parts.registry)?.published()),
            (None, Some(known)) if known.is_live() => Err(sealed()),
            (None, Some(_)) => Err(ApiError::new(
                StatusCode::CONFLICT,
                "void",
                "the match is void, and has no record",
            )),
            (None, None) => Err(ApiError::not_found("match")),
        }
    });
    done.await
}

async fn live_frames(arena: &Arena, id: Uuid) -> Option<(Arc<Frame>, Frames)> {
    arena.host.live(id)?.watch().await
}

/// The whole log of a live or finished match, secrets and all, and the frames that follow.
pub(crate) async fn latest_log(arena: &Arena, id: Uuid) -> Result<(Arc<Log>, Frames), ApiError> {
    match live_frames(arena, id).await {
        Some((frame, frames)) => Ok((frame.log.clone(), frames)),
        None => {
            with_record(arena, id, |record| Ok((Log::compressed(record).into(), Frames::default())))
                .await
        }
    }
}

/// The match as it is now, and the frames that follow.
pub async fn frames(arena: &Arena, id: Uuid) -> Result<(Arc<Frame>, Frames), ApiError> {
    if let Some(live) = live_frames(arena, id).await {
        return Ok(live);
    }
    let parts = arena.clone();
    let last = move |record| {
        let table = replay::final_table(&parts.registry, &record)?;
        Ok((Arc::new(Frame::new(&*table, Log::compressed(record))), Frames::default()))
    };
    with_record(arena, id, last).await
}
