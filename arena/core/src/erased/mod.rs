//! The one adapter that hides a game's types from the runtime.

mod entry;
mod game_type;
mod registry;
mod schemas;
mod setup;
mod table;
mod traveller;

pub use entry::{Call, Entry};
pub use game_type::GameType;
pub use registry::{Registry, SetupError};
pub use schemas::Schemas;
pub use setup::Setup;
pub use table::Table;
pub use traveller::Traveller;

/// Config keys and their values.
pub type Settings = serde_json::Map<String, serde_json::Value>;
