//! Where the system's libraries and the user's interpreters are. None of it is secret.

use std::env;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::command::{CommandLine, entries_of, existing, is_environment, name_of, prefix_of};

const SYSTEM: &[&str] = &[
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/gnu/store",
    "/nix/store",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/kernel/mm/transparent_hugepage",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/openssl.cnf",
    "/etc/pki/ca-trust",
    "/usr/share",
    "/usr/local/share",
];
/// How the names of the readable entries of `/etc` begin. The rest may hold passwords.
const SYSTEM_SETTINGS: &[&str] = &[
    "R",
    "ca-certificates",
    "crypto-policies",
    "fonts",
    "gai.conf",
    "host.conf",
    "hosts",
    "java",
    "ld.so.",
    "ld-musl",
    "locale",
    "localtime",
    "mime.types",
    "mono",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "perl",
    "php",
    "protocols",
    "python",
    "resolv.conf",
    "services",
    "timezone",
];
/// The parts of an installation prefix that hold programs and libraries. A prefix such as `~/.cargo`
/// or `~/.local` holds secrets beside them.
const PREFIX_PARTS: &[&str] = &[
    "bin",
    "completions",
    "conda-meta",
    "condabin",
    "conf",
    "envs",
    "include",
    "installs",
    "lib",
    "lib32",
    "lib64",
    "libexec",
    "plugins",
    "pyenv.d",
    "pyvenv.cfg",
    "rbenv.d",
    "sbin",
    "shims",
    "version",
    "versions",
];
/// Prefixes under the home folder that a wrapper script may use without their being on `PATH`.
const HOME_PREFIXES: &[&str] =
    &[".conda", ".local", ".nvm", ".pyenv", "anaconda3", "miniconda3", "miniforge3"];
/// What version managers and Node look for in a folder and all those above it.
const PROJECT_FILES: &[&str] = &[
    ".node-version",
    ".nvmrc",
    ".python-version",
    ".tool-versions",
    "node_modules",
    "package.json",
];
pub(crate) const SEARCH_PATHS: &[&str] =
    &["PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH", "CLASSPATH"];
const IMPORT_PATHS: &[&str] = &["PYTHONPATH", "NODE_PATH", "CLASSPATH"];
pub(crate) const PREFIX_VARIABLES: &[&str] =
    &["CONDA_PREFIX", "JAVA_HOME", "PYENV_ROOT", "PYTHONHOME", "PYTHONUSERBASE", "VIRTUAL_ENV"];

/// The folders that the environment has programs search. They may be the user's own folders.
pub(crate) fn search_folders() -> Vec<PathBuf> {
    folders_in(SEARCH_PATHS)
}

/// The user's own folders that `command` imports from: those on a search path, and those that
/// `pip install -e` has linked into its environment.
pub(crate) fn import_folders(command: &CommandLine) -> Vec<PathBuf> {
    let prefixes = command.interpreters.iter().filter_map(|executable| prefix_of(executable));
    let environments =
        prefixes.chain(entries_of(&command.folder)).filter(|path| is_environment(path));
    let pythons = environments.flat_map(|environment| entries_of(&environment.join("lib")));
    let installed = pythons.flat_map(|python| entries_of(&python.join("site-packages")));
    let path_files = installed.filter(|path| name_of(path).ends_with(".pth") && path.is_file());
    let mut folders = folders_in(IMPORT_PATHS);
    for text in path_files.filter_map(|path| fs::read_to_string(path).ok()) {
        let linked = text.lines().map(Path::new).filter(|path| path.is_absolute());
        folders.extend(existing(linked));
    }
    folders
}

fn folders_in(variables: &[&str]) -> Vec<PathBuf> {
    let lists = variables.iter().filter_map(env::var_os);
    let folders = lists.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>());
    existing(folders)
}

/// What `command` needs in order to start, besides its own files. Some of it may not exist.
pub(crate) fn needed_by(command: &CommandLine, working_folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut prefixes: Vec<_> =
        PREFIX_VARIABLES.iter().filter_map(env::var_os).map(PathBuf::from).collect();
    if let Some(home) = env::home_dir() {
        prefixes.extend(HOME_PREFIXES.iter().map(|name| home.join(name)));
    }
    for folder in [&command.folder, working_folder] {
        let above = folder.ancestors();
        let files = above.flat_map(|above| PROJECT_FILES.iter().map(|name| above.join(name)));
        // A program's author could have made one of these a link to a secret.
        paths.extend(files.filter(|path| !path.is_symlink()));
        prefixes.extend(entries_of(folder).into_iter().filter(|path| is_environment(path)));
    }
    let on_path = search_folders().into_iter().map(|folder| folder.join("any"));
    let executables = command.interpreters.iter().cloned().chain(interpreter_of_script(command));
    prefixes.extend(prefixes_of(executables.chain(on_path)));
    paths.extend(system_and(prefixes));
    paths
}

/// The system, and the installations that `executables` are in. Some of it may not exist.
pub(crate) fn of_executables(executables: &[PathBuf]) -> Vec<PathBuf> {
    system_and(prefixes_of(executables.iter().cloned()).collect())
}

/// The prefixes of `executables`, and of those that they are links to.
fn prefixes_of(executables: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let with_targets = executables.flat_map(|path| [path.canonicalize().ok(), Some(path)]);
    with_targets.filter_map(|path| prefix_of(&path?))
}

/// The system's own programs, libraries and settings, and those in `prefixes`.
fn system_and(mut prefixes: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_public =
        |path: &PathBuf| SYSTEM_SETTINGS.iter().any(|start| name_of(path).starts_with(start));
    let mut paths: Vec<_> = SYSTEM.iter().map(PathBuf::from).collect();
    paths.extend(entries_of(Path::new("/etc")).into_iter().filter(is_public));
    prefixes.extend(["/", "/usr", "/usr/local"].map(PathBuf::from));
    let bases: Vec<_> = prefixes.iter().filter_map(|prefix| base_python(prefix)).collect();

    for prefix in prefixes.into_iter().chain(bases) {
        let is_conda = prefix.join("conda-meta").is_dir();
        let conda_parts = ["etc", "share", "ssl"].iter().filter(|_| is_conda);
        let parts = PREFIX_PARTS.iter().chain(conda_parts).map(|part| prefix.join(part));
        // The folders that such a link stands for, as `/lib` does for `/usr/lib`, are listed too.
        paths.extend(parts.filter(|part| !part.is_symlink()));
    }
    paths
}

/// The installation that a virtual environment was made from.
fn base_python(prefix: &Path) -> Option<PathBuf> {
    prefix_of(&prefix.join("bin/python").canonicalize().ok().filter(|_| is_environment(prefix))?)
}

/// The interpreter that the entry point's `#!` line names.
fn interpreter_of_script(command: &CommandLine) -> Option<PathBuf> {
    let script = File::open(command.entry_point.as_ref()?).ok()?;
    let first_line = BufReader::new(script.take(256)).lines().next()?.ok()?;
    let interpreter = Path::new(first_line.strip_prefix("#!")?.split_whitespace().next()?);
    interpreter.is_file().then(|| interpreter.to_owned())
}
