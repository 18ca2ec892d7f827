//! The code that an entrant hands in: its files, the archives that they come in, and building it in a jail.
//! docs/contests.md is the manual.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod archive;
mod build;
mod files;
mod folder;
mod source;

pub use build::{BuildError, BuildLimits, Builder};
pub use files::{Files, FilesError};
pub use source::{MAX_ARCHIVE_BYTES, Source};
