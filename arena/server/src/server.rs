//! Starting and stopping.

use std::fs::{File, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use arena_core::Registry;
use arena_runtime::llm::Models;
use arena_runtime::store::folder::SERVER_LOCK;
use arena_runtime::store::{Store, StoreError};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::config::Config;
use crate::db::Db;
use crate::lobby::{self, Farewell, Lobby};
use crate::web::{self, Guard};
use crate::{Arena, Extension, Parts, admin_token, host, reading, routes, tournament};

/// How long connections get to hear that the server is stopping.
const GOODBYE: Duration = Duration::from_secs(2);
/// Connections that may wait to be accepted. After a restart every agent comes back at once.
const BACKLOG: u32 = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("{0}")]
    Config(String),
    #[error("another server is using the data folder {}; stop it, or choose another with --data", .0.display())]
    FolderInUse(PathBuf),
    #[error("the store in {} cannot be opened", .0.display())]
    Store(PathBuf, #[source] StoreError),
    #[error("{0} cannot be listened on; choose another address with --listen")]
    Listen(SocketAddr, #[source] io::Error),
    #[error(
        "play has stopped because the store cannot be written: {0}. Mend that and start the \
         server again; every match will resume"
    )]
    Unwritable(String),
}

pub struct Server {
    arena: Arena,
    router: axum::Router,
    listener: TcpListener,
    address: SocketAddr,
    _lock: File,
}

impl Server {
    /// Opens the store, resumes its live matches and listens. Without `given_token`, the admin token
    /// is the one in the data folder.
    pub async fn open(
        registry: Registry,
        extensions: &[Extension],
        config: Config,
        folder: &Path,
        address: SocketAddr,
        given_token: Option<&str>,
    ) -> Result<Self, ServeError> {
        let tables = config.tables(&registry).map_err(ServeError::Config)?;
        let aliases =
            config.aliases(extensions.iter().flat_map(|extension| extension.models).copied());
        let aliases = aliases.map_err(ServeError::Config)?;
        let mut models = Models::new(registry.clone(), config.models.concurrency);
        // Each is tried out before a match starts with it.
        models.are_known = true;
        let unopened = |error| ServeError::Store(folder.into(), error);
        // A store is not migrated while a server has it, so that comes before the lock.
        drop(Store::open(folder).map_err(unopened)?);
        let lock = lock_folder(folder).map_err(|error| match error {
            TryLockError::WouldBlock => ServeError::FolderInUse(folder.into()),
            TryLockError::Error(error) => unopened(error.into()),
        })?;
        let (listener, address) =
            listen(address).map_err(|error| ServeError::Listen(address, error))?;
        let admin_token = match given_token {
            Some(token) => token.to_owned(),
            None => admin_token::read_or_make(folder).map_err(|error| unopened(error.into()))?,
        };
        // An operator who sets a token wants a login for everything, unless a frontend cannot log in.
        let trusts_loopback = given_token.is_none() || config.serves_frontend;
        let db = Db::open(folder).map_err(unopened)?;
        let agents = db.read(|store| crate::db::agents::all(store.connection())).await;
        let arena = Arena(Arc::new(Parts {
            guard: Guard::new(&config, address.ip().is_loopback(), trusts_loopback, &admin_token),
            lobby: Lobby::new(agents.map_err(unopened)?, &config.limits),
            dialects: extensions.iter().flat_map(|extension| extension.dialects.clone()).collect(),
            site: arena_pages::Site::new(&registry),
            host: host::Host::default(),
            tournaments: Default::default(),
            metrics: Default::default(),
            log_readers: Semaphore::new(reading::AT_ONCE).into(),
            models,
            aliases,
            registry,
            config,
            tables,
            db,
        }));
        let api = extensions
            .iter()
            .try_fold(routes::standard(), |api, extension| (extension.routes)(api, &arena));
        let api = api.map_err(ServeError::Config)?;
        host::resume_all(&arena).await.map_err(unopened)?;
        tournament::resume_all(&arena).await.map_err(unopened)?;
        Ok(Self { router: api.into_router(arena.clone()), arena, listener, address, _lock: lock })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop`, or until the store fails. Live matches stay in the journal.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), ServeError> {
        let arena = &self.arena;
        let farewell = tokio::select! {
            () = stop => Farewell::Stopping,
            () = arena.db.closed() => Farewell::Failed,
            () = web::accept(self.listener, self.router, arena) => Farewell::Stopping,
            () = lobby::make_matches(arena) => Farewell::Stopping,
        };
        arena.lobby.close(farewell);
        let connections_end = async {
            while arena.metrics.waiting_clients() > 0 {
                sleep(Duration::from_millis(10)).await;
            }
        };
        let _ = timeout(GOODBYE, connections_end).await;
        arena.db.close().await.map_err(ServeError::Unwritable)
    }
}

/// The system releases the lock however the process ends.
fn lock_folder(folder: &Path) -> Result<File, TryLockError> {
    let file = File::create(folder.join(SERVER_LOCK)).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    // The usual soft limit of 1,024 files is too few sockets. Where it cannot be raised, it stands.
    let most = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });

    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    let address = socket.local_addr()?;
    Ok((socket.listen(BACKLOG)?, address))
}
