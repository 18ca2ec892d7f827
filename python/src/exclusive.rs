//! State that a Python class may hold although it is not `Sync`.

use std::sync::{Mutex, PoisonError};

/// Python lends a class to one `&mut self` method at a time, so the lock is never taken.
pub(crate) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
