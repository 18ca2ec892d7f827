//! Whoever follows a match as it is played, to store it or to show it.

use std::sync::Arc;

use arena_engine::Table;
use arena_referee::{Archive, Log, Summary};
use async_trait::async_trait;

/// The match waits for each call, so no agent sees the effect of a move before its journal has.
#[async_trait]
pub trait Journal: Send {
    /// Takes the lines of `log` that are new to it, if there are any.
    ///
    /// A table is not `Sync`, so only an exclusive reference to it can be held while storing.
    async fn update(&mut self, table: &mut Table, log: &Log) -> Result<(), Unrecorded>;

    /// Completes when the journal wants an update although nothing has happened. Nothing may be
    /// lost if the future is dropped.
    async fn wanted(&mut self) {
        std::future::pending().await
    }

    /// Where all that it has taken can be read again. The match then keeps only its latest lines.
    fn archive(&self) -> Option<Arc<dyn Archive>> {
        None
    }

    /// Takes the result, before any agent is told of it.
    async fn finish(&mut self, _summary: &Summary) -> Result<(), Unrecorded> {
        Ok(())
    }

    /// Closes the match's gate from the end of this turn.
    async fn pause(&mut self) -> Result<(), Unrecorded> {
        Ok(())
    }
}

/// The match stops where its journal last took it.
#[derive(Debug, thiserror::Error)]
#[error("the match cannot be stored: {0}")]
pub struct Unrecorded(pub String);
