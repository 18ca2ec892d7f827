//! Sitting in a channel without ever speaking there, and returning whenever the connection is lost.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};
use arena_cli::note;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};
use tokio_rustls::TlsConnector;

use super::address::Address;
use super::sasl::Login;
use super::wire::Command;
use super::{Heard, Message, Reports, Splitter, plain};

/// For connecting, for joining, for a write, and for a silent server before and after a ping.
const PATIENCE: Duration = Duration::from_secs(60);
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Every server allows nicks of this length.
const SHORT_NICK: usize = 9;
const MAX_NICK_TRIES: u32 = 20;

pub(crate) struct Client {
    pub(crate) address: Address,
    pub(crate) nick: String,
    pub(crate) password: Option<String>,
    pub(crate) login: Option<Login>,
    pub(crate) channel_key: Option<String>,
}

/// Why trying again would not help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Hopeless(String);

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

impl Client {
    /// Ends only when the server will never let this client in.
    pub(crate) async fn attend(self, reports: Reports) -> Result<()> {
        let Address { host, port, .. } = &self.address;
        let mut wait = FIRST_WAIT;
        loop {
            let began = Instant::now();
            let Err(error) = self.visit(&reports).await;
            reports.send(Heard::Listening(false)).await?;
            let reason = self.without_secrets(format!("{error:#}"));
            ensure!(!error.is::<Hopeless>(), "{host}:{port}: {reason}");
            if began.elapsed() > 2 * PATIENCE {
                wait = FIRST_WAIT;
            }
            note(&format!("{host}:{port}: {reason}; trying again in {} s", wait.as_secs()));
            sleep(wait).await;
            wait = (2 * wait).min(LONGEST_WAIT);
        }
    }

    /// A server may quote what it was sent.
    fn without_secrets(&self, text: String) -> String {
        let login = self.login.iter().flat_map(|login| [login.encoded(), login.password.clone()]);
        let secrets = login.chain(self.password.clone()).chain(self.channel_key.clone());
        secrets.fold(text, |text, secret| text.replace(&secret, "…"))
    }

    async fn connect(&self) -> Result<Box<dyn Stream>> {
        let Address { host, port, uses_tls, .. } = &self.address;
        let stream = TcpStream::connect((&**host, *port)).await?;
        if !uses_tls {
            return Ok(Box::new(stream));
        }
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_platform_verifier()?
            .with_no_client_auth();
        let name = ServerName::try_from(host.clone())?;
        let stream = TlsConnector::from(Arc::new(config)).connect(name, stream).await;
        Ok(Box::new(stream.context("TLS failed")?))
    }

    async fn visit(&self, reports: &Reports) -> Result<Infallible> {
        let stream =
            timeout(PATIENCE, self.connect()).await.context("no connection was made")??;
        let nick = self.nick.clone();
        let mut visit = Visit {
            client: self,
            reports,
            stream,
            nick,
            nick_tries: 0,
            is_logged_in: false,
            is_in: false,
        };
        if self.login.is_some() {
            visit.send("CAP REQ :sasl").await?;
        }
        if let Some(password) = &self.password {
            visit.send(&format!("PASS :{password}")).await?;
        }
        visit.send(&format!("NICK {}\r\nUSER arena 0 * :Monopoly board", self.nick)).await?;
        visit.listen().await
    }
}

/// One connection.
struct Visit<'a> {
    client: &'a Client,
    reports: &'a Reports,
    stream: Box<dyn Stream>,
    nick: String,
    nick_tries: u32,
    is_logged_in: bool,
    is_in: bool,
}

