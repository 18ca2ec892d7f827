//! `arena agent`

use std::io::{self, Write};

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use reqwest::{Method, Url};
use serde_json::json;
use uuid::Uuid;

use super::agent_records::AgentRecords;
use super::tournament::{Output, follow};
use crate::credentials::{KeyFile, key_from_environment};
use crate::remote::{self, Remote};
use crate::signals::until_interrupted;
use crate::terminal::note;
use crate::{Context, wrong_usage};

/// Look after your agent on a server: its versions, logs and challenges
#[derive(Args)]
#[command(
    after_help = "It uses the key that `arena submit` or `arena connect` has kept for that name, or ARENA_API_KEY.

Examples:
  arena agent http://localhost:8000 --name ada versions
  arena agent http://localhost:8000 --name ada logs --faults
  arena agent http://localhost:8000 --name ada challenge --game liars_dice --version 2"
)]
pub(crate) struct Agent {
    /// The server, such as http://localhost:8000
    #[arg(value_parser = remote::base_url)]
    url: Url,

    /// Your agent's name
    #[arg(long, global = true)]
    name: Option<String>,

    /// Print JSON
    #[arg(long, global = true)]
    json: bool,

    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    #[command(flatten)]
    Read(AgentRecords),
    /// Write the record of a finished match to stdout, with your own stderr and thoughts
    Record { match_id: Uuid },
    /// Choose the version that plays for you. With 0 none does, and you can play over a connection
    Activate { version: u32 },
    /// Play unrated matches until they show which is better
    Challenge {
        /// A registered agent, or bot:NAME [default: your active version]
        opponent: Option<String>,

        #[arg(long)]
        game: String,

        /// Which of your versions plays [default: the active one]
        #[arg(long, value_name = "N")]
        version: Option<u32>,

        /// Play no more than this many matches, up to 1000 [default: 200]
        #[arg(long, value_name = "N")]
        max_matches: Option<u64>,

        #[command(flatten)]
        output: Output,
    },
    /// Make this the one agent of your invitation that tournaments enter
    Enter,
    /// Choose whether everyone may read your thoughts, in the matches that are still to come
    ShareThoughts {
        #[arg(action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new(), value_name = "yes|no")]
        is_shared: bool,
    },
    /// Print your key, with which you sign in on the server's pages
    Key,
}

impl Agent {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut remote = Remote::new(self.url.clone())?;
        let file = self
            .name
            .as_ref()
            .map(|name| anyhow::Ok(KeyFile::of(&context.data_folder()?, &remote, name)));
        let kept = file.transpose()?.map(|file| file.read()).transpose()?.flatten();
        let unknown = || {
            wrong_usage(
                "there is no key for that here; give the --name that you registered with, or set ARENA_API_KEY",
            )
        };
        remote.secret = Some(key_from_environment().or(kept).ok_or_else(unknown)?);
        until_interrupted(self.act(context, &remote))?.context("interrupted")?
    }

    async fn act(self, context: &Context, remote: &Remote) -> Result<()> {
        match self.action {
            Action::Read(records) => records.print(remote, "me", self.json).await?,
            Action::Record { match_id } => {
                io::stdout().write_all(
                    &remote.get(&["matches", &match_id.to_string(), "record"]).bytes().await?,
                )?;
            }
            Action::Activate { version } => {
                remote
                    .post(&["agents", "me", "active-version"], &json!({"version": version}))
                    .bytes()
                    .await?;
                note("Done. A tournament that has begun keeps the version that it began with.");
            }
            Action::Challenge { opponent, game, version, max_matches, output } => {
                output.check_paths(context, None)?;
                let challenge = json!({"game": game, "opponent": opponent, "version": version, "max_matches": max_matches});
                let standings =
                    remote.post(&["agents", "me", "challenges"], &challenge).json().await?;
                follow(remote, standings, &output).await?;
            }
            Action::Enter => {
                remote.call(Method::POST, &["agents", "me", "entry"]).bytes().await?;
                note("It stands for you in the tournaments that are still to come.");
            }
            Action::ShareThoughts { is_shared } => {
                let policy = remote.call(Method::PATCH, &["agents", "me", "policy"]);
                policy.with_json(&json!({"shares_thoughts": is_shared})).bytes().await?;
                note("Done. Matches and tournaments that have begun stay as they were.");
            }
            Action::Key => {
                writeln!(io::stdout(), "{}", remote.secret.as_deref().unwrap_or_default().trim())?
            }
        }
        Ok(())
    }
}
