//! Which files a confined program can read.
//!
//! Landlock can only allow a whole tree. So a folder that holds something to hide is replaced by its
//! other entries.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use crate::command::{CommandLine, entries_of, existing, name_of};
use crate::grants::Confinement;
use crate::{Grants, Surroundings, installations};

/// No program sees these, though its command should name them or its folder be inside one.
const SECRETS_IN_HOME: &[&str] = &[".aws", ".docker", ".gnupg", ".kube", ".netrc", ".ssh"];

/// What must be kept from one program.
pub(crate) struct Secrets {
    /// Nothing at or under these is ever readable.
    sealed: Vec<PathBuf>,
    /// These are left out of any folder above them, but a program's own files may be inside.
    hidden: Vec<PathBuf>,
    /// The home and temporary folders, where all sorts of things are kept side by side.
    shared_folders: Vec<PathBuf>,
}

impl Secrets {
    /// `rivals` are the places of the other entrants.
    pub(crate) fn new(surroundings: &Surroundings, rivals: Vec<PathBuf>) -> Self {
        let home = env::home_dir();
        let in_home =
            home.iter().flat_map(|home| SECRETS_IN_HOME.iter().map(|name| home.join(name)));
        let shared_folders = existing(home.iter().cloned().chain([env::temp_dir()]));
        let hidden = surroundings.data_folders.iter().chain(&shared_folders).cloned();
        Self {
            sealed: surroundings.secret_files.iter().cloned().chain(in_home).map(resolve).collect(),
            hidden: hidden.chain(rivals).map(resolve).collect(),
            shared_folders,
        }
    }

    pub(crate) fn is_secret(&self, path: &Path) -> bool {
        self.is_sealed(path) || self.hidden.iter().any(|hidden| hidden == path)
    }

    /// Whether `folder` is the home or the temporary folder, or lies above one.
    pub(crate) fn is_shared(&self, folder: &Path) -> bool {
        self.shared_folders.iter().any(|shared| shared.starts_with(folder))
    }

    fn is_sealed(&self, path: &Path) -> bool {
        self.sealed.iter().any(|sealed| path.starts_with(sealed))
    }

    fn first_inside(&self, folder: &Path) -> Option<&PathBuf> {
        let mut secrets = self.sealed.iter().chain(&self.hidden);
        secrets.find(|secret| secret.starts_with(folder) && *secret != folder)
    }

    /// Whether the command may read `path` just because it names it. The nearest folder above it that
    /// belongs to anyone decides.
    pub(crate) fn can_be_named(&self, path: &Path, own_folder: &Path) -> bool {
        for folder in path.ancestors() {
            let is_setting =
                self.shared_folders.iter().any(|home| Some(&**home) == folder.parent())
                    && name_of(folder) == ".config";
            if is_setting || self.is_sealed(folder) {
                return false;
            } else if folder == own_folder || self.shared_folders.iter().any(|all| all == folder) {
                return true;
            } else if self.is_secret(folder) {
                return false;
            }
        }
        true
    }
}

#[derive(Default)]
struct View {
    readable: BTreeSet<PathBuf>,
    listable: BTreeSet<PathBuf>,
}

impl View {
    /// Adds all of `path` that is not secret.
    fn add_tree(&mut self, path: PathBuf, secrets: &Secrets) {
        if secrets.is_sealed(&path) {
            return;
        }
        if secrets.first_inside(&path).is_none() {
            self.readable.insert(path);
            return;
        }
        for entry in real_entries(&path).filter(|entry| !secrets.is_secret(entry)) {
            self.add_tree(entry, secrets);
        }
    }

    /// Adds a folder that people work in. That leaves out its dot files, such as `.env` and `.git`,
    /// and the data folders in it. Of a shared folder, or one above it, only the files are added.
    fn add_working_folder(&mut self, folder: &Path, secrets: &Secrets) {
        let is_shared = secrets.is_shared(folder);
        let is_private = |entry: &PathBuf| {
            name_of(entry).starts_with('.')
                || entry.join("arena.db").exists()
                || is_shared && entry.is_dir()
                || secrets.is_secret(entry)
        };
        if secrets.is_sealed(folder) {
            return;
        }
        // Python lists a folder before it imports from it.
        self.listable.insert(folder.to_owned());
        if !is_shared && !real_entries(folder).any(|entry| is_private(&entry)) {
            return self.add_tree(folder.to_owned(), secrets);
        }
        for entry in real_entries(folder).filter(|entry| !is_private(entry)) {
            self.add_tree(entry, secrets);
        }
    }

    fn add(&mut self, path: &Path, secrets: &Secrets) {
        match path.is_dir() {
            true => self.add_working_folder(path, secrets),
            false => self.add_tree(path.to_owned(), secrets),
        }
    }
}

/// Fails if a grant cannot be given.
pub(crate) fn confinement(
    command: &CommandLine,
    grants: &Grants,
    secrets: &Secrets,
    working_folder: &Path,
) -> Result<Confinement, String> {
    let mut view = View::default();
    let installed = existing(installations::needed_by(command, working_folder));
    for path in installed.into_iter().filter(|path| !secrets.is_secret(path)) {
        view.add_tree(path, secrets);
    }
    for folder in installations::search_folders() {
        if !secrets.is_secret(&folder) && !view.readable.iter().any(|all| folder.starts_with(all)) {
            view.add(&folder, secrets);
        }
    }
    let own_files = command.entry_point.iter().chain(&command.arguments).map(PathBuf::as_path);
    for path in command.places().chain(own_files) {
        view.add(path, secrets);
    }
    for path in &grants.readable {
        view.add_tree(granted(path, secrets)?, secrets);
        view.listable.extend(path.canonicalize().ok().filter(|path| path.is_dir()));
    }
    let writable = grants.writable.iter().map(|path| {
        let path = granted(path, secrets)?;
        match secrets.first_inside(&path) {
            Some(secret) => Err(format!(
                "{} cannot be writable, as it holds {}; grant a folder of its own",
                path.display(),
                secret.display()
            )),
            None => Ok(path),
        }
    });
    // The warden is sent these as JSON, which has only Unicode.
    let sendable =
        |paths: BTreeSet<PathBuf>| paths.into_iter().filter(|path| path.to_str().is_some());
    Ok(Confinement {
        writable: writable.collect::<Result<_, _>>()?,
        readable: sendable(view.readable).collect(),
        listable: sendable(view.listable).collect(),
        network: grants.network,
        limits: grants.limits(),
        jail: None,
    })
}

fn granted(path: &Path, secrets: &Secrets) -> Result<PathBuf, String> {
    let cannot =
        |why: &dyn std::fmt::Display| format!("{} cannot be granted: {why}", path.display());
    let path = path.canonicalize().map_err(|error| cannot(&error))?;
    match secrets.is_sealed(&path) {
        true => Err(cannot(&"it holds secrets, which only a program that is --trusted may see")),
        false => Ok(path),
    }
}

/// The entries of `folder` that are not links. A link is as readable as what it leads to.
fn real_entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries_of(folder).into_iter().filter(|entry| !entry.is_symlink())
}

/// The canonical form of a path that may not exist yet, as a data folder does not before its first use.
pub(crate) fn resolve(path: PathBuf) -> PathBuf {
    let path = std::path::absolute(&path).unwrap_or(path);
    let resolved =
        |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.clone())
}
