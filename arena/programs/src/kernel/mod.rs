//! Confining a process with Linux's own means, which need no privilege: Landlock for files and
//! signals, and seccomp for the network and for what Landlock leaves open.

mod files;
mod syscalls;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::ABI;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, getpid, nice, set_child_subreaper,
    set_parent_process_death_signal, setrlimit,
};
use rustix::thread::{
    CapabilitySet, CapabilitySets, CpuSet, capabilities, sched_getaffinity, sched_setaffinity,
    set_capabilities, set_name,
};

use crate::grants::{Confinement, JailRules};

/// A jailed program gives way to its warden, which must be able to stop it.
const JAILED_NICENESS: i32 = 10;

/// Says why programs cannot be confined here, if they cannot.
pub(crate) fn check_support() -> Result<(), String> {
    syscalls::check_support()?;
    let missing = "its kernel has no Landlock, which Linux has had since 5.13";
    files::landlock_version().map(drop).ok_or(missing.into())
}

/// Makes this process the parent of its descendants' orphans.
pub(crate) fn adopt_orphans() -> io::Result<()> {
    // Started as `/proc/self/exe`, it would be listed as "exe".
    set_name(c"warden")?;
    Ok(set_child_subreaper(Some(getpid()))?)
}

#[allow(unsafe_code)]
pub(crate) fn process_group_of(process: Pid) -> Option<Pid> {
    // SAFETY: The call takes and returns plain numbers. rustix's own assumes a group other than 0,
    // which is the group of a kernel thread.
    let group = unsafe { libc::getpgid(process.as_raw_pid()) };
    Pid::from_raw(group.max(0))
}

/// The processors that this process may run on.
pub(crate) fn allowed_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

/// Has `command` start confined. The calling process must have no other thread.
pub(crate) fn confine(
    command: &mut Command,
    confinement: Confinement,
    scratch: &Path,
) -> io::Result<()> {
    let version = files::landlock_version().ok_or(io::ErrorKind::Unsupported)?;
    confine_for(version, command, confinement, scratch);
    Ok(())
}

#[allow(unsafe_code)]
fn confine_for(version: ABI, command: &mut Command, confinement: Confinement, scratch: &Path) {
    let scratch = scratch.to_owned();
    let enter = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // If the machine runs out of memory between two inspections, the program is the one to go.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
        close_inherited_files()?;
        drop_capabilities()?;
        confinement.jail.map_or(Ok(()), share_processors)?;
        files::restrict(version, &confinement, &scratch).map_err(io::Error::other)?;
        syscalls::restrict(version, &confinement).map_err(io::Error::other)
    };
    // SAFETY: The closure runs between fork and exec, where a lock that another thread held would
    // never be released. The warden has no other thread when it starts the program.
    unsafe { command.pre_exec(enter) };
}

fn share_processors(JailRules { core }: JailRules) -> io::Result<()> {
    nice(JAILED_NICENESS)?;
    let Some(core) = core else { return Ok(()) };
    let mut only = CpuSet::new();
    only.set(core);
    Ok(sched_setaffinity(None, &only)?)
}

/// Arena's own parent may have left it open files, which no rule about paths would cover.
#[allow(unsafe_code)]
fn close_inherited_files() -> io::Result<()> {
    // SAFETY: The descriptors are only marked, and stay open for their owners until exec.
    match unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Root keeps only its right to ignore file modes, without which it could not read another user's
/// bot. Landlock still decides which files those are.
fn drop_capabilities() -> io::Result<()> {
    let kept = capabilities(None)?.permitted & CapabilitySet::DAC_OVERRIDE;
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(set_capabilities(None, sets)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Grants;

    /// Tries what a later Landlock forbids, on the file and the process that it is given.
    const ATTEMPTS: &str = "
import os, socket, sys
path, process = sys.argv[1], int(sys.argv[2])
for name, attempt in dict(
    truncate=lambda: os.truncate(path, 0),
    open_to_truncate=lambda: os.open(path, os.O_RDONLY | os.O_TRUNC),
    signal=lambda: os.kill(process, 0),
    connect=lambda: socket.socket(socket.AF_UNIX).connect(path + '.socket'),
    signal_itself=lambda: os.kill(os.getpid(), 0),
    read=lambda: open(path).read(),
).items():
    try:
        attempt()
        print(name)
    except OSError:
        pass
";

    #[test]
    fn seccomp_forbids_what_an_older_landlock_cannot() {
        let folder = tempfile::tempdir().unwrap();
        let scratch = tempfile::tempdir().unwrap();
        let file = folder.path().canonicalize().unwrap().join("weights");
        std::fs::write(&file, "precious").unwrap();
        let _listener = std::os::unix::net::UnixListener::bind(file.with_extension("socket"));
        let newest = files::landlock_version().unwrap();
        for version in files::VERSIONS.into_iter().filter(|&version| version <= newest) {
            let confinement = Confinement {
                readable: vec!["/".into()],
                listable: Vec::new(),
                writable: Vec::new(),
                network: false,
                limits: Grants::default().limits(),
                jail: None,
            };
            let mut python = Command::new("python3");
            python.args(["-c", ATTEMPTS]).arg(&file).arg(std::process::id().to_string());
            python.env("TMPDIR", scratch.path());
            confine_for(version, &mut python, confinement, scratch.path());
            let output = python.output().unwrap();
            let allowed = String::from_utf8_lossy(&output.stdout);
            assert_eq!(allowed, "signal_itself\nread\n", "{version:?}: {output:?}");
            assert_eq!(std::fs::read_to_string(&file).unwrap(), "precious");
        }
    }
}
