//! How many levels are computed at once. Their size decides that, and not the number of cores.

use std::time::Duration;

use rayon::prelude::*;
use skybrick_field::Plane;

use super::gate::{Gate, Pass};
use crate::{Error, LazyPlane, assemble::Planes, container::chunks};

const CAPACITY_BYTES: usize = 360 << 20;
/// For each point of a level that is being unpacked, or computed from others.
const WORKING_BYTES: usize = 24;
/// A brick's depth.
pub(crate) const MOST_LEVELS: usize = 16;

static GATE: Gate = Gate::new(CAPACITY_BYTES, Duration::MAX);

/// What reading some planes takes, as far as their own grid does not tell.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// Of a level in the file, which is unpacked whole even if only a part is kept.
    pub(crate) source_points: usize,
    /// Planes that are in memory beside the levels that are being computed.
    pub(crate) held_planes: usize,
}

impl Footprint {
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            source_points: self.source_points.max(other.source_points),
            held_planes: self.held_planes.max(other.held_planes),
        }
    }
}

/// The memory for reading one field.
pub struct Workspace {
    at_once: usize,
    _pass: Pass,
}

impl Workspace {
    /// Waits for other fields to leave enough, so it is not for the threads of rayon's pool.
    pub fn take(planes: &Planes, points: usize) -> Self {
        let Footprint { source_points, held_planes } = planes.footprint();
        let (held, points) = (held_planes * points * size_of::<f32>(), points.max(source_points));
        let at_once = fitting(CAPACITY_BYTES.saturating_sub(held), points);
        // Levels that share planes hold them until all are done.
        let threads = if held > 0 { at_once } else { rayon::current_num_threads() };
        let pass = GATE.enter(held + at_once.min(threads).min(planes.count()) * points * WORKING_BYTES);
        chunks::give_way(0);
        Self { at_once, _pass: pass }
    }

    /// `change` of each plane.
    pub fn map<T: Send>(
        &self,
        planes: Vec<LazyPlane>,
        change: impl Fn(Plane) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        in_batches(planes, self.at_once, |plane| change(plane.get()?))
    }
}

/// For work that is done in a [`Workspace`] before its own levels begin.
pub(crate) fn levels_at_once(points: usize) -> usize {
    fitting(CAPACITY_BYTES * 2 / 3, points)
}

/// A power of two, so that batches divide a slab evenly.
fn fitting(bytes: usize, points: usize) -> usize {
    1 << (bytes / WORKING_BYTES / points.max(1)).clamp(1, MOST_LEVELS).ilog2()
}

/// `work` on each of `items`, `at_once` of them in parallel.
pub(crate) fn in_batches<T: Send, R: Send>(
    items: Vec<T>,
    at_once: usize,
    work: impl Fn(T) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let (mut results, mut items) = (Vec::with_capacity(items.len()), items.into_iter());
    while items.len() > 0 {
        let batch = Vec::from_iter(items.by_ref().take(at_once)).into_par_iter().with_max_len(1);
        results.extend(batch.map(&work).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(results)
}
