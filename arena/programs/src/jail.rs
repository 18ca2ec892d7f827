//! The jail for code that strangers hand in: bubblewrap's namespaces, with the warden and the usual
//! confinement inside them.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use bytesize::ByteSize;
use tempfile::TempDir;

use crate::command::{existing, find_executable, name_of};
use crate::grants::{Confinement, JailRules};
use crate::view::resolve;
use crate::warden::{self, Orders};
use crate::{Grants, Running, Surroundings, WardenCommand, installations, kernel};

/// Where a program finds its own files, which it cannot change.
pub const ENTRY_FOLDER: &str = "/entry";
/// The one place that can be written. It is in memory, and the kernel holds it to its size.
const SCRATCH_FOLDER: &str = "/scratch";
const SCRATCH_SIZE: ByteSize = ByteSize::mib(512);
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// These are often installed outside `/usr`, behind a launcher. Each prints where it really is.
const INTERPRETERS: [[&str; 3]; 2] =
    [["python3", "-c", "import sys; print(sys.executable)"], ["node", "-p", "process.execPath"]];
/// How the names begin of the entries of `/etc` without which some language would not start.
const LANGUAGE_SETTINGS: [&str; 6] = ["R", "java", "ld.so.cache", "ld-musl", "mono", "openssl.cnf"];
const ISOLATION: [&str; 6] =
    ["--unshare-all", "--unshare-user", "--as-pid-1", "--new-session", "--cap-drop", "ALL"];

#[derive(Debug)]
pub struct Jail {
    bubblewrap: PathBuf,
    /// The arguments that make its file system, but for the program's own folder.
    mounts: Vec<OsString>,
    /// The command that starts the warden inside it.
    warden: Vec<OsString>,
    readable: Vec<PathBuf>,
    search_path: OsString,
}

impl Jail {
    /// The error says what this machine lacks.
    pub fn new(surroundings: &Surroundings) -> Result<Self, String> {
        kernel::check_support().map_err(|why| format!("this system cannot confine it: {why}"))?;
        let bubblewrap = find_executable("bwrap", Path::new("/")).ok_or(
            "bwrap is not on the PATH. Install bubblewrap 0.8 or later, as with `apt install bubblewrap`",
        )?;
        let interpreters: Vec<_> = INTERPRETERS.iter().filter_map(locate).collect();
        let mut readable = existing(installations::of_executables(&interpreters));
        readable.retain(|path| is_needed(path));
        let (warden, mut shown) = warden_inside(&surroundings.warden)
            .map_err(|error| format!("Arena cannot find its own executable: {error}"))?;
        shown.extend(readable.iter().map(|path| (path.clone(), path.clone())));

        let secrets = surroundings.data_folders.iter().chain(&surroundings.secret_files);
        let secrets: Vec<_> = secrets.cloned().map(resolve).collect();
        let secret_in = |folder: &Path| secrets.iter().find(|secret| secret.starts_with(folder));
        if let Some(secret) = readable.iter().find_map(|folder| secret_in(folder)) {
            return Err(format!(
                "it could read {}, which lies among the system's programs",
                secret.display()
            ));
        }
        // One mount is quicker than one for each part, and Landlock still keeps a program to those parts.
        if secret_in(Path::new("/usr")).is_none() {
            shown.push(("/usr".into(), "/usr".into()));
        }
        let folders = interpreters.iter().filter_map(|executable| executable.parent());
        let search_path = std::env::join_paths(folders.chain(SYSTEM_PATH.map(Path::new)));
        let jail = Self {
            bubblewrap,
            mounts: mounts(shown),
            warden,
            readable,
            search_path: search_path.map_err(|error| error.to_string())?,
        };
        jail.try_out().map(|()| jail)
    }

    /// The processors on which programs can run, by the system's numbers.
    pub fn cores(&self) -> Vec<usize> {
        let usable = std::thread::available_parallelism().map_or(1, usize::from);
        kernel::allowed_cores().into_iter().take(usable).collect()
    }

    /// Builds need `tar`, so that is what is tried.
    fn try_out(&self) -> Result<(), String> {
        let tried = self.command(None).args(["tar", "--version"]).stdin(Stdio::null()).output();
        let output = tried.map_err(|error| format!("bwrap cannot be run: {error}"))?;
        output.status.success().then_some(()).ok_or_else(|| {
            format!(
                "{}. It needs bubblewrap 0.8 or later, tar, and a kernel that lets this user make \
                 namespaces, which a container or AppArmor may forbid",
                String::from_utf8_lossy(&output.stderr).trim()
            )
        })
    }

