//! `arena serve`

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::Result;
use arena_referee::TimeBank;
use arena_server::{Config, ServeError, Server, ServerSetup, admin_token};
use clap::Args;

use super::options::NatsOptions;
use crate::remote::admin_token_from_environment;
use crate::signals::interruption;
use crate::terminal::note;
use crate::{Context, wrong_usage};

/// Host matches for agents that register and connect
#[derive(Args)]
#[command(after_help = "Examples:
  arena serve
  arena serve --frontend
  ARENA_ADMIN_TOKEN=… arena serve --listen 0.0.0.0:8000 --config examples/server.toml")]
pub(crate) struct Serve {
    /// The address to listen on; port 0 takes any that is free
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8000")]
    #[arg(value_parser = listening_address)]
    listen: SocketAddr,

    /// Settings for registration, games and limits
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,

    /// Each registered agent's time for a whole match, such as 30s+100ms, in place of the file's `clock`
    #[arg(long, value_name = "BANK[+INCREMENT]")]
    clock: Option<TimeBank>,

    /// Serve a game's own web frontend on this machine as it is, and let it use models without the admin token
    #[arg(long)]
    frontend: bool,

    #[command(flatten)]
    nats: NatsOptions,
}

/// Parses the value of `--listen`.
pub fn listening_address(text: &str) -> Result<SocketAddr, &'static str> {
    let found =
        text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write it as HOST:PORT, such as 127.0.0.1:8000")
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let file = self.config.clone().unwrap_or_default();
        let in_file = |problem| wrong_usage(format!("{}: {problem}", file.display()));
        let mut config = match &self.config {
            Some(path) => Config::from_toml(&context.read_text(path)?).map_err(in_file)?,
            None => Config::default(),
        };
        context.add_plugins(&config.plugins)?;
        for name in config.game_names() {
            context
                .registry
                .get(name)
                .map_err(|error| in_file(format!("[games.{name}]: {error}")))?;
        }
        config.clock = self.clock.or(config.clock);
        config.serves_frontend = self.frontend;
        if self.frontend && !self.listen.ip().is_loopback() {
            return Err(wrong_usage("--frontend needs no login, so --listen must be on loopback"));
        }
        let secret_files: Vec<_> =
            self.nats.secret_files().into_iter().chain(self.config.as_deref()).collect();
        let surroundings = context.surroundings(&secret_files)?;
        let broker = self.nats.broker()?;
        if broker.is_some() && !config.submissions {
            return Err(wrong_usage(
                "workers play only entrants' code, so --nats needs `submissions = true`",
            ));
        }
        let folder = context.data_folder()?;
        let token = admin_token_from_environment();
        tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).init();

        // One core is left to the store's thread and the built-in bots.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads((cores - 1).max(1))
            .enable_all()
            .build()?;
        let served = runtime.block_on(async {
            let stop = interruption()?;
            let registry = context.registry.closed();
            let setup = ServerSetup { config, folder: &folder, address: self.listen, given_token: token.as_deref(), surroundings, broker };
            let opened = Server::open(registry, &context.extensions, setup);
            let server = opened.await.map_err(|error| match error {
                ServeError::Config(problem) => in_file(problem),
                other => other.into(),
            })?;
            println!("Arena is listening on http://{}", server.address());
            note(&format!(
                "Its data is in {}. Ctrl-C stops it; live matches resume.",
                folder.display()
            ));
            if token.is_none() {
                note(&format!(
                    "Invitations, keys, tournaments and models need its admin token, which commands on \
                     this machine find by themselves. Others send it as:\n  Authorization: Bearer $(cat {})",
                    admin_token::path(&folder).display()
                ));
            }
            Ok(server.run(stop).await?)
        });
        runtime.shutdown_background();
        served
    }
}
