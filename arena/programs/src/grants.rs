//! What the operator allows a confined program beyond the defaults.

use std::num::NonZeroU32;
use std::path::PathBuf;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

const DEFAULT_MEMORY: ByteSize = ByteSize::gib(2);
const DEFAULT_PROCESSES: u32 = 64;

/// One program's grants and limits. This is part of the stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    pub network: bool,
    /// The names of environment variables. Their values are never stored.
    pub variables: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub memory_bytes: Option<u64>,
    pub processes: Option<NonZeroU32>,
}

impl Grants {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the program could carry a deal from one match to the next.
    pub fn outlast_a_match(&self) -> bool {
        self.network || !self.writable.is_empty()
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            memory_bytes: self.memory_bytes.unwrap_or(DEFAULT_MEMORY.as_u64()),
            processes: self.processes.map_or(DEFAULT_PROCESSES, NonZeroU32::get),
        }
    }
}

/// Reads a size such as `512MiB` or `8GB`. A bare number is likelier a slip than so many bytes.
pub fn memory_size(text: &str) -> Result<u64, String> {
    let size = text.trim().parse().ok().filter(|&size| size >= ByteSize::mb(1));
    size.map(|size: ByteSize| size.as_u64())
        .ok_or(format!("{text:?} is not a size such as 512MiB or 8GiB"))
}

/// Checks the name of a variable. The error does not quote it, since it may be the secret itself.
pub fn variable_name(text: &str) -> Result<String, String> {
    let is_name = !text.is_empty() && text.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let advice =
        "grant a variable by its name, such as OPENAI_API_KEY, and set it in the environment";
    is_name.then(|| text.to_owned()).ok_or(advice.into())
}

/// What a confined program and its children may use together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub(crate) memory_bytes: u64,
    pub(crate) processes: u32,
}

/// All that the warden and the kernel enforce for one program. Its paths are canonical.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Confinement {
    pub(crate) readable: Vec<PathBuf>,
    /// Folders whose names may be listed although only some of their entries are readable.
    pub(crate) listable: Vec<PathBuf>,
    pub(crate) writable: Vec<PathBuf>,
    pub(crate) network: bool,
    pub(crate) limits: Limits,
    pub(crate) jail: Option<JailRules>,
}

/// What differs for a program in a jail.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct JailRules {
    /// The one processor that it may use.
    pub(crate) core: Option<usize>,
}