    /// The command to which the words of what runs inside are added.
    fn command(&self, folder: Option<&Path>) -> Command {
        let mut command = Command::new(&self.bubblewrap);
        command.args(ISOLATION).args(["--hostname", "arena"]).args(&self.mounts);
        if let Some(folder) = folder {
            command.arg("--ro-bind").arg(folder).args([ENTRY_FOLDER, "--chdir", ENTRY_FOLDER]);
        }
        command.args(["--remount-ro", "/", "--"]);
        command.env_clear().env("PATH", &self.search_path);
        command.envs([("LANG", "C.UTF-8"), ("TMPDIR", SCRATCH_FOLDER)]);
        command
    }
}

/// Each mount lengthens every start, and without a network few of the system's settings matter.
fn is_needed(path: &Path) -> bool {
    let is_setting = path.starts_with("/etc") || path.starts_with("/sys");
    !is_setting || LANGUAGE_SETTINGS.iter().any(|start| name_of(path).starts_with(start))
}

fn locate([interpreter, arguments @ ..]: &[&str; 3]) -> Option<PathBuf> {
    let output = Command::new(interpreter).args(arguments).stdin(Stdio::null()).output().ok()?;
    let executable = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    Some(executable.parent()?.canonicalize().ok()?.join(executable.file_name()?))
}

/// A path outside the jail, and the path that it has inside.
type Mount = (PathBuf, PathBuf);

/// The warden's command inside the jail, and the files that it needs there.
fn warden_inside(warden: &WardenCommand) -> io::Result<(Vec<OsString>, Vec<Mount>)> {
    Ok(match warden {
        WardenCommand::Executable(executable) => {
            let inside = Path::new("/run").join(warden::NAME);
            (vec![inside.clone().into()], vec![(executable.canonicalize()?, inside)])
        }
        WardenCommand::Interpreter(interpreter, arguments) => {
            let interpreter = interpreter.canonicalize()?;
            let installed =
                existing(installations::of_executables(std::slice::from_ref(&interpreter)));
            let named = arguments
                .iter()
                .map(PathBuf::from)
                .filter(|path| path.is_absolute() && path.is_dir());
            let mounts = installed
                .into_iter()
                .filter(|path| is_needed(path))
                .chain(named)
                .map(|path| (path.clone(), path));
            ([vec![interpreter.into()], arguments.clone()].concat(), mounts.collect())
        }
    })
}

fn mounts(mut shown: Vec<Mount>) -> Vec<OsString> {
    let scratch_size = SCRATCH_SIZE.as_u64().to_string();
    let own =
        ["--proc", "/proc", "--dev", "/dev", "--size", &scratch_size, "--tmpfs", SCRATCH_FOLDER];
    let mut arguments = own.map(OsString::from).to_vec();
    let mut mounted: Vec<PathBuf> = vec!["/proc".into(), "/dev".into()];
    // Debian reaches some programs through the links in this folder.
    shown.extend(existing(["/etc/alternatives"]).into_iter().map(|path| (path.clone(), path)));
    shown.sort();
    for (outside, inside) in shown {
        if !mounted.iter().any(|above| inside.starts_with(above)) {
            arguments.extend(["--ro-bind".into(), outside.into(), inside.clone().into()]);
            mounted.push(inside);
        }
    }
    for link in ["/bin", "/sbin", "/lib", "/lib32", "/lib64"] {
        if let Ok(target) = std::fs::read_link(link) {
            arguments.extend(["--symlink".into(), target.into(), link.into()]);
        }
    }
    arguments
}

/// A shell command that can be started in a jail any number of times. Its folder goes when it does.
#[derive(Debug)]
pub struct JailedProgram {
    pub jail: Arc<Jail>,
    pub folder: TempDir,
    pub script: String,
    pub memory_bytes: u64,
}

impl JailedProgram {
    /// It and its children run only on `core`. `streams` are its stdin, stdout and stderr.
    pub fn start(
        &self,
        seed: u32,
        core: Option<usize>,
        streams: [OwnedFd; 3],
    ) -> io::Result<Running> {
        let jail = &self.jail;
        let confinement = Confinement {
            readable: [&jail.readable[..], &[ENTRY_FOLDER.into()]].concat(),
            listable: Vec::new(),
            writable: Vec::new(),
            network: false,
            limits: Grants { memory_bytes: Some(self.memory_bytes), ..Grants::default() }.limits(),
            jail: Some(JailRules { core }),
        };
        let words = ["/bin/sh", "-c", &self.script].map(String::from).to_vec();
        let orders = Orders { words, confinement: Some(confinement) };
        let mut command = jail.command(Some(self.folder.path()));
        command.args(&jail.warden).env("ARENA_AGENT_SEED", seed.to_string());
        Running::start(command, &(serde_json::to_string(&orders)? + "\n"), streams)
    }
}
