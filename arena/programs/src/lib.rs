//! The programs that `cmd:` agents run: which files are theirs, which version those make, what the
//! kernel lets them do, and the warden process that ends them. docs/confinement.md is the manual.
//!
//! This crate serves Arena's own command line. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod command;
mod environment;
mod grants;
mod installations;
mod jail;
#[cfg_attr(not(target_os = "linux"), path = "kernel/unsupported.rs")]
mod kernel;
mod mentions;
mod processor_time;
mod program;
mod running;
mod surroundings;
mod turns;
mod usage;
mod version;
mod view;
mod warden;

pub use grants::{Grants, memory_size, variable_name};
pub use jail::{ENTRY_FOLDER, Jail, JailedProgram};
pub use processor_time::ProcessorTime;
pub use program::{Applicant, Program, Refusal, prepare};
pub use running::Running;
pub use surroundings::{Surroundings, WardenCommand};
pub use version::Stamps;
pub use warden::{Ending, serve_as_warden, serve_as_warden_if_asked};
