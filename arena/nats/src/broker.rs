//! Reaching NATS.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::jetstream::{self, Context};
use async_nats::{ConnectOptions, ServerAddr};
use futures_util::TryStreamExt;
use percent_encoding::percent_decode_str;

/// Between tries while the broker is away.
pub(crate) const PAUSE: Duration = Duration::from_millis(250);

pub struct Broker {
    /// It may hold a user and a password, or a token in the user's place.
    pub address: ServerAddr,
    pub credentials: Option<PathBuf>,
    /// The certificates to trust, in place of the system's.
    pub authority: Option<PathBuf>,
    /// This client's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Broker {
    /// The first connection must succeed. Later ones are tried for ever.
    pub(crate) async fn connect(&self) -> io::Result<Context> {
        let Self { address, credentials, authority, identity } = self;
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut options = match (address.username().map(plain), address.password().map(plain)) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(token), None) => ConnectOptions::with_token(token),
            (None, _) => ConnectOptions::new(),
        };
        if let Some(path) = credentials {
            let unreadable = |error| io::Error::other(format!("{}: {error}", path.display()));
            options = options.credentials_file(path).await.map_err(unreadable)?;
        }
        if let Some(path) = authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = identity.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        let failed = |what: &str, error: &dyn std::error::Error| {
            let (host, port) = (address.host(), address.port());
            io::Error::other(format!("NATS at {host}:{port} {what}: {error}"))
        };
        let client = options.name("arena").connect(address.clone()).await;
        let context = jetstream::new(client.map_err(|error| failed("cannot be used", &error))?);
        let streams = context.stream_names().try_next().await;
        streams.map_err(|error| failed("must be started with -js, for JetStream", &error))?;
        Ok(context)
    }
}

/// Returns once the stream has it. A try whose receipt was lost makes a copy, which readers ignore.
pub(crate) async fn publish(context: &Context, subject: &str, payload: &[u8]) {
    let once = async || context.publish(subject.to_owned(), payload.to_vec().into()).await?.await;
    while once().await.is_err() {
        tokio::time::sleep(PAUSE).await;
    }
}
