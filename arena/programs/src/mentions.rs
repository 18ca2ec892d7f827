//! Which files a program's text names or imports, in any language.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;

use crate::command::{is_code, name_of};

/// Larger files are hashed, but not searched for mentions.
const MAX_SEARCHED_CODE_BYTES: u64 = 64 << 20;
const MAX_SEARCHED_DATA_BYTES: u64 = 1 << 20;
/// A language loads these for the folder that they are in.
const LOADED_WITH_FOLDER: &[&str] =
    &["__init__.py", "__main__.py", "index.js", "index.mjs", "index.ts", "package.json"];
/// A line with one of these words names modules without their extension.
const IMPORT_WORDS: &[&str] =
    &["from", "import", "import_module", "require", "require_relative", "use", "m"];
/// A line of source that begins so is a comment or a docstring, and loads nothing that it names.
const COMMENT_STARTS: &[&str] = &["# ", "//", "\"\"\""];

/// All that the files of a version say.
#[derive(Default)]
pub(crate) struct Mentions {
    text: String,
    words: HashSet<String>,
    imported: HashSet<String>,
}

impl Mentions {
    pub(crate) fn read_file(&mut self, path: &Path) {
        let limit = if is_code(path) { MAX_SEARCHED_CODE_BYTES } else { MAX_SEARCHED_DATA_BYTES };
        if !path.metadata().is_ok_and(|file| file.len() <= limit) {
            return;
        }
        match String::from_utf8(fs::read(path).unwrap_or_default()) {
            Ok(source) => {
                let is_comment = |line: &str| {
                    COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start))
                };
                source.lines().filter(|line| !is_comment(line)).for_each(|line| self.read(line));
            }
            Err(binary) => {
                let chunks = binary.as_bytes().utf8_chunks();
                let strings = chunks.flat_map(|chunk| chunk.valid().split('\0'));
                strings.filter(|string| string.len() > 3).for_each(|string| self.read(string));
            }
        }
    }

    pub(crate) fn read(&mut self, text: &str) {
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
    pub(crate) fn spelled_out(&self, candidates: &[PathBuf]) -> HashSet<PathBuf> {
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
    pub(crate) fn imply(&self, path: &Path) -> bool {
        let name = name_of(path);
        let has_all = |words: &HashSet<String>, name: &str| {
            name.split(['-', ' ']).all(|word| words.contains(word))
        };
        if path.is_dir() {
            // Packaging tools import from `src` without anyone naming it.
            return name == "src" || has_all(&self.words, name);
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
