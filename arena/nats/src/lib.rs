//! Tournaments across machines. Each has a JetStream work queue, onto which its [`Dispatcher`] puts
//! blocks and from which any number of workers [`serve`] themselves. Leases and redelivery are
//! JetStream's.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.
#![doc(hidden)]

mod broker;
mod dispatcher;
mod messages;
mod runs;
mod sources;
mod worker;

pub use async_nats::ServerAddr;
pub use broker::{Broker, Tell};
pub use dispatcher::{DEFAULT_LEASE, Dispatcher};
pub use runs::Allowed;
pub use sources::HandIn;
pub use worker::serve;
