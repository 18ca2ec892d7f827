//! The pages, for any game: plain ES modules in `assets/`, the [`Timeline`] that they play, and a
//! tournament's [`report`].
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its
//! items.
#![doc(hidden)]

mod assets;
mod picture;
mod programme;
pub mod report;
mod shell;
mod single_file;
mod site;
pub mod static_site;
mod timeline;

pub use programme::Programme;
pub use shell::Page;
pub use single_file::{replay_page, single_file};
pub use site::Site;
pub use timeline::{Step, Timeline};
