//! The data folder, which only its owner may read.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use uuid::Uuid;

pub const ADMIN_TOKEN: &str = "admin-token";
/// It has the hand-ins that a running server has built.
pub const BUILDS: &str = "arena-builds";
pub const DATABASE: &str = "arena.db";
pub const SERVER_LOCK: &str = "server.lock";
pub(crate) const MIGRATION_LOCK: &str = "migration.lock";
/// It has a file for each local tournament that is being played.
const PLAYING: &str = "playing";

const FILES: &[&str] = &[
    ADMIN_TOKEN,
    BUILDS,
    DATABASE,
    "arena.db-shm",
    "arena.db-wal",
    "keys",
    MIGRATION_LOCK,
    PLAYING,
    SERVER_LOCK,
];

const STICKY: u32 = 0o1000;

/// All that Arena keeps in the data folder `folder`. Some of it may not exist.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    FILES.iter().map(|name| folder.join(name))
}

/// Whether a server is running on `folder`.
pub(crate) fn is_served(folder: &Path) -> bool {
    is_locked(&folder.join(SERVER_LOCK))
}

/// Whether a command holds the [`Claim`] on this tournament.
pub(crate) fn is_claimed(folder: &Path, tournament: Uuid) -> bool {
    is_locked(&folder.join(PLAYING).join(tournament.to_string()))
}

fn is_locked(path: &Path) -> bool {
    let is_held = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    File::open(path).is_ok_and(is_held)
}

/// While this is held, no other command plays or deletes a tournament.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

impl Claim {
    /// Returns `None` if another command has the claim.
    pub fn take(folder: &Path, tournament: Uuid) -> io::Result<Option<Self>> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder.join(PLAYING))?;
        let path = folder.join(PLAYING).join(tournament.to_string());
        let lock = File::options().append(true).create(true).mode(0o600).open(&path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { path, _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Makes a file that only its owner may read. It fails if there is one already.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Makes the folder and its database file if need be, and closes them to other users.
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // SQLite gives its other files the permissions of this one.
    match create_private_file(&folder.join(DATABASE)) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    files_in(folder).for_each(|path| close_to_others(&path));
    // A folder that has other uses, such as `--data .`, keeps its permissions.
    let is_ours = |entry: fs::DirEntry| FILES.iter().any(|name| entry.file_name() == *name);
    if fs::read_dir(folder)?.flatten().all(is_ours) {
        close_to_others(folder);
    }
    Ok(())
}

/// What another user owns cannot be changed, and is theirs to share.
fn close_to_others(path: &Path) {
    let mode = path.metadata().map_or(0, |metadata| metadata.permissions().mode());
    if mode & 0o077 != 0 && mode & STICKY == 0 {
        let _ = fs::set_permissions(path, Permissions::from_mode(mode & 0o700));
    }
}
