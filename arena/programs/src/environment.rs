//! The environment variables that a program gets.

use std::env;
use std::ffi::OsString;

use crate::Grants;
use crate::installations::{PREFIX_VARIABLES, SEARCH_PATHS};

/// Nothing tells a secret's name from any other, so only the names that are known to be harmless pass.
const HARMLESS: &[&str] = &[
    "ASDF_DATA_DIR",
    "CONDA_DEFAULT_ENV",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "MKL_NUM_THREADS",
    "NO_COLOR",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "PYENV_VERSION",
    "PYTHONHASHSEED",
    "PYTHONIOENCODING",
    "PYTHONUNBUFFERED",
    "PYTHONUTF8",
    "RBENV_VERSION",
    "RUST_BACKTRACE",
    "TERM",
    "TZ",
    "USER",
];
/// Not even a trusted program needs these.
const ARENA_SECRETS: &[&str] = &["ARENA_ADMIN_TOKEN", "ARENA_API_KEY"];
/// `HOME` is the scratch folder, so these say where the things that are found through it really are.
const IN_HOME: &[(&str, &str)] = &[("PYTHONUSERBASE", ".local"), ("ASDF_DATA_DIR", ".asdf")];

pub(crate) type Environment = Vec<(OsString, OsString)>;

pub(crate) fn of_trusted_program() -> Environment {
    env::vars_os().filter(|(name, _)| !ARENA_SECRETS.iter().any(|secret| name == secret)).collect()
}

/// The warden adds the variables that name the scratch folder. A later entry overrides an earlier.
pub(crate) fn of_confined_program(grants: &Grants) -> Environment {
    let home = env::home_dir().unwrap_or_default();
    let in_home = IN_HOME.iter().map(|(name, folder)| (name.into(), home.join(folder).into()));
    let usual = HARMLESS.iter().chain(SEARCH_PATHS).chain(PREFIX_VARIABLES).copied();
    let names = usual.chain(grants.variables.iter().map(String::as_str));
    in_home.chain(names.filter_map(|name| Some((name.into(), env::var_os(name)?)))).collect()
}
