//! Whoever plays a seat from outside the game: programs, webhooks and models. The match loop carries
//! their messages to and from the referee.
//!
//! This crate serves Arena's own command line and server. It is not a stable API, so it hides its items.

#![doc(hidden)]

mod agent;
pub mod check;
pub mod http;
pub mod llm;
pub mod match_loop;
mod portable_bot;
mod preparation;
mod process;
mod program;
mod spec;
mod submitted;
mod webhook;

pub use agent::{Agent, CannotStart, SeatedAgent, secret_seed};
pub use portable_bot::portable_bot;
pub use preparation::prepare;
pub use spec::{AgentKind, AgentSpec, MODEL_TIMEOUT, PROGRAM_TIMEOUT, REMOTE_TIMEOUT};
