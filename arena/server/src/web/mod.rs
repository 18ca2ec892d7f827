//! HTTP: connections, who may ask what, and routes that describe themselves.

mod allowance;
mod api;
pub mod connection_token;
mod error;
mod event_stream;
mod extract;
mod guard;
mod listener;
mod upgrade;

pub use allowance::Allowance;
pub use api::{Api, Created, Documented, Operation};
pub(crate) use api::{DONE, Done};
pub use error::ApiError;
pub(crate) use event_stream::EventStream;
pub use extract::{Address, Admin, BaseUrl, Body, LocalOrAdmin, Param, Params};
pub(crate) use extract::{MaybeAdmin, MaybeMe, Me};
pub(crate) use guard::Guard;
pub use guard::Section;
pub(crate) use listener::accept;
pub use upgrade::{Upgrade, Upgraded};
