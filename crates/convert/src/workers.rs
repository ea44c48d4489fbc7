//! Works on several fields at once, if they are small.
//!
//! The work on one field is parallel too, but a small one cannot keep all cores busy. Handing the
//! fields to rayon would put no bound on how many are begun.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use skybrick_bricks::BRICK_SHAPE;
use skybrick_ingest::assemble::Label;

use crate::Error;

const BUDGET_BYTES: usize = 300 << 20;
/// For each value of a slab: as read, as codes, and the reader's own buffers.
pub(crate) const STORING_BYTES: usize = 8;
/// For each value of a slab: a derived field and its ingredients.
pub(crate) const LINKING_BYTES: usize = 24;

/// How many fields like those of `labels` may be worked on at once.
pub(crate) fn width<'a>(labels: impl Iterator<Item = &'a Label>, bytes_per_value: usize) -> usize {
    let slab = labels.map(|label| label.grid.point_count() * BRICK_SHAPE[2]).max().unwrap_or(1);
    (BUDGET_BYTES / (slab * bytes_per_value)).clamp(1, rayon::current_num_threads())
}

/// The results in the order of `items`. After a failure no further item is begun.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    width: usize,
    work: impl Fn(&T) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let worker = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(item) = items.get(index)
        {
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            results.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..width.min(items.len()) {
            scope.spawn(worker);
        }
        worker();
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