impl Visit<'_> {
    async fn send(&mut self, line: &str) -> io::Result<()> {
        let sending = async {
            self.stream.write_all(format!("{line}\r\n").as_bytes()).await?;
            self.stream.flush().await
        };
        timeout(PATIENCE, sending).await?
    }

    async fn listen(mut self) -> Result<Infallible> {
        let mut splitter = Splitter::default();
        let mut buffer = [0; 4096];
        let began = Instant::now();
        let mut has_pinged = false;
        loop {
            ensure!(self.is_in || began.elapsed() < PATIENCE, "the channel was not joined in time");
            let Ok(read) = timeout(PATIENCE, self.stream.read(&mut buffer)).await else {
                ensure!(!has_pinged, "the server has stopped answering");
                has_pinged = true;
                self.send("PING :arena").await?;
                continue;
            };
            let count = read?;
            ensure!(count > 0, "the server closed the connection");
            has_pinged = false;
            for line in splitter.lines(&buffer[..count]) {
                if let Some(command) = Command::parse(&line) {
                    self.obey(&command).await?;
                }
            }
        }
    }

    async fn obey(&mut self, Command { sender, name, parameters }: &Command<'_>) -> Result<()> {
        let channel = &self.client.address.channel;
        let is_here = |target: &str| target.eq_ignore_ascii_case(channel);
        let is_me = |nick: &str| nick.eq_ignore_ascii_case(&self.nick);
        match (*name, &parameters[..]) {
            ("PING", [.., token]) => self.send(&format!("PONG :{token}")).await?,
            ("PRIVMSG", [target, text]) if is_here(target) => {
                let time = SystemTime::now();
                let nick = sender.to_string();
                let text = plain(text);
                self.reports.send(Heard::Message(Message { time, nick, text })).await?;
            }
            ("CAP", [_, "ACK", ..]) => self.send("AUTHENTICATE PLAIN").await?,
            ("AUTHENTICATE", ["+"]) => {
                for line in self.client.login.iter().flat_map(Login::lines).collect::<Vec<_>>() {
                    self.send(&line).await?;
                }
            }
            ("903", _) => {
                self.is_logged_in = true;
                self.send("CAP END").await?;
            }
            // The account is locked, or its name or password is wrong or too long.
            ("902" | "904" | "905", [.., reason]) => {
                let problem = format!("check --account and ARENA_IRC_ACCOUNT_PASSWORD ({reason})");
                return Err(anyhow!(Hopeless(problem)));
            }
            // A network withdraws SASL while its services are down, so it is tried again.
            ("CAP", [_, "NAK", ..]) | ("001", _)
                if self.client.login.is_some() && !self.is_logged_in =>
            {
                bail!("the server does not offer SASL")
            }
            // The welcome names the nick as the server has it.
            ("001", [nick, ..]) => {
                self.nick = nick.to_string();
                let key = self.client.channel_key.as_ref().map(|key| format!(" {key}"));
                self.send(&format!("JOIN {channel}{}", key.unwrap_or_default())).await?;
            }
            ("NICK", [nick]) if is_me(sender) => self.nick = nick.to_string(),
            ("JOIN", [target, ..]) if is_me(sender) && is_here(target) => {
                self.is_in = true;
                note(&format!("Joined {channel} as {}.", self.nick));
                self.reports.send(Heard::Listening(true)).await?;
            }
            ("KICK", [target, nick, ..]) if is_here(target) && is_me(nick) => {
                bail!("kicked from {channel} by {sender}")
            }
            // The nick is in use, has collided, or is held back.
            ("433" | "436" | "437", _) if !self.is_in => {
                self.nick_tries += 1;
                ensure!(self.nick_tries < MAX_NICK_TRIES, "every nick that was tried is taken");
                let stem = &self.client.nick;
                let stem = &stem[..stem.floor_char_boundary(SHORT_NICK - 2)];
                self.nick = format!("{stem}{}", self.nick_tries + 1);
                self.send(&format!("NICK {}", self.nick)).await?;
            }
            ("432", [.., reason]) => {
                return Err(anyhow!(Hopeless(format!("choose another --nick ({reason})"))));
            }
            ("464", _) => return Err(wrong_password()),
            // ngIRCd has no numeric for it.
            ("ERROR", [reason]) if !self.is_in && reason.contains("Bad password") => {
                return Err(wrong_password());
            }
            ("ERROR", [reason]) => bail!("the server said: {reason}"),
            ("470", [_, _, other, ..]) if !self.is_in => {
                bail!("{channel} forwards to {other}; name that in --irc if the game is there")
            }
            ("475", _) if !self.is_in => {
                bail!("{channel} wants another key; set ARENA_IRC_CHANNEL_KEY")
            }
            ("403" | "405" | "471" | "473" | "474" | "477", [.., reason]) if !self.is_in => {
                bail!("{channel} cannot be joined: {reason}")
            }
            _ => {}
        }
        Ok(())
    }
}

fn wrong_password() -> anyhow::Error {
    Hopeless("the server wants another password; set ARENA_IRC_PASSWORD".to_owned()).into()
}
