//! Lazy planes into stored arrays, and stored arrays into lazy planes.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use skybrick_bricks::{
    Array, ArrayWriter, BRICK_SHAPE, Brick, BrickList, Kind, ObjectId, Precision, brick_counts,
};
use skybrick_field::{Grid, Plane};
use skybrick_ingest::{
    Quantity,
    assemble::{Label, Part, Planes},
};

use crate::{Error, folder::Folder, ledger::StoredPart};

/// From the checksum of a grid and a recipe to the [`Array`] that they give.
pub(crate) type Made = BTreeMap<ObjectId, ObjectId>;

pub(crate) struct Arrays {
    pub(crate) folder: Folder,
    made: Mutex<Made>,
}

pub(crate) fn precision(label: &Label) -> Precision {
    let is_humidity =
        [Quantity::SpecificHumidity, Quantity::MixingRatio].map(|kind| label.variable.measures(kind));
    if label.is_coordinate() || is_humidity.contains(&true) {
        Precision::Coordinate
    } else {
        Precision::Values
    }
}

pub(crate) fn has_values(array: &Array) -> bool {
    array.scales.iter().any(Option::is_some)
}

impl Arrays {
    pub(crate) fn new(folder: Folder) -> Self {
        Self { folder, made: Mutex::default() }
    }

    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Learns what an earlier job has computed.
    pub(crate) fn remember(&self, made: Made) {
        self.made().extend(made);
    }

    /// `progress` is told each share of the part that is done.
    pub(crate) fn store(&self, part: &Part, progress: &dyn Fn(f64)) -> Result<StoredPart, Error> {
        let array =
            self.obtain(&part.planes, &part.label.grid, precision(&part.label), &mut Made::new(), progress)?;
        Ok(StoredPart { label: part.label.clone(), array })
    }

    /// The array of `planes`, which is written unless it has been. `used` gets its recipe.
    pub(crate) fn obtain(
        &self,
        planes: &Planes,
        grid: &Grid,
        precision: Precision,
        used: &mut Made,
        progress: &dyn Fn(f64),
    ) -> Result<ObjectId, Error> {
        let Some(recipe) = planes.recipe() else { return self.write(planes, grid, precision, progress) };
        if let Ok(stored) = ObjectId::try_from(recipe.to_owned()) {
            progress(1.0);
            return Ok(stored);
        }
        let key = ObjectId::of(format!("{recipe} on {grid:?}").as_bytes());
        let known = self.made().get(&key).copied().inspect(|_| progress(1.0));
        let array = known.map_or_else(|| self.write(planes, grid, precision, progress), Ok)?;
        self.made().insert(key, array);
        used.insert(key, array);
        Ok(array)
    }

    fn write(
        &self,
        planes: &Planes,
        grid: &Grid,
        precision: Precision,
        progress: &dyn Fn(f64),
    ) -> Result<ObjectId, Error> {
        let cannot_write = |cause| self.folder.cannot_write(cause);
        let mut writer = ArrayWriter::new(&self.folder, grid, precision);
        for first in (0..planes.count()).step_by(BRICK_SHAPE[2]) {
            let levels = first..planes.count().min(first + BRICK_SHAPE[2]);
            writer.push(&planes.read(levels.clone())?).map_err(cannot_write)?;
            progress(levels.len() as f64 / planes.count() as f64);
        }
        self.folder.save(&writer.finish().map_err(cannot_write)?)
    }

    /// A stored part as a lazy one, and whether it has any value.
    pub(crate) fn load(&self, stored: &StoredPart, origin: Arc<str>) -> Result<(Part, bool), Error> {
        let array: Array = self.folder.get_json(stored.array)?;
        let (count, has_values) = (array.scales.len(), has_values(&array));
        if count == 0
            || count != stored.label.levels.len()
            || array.tiers.is_empty()
            || stored.label.grid.check().is_err()
        {
            return Err(misfit(&self.folder, stored.array));
        }
        let (folder, grid) = (self.folder.clone(), stored.label.grid.clone());
        let read = move |levels| {
            read_levels(&folder, &array, &grid, levels)
                .map_err(|cause| skybrick_ingest::Error::Damaged(cause.to_string()))
        };
        let planes = Planes::stored(&stored.array.to_string(), count, Arc::new(read));
        Ok((Part { label: stored.label.clone(), planes, origin }, has_values))
    }
}

fn misfit(folder: &Folder, id: ObjectId) -> Error {
    let cause = "it does not fit its grid and levels".into();
    folder.damaged(skybrick_bricks::Error::Damaged { path: id.path(Kind::Json), cause })
}

/// The planes keep their step, so that writing them again gives the same codes.
fn read_levels(
    folder: &Folder,
    array: &Array,
    grid: &Grid,
    levels: Range<usize>,
) -> Result<Vec<Plane>, Error> {
    let ([nx, ny], [_, rows, depth]) = (grid.shape(), BRICK_SHAPE);
    let shape = [nx, ny, array.scales.len()];
    let [across, down, slabs] = brick_counts(shape);
    let list = folder.get::<BrickList>(array.tiers[0])?;
    if list.bricks.len() != across * down * slabs {
        return Err(misfit(folder, array.tiers[0]));
    }
    let mut planes = Vec::with_capacity(levels.len());
    for slab in levels.start / depth..levels.end.div_ceil(depth) {
        let load = |index: usize| {
            let brick = folder.get::<Brick>(list.bricks[slab * across * down + index].0)?;
            let at = [index % across, index / across, slab];
            let fits = (0..3).all(|axis| {
                brick.shape[axis] == BRICK_SHAPE[axis].min(shape[axis] - at[axis] * BRICK_SHAPE[axis])
            });
            if fits { Ok(brick) } else { Err(misfit(folder, array.tiers[0])) }
        };
        let bricks: Vec<Arc<Brick>> =
            (0..across * down).into_par_iter().map(load).collect::<Result<_, _>>()?;
        let plane = |level: usize| {
            let Some(scale) = array.scales[level] else { return vec![f32::NAN; nx * ny].into() };
            let mut values = Vec::with_capacity(nx * ny);
            for j in 0..ny {
                for brick in &bricks[j / rows * across..][..across] {
                    let [width, height, _] = brick.shape;
                    let codes = &brick.codes[(level % depth * height + j % rows) * width..][..width];
                    values.extend(codes.iter().map(|&code| scale.decode(code) as f32));
                }
            }
            Plane { values, step: Some(scale.step) }
        };
        let inside = levels.start.max(slab * depth)..levels.end.min((slab + 1) * depth);
        planes.par_extend(inside.into_par_iter().map(plane));
    }
    Ok(planes)
}
