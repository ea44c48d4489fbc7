//! What decides a region's contents, and the GPU memory that it takes.

use std::{iter, ops::Range, rc::Rc};

use skybrick_bricks::{BRICK_SHAPE, FieldIndex, ObjectId, Region};
use skybrick_field::{Levels, VerticalAxis, union};

use super::{AtlasLayout, Field, LodSelector, atlas::MAX_SIDE, derived::has_columns, polar};
use crate::world::{
    lattice::Lattice,
    space::{Height, Space},
};

/// The most values, pressures included, that the first picture of a field is made from.
const PREVIEW_VALUES: usize = 600_000;
/// Finer slices shrink the error bounds, so a small grid gets as many as make about this many voxels.
const SPARE_VOXELS: usize = 14_000_000;
/// The fewest slices of a lattice that does not go through the levels themselves.
pub const FINE_DEPTH: usize = 64;
/// What the brick pool's texture can hold.
pub const MOST_POOL_BYTES: usize = 1 << 30;
pub(super) const BRICK_SIDE: usize = BRICK_SHAPE[0];

/// All that decides a region's contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub field: ObjectId,
    pub tier: usize,
    pub lattice: Lattice,
    pub is_whole: bool,
    /// The scene's.
    pub axis: VerticalAxis,
    /// The lattice's bottom and top, as -ln p or height.
    pub upward: [f64; 2],
    /// Its number of points from bottom to top.
    pub depth: usize,
    /// Where the display volume's slices lie, if they are the levels themselves and those are uneven.
    pub slices: Option<Rc<[f64]>>,
    /// The native levels that this needs.
    pub levels: Range<usize>,
}

impl Plan {
    pub fn on_pressure(&self) -> bool {
        self.axis == VerticalAxis::Pressure
    }

    /// `finest` is the lattice of tier 0, or of a polar volume's square.
    pub(super) fn whole(
        space: &Space,
        field: &Field,
        lod: &LodSelector,
        finest: Lattice,
        tier: usize,
    ) -> Self {
        let (index, height, axis) = (&field.index, lod.height, lod.height.axis);
        let levels = levels_in_view(index, height);
        let plan = |lattice, upward, depth| Self {
            field: field.id,
            tier,
            lattice,
            is_whole: true,
            axis,
            upward,
            depth,
            slices: None,
            levels: levels.clone(),
        };
        let in_view @ [bottom, top] = height.range.map(|level| height.upward(level));
        if index.levels.sweeps().is_some() {
            return plan(finest, in_view, polar::DEPTH);
        }
        let reached =
            levels.clone().filter_map(|level| index.level_extent(level)).flatten().map(|at| axis.upward(at));
        let [lowest, highest] = reached.map(|at| [at; 2]).fold([f64::MAX, f64::MIN], union);
        let [lowest, highest] = [lowest.max(bottom), highest.min(top)];
        let upward = if lowest < highest { [lowest, highest] } else { in_view };
        let lattice = finest.thinned(space, &index.grid, 1 << tier);
        if index.levels == Levels::Surface {
            return plan(lattice, in_view, 2);
        }
        // A voxel off the grid's own columns takes a dozen exact samples.
        let spare = SPARE_VOXELS / index.grid.point_count() / if lattice.aligned { 1 } else { 32 };
        let depth =
            (levels.len() * 6 / 5).max(spare).max(FINE_DEPTH).next_multiple_of(32).min(lod.most_depth);
        let even = through_levels(index, &levels).filter(|(_, depth)| *depth <= lod.most_depth);
        let is_better = |slices: &Rc<[f64]>| {
            lattice.aligned && lowest < highest && slices.len() < even.map_or(lod.most_depth, |it| it.1)
        };
        match (at_levels(index, &levels, (highest - lowest) / (depth - 1) as f64).filter(is_better), even) {
            (None, Some((upward, depth))) => plan(lattice, upward, depth),
            (slices, _) => Self { slices, ..plan(lattice, upward, depth) },
        }
    }

    pub fn display_depth(&self) -> usize {
        self.slices.as_ref().map_or(self.depth, |slices| slices.len())
    }

    /// Whether every level is one of its display volume's slices.
    fn meets_levels(&self, index: &FieldIndex) -> bool {
        self.slices.is_some() || through_levels(index, &self.levels) == Some((self.upward, self.depth))
    }

    /// Whether its display volume is the levels as they are, with nothing to interpolate or to hide.
    pub fn copies_levels(&self, index: &FieldIndex) -> bool {
        let is_whole_level = self.lattice.aligned && index.ground.is_none();
        is_whole_level && self.meets_levels(index) && self.display_depth() == self.levels.len()
    }

    /// Whether more slices would make its display volume more exact.
    pub(super) fn gains_from_slices(&self, index: &FieldIndex) -> bool {
        self.lattice.aligned && has_columns(index) && !self.meets_levels(index)
    }

    /// The columns of the bricks that it needs, at most.
    fn brick_columns(&self, index: &FieldIndex) -> usize {
        let in_bricks = |size: [usize; 2]| {
            size.map(|count| count.next_multiple_of(BRICK_SIDE)).into_iter().fold(1, usize::saturating_mul)
        };
        let [x, y] = self.lattice.size;
        let part = match self.lattice.aligned {
            // Past a seam, a region is no longer on the bricks' boundaries.
            true => in_bricks([x + BRICK_SIDE * usize::from(index.grid.wraps), y]),
            false => in_bricks([x, y]).saturating_mul(2),
        };
        let whole = in_bricks(index.grid.shape().map(|count| count.div_ceil(1 << self.tier)));
        if self.is_whole { whole } else { part.min(whole) }
    }
}

