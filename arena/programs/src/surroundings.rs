//! What the programs of one command have in common.

use std::io;
use std::path::PathBuf;

pub struct Surroundings {
    /// An executable that begins with [`crate::serve_as_warden_if_asked`].
    pub warden: PathBuf,
    pub data_folders: Vec<PathBuf>,
    /// Files and folders that no confined program may read, such as the store.
    pub secret_files: Vec<PathBuf>,
}

impl Surroundings {
    /// Wardens are this very executable, even if its file is replaced meanwhile.
    pub fn new() -> io::Result<Self> {
        let is_linux = cfg!(target_os = "linux");
        let warden = if is_linux { "/proc/self/exe".into() } else { std::env::current_exe()? };
        Ok(Self { warden, data_folders: Vec::new(), secret_files: Vec::new() })
    }
}
