//! Keeping the files that a command writes from destroying others.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use arena_store::folder::files_in;

use crate::{Context, wrong_usage};

/// A file of the command line, if it was given, with the words by which a message names it.
type NamedFile<'a> = (&'a str, Option<&'a Path>);

impl Context {
    /// Refuses an output that is also another output, an input, or a part of the store.
    pub fn check_outputs(&self, outputs: &[NamedFile<'_>], inputs: &[NamedFile<'_>]) -> Result<()> {
        let given = |&(name, path): &NamedFile<'_>| Some((name.to_owned(), identity(path?)?));
        let folder = self.data_folder().ok();
        let store = folder.iter().flat_map(|folder| files_in(folder));
        let mut taken: Vec<_> =
            store.filter_map(|path| given(&("the store", Some(&path)))).collect();
        taken.extend(inputs.iter().filter_map(given));
        for (name, file) in outputs.iter().filter_map(given) {
            if let Some((other, _)) = taken.iter().find(|(_, other)| *other == file) {
                return Err(wrong_usage(format!(
                    "{name} would overwrite {other}; name another file"
                )));
            }
            taken.push((name, file));
        }
        Ok(())
    }
}

/// What two paths share if they lead to the same file, whatever links are on the way.
#[derive(PartialEq)]
enum Identity {
    Existing { device: u64, inode: u64 },
    Missing(PathBuf),
}

/// `None` for a terminal, a pipe or `/dev/null`, where writing destroys nothing.
fn identity(path: &Path) -> Option<Identity> {
    if let Ok(file) = path.metadata() {
        return file
            .is_file()
            .then(|| Identity::Existing { device: file.dev(), inode: file.ino() });
    }
    let path = std::path::absolute(path).ok()?;
    let resolved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    Some(Identity::Missing(resolved().unwrap_or_else(|| path.clone())))
}
