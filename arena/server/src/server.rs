//! Putting the parts together, and starting and stopping them.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use arena_engine::Registry;
use arena_nats::Broker;
use arena_pages::Site;
use arena_programs::{Jail, Surroundings};
use arena_store::folder::{BUILDS, SERVER_LOCK};
use arena_store::{SharedStore, Store, StoreError};
use arena_submissions::Builder;
use futures_util::future::OptionFuture;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::{sleep, timeout};

use crate::accounts::Farewell;
use crate::hosting::Host;
use crate::http::poll::{Dialect, Dialects};
use crate::http::{self, Api, Guard, Services, routes};
use crate::lobby::{Matchmaker, Queue};
use crate::metrics::Metrics;
use crate::submissions::{Checker, Submissions};
use crate::tournaments::Tournaments;
use crate::{Accounts, Catalogue, Config, Exhibitions, MatchReader, admin_token};

/// How long connections get to hear that the server is stopping.
const GOODBYE: Duration = Duration::from_secs(2);
/// Connections that may wait to be accepted. After a restart every agent comes back at once.
const BACKLOG: u32 = 4096;

/// What a game adds to the server.
#[derive(Clone)]
pub struct Extension {
    /// Adds its routes, or says what is wrong with its settings.
    pub routes: fn(Api, &Config) -> Result<Api, String>,
    /// Aliases for models, unless the operator's config has others by the same names.
    pub models: &'static [(&'static str, &'static str)],
    /// How long-poll clients know these games.
    pub dialects: Vec<(&'static str, &'static dyn Dialect)>,
}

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

/// What the operator has given a server, beside its games.
pub struct ServerSetup<'a> {
    pub config: Config,
    pub folder: &'a Path,
    pub address: SocketAddr,
    /// Without this, the admin token is the one in the data folder.
    pub given_token: Option<&'a str>,
    /// What entrants' code is jailed with.
    pub surroundings: Surroundings,
    pub broker: Option<Broker>,
}

pub struct Server {
    services: Arc<Services>,
    router: axum::Router,
    listener: TcpListener,
    address: SocketAddr,
    _lock: File,
}

impl Server {
    /// Opens the store, resumes its live matches and listens.
    pub async fn open(
        registry: Registry,
        extensions: &[Extension],
        ServerSetup { config, folder, address, given_token, surroundings, broker }: ServerSetup<'_>,
    ) -> Result<Self, ServeError> {
        let jail = config.submissions.then(|| Jail::new(&surroundings));
        let jail = jail.transpose().map_err(|why| {
            ServeError::Config(format!("submissions: entrants' code cannot be jailed here: {why}"))
        })?;
        let aliases = extensions.iter().flat_map(|extension| extension.models).copied();
        let catalogue = Catalogue::new(registry, &config, aliases).map_err(ServeError::Config)?;
        let api =
            extensions.iter().try_fold(routes::standard(), |api, it| (it.routes)(api, &config));
        let api = api.map_err(ServeError::Config)?;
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
        let guard = Guard::new(&config, address.ip().is_loopback(), trusts_loopback, &admin_token);
        let dialects = Dialects(extensions.iter().flat_map(|it| it.dialects.clone()).collect());
        let store = SharedStore::open(folder).map_err(unopened)?;
        let builder = jail.map(|jail| builder(jail, folder)).transpose();
        let builder = builder.map_err(|error| unopened(error.into()))?;
        let services = assemble(store, config, catalogue, guard, dialects, builder, broker).await;
        let services = Arc::new(services.map_err(unopened)?);
        services.host.resume_all().await.map_err(unopened)?;
        services.tournaments.resume_all().await.map_err(unopened)?;
        let router = api.into_router(services.clone());
        Ok(Self { services, router, listener, address, _lock: lock })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop`, or until the store fails. Live matches stay in the journal.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), ServeError> {
        let Services { store, config, metrics, catalogue, accounts, host, tournaments, .. } =
            &*self.services;
        let matchmaker = Matchmaker {
            store: store.clone(),
            config: config.clone(),
            metrics: metrics.clone(),
            catalogue: catalogue.clone(),
            accounts: accounts.clone(),
            host: host.clone(),
        };
        let checker = host
            .submissions
            .clone()
            .map(|submissions| Checker { submissions, catalogue: catalogue.clone() });
        let farewell = tokio::select! {
            () = stop => Farewell::Stopping,
            () = store.closed() => Farewell::Failed,
            () = http::accept(self.listener, self.router, config, metrics) => Farewell::Stopping,
            () = matchmaker.run() => Farewell::Stopping,
            // These two end only once the store has failed.
            () = tournaments.keep_schedules() => Farewell::Failed,
            Some(()) = OptionFuture::from(checker.map(Checker::run)) => Farewell::Failed,
        };
        // Tournaments stop first, or they would take the agents that are put out for absentees.
        let _ = timeout(GOODBYE, tournaments.interrupt_all()).await;
        accounts.close(farewell);
        let connections_end = async {
            while metrics.sockets.get() + metrics.polls.get() > 0 {
                sleep(Duration::from_millis(10)).await;
            }
        };
        let _ = timeout(GOODBYE, connections_end).await;
        store.close().await.map_err(ServeError::Unwritable)
    }
}

/// Makes each part from those before it.
async fn assemble(
    store: SharedStore,
    config: Config,
    catalogue: Catalogue,
    guard: Guard,
    dialects: Dialects,
    builder: Option<Builder>,
    broker: Option<Broker>,
) -> Result<Services, StoreError> {
    let config = Arc::new(config);
    let catalogue = Arc::new(catalogue);
    let metrics = Arc::new(Metrics::new());
    let accounts = Arc::new(Accounts::load(store.clone(), config.clone(), metrics.clone()).await?);
    let submissions = builder.map(|builder| {
        Submissions::new(store.clone(), config.clone(), accounts.clone(), builder).into()
    });
    let host = Arc::new(Host::new(
        store.clone(),
        config.clone(),
        metrics.clone(),
        catalogue.clone(),
        accounts.clone(),
        submissions,
    ));
    let reader = MatchReader::new(store.clone(), catalogue.registry.clone(), host.clone());
    let exhibitions = Exhibitions {
        store: store.clone(),
        config: config.clone(),
        catalogue: catalogue.clone(),
        host: host.clone(),
    };
    let queue =
        Queue { store: store.clone(), catalogue: catalogue.clone(), accounts: accounts.clone() };
    let tournaments = Tournaments::new(
        store.clone(),
        config.clone(),
        catalogue.clone(),
        accounts.clone(),
        host.clone(),
        broker,
    );
    Ok(Services {
        site: Site::new(&catalogue.registry).into(),
        reader: reader.into(),
        exhibitions: exhibitions.into(),
        queue: queue.into(),
        tournaments: tournaments.into(),
        dialects: dialects.into(),
        guard,
        store,
        config,
        metrics,
        catalogue,
        accounts,
        host,
    })
}

/// The last server's builds are removed, since a crash may have left them in part.
fn builder(jail: Jail, data_folder: &Path) -> io::Result<Builder> {
    let folder = std::path::absolute(data_folder.join(BUILDS))?;
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    DirBuilder::new().mode(0o700).create(&folder)?;
    Ok(Builder { jail: jail.into(), folder })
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
