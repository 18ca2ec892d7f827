//! A program's version: a digest of its command and of the files that it uses.
//!
//! A program's folder often holds much else, such as a report or another bot, whose changes must not
//! count. So the files are found by following mentions, from the command line on.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use sha2::{Digest, Sha256};

use crate::command::{CommandLine, entries_of, is_code, name_of};
use crate::installations::is_environment;

/// Larger files are hashed, but not searched for mentions.
const MAX_SEARCHED_CODE_BYTES: u64 = 64 << 20;
const MAX_SEARCHED_DATA_BYTES: u64 = 1 << 20;
/// A language loads these for the folder that they are in.
const LOADED_WITH_FOLDER: &[&str] =
    &["__init__.py", "__main__.py", "index.js", "index.mjs", "index.ts", "package.json"];
/// A line with one of these words names modules without their extension.
const IMPORT_WORDS: &[&str] =
    &["from", "import", "import_module", "require", "require_relative", "use", "m"];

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
    /// `counts` says whether a file or folder may be part of it.
    pub(crate) fn of(command: &CommandLine, counts: &dyn Fn(&Path) -> bool) -> Self {
        let name = |path: &PathBuf| match path.strip_prefix(&command.folder) {
            Ok(within) => within.to_string_lossy().into_owned(),
            Err(_) => name_of(path).to_owned(),
        };
        let files = used_files(command, counts).into_iter().map(|path| (path.clone(), name(&path)));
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

fn used_files(command: &CommandLine, counts: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let inside = |folder: &Path| {
        let entries = entries_of(folder).into_iter();
        entries.filter(|path| !is_library_or_cache(path) && counts(path)).collect::<Vec<_>>()
    };
    let mut candidates = inside(&command.folder);
    let mut found: Vec<PathBuf> =
        command.entry_point.iter().filter(|path| path.is_file()).cloned().collect();
    if command.entry_point.is_none() {
        found.extend(
            command.interpreters.iter().take(1).filter(|_| command.words.len() == 1).cloned(),
        );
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
    mentions.read(&command.words.join(" "));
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

/// All that the files of a version say.
#[derive(Default)]
struct Mentions {
    text: String,
    words: HashSet<String>,
    imported: HashSet<String>,
}

impl Mentions {
    fn read_file(&mut self, path: &Path) {
        let limit = if is_code(path) { MAX_SEARCHED_CODE_BYTES } else { MAX_SEARCHED_DATA_BYTES };
        if path.metadata().is_ok_and(|file| file.len() <= limit) {
            let bytes = fs::read(path).unwrap_or_default();
            // Of a binary this leaves the strings.
            let strings = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().split('\0'));
            strings.filter(|string| string.len() > 3).for_each(|string| self.read(string));
        }
    }

    fn read(&mut self, text: &str) {
        for line in text.lines() {
            let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            // A word alone on its line may be part of a long import.
            if words.len() == 1 || words.iter().any(|word| IMPORT_WORDS.contains(word)) {
                self.imported.extend(words.iter().map(|&word| word.to_owned()));
            }
            self.words.extend(words.into_iter().map(str::to_owned));
        }
        self.text.push_str(text);
        self.text.push('\n');
    }

    /// The candidates that the text spells out. One pass finds them all, since a compiled program is
    /// megabytes of text and its build folder has thousands of files.
    fn spelled_out(&self, candidates: &[PathBuf]) -> HashSet<PathBuf> {
        let mut paths_by_spelling = BTreeMap::<String, Vec<PathBuf>>::new();
        for path in candidates {
            for spelling in spellings(path) {
                paths_by_spelling.entry(spelling).or_default().push(path.clone());
            }
        }
        let searcher = AhoCorasick::new(paths_by_spelling.keys()).expect("file names are short");
        let mut paths: Vec<_> = paths_by_spelling.into_values().collect();
        let hits = searcher.find_overlapping_iter(&self.text);
        hits.flat_map(|hit| std::mem::take(&mut paths[hit.pattern()])).collect()
    }

    /// Whether a language would load `path` for the words that were read, without its whole name.
    fn imply(&self, path: &Path) -> bool {
        let name = name_of(path);
        let has_all = |words: &HashSet<String>, name: &str| {
            name.split(['-', ' ']).all(|word| words.contains(word))
        };
        if path.is_dir() {
            return has_all(&self.words, name);
        }
        let Some((stem, _)) = name.split_once('.') else { return false };
        LOADED_WITH_FOLDER.contains(&name)
            || name.ends_with(".class")
            || is_code(path) && has_all(&self.imported, stem)
    }
}

/// The ways in which a program's text names the file or folder at `path`.
fn spellings(path: &Path) -> Vec<String> {
    let name = name_of(path);
    if path.is_dir() {
        return vec![format!("{name}/")];
    }
    let Some((_, extension)) = name.rsplit_once('.') else {
        return ['"', '\'', '/'].map(|before| format!("{before}{name}")).into();
    };
    // A pattern such as `*.npy` or `{street}.npy` stands for every such file.
    let patterns = ['*', '}', '"', '\''].map(|before| format!("{before}.{extension}"));
    patterns.into_iter().chain([name.to_owned()]).collect()
}
