//! Writes lazy planes as arrays, each recipe once.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io,
    ops::Range,
    sync::{Mutex, MutexGuard, PoisonError},
};

use skybrick_bricks::{Array, ArrayWriter, BRICK_SHAPE, Brick, Codes, ObjectId, Precision, Reference, Tiles};
use skybrick_field::Grid;
use skybrick_ingest::{
    Quantity,
    assemble::{Label, Part, Planes},
    memory::{Shelf, Shelved, Workspace},
};

use crate::{Error, folder::Folder, kept::Kept, ledger::StoredPart};

/// From the checksum of a grid and a recipe to the [`Array`] that they give.
pub(crate) type Made = BTreeMap<ObjectId, Reference>;

/// Of one step, which has packs of its own.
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
    pub(crate) fn new(folder: &Folder) -> Self {
        Self { folder: folder.apart(), made: Mutex::default() }
    }

    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Learns what has been computed before. The first to tell of a recipe counts.
    pub(crate) fn remember(&self, made: &Made) {
        let mut known = self.made();
        made.iter().for_each(|(&recipe, &array)| _ = known.entry(recipe).or_insert(array));
    }

    /// All that is known to be computed, and has been sealed.
    pub(crate) fn sealed(&self) -> Made {
        let sealed = |(&recipe, &array)| Some((recipe, self.folder.packer.sealed(array)?));
        self.made().iter().filter_map(sealed).collect()
    }

    /// Its bricks are offered to `kept`. `progress` is told each share of the part that is done.
    pub(crate) fn store(
        &self,
        part: &Part,
        kept: Option<&Kept>,
        progress: &dyn Fn(f64),
    ) -> Result<StoredPart, Error> {
        let Part { label, planes, .. } = part;
        let write = || self.write(planes, &label.grid, precision(label), kept, progress);
        let array = self.once(planes, &label.grid, &mut Made::new(), progress, write)?;
        Ok(StoredPart { label: label.clone(), array })
    }

    /// The array of `planes`, which is written unless it has been. `used` gets its recipe.
    pub(crate) fn obtain(
        &self,
        planes: &Planes,
        grid: &Grid,
        precision: Precision,
        used: &mut Made,
        progress: &dyn Fn(f64),
    ) -> Result<Reference, Error> {
        self.once(planes, grid, used, progress, || self.write(planes, grid, precision, None, progress))
    }

    fn once(
        &self,
        planes: &Planes,
        grid: &Grid,
        used: &mut Made,
        progress: &dyn Fn(f64),
        write: impl FnOnce() -> Result<Reference, Error>,
    ) -> Result<Reference, Error> {
        let Some(recipe) = planes.recipe() else { return write() };
        if let Ok(stored) = ObjectId::try_from(recipe.to_owned()) {
            progress(1.0);
            return Ok(self.folder.packer.locate(stored.into()));
        }
        let key = ObjectId::of(format!("{recipe} on {grid:?}").as_bytes());
        let known = self.made().get(&key).copied().inspect(|_| progress(1.0));
        let array = known.map_or_else(write, Ok)?;
        self.made().insert(key, array);
        used.insert(key, array);
        Ok(array)
    }

    fn write(
        &self,
        planes: &Planes,
        grid: &Grid,
        precision: Precision,
        kept: Option<&Kept>,
        progress: &dyn Fn(f64),
    ) -> Result<Reference, Error> {
        let cannot_write = |cause| self.folder.cannot_write(cause);
        let workspace = Workspace::take(planes, grid.point_count());
        let kept = kept.filter(|_| Kept::suits(grid.point_count(), planes.count()));
        let keep = |id, brick: Brick| _ = kept.map(|kept| kept.offer(id, brick.into()));
        let mut writer = ArrayWriter::new(&self.folder.packer, grid, precision).with_keeper(&keep);
        for first in (0..planes.count()).step_by(BRICK_SHAPE[2]) {
            let levels = first..planes.count().min(first + BRICK_SHAPE[2]);
            let shelf = Shelf::default();
            let slab = workspace.map(planes.lazily(levels.clone())?, |plane| {
                Ok(Tiles::new(plane, grid, precision).moved(|codes| shelf.put(codes).map(ShelvedCodes))?)
            })?;
            writer.push_slab(slab).map_err(cannot_write)?;
            progress(levels.len() as f64 / planes.count() as f64);
        }
        self.folder.put(writer.finish().map_err(cannot_write)?)
    }
}

struct ShelvedCodes(Shelved<u16>);

impl Codes for ShelvedCodes {
    fn get(&self, range: Range<usize>) -> io::Result<Cow<'_, [u16]>> {
        self.0.get(range)
    }
}
