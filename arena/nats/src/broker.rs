//! Reaching NATS.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::{self, Context};
use async_nats::{ConnectOptions, Event, ServerAddr, ServerError};
use futures_util::TryStreamExt;
use percent_encoding::percent_decode_str;
use tokio::sync::SetOnce;
use tokio::time::{Instant, sleep};

/// Between tries while the broker is away.
pub(crate) const PAUSE: Duration = Duration::from_millis(250);
/// How long a broker that refuses a message, as a full one does, is given to make room.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(10);

/// Takes news for the operator. It may quote other machines.
pub type Tell<'a> = &'a (dyn Fn(String) + Sync);

#[derive(Clone)]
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
    pub(crate) async fn connect(&self) -> io::Result<Link> {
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
            let host = address.host();
            let port = address.port();
            io::Error::other(format!("NATS at {host}:{port} {what}: {error}"))
        };
        let violation = Arc::new(SetOnce::new());
        let noted = violation.clone();
        let options = options.name("arena").event_callback(move |event| {
            // NATS drops what is not permitted, and says so only out of band.
            if let Event::ServerError(ServerError::Other(problem)) = event
                && problem.to_lowercase().contains("permissions violation")
            {
                let _ = noted.set(problem);
            }
            async {}
        });
        let client = options.connect(address.clone()).await;
        let context = jetstream::new(client.map_err(|error| failed("cannot be used", &error))?);
        let link = Link { context, violation };
        let mut streams = link.context.stream_names();
        tokio::select! {
            refusal = link.forbidden() => return Err(refusal),
            first = streams.try_next() => {
                first.map_err(|error| failed("must be started with -js, for JetStream", &error))?
            }
        };
        Ok(link)
    }
}

/// A connection to the broker.
pub(crate) struct Link {
    pub(crate) context: Context,
    violation: Arc<SetOnce<String>>,
}

impl Link {
    /// Completes when the broker has refused something for want of a permission. No retry can mend that.
    pub(crate) async fn forbidden(&self) -> io::Error {
        let problem = self.violation.wait().await;
        io::Error::other(format!(
            "NATS refuses this user: {problem}. It must be allowed to publish to arena.>, $JS.API.> \
             and $JS.ACK.>, and to subscribe to _INBOX.>"
        ))
    }
}

/// Returns once the stream has the message. A broker that is away is waited for, but not one that keeps
/// refusing. A try whose receipt was lost makes a copy, which readers ignore.
pub(crate) async fn publish(
    context: &Context,
    subject: &str,
    payload: &[u8],
    tell: Tell<'_>,
) -> io::Result<()> {
    use PublishErrorKind::{BrokenPipe, MaxAckPending, StreamNotFound, TimedOut};
    let once = async || context.publish(subject.to_owned(), payload.to_vec().into()).await?.await;
    let mut first_refusal = None;
    while let Err(error) = once().await {
        if !matches!(error.kind(), BrokenPipe | MaxAckPending | StreamNotFound | TimedOut) {
            let problem = format!("NATS refuses to store a message: {error}");
            let since = first_refusal.get_or_insert_with(|| {
                tell(format!("{problem}. Trying again."));
                Instant::now()
            });
            if since.elapsed() >= REFUSAL_PATIENCE {
                return Err(io::Error::other(problem));
            }
        }
        sleep(PAUSE).await;
    }
    Ok(())
}
