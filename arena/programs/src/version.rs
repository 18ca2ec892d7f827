//! A program's version: a digest of its command and of the files that it uses.
//!
//! A program's folder often holds much else, such as a report or another bot, whose changes must not
//! count. So the files are found by following mentions, from the command line on.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::command::{
    CommandLine, entries_of, is_code, is_console_script, is_environment, name_of,
};
use crate::mentions::Mentions;

/// The files of a version, and the digest that they had when they were last read.
#[derive(Debug)]
pub(crate) struct Version {
    pub(crate) digest: String,
    /// Each with the name that it is hashed under, which is the same wherever its folder is.
    pub(crate) files: BTreeMap<PathBuf, String>,
}

/// What the file system says of a version's files. Any write changes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stamps(Vec<Option<(u64, u64, i64, i64)>>);

impl Version {
    /// `elsewhere` has the files and folders, besides its own, that the program may load from.
    /// `counts` says whether a file or folder may be part of the version.
    pub(crate) fn of(
        command: &CommandLine,
        elsewhere: &[PathBuf],
        counts: &dyn Fn(&Path) -> bool,
    ) -> Self {
        let name = |path: &PathBuf| match path.strip_prefix(&command.folder) {
            Ok(within) => within.to_string_lossy().into_owned(),
            Err(_) => name_of(path).to_owned(),
        };
        let files = used_files(command, elsewhere, counts);
        let files = files.into_iter().map(|path| (path.clone(), name(&path)));
        let mut version = Self { digest: String::new(), files: files.collect() };
        version.digest = version.digest_now(command);
        version
    }

    pub(crate) fn digest_now(&self, command: &CommandLine) -> String {
        // A moved program is the same program, so a path counts by its last component.
        let last_component = |word: &String| word.rsplit('/').next().map(str::to_owned);
        let words: Vec<_> = command.words.iter().map(last_component).collect();
        let files = self.files.iter().map(|(path, name)| (name, hash_file(path).ok()));
        let mut files: Vec<_> = files.collect();
        files.sort();
        let manifest = serde_json::to_vec(&(words, files)).expect("strings are plain JSON");
        hex::encode(&Sha256::digest(manifest)[..16])
    }

    pub(crate) fn stamps(&self) -> Stamps {
        let stamp = |file: fs::Metadata| (file.ino(), file.size(), file.ctime(), file.ctime_nsec());
        Stamps(self.files.keys().map(|path| path.metadata().ok().map(stamp)).collect())
    }
}

fn hash_file(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

fn used_files(
    command: &CommandLine,
    elsewhere: &[PathBuf],
    counts: &dyn Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let inside = |folder: &Path| {
        let entries = entries_of(folder).into_iter();
        entries.filter(|path| !is_library_or_cache(path) && counts(path)).collect::<Vec<_>>()
    };
    let mut candidates = inside(&command.folder);
    candidates.extend(elsewhere.iter().flat_map(|path| inside(path)));
    candidates.extend(elsewhere.iter().filter(|path| path.is_file() && counts(path)).cloned());
    let script = command.entry_point.as_ref().filter(|path| path.is_file());
    let mut found: Vec<PathBuf> = script.into_iter().cloned().collect();
    if command.entry_point.is_none() {
        let is_the_program = |path: &&PathBuf| command.words.len() == 1 || is_console_script(path);
        found.extend(command.interpreters.first().filter(is_the_program).cloned());
    }
    let mut named: Vec<_> = command.arguments.iter().filter(|path| counts(path)).cloned().collect();
    while let Some(path) = named.pop() {
        if command.folder.starts_with(&path) {
            candidates.extend(inside(&path));
        } else if path.is_dir() {
            named.extend(inside(&path));
        } else {
            found.push(path);
        }
    }
    let neighbours = command.arguments.iter().filter(|path| is_code(path));
    candidates.extend(neighbours.filter_map(|script| script.parent()).flat_map(inside));

    let mut mentions = Mentions::default();
    // The script's own path is left out, or it would stand for its namesakes in other folders.
    let is_script =
        |word: &str| script.is_some_and(|script| Path::new(word).ends_with(name_of(script)));
    let other_words = command.words.iter().map(String::as_str).filter(|word| !is_script(word));
    mentions.read(&other_words.collect::<Vec<_>>().join(" "));
    let mut files = HashSet::new();
    loop {
        let spelled_out = mentions.spelled_out(&candidates);
        let is_used = |path: &mut PathBuf| spelled_out.contains(path) || mentions.imply(path);
        found.extend(candidates.extract_if(.., is_used));
        if found.is_empty() {
            return files.into_iter().collect();
        }
        for path in found.drain(..) {
            if path.is_dir() {
                candidates.extend(inside(&path));
            } else if path.is_file() && files.insert(path.clone()) {
                mentions.read_file(&path);
            }
        }
    }
}

fn is_library_or_cache(path: &Path) -> bool {
    let name = name_of(path);
    name.starts_with('.')
        || ["", "__pycache__", "node_modules"].contains(&name)
        || path.is_dir() && (path.is_symlink() || is_environment(path))
}
