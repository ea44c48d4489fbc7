//! Finds the bricks of a region that cannot change its picture, so that they are not fetched.
//!
//! A brick whose bounds lie in a gap between the values that show is *clear*. It is still needed if a
//! value near it lies outside that gap: a surface may then pass through their border, or take its
//! normal from across it. So the bricks that are not clear are fetched first, and their borders decide.

use std::{ops::Range, sync::Arc};

use skybrick_bricks::{
    BRICK_SHAPE, Brick, BrickList, FieldIndex, LoadedField, Region, brick_counts, code_range,
};
use skybrick_field::{Axis, Blend, Grid, level_position, union};

use super::{DataCache, Field, Plan};
use crate::{error::Wait, world::space::Space};

/// For a field that needs all its bricks.
pub const ALL_VALUES: [f64; 2] = [f64::MIN, f64::MAX];
/// The range of none, which meets only [`ALL_VALUES`].
const NO_VALUES: [f64; 2] = [f64::MAX, f64::MIN];

/// A normal, or a step through a volume, reads up to this many cells or levels from what shows.
pub const STEP_REACH: f64 = 4.0;
/// Rays sample all of a skip field's cell, which is at most this share of a region's side and height.
const CELL_SHARES: [f64; 2] = [1.0 / 48.0, 1.0 / 16.0];

const DEPTH: usize = BRICK_SHAPE[2];

/// Bricks are known by their places in the tier's list.
pub struct BrickCuller {
    index: Arc<FieldIndex>,
    values: Arc<BrickList>,
    coordinate: Option<Arc<BrickList>>,
    counts: [usize; 3],
    /// How far from what shows a ray may read: in columns, in rows, and as -ln p or height.
    reach: [usize; 2],
    rise: f64,
}

/// How many columns a step of the lattice may pass along one axis.
fn columns_per_step(axis: &Axis) -> f64 {
    let Axis::Listed(values) = axis else { return 1.0 };
    values.windows(2).map(|pair| axis.mean_step() / (pair[1] - pair[0])).fold(1.0, f64::max)
}

impl BrickCuller {
    /// `None` for a field without bounds, or one whose neighbours in the picture are not neighbours in its arrays.
    pub fn new(
        cache: &mut DataCache,
        space: &Space,
        field: &Field,
        grid: &Grid,
        plan: &Plan,
    ) -> Result<Option<Self>, Wait> {
        let index = &field.index;
        let is_plain = matches!(index.blend, Blend::Linear | Blend::Echo) && index.levels.sweeps().is_none();
        if field.recipe.is_some() || !is_plain || !space.is_plane_of(grid) {
            return Ok(None);
        }
        let store = cache.store(field.dataset);
        let values = store.get::<BrickList>(index.values.tiers[plan.tier]);
        let coordinate = index.coordinate.as_ref().map(|array| store.get(array.tiers[plan.tier])).transpose();

        let steps = STEP_REACH + CELL_SHARES[0] * plan.lattice.size[0].max(plan.lattice.size[1]) as f64;
        let mut reach = [&grid.x, &grid.y].map(|axis| (steps * columns_per_step(axis)).min(1e5) as usize);
        if grid.row_lengths.is_some() {
            reach[0] = grid.x.count();
        }
        let spacings = plan.levels.len().max(24).min(plan.depth - 1) as f64;
        let culler = Self {
            index: index.clone(),
            values: values?,
            coordinate: coordinate?,
            counts: brick_counts([grid.x.count(), grid.y.count(), index.levels.count()]),
            reach,
            rise: (plan.upward[1] - plan.upward[0]) * (STEP_REACH / spacings + CELL_SHARES[1]),
        };
        // Loading tells what is wrong with a list of another length.
        Ok(Some(culler)
            .filter(|culler| culler.values.bricks.len() == culler.counts.iter().product::<usize>()))
    }

    /// All bricks of a region, ascending.
    pub fn places(&self, region: &Region) -> Vec<usize> {
        let slabs = region.levels.start / DEPTH..region.levels.end.div_ceil(DEPTH);
        slabs.flat_map(|slab| region.stacks.iter().map(move |&stack| self.place(stack, slab))).collect()
    }

    pub fn is_clear(&self, place: usize, shown: &[[f64; 2]]) -> bool {
        gap_around(self.bounds(place), shown).is_some()
    }

    /// A range of all values within reach of a brick, if they lie in one gap so that it can be left out.
    /// `loaded` has the bricks that are not clear.
    pub fn surroundings(&self, place: usize, shown: &[[f64; 2]], loaded: &LoadedField) -> Option<[f64; 2]> {
        let mut range = self.bounds(place);
        let [below, above] = gap_around(range, shown)?;
        if range == NO_VALUES {
            return Some(range);
        }
        let ([across, down, _], axis) = (self.counts, self.index.levels.axis());
        let (own, first) = ([place % across, place / across % down], place / (across * down) * DEPTH);
        let [a, b] = self.span(own, first..first + DEPTH).map(|position| axis.upward(position));
        let [a, b] = [a.min(b) - self.rise, a.max(b) + self.rise].map(|upward| axis.position(upward));

        let is_in_gap = |&[low, high]: &[f64; 2]| below < low && high < above;
        let mut include = |stack: [usize; 2], level: usize, part: [&Range<usize>; 2]| {
            let (other, [low, high]) = (self.place(stack, level / DEPTH), self.span(stack, level..level + 1));
            if high >= a.min(b) && low <= a.max(b) {
                let found = Some(self.bounds(other)).filter(is_in_gap);
                range =
                    union(range, found.or_else(|| measure(loaded, other, level, part).filter(is_in_gap))?);
            }
            Some(())
        };
        for &stack in &loaded.region.stacks {
            for rows in self.in_reach(&loaded.grid, 1, own, stack) {
                for columns in self.in_reach(&loaded.grid, 0, own, stack) {
                    for level in loaded.region.levels.clone() {
                        include(stack, level, [&columns, &rows])?;
                    }
                }
            }
        }
        Some(range)
    }

