//! Keeps a conversion within its memory, whatever the grid and however many cores there are.
//!
//! The process has one budget, and whatever grows with a grid takes a [`Lease`] on it. What is being
//! computed must be in memory, so a [`Workspace`] bounds how much that is at once. What only waits to
//! be used lies on a [`Shelf`], which moves it to a file once the budget is spent.

mod gate;
mod shelf;
mod workspace;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(crate) use gate::Gate;
pub use shelf::{Scratch, Shelf, Shelved};
pub use workspace::Workspace;
pub(crate) use workspace::{Footprint, MOST_LEVELS, in_batches, levels_at_once};

/// The rest of a gigabyte is for the packs, and for what the allocator has not given back.
const BUDGET_BYTES: usize = 600 << 20;
/// What the allocator sets aside for each thread.
const THREAD_BYTES: usize = 8 << 20;
/// More would leave too little for the work itself.
pub const MOST_THREADS: usize = 16;

static LEASED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// A share of the budget, until it is dropped.
pub struct Lease(usize);

impl Lease {
    /// For what cannot be done without. It may overdraw the budget.
    pub(crate) fn needed(bytes: usize) -> Self {
        LEASED_BYTES.fetch_add(bytes, Relaxed);
        Self(bytes)
    }

    pub fn if_free(bytes: usize) -> Option<Self> {
        let take = |leased: usize| leased.checked_add(bytes).filter(|&sum| sum <= budget());
        LEASED_BYTES.fetch_update(Relaxed, Relaxed, take).ok().map(|_| Self(bytes))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LEASED_BYTES.fetch_sub(self.0, Relaxed);
    }
}

/// By how many bytes the leases pass the budget.
pub(crate) fn overdraft() -> usize {
    LEASED_BYTES.load(Relaxed).saturating_sub(budget())
}

fn budget() -> usize {
    BUDGET_BYTES - THREAD_BYTES * rayon::current_num_threads().min(MOST_THREADS)
}
