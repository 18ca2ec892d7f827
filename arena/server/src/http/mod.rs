//! HTTP: connections, who may ask what, the agents' two transports, and routes that describe themselves.

mod aifight;
mod api;
mod archive;
pub mod connection_token;
mod event_stream;
mod extract;
mod guard;
mod layers;
mod listener;
mod openapi;
pub mod poll;
mod responses;
pub mod routes;
mod services;
mod socket;
mod upgrade;

pub use api::Api;
pub(crate) use archive::{Download, Upload};
pub(crate) use event_stream::EventStream;
pub use extract::{Address, Admin, BaseUrl, Body, LocalOrAdmin, Param, Params};
pub(crate) use extract::{MaybeAdmin, MaybeMe, Me, Subject};
pub(crate) use guard::Guard;
pub use layers::Section;
pub(crate) use listener::accept;
pub use openapi::{Documented, Operation};
pub use responses::{Created, serve_page};
pub(crate) use responses::{DONE, Done};
pub(crate) use services::Services;
pub use upgrade::{Upgrade, Upgraded};
