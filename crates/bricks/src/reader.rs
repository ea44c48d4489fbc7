//! Gathers the bricks of part of a field, and samples them.

use std::{collections::BinaryHeap, ops::Range, sync::Arc};

use skybrick_field::{Column, Columns, Grid, Levels, Missing, Place, VerticalAxis, sample};

use crate::{
    Array, BRICK_SHAPE, Brick, BrickList, Error, FieldIndex, Kind, ObjectId, Reference, Scale, Store, Wait,
    brick_counts, brick_shape,
};

/// A part of a field at one tier.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub tier: usize,
    /// Bricks along x and y, each once, row by row.
    pub stacks: Vec<[usize; 2]>,
    pub levels: Range<usize>,
}

impl Region {
    /// The region that holds `columns` of the tier's grid.
    pub fn around(tier: usize, columns: impl IntoIterator<Item = Column>, levels: Range<usize>) -> Self {
        let mut runs =
            Vec::from_iter(columns.into_iter().map(|[i, j]| [j / BRICK_SHAPE[1], i / BRICK_SHAPE[0]]));
        // Neighbours share a stack, so this leaves little to sort.
        runs.dedup();
        let mut stacks: Vec<_> =
            BinaryHeap::from(runs).into_sorted_vec().into_iter().map(|[y, x]| [x, y]).collect();
        stacks.dedup();
        Self { tier, stacks, levels }
    }

    /// All columns of a tier.
    pub fn whole(field: &FieldIndex, tier: usize, levels: Range<usize>) -> Self {
        let [nx, ny] = field.grid.shape().map(|count| count.div_ceil(1 << tier));
        let [across, down, _] = brick_counts([nx, ny, 1]);
        Self { tier, stacks: (0..across * down).map(|n| [n % across, n / across]).collect(), levels }
    }

    /// What samples over one place depend on, between two positions in Pa or m.
    pub fn over(field: &FieldIndex, lon_lat: [f64; 2], positions: [f64; 2]) -> Self {
        let (levels, columns) = match field.levels.sweeps() {
            Some(volume) => volume.needs(&field.grid, lon_lat, positions),
            None => {
                let stencil = field.grid.stencil(lon_lat).into_iter().flatten();
                (Self::levels_between(field, positions), stencil.map(|(column, _)| column).collect())
            }
        };
        Self::around(0, columns, levels)
    }

    /// The levels that a sample between two positions, in Pa or m, can depend on.
    pub fn levels_between(field: &FieldIndex, positions: [f64; 2]) -> Range<usize> {
        if let Some(volume) = field.levels.sweeps() {
            return 0..volume.sweeps.len();
        }
        let axis = field.levels.axis();
        let upward = |pair: [f64; 2]| {
            let [a, b] = pair.map(|position| axis.upward(position));
            [a.min(b), a.max(b)]
        };
        let ([bottom, top], count) = (upward(positions), field.levels.count());
        let extent = |level| field.level_extent(level).map(upward);
        let first = (0..count).rfind(|&level| extent(level).is_some_and(|[_, highest]| highest < bottom));
        let last = (0..count).find(|&level| extent(level).is_some_and(|[lowest, _]| lowest > top));
        // Where a coordinate array is out of order, so may these be.
        let (first, last) = (first.unwrap_or(0), last.unwrap_or(count - 1));
        first.min(last)..first.max(last) + 1
    }
}

/// The bricks of one array in a [`Region`].
pub struct LoadedArray {
    /// How many bricks the whole tier has along each axis.
    pub counts: [usize; 3],
    /// Each with its place in the tier's list, in that order.
    pub bricks: Vec<(usize, ObjectId, Arc<Brick>)>,
    pub scales: Vec<Option<Scale>>,
}

impl LoadedArray {
    fn load(
        store: &mut Store,
        array: &Array,
        grid: &Grid,
        region: &Region,
        omitted: &[usize],
    ) -> Result<Self, Wait> {
        let levels = if array.scales.len() == 1 { 0..1 } else { region.levels.clone() };
        let listed = array.tiers[region.tier];
        let list = store.get::<BrickList>(listed)?;
        let shape = [grid.x.count(), grid.y.count(), array.scales.len()];
        let counts = brick_counts(shape);
        let misfit = || listed.damaged(Kind::Index, "its bricks do not fit the grid");
        if list.bricks.len() != counts.iter().product::<usize>() {
            return Err(misfit().into());
        }
        let slabs = levels.start / BRICK_SHAPE[2]..levels.end.div_ceil(BRICK_SHAPE[2]);
        let place = |at: [usize; 3]| (at[2] * counts[1] + at[1]) * counts[0] + at[0];
        let load = |at: [usize; 3]| {
            let index = place(at);
            let own = list.bricks[index].0;
            let brick = store.get::<Brick>(own)?;
            if brick.shape == brick_shape(shape, at) {
                Ok((index, own.id, brick))
            } else {
                Err(misfit().into())
            }
        };
        // Asking for all before looking at any lets them be fetched together.
        let all = slabs.flat_map(|z| region.stacks.iter().map(move |&[x, y]| [x, y, z]));
        let asked: Vec<Result<_, Wait>> =
            all.filter(|&at| omitted.binary_search(&place(at)).is_err()).map(load).collect();
        Ok(Self {
            counts,
            bricks: asked.into_iter().collect::<Result<_, _>>()?,
            scales: array.scales.clone(),
        })
    }

