//! Telling a request that could never work from one that failed.

/// A request that could never work, as opposed to one that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongUsage(String);

/// An error that ends the command with exit code 2.
pub fn wrong_usage(problem: impl ToString) -> anyhow::Error {
    WrongUsage(problem.to_string()).into()
}
