//! Registering once: each agent's key for each server is a file that only its owner can read.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context as _, Result};
use arena_agents::AgentSpec;
use serde_json::json;
use uuid::Uuid;

use crate::remote::Remote;
use crate::terminal::note;

pub(super) async fn key(
    folder: &Path,
    remote: &Remote,
    agent: &AgentSpec,
    invitation: Option<&str>,
) -> Result<String> {
    let server = remote.url.as_str().replacen("//127.0.0.1", "//localhost", 1);
    let identity =
        Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("{server} {}", agent.name()).as_bytes());
    let path = folder.join("keys").join(identity.to_string());
    let unusable = || format!("the key file {} cannot be used", path.display());
    match fs::read_to_string(&path) {
        Ok(key) if !key.is_empty() => {
            note(&format!(
                "Using the key in {}; if it has been replaced, put the new one there",
                path.display()
            ));
            return Ok(key);
        }
        Err(error) if error.kind() != ErrorKind::NotFound => {
            return Err(error).with_context(unusable);
        }
        _ => {}
    }
    // Opened first, so that no name is taken for a key that cannot be kept.
    let opened = fs::create_dir_all(folder.join("keys"))
        .and_then(|()| OpenOptions::new().append(true).create(true).mode(0o600).open(&path));
    let mut file = opened.with_context(unusable)?;

    // A command line is no name to publish.
    let made_up =
        || format!("{}-{:.6}", agent.bot_name().unwrap_or("agent"), Uuid::new_v4().to_string());
    let name = agent.given_name.clone().unwrap_or_else(made_up);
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
    file.write_all(key.as_bytes()).with_context(unusable)?;
    note(&format!("Registered as {name}; the key is in {}", path.display()));
    Ok(key.to_owned())
}
