//! `arena submit`

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use arena_store::{VersionRow, VersionStatus};
use arena_submissions::{Files, MAX_ARCHIVE_BYTES};
use clap::Args;
use reqwest::{Method, Url};

use crate::credentials::{KeyFile, key_from_environment};
use crate::remote::{self, Failure, Remote};
use crate::signals::until_interrupted;
use crate::terminal::{note, print_json, print_lines};
use crate::{Context, wrong_usage};

const POLLING: Duration = Duration::from_millis(250);

/// Hand in code to a server, which builds it, checks it and plays it while you are away
#[derive(Args)]
#[command(
    after_help = "The agent is registered the first time, and its key is kept in the data folder.
ARENA_API_KEY gives the key of an agent that is registered already.

Examples:
  arena submit http://localhost:8000 mybot --name ada --run 'python3 bot.py' --invitation CODE
  arena submit http://localhost:8000 bot.zip --name ada --build 'g++ -O2 -o bot bot.cpp' --run ./bot"
)]
pub(crate) struct Submit {
    /// The server, such as http://localhost:8000
    #[arg(value_parser = remote::base_url)]
    url: Url,

    /// A folder, or a .zip, .tar or .tar.gz of one. Its dot files are left out
    folder: PathBuf,

    /// Your agent's name
    #[arg(long)]
    name: String,

    /// The command that plays, in that folder
    #[arg(long, value_name = "COMMAND")]
    run: String,

    /// The command that builds it there. It has no network
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,

    /// The operator's code for you, which is needed the first time
    #[arg(long, value_name = "CODE")]
    invitation: Option<String>,

    /// Keep the active version, so that you can test this one against it first
    #[arg(long)]
    inactive: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Submit {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let archive = self.archive().map_err(|why| {
            wrong_usage(format!("{} cannot be handed in: {why}", self.folder.display()))
        })?;
        let interrupted =
            "no longer waiting; `arena agent URL --name NAME versions` shows what became of it";
        let (version, active) =
            until_interrupted(self.hand_in(context, archive))?.context(interrupted)??;
        match self.json {
            true => print_json(&version)?,
            false => print_lines(version.report.as_deref().unwrap_or_default())?,
        }
        let number = version.version;
        let instead = active.map_or("no version is active".into(), |active| {
            format!("version {active} stays active")
        });
        match version.status {
            VersionStatus::Passed if version.active => {
                note(&format!("Version {number} has passed, and now plays for {}.", self.name))
            }
            VersionStatus::Passed if self.inactive => {
                note(&format!("Version {number} has passed, and {instead}."))
            }
            VersionStatus::Passed => bail!(
                "version {number} has passed only in {}, and {instead}",
                version.games.join(", ")
            ),
            _ => bail!("version {number} has failed, and {instead}"),
        }
        Ok(())
    }

    fn archive(&self) -> Result<Vec<u8>> {
        let mut archive = Vec::new();
        if self.folder.is_dir() {
            archive = Files::of_folder(&self.folder)?.pack();
        } else {
            File::open(&self.folder)?
                .take(MAX_ARCHIVE_BYTES as u64 + 1)
                .read_to_end(&mut archive)?;
        }
        ensure!(
            archive.len() <= MAX_ARCHIVE_BYTES,
            "packed, it is larger than {} MiB",
            MAX_ARCHIVE_BYTES >> 20
        );
        Ok(archive)
    }

    /// Returns the version once it has been checked, and the number of the active one.
    async fn hand_in(
        &self,
        context: &Context,
        archive: Vec<u8>,
    ) -> Result<(VersionRow, Option<u32>)> {
        let mut remote = Remote::new(self.url.clone())?;
        // This comes first, so that no name is taken in vain.
        let takes_code = remote.get(&["games"]).field::<Option<bool>>("submissions").await?;
        ensure!(
            takes_code == Some(true),
            "{} takes no code; its operator can set `submissions = true`",
            self.url
        );
        remote.secret = Some(self.key(context, &remote).await?);
        let sent = remote
            .call(Method::POST, &["agents", "me", "versions"])
            .with("run", Some(&self.run))
            .with("build", self.build.as_ref())
            .with("activate", Some(!self.inactive))
            .with_archive(archive);
        let number = sent.json::<VersionRow>().await?.version;
        note(&format!(
            "Version {number} is handed in. The server is building and checking it; Ctrl-C leaves it to that."
        ));
        loop {
            tokio::time::sleep(POLLING).await;
            let versions: Vec<VersionRow> =
                match remote.get(&["agents", "me", "versions"]).field("versions").await {
                    // It goes on when the server is back.
                    Err(Failure::Passing(_)) => continue,
                    reply => reply?,
                };
            let active = versions.iter().find(|row| row.active).map(|row| row.version);
            if let Some(checked) = versions
                .into_iter()
                .find(|row| row.version == number && row.status != VersionStatus::Waiting)
            {
                return Ok((checked, active));
            }
        }
    }

    async fn key(&self, context: &Context, remote: &Remote) -> Result<String> {
        let file = KeyFile::of(&context.data_folder()?, remote, &self.name);
        if let Some(key) = key_from_environment().or(file.read()?) {
            return Ok(key);
        }
        let needed = || {
            wrong_usage(format!(
                "{} has no key here; give the operator's code with --invitation, or set ARENA_API_KEY",
                self.name
            ))
        };
        file.register(remote, &self.name, Some(self.invitation.as_deref().ok_or_else(needed)?))
            .await
    }
}
