//! Reads a stored part back as lazy planes.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use rayon::prelude::*;
use skybrick_bricks::{
    Array, BRICK_SHAPE, Brick, BrickList, Kind, Reference, Scale, brick_counts, brick_shape,
};
use skybrick_field::{Grid, Plane};
use skybrick_ingest::{
    LazyPlane, ReadPlanes,
    assemble::{Part, Planes},
    memory::{Shelf, Shelved},
};

use crate::{Error, folder::Folder, kept::Kept, ledger::StoredPart};

const DEPTH: usize = BRICK_SHAPE[2];

/// The full-resolution bricks of [`DEPTH`] levels.
type Slab = Vec<Decoded>;

enum Decoded {
    Kept(Arc<Brick>),
    Shelved(Shelved<u16>),
}

impl Decoded {
    fn codes(&self, range: Range<usize>) -> io::Result<Cow<'_, [u16]>> {
        match self {
            Self::Kept(brick) => Ok(brick.codes[range].into()),
            Self::Shelved(codes) => codes.get(range),
        }
    }
}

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
    let reader = Reader { folder: folder.clone(), kept: kept.clone(), array, shape, slabs: Mutex::default() };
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
    slabs: Mutex<Slabs>,
}

#[derive(Default)]
struct Slabs {
    /// A formula may read an ingredient twice.
    in_use: BTreeMap<usize, Weak<Slab>>,
    /// The one in which the last read ended. A vertical derivative reads a level beyond its slab, and
    /// would else decode each twice.
    unfinished: Option<Arc<Slab>>,
}

impl Reader {
    fn slabs(&self) -> MutexGuard<'_, Slabs> {
        self.slabs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, levels: Range<usize>) -> Result<Vec<LazyPlane>, Error> {
        let (mut planes, mut last) = (Vec::with_capacity(levels.len()), None);
        for index in levels.start / DEPTH..levels.end.div_ceil(DEPTH) {
            let known = self.slabs().in_use.get(&index).and_then(Weak::upgrade);
            let slab = known.map_or_else(|| self.slab(index).map(Arc::new), Ok)?;
            self.slabs().in_use.insert(index, Arc::downgrade(&slab));
            let inside = levels.start.max(index * DEPTH)..levels.end.min((index + 1) * DEPTH);
            planes.extend(inside.map(|level| {
                let (slab, shape, scale) = (slab.clone(), self.shape, self.array.scales[level]);
                LazyPlane::new(move || Ok(plane(&slab, shape, level, scale)?))
            }));
            last = Some(slab);
        }
        let ends_inside_a_slab = !levels.end.is_multiple_of(DEPTH) && levels.end < self.shape[2];
        self.slabs().unfinished = last.filter(|_| ends_inside_a_slab);
        Ok(planes)
    }

    fn slab(&self, z: usize) -> Result<Slab, Error> {
        let (listed, [across, down, slabs]) = (self.array.tiers[0], brick_counts(self.shape));
        let list = self.folder.get::<BrickList>(listed)?;
        if list.bricks.len() != across * down * slabs {
            return Err(misfit(&self.folder, listed));
        }
        let (shelf, may_stay) = (Shelf::default(), Kept::suits(self.shape[0] * self.shape[1], self.shape[2]));
        let load = |index: usize| {
            let own @ Reference { id, .. } = list.bricks[z * across * down + index].0;
            let brick = self.kept.get(id).map_or_else(|| self.folder.get::<Brick>(own).map(Arc::new), Ok)?;
            if brick.shape != brick_shape(self.shape, [index % across, index / across, z]) {
                return Err(misfit(&self.folder, listed));
            }
            if may_stay && self.kept.offer(id, brick.clone()) {
                return Ok(Decoded::Kept(brick));
            }
            let codes = Arc::unwrap_or_clone(brick).codes;
            let shelved = if may_stay { shelf.put(codes) } else { shelf.put_away(codes) };
            shelved.map(Decoded::Shelved).map_err(|cause| Error::Input(cause.into()))
        };
        (0..across * down).into_par_iter().map(load).collect()
    }
}

/// It keeps its step, so that writing it again gives the same codes.
fn plane(slab: &Slab, shape: [usize; 3], level: usize, scale: Option<Scale>) -> io::Result<Plane> {
    let ([nx, ny, _], [across, ..]) = (shape, brick_counts(shape));
    let Some(scale) = scale else { return Ok(vec![f32::NAN; nx * ny].into()) };
    let mut codes = Vec::with_capacity(nx * ny);
    for (y, band) in slab.chunks(across).enumerate() {
        let height = brick_shape(shape, [0, y, 0])[1];
        let mut tiles = Vec::with_capacity(across);
        for (x, brick) in band.iter().enumerate() {
            let (width, z) = (brick_shape(shape, [x, y, 0])[0], level % DEPTH);
            tiles.push((brick.codes(z * width * height..(z + 1) * width * height)?, width));
        }
        for row in 0..height {
            tiles.iter().for_each(|(tile, width)| codes.extend_from_slice(&tile[row * width..][..*width]));
        }
    }
    Ok(Plane { values: scale.restore(&codes), step: Some(scale.step) })
}