/// The GPU memory that regions take together: `usize::MAX` if the textures cannot hold them.
pub(super) fn bytes<'a>(regions: impl Iterator<Item = (&'a FieldIndex, &'a Plan)>) -> usize {
    let (mut boxes, mut bricks, mut others) = (Vec::new(), 0usize, 0usize);
    for (index, plan @ &Plan { lattice: Lattice { size: [x, y], aligned, .. }, .. }) in regions {
        if let Some(bytes) = polar_bytes(index, plan.tier) {
            others = others.saturating_add(bytes);
            continue;
        }
        boxes.push([x, y, plan.display_depth()]);
        let column_bytes = 2 * codes_per_column(index, &plan.levels);
        bricks = bricks.saturating_add(plan.brick_columns(index).saturating_mul(column_bytes));
        // A lattice that is not aligned finds the grid in a table.
        others = others.saturating_add((x * y).saturating_mul(if aligned { 0 } else { 16 }));
    }
    let pool = if bricks <= MOST_POOL_BYTES { bricks } else { usize::MAX };
    AtlasLayout::of(&boxes).texels().saturating_mul(4).saturating_add(pool).saturating_add(others)
}

/// As -ln p or height, if they are the same in every column.
fn shared_heights(index: &FieldIndex, levels: &Range<usize>) -> Option<Vec<f64>> {
    let (Levels::Height { m: positions } | Levels::Pressure { pa: positions }) = &index.levels else {
        return None;
    };
    Some(positions[levels.clone()].iter().map(|&at| index.levels.axis().upward(at)).collect())
}

/// A slice at each of these levels, so that filtering is exact. The ground is found to within a slice, so where
/// it can be they are at most `spacing` apart.
fn at_levels(index: &FieldIndex, levels: &Range<usize>, spacing: f64) -> Option<Rc<[f64]>> {
    let heights = shared_heights(index, levels)?;
    let ground = index.ground.iter().filter_map(|ground| ground.scales[0]).flat_map(|scale| scale.range());
    let [low, high] = ground.map(|at| [index.levels.axis().upward(at); 2]).fold([f64::MAX, f64::MIN], union);
    let fill = |&[below, above]: &[f64; 2]| {
        let parts = if below <= high && above >= low {
            ((above - below) / spacing).clamp(1.0, 256.0).ceil()
        } else {
            1.0
        };
        (1..=parts as usize).map(move |part| below + (above - below) * part as f64 / parts)
    };
    Some(iter::once(heights[0]).chain(heights.array_windows().flat_map(fill)).collect())
}

/// The ends and the number of even slices that meet all these levels, if they are heights that allow
/// it, or many pressures, as an ensemble's are. A ray then needs no table to find its slice.
fn through_levels(index: &FieldIndex, levels: &Range<usize>) -> Option<([f64; 2], usize)> {
    let is_fine = index.levels.axis() == VerticalAxis::Height || levels.len() >= FINE_DEPTH;
    let heights = shared_heights(index, levels).filter(|_| is_fine)?;
    let step = heights.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min)?;
    let slices = || heights.iter().map(|height| (height - heights[0]) / step);
    let depth = slices().next_back()?.round() as usize + 1;
    slices()
        .all(|slice| (slice - slice.round()).abs() < 1e-3)
        .then(|| ([heights[0], heights[heights.len() - 1]], depth))
}

/// The bricks and the display volume of a polar field, at most.
fn polar_bytes(index: &FieldIndex, tier: usize) -> Option<usize> {
    let volume = index.levels.sweeps()?;
    let [gates, rays] = volume.shape().map(|count| count.div_ceil(1 << tier).next_multiple_of(BRICK_SIDE));
    Some(gates * rays * (2 * volume.sweeps.len().next_multiple_of(BRICK_SHAPE[2]) + 4 * volume.sweeps.len()))
}

fn levels_in_view(index: &FieldIndex, height: Height) -> Range<usize> {
    Region::levels_between(index, height.range.map(|level| level * height.axis.si_per_unit()))
}

/// How many codes one column takes in the bricks that hold `levels`.
fn codes_per_column(index: &FieldIndex, levels: &Range<usize>) -> usize {
    let depth = BRICK_SHAPE[2];
    let held = levels.end.next_multiple_of(depth) - levels.start / depth * depth;
    let coordinate =
        if index.levels.coordinate_levels() > 1 { held } else { index.levels.coordinate_levels() * depth };
    held + coordinate + index.ground.iter().len() * depth
}

pub(super) fn preview_tier(index: &FieldIndex, height: Height) -> usize {
    let (codes, coarsest) =
        (codes_per_column(index, &levels_in_view(index, height)), index.values.tiers.len() - 1);
    let is_small = |&tier: &usize| {
        let [nx, ny] = index.grid.shape().map(|count| count.div_ceil(1 << tier));
        nx.max(ny) < MAX_SIDE && nx * ny <= PREVIEW_VALUES / codes
    };
    (0..coarsest).find(is_small).unwrap_or(coarsest)
}

/// The small, coarse copy of a field that is shown first, and that statistics are taken from.
pub fn preview(index: &FieldIndex, height: Height) -> Region {
    Region::whole(index, preview_tier(index, height), levels_in_view(index, height))
}
