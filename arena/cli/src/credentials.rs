//! Registering once: each agent's key for each server is a file that only its owner can read.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::json;
use uuid::Uuid;

use crate::remote::Remote;
use crate::terminal::note;

pub(crate) struct KeyFile {
    pub(crate) path: PathBuf,
}

pub(crate) fn key_from_environment() -> Option<String> {
    std::env::var("ARENA_API_KEY").ok()
}

impl KeyFile {
    /// The file of the agent that the user calls `name`.
    pub(crate) fn of(data_folder: &Path, remote: &Remote, name: &str) -> Self {
        let server = remote.url.as_str().replacen("//127.0.0.1", "//localhost", 1);
        let identity = Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("{server} {name}").as_bytes());
        Self { path: data_folder.join("keys").join(identity.to_string()) }
    }

    fn unusable(&self) -> String {
        format!("the key file {} cannot be used", self.path.display())
    }

    pub(crate) fn read(&self) -> Result<Option<String>> {
        match fs::read_to_string(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            key => Ok(Some(key.with_context(|| self.unusable())?).filter(|key| !key.is_empty())),
        }
    }

    /// Registers an agent, and keeps its key.
    pub(crate) async fn register(
        &self,
        remote: &Remote,
        name: &str,
        invitation: Option<&str>,
    ) -> Result<String> {
        // Opened first, so that no name is taken for a key that cannot be kept.
        let opened = fs::create_dir_all(self.path.with_file_name("")).and_then(|()| {
            OpenOptions::new().append(true).create(true).mode(0o600).open(&self.path)
        });
        let mut file = opened.with_context(|| self.unusable())?;

        let mut form = json!({"name": name});
        if let Some(invitation) = invitation {
            form["invitation"] = invitation.into();
        }
        let unregistered = || format!("{name} cannot be registered with {}", remote.url);
        let reply = remote.register(&form).await.with_context(unregistered)?;
        let key = reply["agent"]["api_key"]
            .as_str()
            .context("its reply has no key")
            .with_context(unregistered)?;
        file.write_all(key.as_bytes()).with_context(|| self.unusable())?;
        note(&format!("Registered as {name}; the key is in {}", self.path.display()));
        Ok(key.to_owned())
    }
}
