//! The error of whatever is read from a short text.

/// Why a text is not the value that it should be, in words for whoever typed it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, derive_new::new)]
#[error("{0}")]
pub struct ParseError(#[new(into)] String);
