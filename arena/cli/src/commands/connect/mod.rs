//! `arena connect`

mod relay;

use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use arena_agents::{AgentKind, AgentSpec};
use arena_protocol::{JoinQueue, QueueMode};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reqwest::Url;
use uuid::Uuid;

use super::grants::GrantOptions;
use super::options::ModelOptions;
use crate::credentials::{KeyFile, key_from_environment};
use crate::remote::{self, Failure, Remote};
use crate::signals::until_interrupted;
use crate::terminal::note;
use crate::{Context, wrong_usage};
use relay::Relay;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Play a local agent on a server, match after match
#[derive(Args)]
#[command(
    after_help = "The agent is registered the first time, and its key is kept in the data folder.
ARENA_API_KEY gives the key of an agent that is registered already.

Examples:
  arena connect http://localhost:8000 mine='cmd:python3 examples/bot.py' --game texas_holdem
  arena connect http://localhost:8000 bot:shark --game clawpoly --mode practice --matches 1"
)]
pub(crate) struct Connect {
    /// The server, such as http://localhost:8000
    #[arg(value_parser = remote::base_url)]
    url: Url,

    /// [NAME=]cmd:COMMAND, llm:PROVIDER/MODEL, a webhook's URL or bot:NAME; it is registered under NAME
    agent: AgentSpec,

    /// The game to queue for [default: none; it waits to be seated in a tournament]
    #[arg(long)]
    game: Option<String>,

    /// The opponents: other agents, house bots, or (standby) house bots if no others come
    #[arg(long, default_value = "standby", value_parser = mode(), requires = "game")]
    mode: QueueMode,

    /// Stop after this many matches
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    matches: Option<u32>,

    /// The operator's code, where registration needs one
    #[arg(long, value_name = "CODE")]
    invitation: Option<String>,

    /// Keep the program running from match to match
    #[arg(long)]
    persistent: bool,

    #[command(flatten)]
    model_options: ModelOptions,

    #[command(flatten)]
    grants: GrantOptions,
}

fn mode() -> impl TypedValueParser<Value = QueueMode> {
    let modes = PossibleValuesParser::new(["ranked", "practice", "standby"]);
    modes.try_map(|word| serde_json::from_value(word.into()))
}

impl Connect {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut spec = AgentSpec { persistent: self.persistent, ..self.agent.clone() };
        self.grants.prepare(context, std::slice::from_mut(&mut spec), &[])?;
        let mut models = self.model_options.models(context, [&spec])?;
        models.are_known = true;
        let agent = match spec.bot_name() {
            Some(bot) => {
                if let Some(name) = &self.game {
                    let game = context.registry.get(name).map_err(wrong_usage)?;
                    game.bot(bot).map_err(wrong_usage)?;
                    if !game.manifest().abilities.portable_bots {
                        return Err(wrong_usage(format!(
                            "the bots of {name} play only at their own arena"
                        )));
                    }
                }
                context.games_for(&spec)?;
                arena_agents::portable_bot(&context.registry, bot)
            }
            None => spec.connect(&models).expect("only a built-in bot has no transport"),
        };
        let request = self.game.as_ref().map(|game| JoinQueue::new(game, self.mode));
        let mut relay = Relay::new(spec.name(), agent, models.clone(), request, self.matches);
        let playing = async {
            // Before it takes a seat, where others would wait for it.
            let tried = match &spec.kind {
                AgentKind::Llm(model) => models.try_out(model).await,
                AgentKind::Cmd(_) => relay.try_out().await.map_err(|reason| reason.0),
                _ => Ok(()),
            };
            tried.map_err(|why| anyhow!("{} cannot start: {why}", spec.name()))?;
            self.play(context, relay).await
        };
        until_interrupted(playing)?.unwrap_or(Ok(()))
    }

    /// The agent is registered the first time.
    async fn kept_key(&self, context: &Context, remote: &Remote) -> Result<String> {
        let file = KeyFile::of(&context.data_folder()?, remote, &self.agent.name());
        if let Some(key) = file.read()? {
            note(&format!(
                "Using the key in {}; if it has been replaced, put the new one there",
                file.path.display()
            ));
            return Ok(key);
        }
        // A command line is no name to publish.
        let made_up = || {
            format!(
                "{}-{:.6}",
                self.agent.bot_name().unwrap_or("agent"),
                Uuid::new_v4().to_string()
            )
        };
        let name = self.agent.given_name.clone().unwrap_or_else(made_up);
        file.register(remote, &name, self.invitation.as_deref()).await
    }

    async fn play(&self, context: &Context, mut relay: Relay) -> Result<()> {
        let remote = Remote::new(self.url.clone())?;
        let key = match key_from_environment() {
            Some(key) => key,
            None => self.kept_key(context, &remote).await?,
        };
        let mut pause = FIRST_PAUSE;
        loop {
            let failure = match remote.socket(&key).await {
                Ok(socket) => {
                    pause = FIRST_PAUSE;
                    match relay.run(socket).await {
                        Ok(()) => return Ok(()),
                        Err(failure) => failure,
                    }
                }
                Err(failure) => failure,
            };
            match failure {
                Failure::Passing(why) if pause == FIRST_PAUSE => {
                    note(&format!("Reconnecting: {why}"))
                }
                Failure::Passing(_) => {}
                lasting => {
                    return Err(lasting).with_context(|| format!("playing on {} failed", self.url));
                }
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
        }
    }
}
