//! Reads a stored part back as lazy planes.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use skybrick_bricks::{Array, BRICK_SHAPE, Brick, BrickList, Kind, ObjectId, brick_counts, brick_shape};
use skybrick_field::Plane;
use skybrick_ingest::assemble::{Part, Planes};

use crate::{Error, arrays::has_values, folder::Folder, ledger::StoredPart};

const DEPTH: usize = BRICK_SHAPE[2];

/// The full-resolution bricks of [`DEPTH`] levels.
type Slab = Arc<[Arc<Brick>]>;

/// The part, and whether it has any value.
pub(crate) fn load(folder: &Folder, stored: &StoredPart, origin: Arc<str>) -> Result<(Part, bool), Error> {
    let (array, label): (Array, _) = (folder.get_json(stored.array)?, stored.label.clone());
    let (count, has_values) = (array.scales.len(), has_values(&array));
    if count != label.levels.len() || array.tiers.is_empty() || label.check().is_err() {
        return Err(misfit(folder, stored.array));
    }
    let [nx, ny] = label.grid.shape();
    let reader = Reader { folder: folder.clone(), array, shape: [nx, ny, count], kept: Mutex::default() };
    let read =
        move |levels| reader.read(levels).map_err(|cause| skybrick_ingest::Error::Damaged(cause.to_string()));
    let planes = Planes::stored(&stored.array.to_string(), count, Arc::new(read));
    Ok((Part { label, planes, origin }, has_values))
}

fn misfit(folder: &Folder, id: ObjectId) -> Error {
    let cause = "it does not fit its grid and levels".into();
    folder.damaged(skybrick_bricks::Error::Damaged { path: id.path(Kind::Json), cause })
}

struct Reader {
    folder: Folder,
    array: Array,
    shape: [usize; 3],
    /// A vertical derivative reads a level beyond its slab on both sides. Without these, every slab
    /// would be decoded three times.
    kept: Mutex<BTreeMap<usize, Slab>>,
}

impl Reader {
    fn kept(&self) -> MutexGuard<'_, BTreeMap<usize, Slab>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, levels: Range<usize>) -> Result<Vec<Plane>, Error> {
        let ends_inside_a_slab = !levels.end.is_multiple_of(DEPTH) && levels.end < self.shape[2];
        let mut kept = std::mem::take(&mut *self.kept());
        let mut planes = Vec::with_capacity(levels.len());
        for index in levels.start / DEPTH..levels.end.div_ceil(DEPTH) {
            let slab = kept.remove(&index).map_or_else(|| self.slab(index), Ok)?;
            let inside = levels.start.max(index * DEPTH)..levels.end.min((index + 1) * DEPTH);
            // The next read starts two levels before this one's end.
            let is_needed_again = ends_inside_a_slab && inside.end + 2 > levels.end;
            planes.par_extend(inside.into_par_iter().map(|level| self.plane(&slab, level)));
            if is_needed_again {
                self.kept().insert(index, slab);
            }
        }
        Ok(planes)
    }

    fn slab(&self, z: usize) -> Result<Slab, Error> {
        let (list_id, [across, down, slabs]) = (self.array.tiers[0], brick_counts(self.shape));
        let list = self.folder.get::<BrickList>(list_id)?;
        if list.bricks.len() != across * down * slabs {
            return Err(misfit(&self.folder, list_id));
        }
        let load = |index: usize| {
            let brick = self.folder.get::<Brick>(list.bricks[z * across * down + index].0)?;
            let fits = brick.shape == brick_shape(self.shape, [index % across, index / across, z]);
            if fits { Ok(brick) } else { Err(misfit(&self.folder, list_id)) }
        };
        Ok((0..across * down).into_par_iter().map(load).collect::<Result<Vec<_>, _>>()?.into())
    }

    /// It keeps its step, so that writing it again gives the same codes.
    fn plane(&self, slab: &Slab, level: usize) -> Plane {
        let ([nx, ny, _], [across, ..], rows) = (self.shape, brick_counts(self.shape), BRICK_SHAPE[1]);
        let Some(scale) = self.array.scales[level] else { return vec![f32::NAN; nx * ny].into() };
        let mut values = Vec::with_capacity(nx * ny);
        for j in 0..ny {
            for brick in &slab[j / rows * across..][..across] {
                let [width, height, _] = brick.shape;
                let codes = &brick.codes[(level % DEPTH * height + j % rows) * width..][..width];
                values.extend(codes.iter().map(|&code| scale.restore(code)));
            }
        }
        Plane { values, step: Some(scale.step) }
    }
}
