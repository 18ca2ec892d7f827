//! Games whose rules are in another program, which serves them on stdin and stdout. docs/plugins.md is the manual.
//!
//! This crate serves Arena's own command line. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod catalogue;
mod conformance;
mod description;
mod engine;
mod messages;
mod offers;
mod plugin;
mod plugin_match;
mod position;
mod process;
mod variant;

pub use catalogue::{PluginCatalogue, load};
pub use messages::schemas;
pub use process::{Command, DEFAULT_TIMEOUT};
