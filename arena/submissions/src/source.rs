//! One hand-in, as it is stored and sent to workers.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Files, FilesError};

pub const MAX_ARCHIVE_BYTES: usize = 32 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// The shell command that plays.
    pub run: String,
    /// The shell command that builds it, if it needs one.
    pub build: Option<String>,
    /// Its files, as a gzipped tar.
    #[serde(with = "hex")]
    pub archive: Vec<u8>,
}

impl Source {
    /// Checks and tidies an archive as an entrant sent it. Returns it with the digest of its commands and files.
    pub fn receive(
        archive: &[u8],
        run: String,
        build: Option<String>,
    ) -> Result<(Self, String), FilesError> {
        let files = Files::unpack(archive)?.tidied()?;
        let mut digest = Sha256::new();
        let commands = [&run, build.as_deref().unwrap_or_default()].map(str::as_bytes);
        for part in commands
            .into_iter()
            .chain(files.iter().flat_map(|(path, contents)| [path.as_bytes(), contents]))
        {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        Ok((Self { run, build, archive: files.pack() }, hex::encode(digest.finalize())))
    }
}
