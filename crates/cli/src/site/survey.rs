//! When a job goes through all of a dataset's copy, and not only through what is new.
//!
//! Only such a survey finds the files that have fallen out of use, or have gone missing.

use serde::{Deserialize, Serialize};
use skybrick_bricks::ObjectId;

/// A survey of so many indexes and files takes a few hundredths of a second.
const CHEAP: usize = 2048;
/// A larger one waits until one in so many has changed. That bounds its share of the work, and the
/// unused files that nobody knows of.
const SIZE_PER_CHANGE: usize = 8;

/// What the record knows of a copy.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tally {
    /// The checksum of the manifest of which this holds. A job that was killed may have left another.
    pub manifest: ObjectId,
    /// The indexes and files that the last survey went through.
    pub size: usize,
    /// The indexes that have come or gone since.
    pub changes: usize,
}

impl Tally {
    pub fn is_due(&self) -> bool {
        self.size <= CHEAP || self.changes.saturating_mul(SIZE_PER_CHANGE) > self.size
    }
}
