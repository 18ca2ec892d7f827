//! Reading an entrant's folder, on the entrant's own machine.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::files::is_clutter;
use crate::{Files, FilesError};

impl Files {
    /// Leaves out dot files, caches and Python's virtual environments. The paths begin with the folder's
    /// own, as they do in an archive of it.
    pub fn of_folder(root: &Path) -> Result<Self, FilesError> {
        let mut files = Self::default();
        let mut folders = vec![PathBuf::new()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(root.join(&folder))? {
                let entry = entry?;
                let path = folder.join(entry.file_name());
                if is_clutter(&entry.file_name().to_string_lossy())
                    || entry.path().join("pyvenv.cfg").exists()
                {
                    continue;
                }
                match entry.file_type()? {
                    kind if kind.is_dir() => folders.push(path),
                    kind if kind.is_file() => {
                        let path = Path::new("entry").join(path);
                        files.add(path.as_os_str().as_bytes(), File::open(entry.path())?)?;
                    }
                    _ => return Err(FilesError::NotPlain(path.display().to_string())),
                }
            }
        }
        Ok(files)
    }
}
