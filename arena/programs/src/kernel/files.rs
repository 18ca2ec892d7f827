//! The Landlock rules: which files a program can open. Landlock also keeps it from tracing, or
//! reading the memory of, any process outside.

use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::{FileType, Mode, OFlags, fstat, open};

use crate::grants::Confinement;

/// The versions of Landlock that added something that is used here, newest first.
pub(super) const VERSIONS: [ABI; 5] = [ABI::V9, ABI::V6, ABI::V3, ABI::V2, ABI::V1];

pub(super) fn landlock_version() -> Option<ABI> {
    VERSIONS.into_iter().find(|&version| forbid_everything(version).is_ok())
}

fn forbid_everything(version: ABI) -> Result<Ruleset, RulesetError> {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = strict.handle_access(AccessFs::from_all(version))?;
    if version >= ABI::V6 { ruleset.scope(Scope::from_all(version)) } else { Ok(ruleset) }
}

pub(super) fn restrict(
    version: ABI,
    confinement: &Confinement,
    scratch: &Path,
) -> Result<(), RulesetError> {
    let read = AccessFs::from_read(version);
    let write = AccessFs::from_all(version) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    let own_process = [PathBuf::from(format!("/proc/{}", std::process::id()))];
    let always_writable = [scratch.to_owned(), "/dev/null".into()];
    let rules: [(&[PathBuf], _); 5] = [
        (&confinement.readable, read),
        (&own_process, read),
        (&confinement.listable, AccessFs::ReadDir.into()),
        (&confinement.writable, write),
        (&always_writable, write),
    ];
    let mut ruleset = forbid_everything(version)?.create()?;
    for (paths, access) in rules {
        for path in paths {
            ruleset = allow(ruleset, path, access, version)?;
        }
    }
    ruleset.restrict_self().map(drop)
}

/// A path that has gone since it was listed, or has become a link, allows nothing.
fn allow(
    ruleset: RulesetCreated,
    path: &Path,
    access: BitFlags<AccessFs>,
    version: ABI,
) -> Result<RulesetCreated, RulesetError> {
    let Ok(file) = open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
    else {
        return Ok(ruleset);
    };
    let is_folder = fstat(&file).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode).is_dir());
    let access = if is_folder { access } else { access & AccessFs::from_file(version) };
    if access.is_empty() { Ok(ruleset) } else { ruleset.add_rule(PathBeneath::new(file, access)) }
}