    /// Where a brick that is `culled` would be read: one of its values, and so one that does not show.
    pub fn stand_in(
        &self,
        culled: &[usize],
        loaded: &LoadedField,
        lon_lat: [f64; 2],
        at: f64,
    ) -> Option<f64> {
        let (levels, axis) = (&loaded.levels, loaded.levels.axis());
        loaded.grid.stencil(lon_lat)?.into_iter().find_map(|(column @ [i, j], _)| {
            let is_above = |&level: &usize| {
                axis.upward(level_position(levels, loaded, column, level)) >= axis.upward(at)
            };
            let above = loaded.region.levels.clone().find(is_above)?;
            let stack = [i / BRICK_SHAPE[0], j / BRICK_SHAPE[1]];
            let places = [above.checked_sub(1)?, above].map(|level| self.place(stack, level / DEPTH));
            let [low, high] =
                self.bounds(places.into_iter().find(|place| culled.binary_search(place).is_ok())?);
            (low <= high).then_some(low)
        })
    }

    fn place(&self, [x, y]: [usize; 2], slab: usize) -> usize {
        (slab * self.counts[1] + y) * self.counts[0] + x
    }

    /// A display volume has 0 dBZ where reflectivity is absent, so that must not show either.
    fn bounds(&self, place: usize) -> [f64; 2] {
        let bounds = self.values.bricks[place].1.map_or(NO_VALUES, |bounds| bounds.map(f64::from));
        if self.index.blend == Blend::Echo { union(bounds, [0.0; 2]) } else { bounds }
    }

    /// The least and greatest Pa or m at which some levels of a stack have weight.
    fn span(&self, stack: [usize; 2], weighted: Range<usize>) -> [f64; 2] {
        let (levels, array) = (&self.index.levels, self.index.coordinate.as_ref());
        let extent = |level: usize| {
            let [a, b] = levels.coefficients(level);
            let Some(own) = levels.coordinate_level(level) else { return Some([a; 2]) };
            let [low, high] = array?.scales[own]?.range();
            let [least, most] = self.coordinate.as_ref()?.bricks.get(self.place(stack, own / DEPTH))?.1?;
            let [first, second] = [low.max(least.into()), high.min(most.into())].map(|at| a + b * at);
            Some(union([first; 2], [second; 2]))
        };
        let ends = [weighted.start.saturating_sub(1), weighted.end.min(levels.count() - 1)];
        // Where that is not known, they may be anywhere.
        extent(ends[0]).zip(extent(ends[1])).map_or([1e-9, 1e9], |(a, b)| union(a, b))
    }

    /// The columns or rows of the stack `other` that are within reach of the stack `own`.
    fn in_reach(
        &self,
        grid: &Grid,
        axis: usize,
        own: [usize; 2],
        other: [usize; 2],
    ) -> impl Iterator<Item = Range<usize>> {
        let [side, count, reach] =
            [BRICK_SHAPE[axis], grid.shape()[axis], self.reach[axis]].map(|n| n as isize);
        let [first, other] = [own, other].map(|stack| side * stack[axis] as isize);
        let turns = if axis == 0 && grid.wraps { -1..2 } else { 0..1 };
        let part = move |turn: isize| {
            let ends = [first - reach, count.min(first + side) + reach];
            let [from, to] = ends.map(|at| (at + turn * count - other).clamp(0, side.min(count - other)));
            (from < to).then_some(from as usize..to as usize)
        };
        turns.filter_map(part)
    }
}

/// The nearest values that show below and above a range, unless some lie within it.
pub fn gap_around([low, high]: [f64; 2], shown: &[[f64; 2]]) -> Option<[f64; 2]> {
    shown.iter().try_fold([f64::NEG_INFINITY, f64::INFINITY], |[below, above], &[from, to]| match to < low {
        true => Some([below.max(to), above]),
        false => (from > high).then_some([below, above.min(from)]),
    })
}

/// The range of the values in some columns and rows of one level of a brick, if that is at hand.
fn measure(
    loaded: &LoadedField,
    place: usize,
    level: usize,
    [columns, rows]: [&Range<usize>; 2],
) -> Option<[f64; 2]> {
    let Brick { shape: [nx, ny, _], codes } = loaded.values.brick(place)?;
    let of_row = |row: usize| code_range(&codes[(level % DEPTH * ny + row) * nx..][columns.clone()]);
    let found = rows.clone().filter_map(of_row).map(|codes| codes.map(f64::from)).reduce(union);
    let scaled = found.zip(loaded.values.scales[level]);
    Some(scaled.map_or(NO_VALUES, |(codes, scale)| codes.map(|code| scale.decode(code as u16))))
}
