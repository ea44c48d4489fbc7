//! Makes work wait until the memory that it needs is free.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::Lease;

/// Lets in as much work as fits, or else one piece of any size.
pub(crate) struct Gate {
    capacity_bytes: usize,
    /// After so long without anyone leaving, work is let in regardless.
    patience: Duration,
    inside_bytes: Mutex<usize>,
    left: Condvar,
}

pub(crate) struct Pass {
    gate: &'static Gate,
    lease: Lease,
}

impl Gate {
    pub(crate) const fn new(capacity_bytes: usize, patience: Duration) -> Self {
        Self { capacity_bytes, patience, inside_bytes: Mutex::new(0), left: Condvar::new() }
    }

    fn inside(&self) -> MutexGuard<'_, usize> {
        self.inside_bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn enter(&'static self, bytes: usize) -> Pass {
        let mut inside = self.inside();
        while *inside > 0 && *inside + bytes > self.capacity_bytes {
            let waited;
            (inside, waited) =
                self.left.wait_timeout(inside, self.patience).unwrap_or_else(PoisonError::into_inner);
            if waited.timed_out() {
                break;
            }
        }
        *inside += bytes;
        Pass { gate: self, lease: Lease::needed(bytes) }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        *self.gate.inside() -= self.lease.0;
        self.gate.left.notify_all();
    }
}
