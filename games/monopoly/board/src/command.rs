//! `arena monop track`

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use arena_cli::{Commands, Context, listening_address, until_interrupted, wrong_usage};
use clap::{ArgGroup, Args, Subcommand};
use tokio::sync::{mpsc, oneshot};

use crate::channel::Reports;
use crate::channel::address::Address;
use crate::channel::irc::Client;
use crate::channel::log_file::LogFile;
use crate::channel::log_format::LogFormat;
use crate::channel::sasl::Login;
use crate::files::Files;
use crate::page;
use crate::session::Session;

/// The `monop` subcommand, for [`arena_cli::Cli::commands`].
#[derive(Subcommand)]
#[non_exhaustive]
pub enum Monop {
    /// Follow a game of Monopoly that is played on IRC
    #[command(subcommand)]
    #[doc(hidden)]
    Monop(Command),
}

#[doc(hidden)]
#[derive(Subcommand)]
pub enum Command {
    Track(Track),
}

/// Keep a monop-irc game's state in a file, with a page beside it that draws the board
#[doc(hidden)]
#[derive(Args)]
#[command(group = ArgGroup::new("source").required(true), after_help = "Examples:
  arena monop track --log examples/monop.log --out board/game-state.json --listen 127.0.0.1:8001
  arena monop track --irc ircs://irc.example.org/monop --out /var/www/monop/game-state.json")]
pub struct Track {
    /// A channel's log as ii, irssi, WeeChat or ZNC write it; `-` is standard input
    #[arg(long, value_name = "FILE", group = "source")]
    log: Option<PathBuf>,

    /// Keep reading the log as it grows
    #[arg(long, conflicts_with = "irc")]
    follow: bool,

    /// A channel to sit in: irc://HOST[:PORT]/CHANNEL, or ircs:// for TLS
    #[arg(long, value_name = "URL", group = "source")]
    irc: Option<String>,

    /// The tracker's own nick
    #[arg(long, default_value = "monoboard", value_parser = nick)]
    nick: String,

    /// The IRC server's password. Other users of this machine can see an argument
    #[arg(long, env = "ARENA_IRC_PASSWORD", hide_env_values = true, allow_hyphen_values = true)]
    password: Option<String>,

    /// Log in to this account of the network by SASL, with the password in ARENA_IRC_ACCOUNT_PASSWORD
    #[arg(long, value_name = "NAME", conflicts_with = "log")]
    account: Option<String>,

    /// The channel's key. Other users of this machine can see an argument
    #[arg(long, env = "ARENA_IRC_CHANNEL_KEY", hide_env_values = true, allow_hyphen_values = true)]
    channel_key: Option<String>,

    /// The only nick whose lines are taken for the game's
    #[arg(long, value_name = "NICK", default_value = "monop", value_parser = nick)]
    game_nick: String,

    /// The state to keep up to date, and to carry on from if it exists
    #[arg(long, value_name = "FILE", default_value = page::STATE_FILE)]
    out: PathBuf,

    /// Also serve the page and the state, until Ctrl-C
    #[arg(long, value_name = "HOST:PORT", value_parser = listening_address)]
    listen: Option<SocketAddr>,
}

fn nick(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "[]\\`_^{|}-".contains(c);
    let is_nick = (1..=64).contains(&text.len()) && text.chars().all(is_allowed);
    is_nick.then(|| text.to_owned()).ok_or("a nick has up to 64 letters, digits and []\\`_^{|}-")
}

fn login(account: String) -> Result<Login> {
    let password = std::env::var("ARENA_IRC_ACCOUNT_PASSWORD").ok().filter(|it| !it.is_empty());
    let missing = || wrong_usage("--account needs its password in ARENA_IRC_ACCOUNT_PASSWORD");
    Ok(Login { account, password: password.ok_or_else(missing)? })
}

impl Commands for Monop {
    fn run(self, context: &Context) -> Result<()> {
        let Self::Monop(Command::Track(track)) = self;
        track.run(context)
    }
}

enum Source {
    Log(LogFile, PathBuf),
    Irc(Client),
}

impl Source {
    async fn report(self, reports: Reports) -> Result<()> {
        match self {
            Self::Irc(client) => client.attend(reports).await,
            Self::Log(log, path) => {
                let (done, ended) = oneshot::channel();
                // Unlike a blocking task, a thread that waits for input does not hold up the exit.
                std::thread::spawn(move || done.send(log.read(&reports)));
                ended.await?.with_context(|| format!("{} cannot be read", path.display()))
            }
        }
    }
}

impl Track {
    fn source(&self) -> Result<Source> {
        if let Some(path) = &self.log {
            let log = LogFile::open(path, self.follow);
            let log = log.with_context(|| format!("{} cannot be read", path.display()))?;
            return Ok(Source::Log(log, path.clone()));
        }
        // These are checked here because clap would quote them in its errors.
        let address = Address::parse(self.irc.as_deref().unwrap_or_default());
        let address = address.map_err(|problem| wrong_usage(format!("--irc: {problem}")))?;
        let password = self.password.clone().filter(|password| !password.is_empty());
        ensure!(
            !password.as_ref().is_some_and(|password| password.contains(char::is_control)),
            wrong_usage("the password has a line break or another control character")
        );
        let channel_key = self.channel_key.clone().filter(|key| !key.is_empty());
        let ends_a_key = |c: char| c.is_control() || c == ' ' || c == ',';
        ensure!(
            !channel_key.as_ref().is_some_and(|key| key.contains(ends_a_key)),
            wrong_usage("a channel's key has no space, comma or control character")
        );
        let login = self.account.clone().map(login).transpose()?;
        Ok(Source::Irc(Client { address, nick: self.nick.clone(), password, login, channel_key }))
    }

    fn run(self, context: &Context) -> Result<()> {
        context.check_outputs(&[("--out", Some(&self.out))], &[("--log", self.log.as_deref())])?;
        let name = self.out.file_name().and_then(|name| name.to_str());
        let name = name.filter(|name| *name != page::PAGE_FILE);
        let name =
            name.ok_or_else(|| wrong_usage("--out names a file, such as game-state.json"))?;
        let source = self.source()?;
        let format = self.log.as_deref().map(LogFormat::of_file).unwrap_or_default();
        let mut session = Session::resume(Files::new(&self.out, name), format, self.game_nick)?;
        let listener = self.listen.map(page::bind).transpose()?;
        page::write_beside(&self.out, name)?;

        let work = async {
            let state = session.watch();
            let serving = listener.map(|listener| tokio::spawn(page::serve(listener, state)));
            let (reports, heard) = mpsc::channel(64);
            tokio::try_join!(source.report(reports), session.follow(heard))?;
            session.conclude()?;
            match serving {
                Some(serving) => serving.await?,
                None => Ok(()),
            }
        };
        until_interrupted(work)?.unwrap_or_else(|| session.save_news())
    }
}
