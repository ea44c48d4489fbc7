//! Chooses the tiers and windows of a field that a view needs and that the memory budget allows.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};
use skybrick_bricks::{BRICK_SHAPE, FieldIndex, ObjectId, Region};
use skybrick_field::{Levels, VerticalAxis};

use super::{Field, Lattice, polar};
use crate::{
    camera::Camera,
    space::{Height, Rect, Space},
    statistics::union,
};

/// The most values, pressures included, that the first picture of a field is made from.
const FIRST_VALUES: usize = 600_000;
/// A tier is fine enough if a cell at the camera's target spans at most this many pixels.
const PIXELS_PER_CELL: f64 = 1.5;
/// WebGPU's default limit on each side of a 3-D texture.
pub const MAX_SIDE: usize = 2048;
/// Finer slices shrink the error bounds, so a small grid gets as many as make about this many voxels.
const SPARE_VOXELS: usize = 14_000_000;
/// What the brick pool's texture can hold.
pub const MOST_POOL_BYTES: usize = 1 << 30;
const BRICK_SIDE: usize = BRICK_SHAPE[0];

/// All that decides a window's contents.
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
    /// The native levels that this needs.
    pub levels: Range<usize>,
}

impl Plan {
    pub fn on_pressure(&self) -> bool {
        self.axis == VerticalAxis::Pressure
    }

    /// `finest` is the lattice of tier 0, or of a polar volume's square.
    fn whole(space: &Space, field: &Field, sight: &Sight, finest: Lattice, tier: usize) -> Self {
        let (index, height, axis) = (&field.index, sight.height, sight.height.axis);
        let levels = levels_in_view(index, height);
        let plan = |lattice, upward, depth| Self {
            field: field.id,
            tier,
            lattice,
            is_whole: true,
            axis,
            upward,
            depth,
            levels: levels.clone(),
        };
        let in_view @ [bottom, top] = height.range.map(|level| height.upward(level));
        if index.levels.sweeps().is_some() {
            return plan(finest, in_view, polar::DEPTH);
        }
        let reached =
            levels.clone().filter_map(|level| index.level_extent(level)).flatten().map(|at| axis.upward(at));
        let [lowest, highest] = reached.map(|at| [at; 2]).fold([f64::MAX, f64::MIN], union);
        let upward = if lowest.max(bottom) < highest.min(top) {
            [lowest.max(bottom), highest.min(top)]
        } else {
            in_view
        };
        let lattice = finest.thinned(space, &index.grid, 1 << tier);
        if index.levels == Levels::Surface {
            return plan(lattice, in_view, 2);
        }
        if let Some((upward, depth)) =
            through_levels(index, &levels).filter(|(_, depth)| *depth <= sight.most_depth)
        {
            return plan(lattice, upward, depth);
        }
        // A voxel off the grid's own columns takes a dozen exact samples.
        let spare = SPARE_VOXELS / index.grid.point_count() / if lattice.aligned { 1 } else { 32 };
        let depth = (levels.len() * 6 / 5).max(spare).max(64).next_multiple_of(32).min(sight.most_depth);
        plan(lattice, upward, depth)
    }
}

