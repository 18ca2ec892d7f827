//! A system other than Linux, where only trusted programs run.

use std::io;
use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, getpgid};

use crate::grants::Confinement;

pub(crate) fn check_support() -> Result<(), String> {
    Err("only Linux can do that".into())
}

pub(crate) fn confine(_: &mut Command, _: Confinement, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Orphans go to `init` here, so only the program's process group is killed.
pub(crate) fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub(crate) fn process_group_of(process: Pid) -> Option<Pid> {
    getpgid(Some(process)).ok()
}

pub(crate) fn allowed_cores() -> Vec<usize> {
    Vec::new()
}