    /// The brick at a place in the tier's list, if it was loaded.
    pub fn brick(&self, place: usize) -> Option<&Brick> {
        self.bricks.binary_search_by_key(&place, |brick| brick.0).ok().map(|at| &*self.bricks[at].2)
    }

    /// NaN where missing, or outside what was loaded.
    pub fn at(&self, column: Column, level: usize) -> f64 {
        self.point(column, level).unwrap_or(f64::NAN)
    }

    /// The value, or why there is none.
    pub fn point(&self, [i, j]: Column, level: usize) -> Result<f64, Missing> {
        let [nx, ny, nz] = BRICK_SHAPE;
        let index = (level / nz * self.counts[1] + j / ny) * self.counts[0] + i / nx;
        let (Some(brick), Some(scale)) = (self.brick(index), self.scales[level]) else {
            return Err(Missing::NoData);
        };
        scale.point(brick.codes[(level % nz * brick.shape[1] + j % ny) * brick.shape[0] + i % nx])
    }
}

/// A [`Region`] of a field with all that is needed to sample it.
pub struct LoadedField {
    pub index: Arc<FieldIndex>,
    pub region: Region,
    /// The tier's grid.
    pub grid: Grid,
    /// The tier's levels, which differ from the field's only for sweeps.
    pub levels: Levels,
    pub values: LoadedArray,
    pub coordinate: Option<LoadedArray>,
    pub ground: Option<LoadedArray>,
}

impl LoadedField {
    pub fn load(store: &mut Store, index: &Arc<FieldIndex>, region: Region) -> Result<Self, Wait> {
        Self::load_without(store, index, region, &[])
    }

    /// Leaves out the bricks of its values whose places in the tier's list are `omitted`, which ascend.
    pub fn load_without(
        store: &mut Store,
        index: &Arc<FieldIndex>,
        region: Region,
        omitted: &[usize],
    ) -> Result<Self, Wait> {
        let grid = index.grid.thinned(1 << region.tier);
        let values = LoadedArray::load(store, &index.values, &grid, &region, omitted);
        let mut whole = |array| LoadedArray::load(store, array, &grid, &region, &[]);
        let [coordinate, ground] =
            [&index.coordinate, &index.ground].map(|array| array.as_ref().map(&mut whole).transpose());
        Ok(Self {
            values: values?,
            coordinate: coordinate?,
            ground: ground?,
            levels: index.levels.thinned(1 << region.tier),
            index: index.clone(),
            region,
            grid,
        })
    }

    /// The exact value at `position`, in Pa or m, which must lie among the region's levels.
    pub fn sample(&self, lon_lat: [f64; 2], position: f64) -> Result<f64, Missing> {
        sample(&self.grid, &self.levels, self.index.blend, self, lon_lat, position)
    }
}

impl Columns for LoadedField {
    fn value(&self, column: Column, level: usize) -> f64 {
        self.values.at(column, level)
    }

    fn point(&self, column: Column, level: usize) -> Result<f64, Missing> {
        self.values.point(column, level)
    }

    fn coordinate(&self, column: Column, level: usize) -> f64 {
        let Some(array) = &self.coordinate else { return f64::NAN };
        if array.scales.len() == 1 || self.region.levels.contains(&level) {
            return array.at(column, level);
        }
        // A level that was not loaded lies wholly above or below, so any position of it steers a search.
        array.scales[level].map_or(f64::NAN, |scale| scale.offset)
    }
}

/// The exact value of a field at a place, from its full-resolution bricks.
pub fn probe(store: &mut Store, field: Reference, place: Place) -> Result<Result<f64, Missing>, Wait> {
    let index = store.get::<FieldIndex>(field)?;
    let axis = index.levels.axis();
    let position = if matches!(index.levels, Levels::Surface) { Some(0.0) } else { place.altitude.on(axis) };
    let position = position.ok_or(match axis {
        VerticalAxis::Pressure => Error::WrongAxis { has: "pressure", give: "pressure_hpa" },
        VerticalAxis::Height => Error::WrongAxis { has: "height", give: "height_m" },
    })?;
    let lon_lat = [place.lon, place.lat];
    let region = Region::over(&index, lon_lat, [position; 2]);
    Ok(LoadedField::load(store, &index, region)?.sample(lon_lat, position))
}
