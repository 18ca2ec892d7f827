//! Measuring what a program and its children use, from `/proc`.
//!
//! The kernel's own limits would not do. `RLIMIT_NPROC` counts all of a user's processes and exempts
//! root; `RLIMIT_AS` counts address space, of which Node and the JVM reserve far more than they use;
//! and few users may make a cgroup.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bytesize::ByteSize;
use rustix::process::{Pid, getpid};

use crate::grants::Limits;

/// A numerical library starts a thread for each core.
const THREADS_PER_PROCESS: u64 = 16;
const MIN_THREADS: u64 = 1024;
/// A jailed program has one core, and all its threads must be few enough to be timed.
const JAILED_THREADS: u64 = 256;
const MAX_SCRATCH: ByteSize = ByteSize::gib(1);
const MAX_SCRATCH_FILES: u64 = 10_000;

/// What the process group uses beyond `limits`, if anything, in words for its author.
pub(crate) fn excess(
    group: Pid,
    scratch: &Path,
    limits: Limits,
    is_jailed: bool,
) -> Option<String> {
    // The author of a jailed program has no flags.
    let advice = |flag| if is_jailed { String::new() } else { format!("; {flag} raises that") };
    let is_member = |&process: &Pid| is_in_group(process, group);
    let members: Vec<_> = processes().filter(is_member).collect();
    if members.len() > limits.processes as usize {
        return Some(format!("more than {} processes{}", limits.processes, advice("--processes")));
    }
    let total =
        |file, field| members.iter().filter_map(|&member| number(member, file, field)).sum::<u64>();
    let max_threads = match is_jailed {
        true => JAILED_THREADS,
        false => MIN_THREADS.max(THREADS_PER_PROCESS * u64::from(limits.processes)),
    };
    if total("status", "Threads:") > max_threads {
        return Some(format!("more than {max_threads} threads{}", advice("--processes")));
    }
    // The resident size is quick to read, but counts the pages that forks share once for each.
    let proportional = |&member: &Pid| {
        number(member, "smaps_rollup", "Pss:").or_else(|| number(member, "status", "VmRSS:"))
    };
    let max_kib = limits.memory_bytes / 1024;
    if total("status", "VmRSS:") > max_kib
        && members.iter().filter_map(proportional).sum::<u64>() > max_kib
    {
        return Some(format!(
            "more than {} of memory{}",
            ByteSize(limits.memory_bytes),
            advice("--memory")
        ));
    }
    if is_jailed {
        // Its scratch folder has a file system to itself, which also counts what it has made unreadable.
        let files = rustix::fs::statvfs(scratch).map_or(0, |it| it.f_files - it.f_ffree);
        return (files > MAX_SCRATCH_FILES)
            .then(|| format!("more than {MAX_SCRATCH_FILES} files of its scratch folder"));
    }
    is_overfull(scratch).then(|| {
        format!("more than {MAX_SCRATCH} or {MAX_SCRATCH_FILES} files of its scratch folder")
    })
}

pub(crate) fn own_children() -> impl Iterator<Item = Pid> {
    let warden = getpid().as_raw_pid() as u64;
    processes().filter(move |&process| number(process, "status", "PPid:") == Some(warden))
}

fn processes() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

fn is_in_group(process: Pid, group: Pid) -> bool {
    crate::kernel::process_group_of(process) == Some(group)
}

/// The number after `field` in one of a process's files. The process may be gone already.
fn number(process: Pid, file: &str, field: &str) -> Option<u64> {
    // A process may give itself a name that is not UTF-8.
    let bytes = fs::read(format!("/proc/{}/{file}", process.as_raw_pid())).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    text.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse().ok()
}

fn is_overfull(scratch: &Path) -> bool {
    let mut folders = vec![scratch.to_owned()];
    let mut bytes = 0;
    let mut files = 0;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            bytes += metadata.blocks() * 512;
            files += 1;
            if bytes > MAX_SCRATCH.as_u64() || files > MAX_SCRATCH_FILES {
                return true;
            }
            if metadata.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    false
}
