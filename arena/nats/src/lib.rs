//! Tournaments across machines. Each has a JetStream work queue, onto which its [`Dispatcher`] puts
//! blocks and from which any number of workers [`serve`] themselves. Leases and redelivery are
//! JetStream's.
//!
//! This crate serves Arena's own command line. It is not a stable API, so it hides its items.
#![doc(hidden)]

mod broker;
mod dispatcher;
mod job;
mod messages;
mod postings;

pub use async_nats::ServerAddr;
pub use broker::Broker;
pub use dispatcher::Dispatcher;
pub use job::serve;

/// Takes news for the operator. It may quote other machines.
pub type Tell<'a> = &'a (dyn Fn(String) + Sync);
