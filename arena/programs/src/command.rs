//! The files that a command line names.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const CODE_EXTENSIONS: &[&str] = &[
    "bash", "c", "cc", "cjs", "class", "cpp", "dll", "exe", "exs", "go", "h", "hs", "jar", "java",
    "jl", "js", "lua", "mjs", "mts", "node", "php", "pl", "pm", "py", "pyz", "r", "rb", "rs", "sh",
    "so", "ts", "wasm",
];

/// A command, and what its words refer to in the working folder.
#[derive(Debug)]
pub(crate) struct CommandLine {
    pub(crate) words: Vec<String>,
    /// Executables in a `bin` folder, such as a virtual environment's Python. Links are not followed,
    /// since such a Python is a link out of its environment.
    pub(crate) interpreters: Vec<PathBuf>,
    /// The script, binary or package that is the program, if the command names one.
    pub(crate) entry_point: Option<PathBuf>,
    /// The entry point's folder, or else the working folder.
    pub(crate) folder: PathBuf,
    /// The other files and folders that it names.
    pub(crate) arguments: Vec<PathBuf>,
}

impl CommandLine {
    /// Splits `command` as a shell would. A word that names nothing is only a word.
    pub(crate) fn read(command: &str, working_folder: &Path) -> Self {
        let words = shlex::split(command).unwrap_or_default();
        let executable = words.first().and_then(|word| find_executable(word, working_folder));
        let mut interpreters = Vec::new();
        let mut named = Vec::new();
        let candidates = executable.iter().cloned().chain(argument_paths(&words, working_folder));
        for path in candidates.filter(|path| path.is_file() || path.is_dir()) {
            if path.is_file() && is_in_bin_folder(&path) && is_executable(&path) {
                interpreters.push(path);
            } else {
                named.extend(path.canonicalize().ok().filter(|path| !is_system_path(path)));
            }
        }
        let position = named.iter().position(|path| path.is_dir() || is_code(path));
        let is_given_by_path = words.first().is_some_and(|word| word.contains('/'));
        let entry_point = match position {
            Some(position) => Some(named.remove(position)),
            None if is_given_by_path => executable
                .filter(|path| !is_console_script(path))
                .and_then(|path| path.canonicalize().ok())
                .filter(|path| !is_system_path(path) && !is_python(path)),
            None => None,
        };
        let folder = entry_point.as_deref().map_or(working_folder, folder_of).to_owned();
        // Python finds a module that is run with `-m` through the working folder.
        if words.iter().any(|word| word == "-m") && folder.starts_with(working_folder) {
            named.push(working_folder.to_owned());
        }
        Self { words, interpreters, entry_point, folder, arguments: named }
    }

    /// The folders and files that a rival must not see.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Path> {
        let arguments = self.arguments.iter();
        let places = arguments.map(|path| if is_code(path) { folder_of(path) } else { path });
        [self.folder.as_path()].into_iter().chain(places)
    }
}

/// Where `execvp` would find `word`.
pub(crate) fn find_executable(word: &str, working_folder: &Path) -> Option<PathBuf> {
    if word.contains('/') {
        return Some(working_folder.join(word));
    }
    let folders = std::env::var_os("PATH")?;
    let mut paths = std::env::split_paths(&folders).map(|bin| working_folder.join(bin).join(word));
    paths.find(|path| path.is_file() && is_executable(path))
}

/// What the arguments could name: each word, the words of a `sh -c` script, the value of a
/// `--flag=value`, the parts of a class path, and the module after `-m`.
fn argument_paths(words: &[String], working_folder: &Path) -> Vec<PathBuf> {
    let split_script = |word: &String| match working_folder.join(word).exists() {
        true => vec![word.clone()],
        false if word.contains('\n') => Vec::new(),
        false => shlex::split(word).unwrap_or_default(),
    };
    let arguments: Vec<String> = words.iter().skip(1).flat_map(split_script).collect();
    let mut paths = Vec::new();
    for (index, word) in arguments.iter().enumerate() {
        if index > 0 && arguments[index - 1] == "-m" {
            let module = working_folder.join(word.replace('.', "/"));
            paths.extend([module.with_extension("py"), module]);
        } else if working_folder.join(word).exists() {
            paths.push(word.into());
        } else {
            let value = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
            paths.extend(value.split(':').map(PathBuf::from));
        }
    }
    paths.retain(|path| !path.as_os_str().is_empty() && path != Path::new("/"));
    paths.iter().map(|path| working_folder.join(path)).collect()
}

fn is_system_path(path: &Path) -> bool {
    let folders = ["/bin", "/dev", "/lib", "/proc", "/sys", "/usr/bin", "/usr/lib", "/usr/share"];
    folders.iter().any(|folder| path.starts_with(folder))
}

fn is_python(path: &Path) -> bool {
    name_of(path).starts_with("python")
}

/// Whether `folder` is a Python virtual environment or a conda environment.
pub(crate) fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir()
}

/// Whether `executable` is a command that was installed into an environment. Its code is elsewhere.
pub(crate) fn is_console_script(executable: &Path) -> bool {
    !is_python(executable) && prefix_of(executable).is_some_and(|prefix| is_environment(&prefix))
}

/// The installation that `executable` is in, such as `/usr` for `/usr/bin/node`.
pub(crate) fn prefix_of(executable: &Path) -> Option<PathBuf> {
    Some(executable.parent()?.parent()?.to_owned()).filter(|_| is_in_bin_folder(executable))
}

fn is_in_bin_folder(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| ["bin", "sbin", "shims", "condabin"].contains(&name_of(folder)))
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

pub(crate) fn is_code(path: &Path) -> bool {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some(extension) => CODE_EXTENSIONS.contains(&&*extension.to_lowercase()),
        None => path.is_file() && is_executable(path),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|_| !path.is_dir()).unwrap_or(path)
}

/// The last component of `path`, or nothing if that is not UTF-8.
pub(crate) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The paths in `folder`, sorted. One that cannot be read has none.
pub(crate) fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The canonical forms of those of `paths` that exist.
pub(crate) fn existing(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()).collect()
}
