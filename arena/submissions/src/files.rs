//! A tree of plain files in memory, within limits. Nothing of a stranger's reaches the disk but through it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

pub(crate) const MAX_MIB: u64 = 128;
pub(crate) const MAX_FILES: usize = 5000;
const MAX_PATH_BYTES: usize = 255;

/// The contents of files, by paths that stay inside their folder.
#[derive(Default)]
pub struct Files {
    by_path: BTreeMap<String, Vec<u8>>,
    bytes: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum FilesError {
    #[error("it is not a .zip, .tar or .tar.gz that can be read: {0:.200}")]
    Unreadable(String),
    #[error("{0:?} leads outside its folder")]
    Outside(String),
    #[error("{0:?} is a link or a special file; send the file itself")]
    NotPlain(String),
    #[error("the path {0:?} is not one line of UTF-8 within {MAX_PATH_BYTES} bytes")]
    BadPath(String),
    #[error("{0:?} is there twice, or as both a file and a folder")]
    Twice(String),
    #[error("its files come to more than {MAX_MIB} MiB")]
    TooLarge,
    #[error("it has more than {MAX_FILES} files")]
    TooMany,
    #[error("it has no files")]
    Empty,
}

impl From<io::Error> for FilesError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// `path` with `/` between its parts and no `.` among them. Some tools on Windows write `\`.
pub(crate) fn checked_path(path: &[u8]) -> Result<String, FilesError> {
    let quoted = || format!("{:.100}", String::from_utf8_lossy(path));
    let text = str::from_utf8(path)
        .ok()
        .filter(|text| text.len() <= MAX_PATH_BYTES && !text.contains(char::is_control));
    let text = text.ok_or_else(|| FilesError::BadPath(quoted()))?.replace('\\', "/");
    let parts: Vec<_> = text.split('/').filter(|part| !["", "."].contains(part)).collect();
    let has_drive = parts.first().is_some_and(|first| first.len() == 2 && first.ends_with(':'));
    if text.starts_with('/') || has_drive || parts.contains(&"..") {
        return Err(FilesError::Outside(quoted()));
    }
    Ok(parts.join("/"))
}

impl Files {
    pub(crate) fn add(&mut self, path: &[u8], contents: impl Read) -> Result<(), FilesError> {
        let path = checked_path(path)?;
        if self.by_path.len() >= MAX_FILES {
            return Err(FilesError::TooMany);
        }
        let inside = format!("{path}/");
        let has_file_inside = self
            .by_path
            .range(inside.clone()..)
            .next()
            .is_some_and(|(next, _)| next.starts_with(&inside));
        let mut at_or_above = Path::new(&path).ancestors().filter_map(Path::to_str);
        if path.is_empty() || has_file_inside || at_or_above.any(|it| self.by_path.contains_key(it))
        {
            return Err(FilesError::Twice(path));
        }
        let mut bytes = Vec::new();
        self.bytes +=
            contents.take((MAX_MIB << 20) - self.bytes + 1).read_to_end(&mut bytes)? as u64;
        if self.bytes > MAX_MIB << 20 {
            return Err(FilesError::TooLarge);
        }
        self.by_path.insert(path, bytes);
        Ok(())
    }

    /// Leaves out dot files and caches, and then the one folder that all the rest may be in.
    pub(crate) fn tidied(mut self) -> Result<Self, FilesError> {
        self.by_path.retain(|path, _| !path.split('/').any(is_clutter));
        let first = self.by_path.keys().next().ok_or(FilesError::Empty)?;
        let folder =
            first.split_inclusive('/').next().filter(|part| part.ends_with('/')).map(str::to_owned);
        if let Some(folder) =
            folder.filter(|folder| self.by_path.keys().all(|path| path.starts_with(folder)))
        {
            let inside =
                |(path, contents): (String, _)| (path[folder.len()..].to_owned(), contents);
            self.by_path = self.by_path.into_iter().map(inside).collect();
        }
        Ok(self)
    }

    /// In the order of their paths.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        self.by_path.iter().map(|(path, contents)| (&**path, &**contents))
    }

    /// Each becomes executable, since archives from Windows and from browsers have no modes.
    pub(crate) fn write_to(&self, folder: &Path) -> io::Result<()> {
        for (path, contents) in self.iter() {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            File::options()
                .write(true)
                .create_new(true)
                .mode(0o755)
                .open(path)?
                .write_all(contents)?;
        }
        Ok(())
    }
}

/// Whether a file or folder of this name is left out. Dot files such as `.env` and `.git` often hold secrets.
pub(crate) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "__pycache__"].contains(&name)
}
