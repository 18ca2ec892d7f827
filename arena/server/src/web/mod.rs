//! HTTP: connections, who may ask what, and routes that describe themselves.

mod allowance;
mod api;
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
pub use extract::{Address, Admin, BaseUrl, Body, MaybeAdmin, Param, Params};
pub(crate) use extract::{MaybeMe, Me};
pub(crate) use guard::Guard;
pub use guard::Section;
pub(crate) use listener::accept;
pub use upgrade::{Upgrade, Upgraded};
