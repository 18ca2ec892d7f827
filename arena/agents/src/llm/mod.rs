//! Language models as agents, for any game.

mod agent;
mod budget;
mod caller;
mod completion;
mod failure;
mod line;
mod memory;
mod model;
mod models;
mod notation;
mod prompt;
mod provider;
mod question;
mod reply;
mod reply_text;
mod request;
mod template;
mod text_match;

pub(crate) use agent::ModelAgent;
pub use budget::Budget;
pub use completion::Completion;
pub use model::{Model, ModelSettings};
pub use models::{Models, ReplyArchive};
pub use prompt::Prompt;
pub use text_match::TextMatch;