/// The ends and the number of even slices that meet all these levels, if they are heights that allow
/// it. Filtering is then exact, with far fewer slices.
fn through_levels(index: &FieldIndex, levels: &Range<usize>) -> Option<([f64; 2], usize)> {
    let Levels::Height { m } = &index.levels else { return None };
    let heights = &m[levels.clone()];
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

/// What a lattice that is not aligned takes for each point, to find the grid from it.
fn map_bytes(lattice: &Lattice) -> usize {
    if lattice.aligned { 0 } else { 16 }
}

fn first_tier(index: &FieldIndex, height: Height) -> usize {
    let (codes, coarsest) =
        (codes_per_column(index, &levels_in_view(index, height)), index.values.tiers.len() - 1);
    let is_small = |&tier: &usize| {
        let [nx, ny] = index.grid.shape().map(|count| count.div_ceil(1 << tier));
        nx.max(ny) < MAX_SIDE && nx * ny <= FIRST_VALUES / codes
    };
    (0..coarsest).find(is_small).unwrap_or(coarsest)
}

/// The small, coarse copy of a field that is shown first, and that statistics are taken from.
pub fn first_look(index: &FieldIndex, height: Height) -> Region {
    Region::whole(index, first_tier(index, height), levels_in_view(index, height))
}

/// The windows of one field that a view calls for.
pub struct Choice {
    /// Its first look.
    pub first: Plan,
    pub whole: Plan,
    /// A finer part, if the screen can show more than the whole holds.
    pub detail: Option<Plan>,
    /// The most lattice points along x, y and z that another window may have.
    room: [usize; 3],
}

impl Choice {
    /// Whether a window shows the same field over the same heights, in no more memory than is set aside.
    pub fn may_stand_in(&self, plan: &Plan) -> bool {
        let ([x, y], whole) = (plan.lattice.size, &self.whole);
        (plan.field, plan.upward) == (whole.field, whole.upward)
            && plan.depth <= self.room[2]
            && (plan.is_whole && plan.tier >= whole.tier || x <= self.room[0] && y <= self.room[1])
    }
}

/// What a view can show.
#[derive(Clone, Copy)]
pub struct Sight {
    /// Sized in device pixels.
    pub camera: Camera,
    pub height: Height,
    /// GPU memory and slices for each window.
    window_bytes: usize,
    most_depth: usize,
    /// Whether to take every column, whatever the screen can show.
    pub full_resolution: bool,
}

impl Sight {
    /// Each of `fields` may need two windows, all in one texture and within `budget` bytes.
    pub fn new(space: &Space, camera: Camera, height: Height, fields: &[Field], budget: usize) -> Self {
        let windows = 2 * fields.len().max(1);
        let most_depth = (MAX_SIDE / windows.next_power_of_two()).min(256);
        let mut sight =
            Self { camera, height, window_bytes: budget / windows, most_depth, full_resolution: false };
        // All slots of that texture have one shape, so unlike windows take more than their sum.
        for _ in 0..8 {
            if sight.fits(space, fields, budget) {
                break;
            }
            sight.window_bytes = sight.window_bytes * 2 / 3;
            sight.most_depth = (sight.most_depth * 3 / 4).max(64).min(most_depth);
        }
        sight
    }

    fn fits(&self, space: &Space, fields: &[Field], budget: usize) -> bool {
        let (mut slot, mut slots, mut bricks, mut others) = ([0; 3], 0, 0, 0);
        for field in fields {
            let Choice { whole, detail, .. } = self.choose(space, field);
            if let Some(bytes) = polar_bytes(&field.index, whole.tier) {
                others += bytes;
                continue;
            }
            for Plan { lattice, depth, levels, .. } in [whole].into_iter().chain(detail) {
                let [x, y] = lattice.size;
                (slot, slots) = ([slot[0].max(x), slot[1].max(y), slot[2].max(depth)], slots + 1);
                let columns = x.next_multiple_of(BRICK_SIDE) * y.next_multiple_of(BRICK_SIDE);
                bricks = (2 * codes_per_column(&field.index, &levels))
                    .saturating_mul(columns)
                    .saturating_add(bricks);
                others += columns * map_bytes(&lattice);
            }
        }
        let displays = slot.into_iter().fold(4 * slots, usize::saturating_mul);
        bricks <= MOST_POOL_BYTES && displays.saturating_add(bricks).saturating_add(others) <= budget
    }

    pub fn choose(&self, space: &Space, field: &Field) -> Choice {
        let lattice = Lattice::over(space, polar::square(&field.index).as_ref().unwrap_or(&field.index.grid));
        let at_tier = |tier| Plan::whole(space, field, self, lattice, tier);
        let (finest, first) = (at_tier(0), at_tier(first_tier(&field.index, self.height)));
        let choice = |whole, detail, [x, y]: [usize; 2]| Choice {
            first: first.clone(),
            whole,
            detail,
            room: [x, y, self.most_depth],
        };
        if self.full_resolution {
            return choice(finest, None, [0; 2]);
        }
        // Every ray is needed at long range, so a polar volume is whole and as fine as fits both its windows' memory.
        if field.index.levels.sweeps().is_some() {
            let fits = |&tier: &usize| polar_bytes(&field.index, tier) <= Some(2 * self.window_bytes);
            return choice(at_tier((0..first.tier).find(fits).unwrap_or(first.tier)), None, [0; 2]);
        }
        let room = self.room(&field.index, &finest);
        let fits = |size: [usize; 2]| size[0] <= room[0] && size[1] <= room[1];

        let cells_per_pixel =
            self.camera.distance * self.camera.pixel_angle() / finest.lattice.spacing.min_element();
        // Thinning a field that is nearly as small as its first look would save little.
        let coarsest = if first.tier > 1 { first.tier } else { 0 };
        let sharp = ((cells_per_pixel * PIXELS_PER_CELL).log2().max(0.0) as usize).min(coarsest);
        let fitting =
            (sharp..first.tier).map(at_tier).find(|plan| fits(plan.lattice.size)).unwrap_or(first.clone());

        let seen = self.camera.footprint(self.height.top_z(), 3.0 * self.camera.distance);
        let seen_cells = seen.size().min(finest.lattice.rect().size()) / finest.lattice.spacing;
        let is_close_up =
            seen_cells.element_product() < 0.25 * (finest.lattice.size[0] * finest.lattice.size[1]) as f64;
        let backdrop =
            if is_close_up { at_tier(first.tier.min(fitting.tier.max(sharp + 2))) } else { fitting };
        // A finer window is worth its memory if it covers a good part of the picture's height.
        let needed = self.camera.distance * self.camera.pixel_angle() * self.camera.size.y;
        let covers = |plan: &Plan| {
            (0..2).all(|axis| {
                plan.lattice.size[axis] <= room[axis]
                    || room[axis] as f64 * plan.lattice.spacing[axis] >= needed
            })
        };
        let detail = (sharp..backdrop.tier)
            .map(at_tier)
            .find(covers)
            .and_then(|plan| self.part_in_view(space, plan, seen, room));
        choice(backdrop, detail, room)
    }

    /// The most lattice points along x and y that one window may have, in the domain's proportions.
    fn room(&self, index: &FieldIndex, finest: &Plan) -> [usize; 2] {
        // A window that is not on brick boundaries needs more bricks than columns.
        let spare = if finest.lattice.aligned { 1.15 } else { 2.0 };
        let column_bytes = (4 * finest.depth + map_bytes(&finest.lattice)) as f64
            + 2.0 * spare * codes_per_column(index, &finest.levels) as f64;
        let stacks = (self.window_bytes as f64 / column_bytes) as usize / BRICK_SIDE.pow(2);
        let [across, down] =
            finest.lattice.size.map(|count| count.div_ceil(BRICK_SIDE).min(MAX_SIDE / BRICK_SIDE));
        let rows = ((stacks * down) as f64 / across as f64).sqrt().round().clamp(1.0, down as f64) as usize;
        [(stacks / rows).clamp(2.min(across), across), rows.max(2).min(down)]
            .map(|stacks| stacks * BRICK_SIDE)
    }

    /// The bricks of a whole plan that are `seen`, cut down around the target to fit `room`.
    fn part_in_view(&self, space: &Space, whole: Plan, seen: Rect, room: [usize; 2]) -> Option<Plan> {
        let lattice = whole.lattice;
        let mut target = self.camera.target.xy();
        let shift = DVec2::new(space.nearest_x(target.x, lattice.rect().centre().x) - target.x, 0.0);
        target += shift;
        let in_bricks = |point: DVec2| (point - lattice.origin) / lattice.spacing / BRICK_SIDE as f64;
        let (low, high, target) =
            (in_bricks(seen.low + shift).floor(), in_bricks(seen.high + shift).ceil(), in_bricks(target));

        let (mut first, mut size) = (DVec2::ZERO, lattice.size);
        for axis in 0..2 {
            let (count, most) = (lattice.size[axis], (room[axis] / BRICK_SIDE) as f64);
            let is_endless = axis == 0 && lattice.wraps;
            let (low, high) = match is_endless {
                true => (low[axis], high[axis]),
                false => (low[axis].max(0.0), high[axis].min(count.div_ceil(BRICK_SIDE) as f64)),
            };
            let bricks = (high - low).min(most);
            if bricks < 1.0 {
                return None;
            }
            if (bricks as usize) < count.div_ceil(BRICK_SIDE) {
                first[axis] =
                    (target[axis] - bricks / 2.0).round().clamp(low, high - bricks) * BRICK_SIDE as f64;
                size[axis] = (bricks as usize * BRICK_SIDE).min(if is_endless {
                    count
                } else {
                    count - first[axis] as usize
                });
            }
        }
        (size[0] > 1 && size[1] > 1).then(|| Plan {
            lattice: lattice.part(first, size),
            is_whole: false,
            ..whole
        })
    }
}
