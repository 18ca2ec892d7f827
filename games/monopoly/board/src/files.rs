//! What is kept on disk: the state, its page, and a hidden file for the next run.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::game_state::{GameState, timestamp};
use crate::progress::Progress;
use crate::tracker::Tracker;

/// Far more than any of these files holds.
const MAX_FILE: u64 = 8 << 20;
/// Of the hidden file.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Kept<T> {
    format: u32,
    progress: T,
}

pub(crate) struct Files {
    state: PathBuf,
    /// The state's format has no room for a half-finished trade or a queued input.
    progress: PathBuf,
}

impl Files {
    pub(crate) fn new(state: &Path, name: &str) -> Self {
        Self { state: state.to_owned(), progress: state.with_file_name(format!(".{name}.tracker")) }
    }

    /// Where the last run left off, and when that was last current. Without its state file, tracking
    /// starts afresh.
    pub(crate) fn load(&self) -> Result<(Progress, String)> {
        let path = self.state.display();
        let bytes = read(&self.state).with_context(|| format!("{path} cannot be read"))?;
        if bytes.trim_ascii().is_empty() {
            return Ok((Progress::default(), timestamp(SystemTime::UNIX_EPOCH)));
        }
        let state: GameState = serde_json::from_slice(&bytes).with_context(|| {
            format!("{path} is not a game's state, so it is left alone; choose another --out")
        })?;
        let mut progress = self.kept()?.unwrap_or_default();
        let mut tracked = progress.tracker.state();
        tracked.last_updated.clone_from(&state.last_updated);
        if state != tracked {
            progress.tracker = Tracker::from_state(&state);
        }
        Ok((progress, state.last_updated))
    }

    /// A damaged file costs only what the state does not say, so that is no error.
    fn kept(&self) -> Result<Option<Progress>> {
        let bytes = read(&self.progress).unwrap_or_default();
        if let Ok(Kept { format, progress: IgnoredAny }) = serde_json::from_slice(&bytes) {
            let path = self.progress.display();
            ensure!(format <= FORMAT, "{path} has format {format}; use a newer arena");
        }
        Ok(serde_json::from_slice(&bytes).ok().map(|Kept { progress, .. }| progress))
    }

    /// Returns the state as it was written.
    pub(crate) fn save(&self, progress: &Progress, last_updated: &str) -> Result<String> {
        let mut state = progress.tracker.state();
        state.last_updated = last_updated.into();
        let state = serde_json::to_string(&state)? + "\n";
        let both =
            replace(&self.progress, &serde_json::to_string(&Kept { format: FORMAT, progress })?)
                .and_then(|()| replace(&self.state, &state));
        both.with_context(|| format!("{} cannot be written", self.state.display()))?;
        Ok(state)
    }
}

/// A missing file is empty.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        // Replacing a device such as /dev/null would destroy it.
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a plain file")),
        _ => drop(File::open(path)?.take(MAX_FILE).read_to_end(&mut bytes)?),
    }
    Ok(bytes)
}

/// A reader sees the old contents or the new, never a part.
pub(crate) fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // As for any new file, the umask decides: a web server must be able to read it.
    let usual = Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
    file.write_all(contents.as_bytes())?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}
