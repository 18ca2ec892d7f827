//! The engine's errors as the package's exceptions.

use arena_engine::{GameFailure, StepError};
use pyo3::{PyErr, PyResult, import_exception};

import_exception!(arena._errors, GameError);
import_exception!(arena._errors, IllegalAction);
import_exception!(arena._errors, MatchOver);
import_exception!(arena._errors, SetupError);

pub(crate) trait IntoException {
    fn into_exception(self) -> PyErr;
}

impl IntoException for GameFailure {
    fn into_exception(self) -> PyErr {
        GameError::new_err(self.0)
    }
}

impl IntoException for StepError {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Refused { code, message } => IllegalAction::new_err((message, code)),
            Self::Failed(failure) => failure.into_exception(),
        }
    }
}

impl IntoException for arena_engine::SetupError {
    fn into_exception(self) -> PyErr {
        SetupError::new_err(self.to_string())
    }
}

pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: IntoException> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::into_exception)
    }
}

pub(crate) fn match_over() -> PyErr {
    MatchOver::new_err("the match is over, so nobody can move")
}
