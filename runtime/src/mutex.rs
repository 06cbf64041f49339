//! Locking a mutex whether or not it is poisoned.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic ends only its own call, so it must not lock every later call out of shared state.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
