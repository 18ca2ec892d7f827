//! Handing in code, and an agent's versions.

use std::sync::Arc;

use arena_store::{LeaderboardRow, SharedStore, VersionRow};
use axum::Json;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ApiError;
use crate::hosting::Host;
use crate::http::{Api, Body, Created, DONE, Done, Download, Me, Params, Subject, Upload};
use crate::submissions::{HandIn, Submissions};

const MAX_COMMAND_CHARS: usize = 1000;

pub(super) fn add_routes(api: Api) -> Api {
    api.route("POST /api/agents/{agent}/versions", "handIn", "Hand in a .zip, .tar or .tar.gz as a new version. The agent is `me`, or any for the operator", hand_in)
        .route("GET /api/agents/{agent}/versions", "listVersions", "Its versions, with their ratings", list)
        .route("POST /api/agents/me/active-version", "activateVersion", "Choose the version that plays for you", activate)
        .route("GET /api/agents/{agent}/source", "getSource", "The files of a version, for its author and the operator", source)
}

fn submissions(host: &Host) -> Result<&Arc<Submissions>, ApiError> {
    let message = "this server takes no code; its operator can set `submissions = true`";
    host.submissions
        .as_ref()
        .ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, "no_submissions", message))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Commands {
    /// The shell command that plays, such as `python3 bot.py`.
    run: String,
    /// The shell command that builds it, if it needs one.
    build: Option<String>,
    /// Whether it becomes the active version once it has passed its check. By default it does.
    activate: Option<bool>,
}

/// Returns `None` for a command that is blank.
fn command(key: &str, text: Option<String>) -> Result<Option<String>, ApiError> {
    let text = text.as_deref().unwrap_or_default().trim();
    if text.chars().count() > MAX_COMMAND_CHARS || text.contains(char::is_control) {
        let message =
            format!("{key}: a command is one line of at most {MAX_COMMAND_CHARS} characters");
        return Err(ApiError::bad_request("invalid_request", message));
    }
    Ok(Some(text.to_owned()).filter(|text| !text.is_empty()))
}

async fn hand_in(
    host: Arc<Host>,
    subject: Subject,
    Params(commands): Params<Commands>,
    upload: Upload,
) -> Result<Created<VersionRow>, ApiError> {
    let submissions = submissions(&host)?;
    let account = subject.own()?;
    let run = command("run", Some(commands.run))?;
    let run = run.ok_or_else(|| {
        ApiError::bad_request("invalid_request", "run: give the command that plays")
    })?;
    let build = command("build", commands.build)?;
    let _transfer = account.transfer.lock().await;
    submissions.check_room(&account).await?;
    let hand_in = HandIn {
        archive: upload.read().await?,
        run,
        build,
        activates: commands.activate.unwrap_or(true),
    };
    submissions.receive(account.clone(), hand_in).await.map(Created)
}

#[derive(Serialize, JsonSchema)]
struct Versions {
    /// Newest first.
    versions: Vec<VersionRow>,
    /// One for each version and game with a rated match.
    ratings: Vec<LeaderboardRow>,
}

async fn list(
    store: SharedStore,
    Subject { account, is_own }: Subject,
) -> Result<Json<Versions>, ApiError> {
    let listed =
        store.read(move |store| Ok((store.versions(account.id)?, store.ratings_of(account.id)?)));
    let (versions, ratings) = listed.await?;
    let shown =
        |row| if is_own { row } else { VersionRow { run: None, build: None, report: None, ..row } };
    Ok(Json(Versions { versions: versions.into_iter().map(shown).collect(), ratings }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Activation {
    /// With 0 no version plays for you, and you can play over a connection.
    version: u32,
}

async fn activate(
    host: Arc<Host>,
    me: Me,
    Body(Activation { version }): Body<Activation>,
) -> Result<Json<Done>, ApiError> {
    submissions(&host)?
        .activate(me.account, Some(version).filter(|&number| number > 0))
        .await
        .map(|()| DONE)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SourceQuery {
    /// By default, the active one.
    version: Option<u32>,
}

async fn source(
    store: SharedStore,
    subject: Subject,
    Params(query): Params<SourceQuery>,
) -> Result<Download, ApiError> {
    let account = subject.own()?;
    let number = query.version.or(account.active_version()).unwrap_or(0);
    let _transfer = account.transfer.clone().lock_owned().await;
    let source = store.read(move |store| store.source(account.id, number)).await?;
    let archive = source.ok_or_else(|| ApiError::not_found("version"))?.archive;
    Ok(Download(axum::body::Bytes::from_owner(Outgoing { archive, _transfer })))
}

/// An archive, which holds its agent's next transfer back until it has been sent.
struct Outgoing {
    archive: Vec<u8>,
    _transfer: tokio::sync::OwnedMutexGuard<()>,
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.archive
    }
}
