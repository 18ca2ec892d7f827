//! Hosted tournaments. The coordinator is the one that local tournaments have; the server is its executor.

mod block;
mod executor;
mod running;

pub(crate) use running::Tournaments;
