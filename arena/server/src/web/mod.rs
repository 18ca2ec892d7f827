//! HTTP: connections, who may ask what, and routes that describe themselves.

mod allowance;
mod api;
mod error;
mod extract;
mod guard;
mod listener;

pub(crate) use allowance::Allowance;
pub use api::{Api, Created, Documented, Operation};
pub use error::ApiError;
pub(crate) use error::ErrorBody;
pub(crate) use extract::Me;
pub use extract::{Address, Admin, BaseUrl, Body, Param, Params};
pub(crate) use guard::Guard;
pub(crate) use listener::accept;
