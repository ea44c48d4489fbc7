//! Reads a stored part back as lazy planes.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use skybrick_bricks::{
    Array, BRICK_SHAPE, Brick, BrickList, Kind, Reference, Scale, brick_counts, brick_shape,
};
use skybrick_field::{Grid, Plane};
use skybrick_ingest::{
    LazyPlane, ReadPlanes,
    assemble::{Part, Planes},
};

use crate::{Error, folder::Folder, kept::Kept, ledger::StoredPart};

const DEPTH: usize = BRICK_SHAPE[2];

/// The full-resolution bricks of [`DEPTH`] levels.
type Slab = Arc<[Arc<Brick>]>;

/// The part, and the array that holds it. Its bricks come from `kept`, or else go there.
pub(crate) fn load(
    folder: &Folder,
    kept: &Arc<Kept>,
    stored: &StoredPart,
    origin: Arc<str>,
) -> Result<(Part, Array), Error> {
    // A recipe names an array by its id alone.
    folder.packer.learn([stored.array]);
    let (array, label): (Array, _) = (folder.get(stored.array)?, stored.label.clone());
    let count = array.scales.len();
    if count != label.levels.len() || array.tiers.is_empty() || label.check().is_err() {
        return Err(misfit(folder, stored.array));
    }
    let read = read(folder, kept, array.clone(), &label.grid);
    let planes = Planes::stored(&stored.array.id.to_string(), count, read);
    Ok((Part { label, planes, origin }, array))
}

/// Of an array that fits `grid`.
pub(crate) fn read(folder: &Folder, kept: &Arc<Kept>, array: Array, grid: &Grid) -> ReadPlanes {
    let [nx, ny] = grid.shape();
    let shape = [nx, ny, array.scales.len()];
    let reader = Reader { folder: folder.clone(), kept: kept.clone(), array, shape, edges: Mutex::default() };
    Arc::new(move |levels| {
        reader.read(levels).map_err(|cause| skybrick_ingest::Error::Damaged(cause.to_string()))
    })
}

fn misfit(folder: &Folder, index: Reference) -> Error {
    folder.damaged(index.damaged(Kind::Index, "it does not fit its grid and levels"))
}

struct Reader {
    folder: Folder,
    kept: Arc<Kept>,
    array: Array,
    shape: [usize; 3],
    /// A vertical derivative reads a level beyond its slab on both sides. Without these, every slab
    /// would be decoded three times.
    edges: Mutex<BTreeMap<usize, Slab>>,
}

impl Reader {
    fn edges(&self) -> MutexGuard<'_, BTreeMap<usize, Slab>> {
        self.edges.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, levels: Range<usize>) -> Result<Vec<LazyPlane>, Error> {
        let ends_inside_a_slab = !levels.end.is_multiple_of(DEPTH) && levels.end < self.shape[2];
        let mut edges = std::mem::take(&mut *self.edges());
        let mut planes = Vec::with_capacity(levels.len());
        for index in levels.start / DEPTH..levels.end.div_ceil(DEPTH) {
            let slab = edges.remove(&index).map_or_else(|| self.slab(index), Ok)?;
            let inside = levels.start.max(index * DEPTH)..levels.end.min((index + 1) * DEPTH);
            // The next read starts two levels before this one's end.
            let is_needed_again = ends_inside_a_slab && inside.end + 2 > levels.end;
            planes.extend(inside.map(|level| {
                let (slab, shape, scale) = (slab.clone(), self.shape, self.array.scales[level]);
                LazyPlane::new(move || Ok(plane(&slab, shape, level, scale)))
            }));
            if is_needed_again {
                self.edges().insert(index, slab);
            }
        }
        Ok(planes)
    }

    fn slab(&self, z: usize) -> Result<Slab, Error> {
        let (listed, [across, down, slabs]) = (self.array.tiers[0], brick_counts(self.shape));
        let list = self.folder.get::<BrickList>(listed)?;
        if list.bricks.len() != across * down * slabs {
            return Err(misfit(&self.folder, listed));
        }
        let load = |index: usize| {
            let own @ Reference { id, .. } = list.bricks[z * across * down + index].0;
            let read = || {
                self.folder
                    .get(own)
                    .map(Arc::<Brick>::new)
                    .inspect(|brick| self.kept.offer(id, brick.clone()))
            };
            let brick = self.kept.get(id).map_or_else(read, Ok)?;
            let fits = brick.shape == brick_shape(self.shape, [index % across, index / across, z]);
            if fits { Ok(brick) } else { Err(misfit(&self.folder, listed)) }
        };
        Ok((0..across * down).into_par_iter().map(load).collect::<Result<Vec<_>, _>>()?.into())
    }
}

/// It keeps its step, so that writing it again gives the same codes.
fn plane(slab: &Slab, shape: [usize; 3], level: usize, scale: Option<Scale>) -> Plane {
    let ([nx, ny, _], [across, ..], rows) = (shape, brick_counts(shape), BRICK_SHAPE[1]);
    let Some(scale) = scale else { return vec![f32::NAN; nx * ny].into() };
    let mut codes = Vec::with_capacity(nx * ny);
    for j in 0..ny {
        for brick in &slab[j / rows * across..][..across] {
            let [width, height, _] = brick.shape;
            codes.extend_from_slice(&brick.codes[(level % DEPTH * height + j % rows) * width..][..width]);
        }
    }
    Plane { values: scale.restore(&codes), step: Some(scale.step) }
}
