//! Language models as agents, for any game.

mod agent;
mod budget;
mod caller;
mod model;
mod models;
mod notation;
mod prompt;
mod provider;
mod wire;

pub(crate) use agent::ModelAgent;
pub use budget::Budget;
pub use model::{Model, ModelSettings};
pub use models::{DEFAULT_CONCURRENCY, Models, ReplyArchive};
pub use wire::Completion;
