//! The admin token that a server keeps in its data folder when it is given none.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arena_store::folder::{ADMIN_TOKEN, create_private_file};

pub fn path(folder: &Path) -> PathBuf {
    folder.join(ADMIN_TOKEN)
}

/// `None` if the file is missing or blank.
pub fn read(folder: &Path) -> io::Result<Option<String>> {
    match std::fs::read_to_string(path(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => {
            let token = text?.trim_start_matches('\u{feff}').trim().to_owned();
            Ok((!token.is_empty()).then_some(token))
        }
    }
}

/// The caller holds the server's lock on `folder`.
pub(crate) fn read_or_make(folder: &Path) -> io::Result<String> {
    if let Some(token) = read(folder)? {
        return Ok(token);
    }
    let token = format!("admin_{}", arena_agents::secret_seed());
    // A blank file may be in the way.
    let _ = std::fs::remove_file(path(folder));
    let mut file = create_private_file(&path(folder))?;
    writeln!(file, "{token}")?;
    file.sync_all().map(|()| token)
}
