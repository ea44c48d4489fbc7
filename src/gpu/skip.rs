//! Skip fields, which `walk.wgsl` describes: one for each layer and region.
//!
//! They are built on the CPU. A sweep in which each cell follows from its neighbours takes a few
//! milliseconds there, while on the GPU it would need a pass for each slice and direction.

use std::rc::Rc;

use super::{
    device::{Device, Texture},
    display::{Bounds, bound_code},
    occupancy::Occupancy,
};
use crate::data::{MAX_SIDE, ResidentRegion};

const MOST_CELLS: usize = 320_000;
pub const MOST_BYTES: usize = 8 * MOST_CELLS;
/// Octants lie four across and two down.
const MOST_CELLS_ALONG: [usize; 3] = [MAX_SIDE / 4, MAX_SIDE / 2, 32];
/// Narrow cells save more steps than flat ones, down to this many.
const LEAST_CELLS_UP: usize = 20;
const MOST_FIELDS: usize = MAX_SIDE / MOST_CELLS_ALONG[2];

/// A cell's size in voxels: as small as keeps a field quick to rebuild.
pub fn cell_shape(region: &ResidentRegion) -> [usize; 3] {
    let steps = region.shape().map(|count| count - 1);
    let least_depth = steps[2].div_ceil(MOST_CELLS_ALONG[2]);
    for side in 1.. {
        for depth in least_depth..=least_depth.max(steps[2] / LEAST_CELLS_UP) {
            let [x, y, z] = [steps[0].div_ceil(side), steps[1].div_ceil(side), steps[2].div_ceil(depth)];
            if x * y * z <= MOST_CELLS && x <= MOST_CELLS_ALONG[0] && y <= MOST_CELLS_ALONG[1] {
                return [side, side, depth];
            }
        }
    }
    unreachable!("one column of cells always fits")
}

pub fn cell_counts(region: &ResidentRegion) -> [usize; 3] {
    let cell = cell_shape(region);
    [0, 1, 2].map(|axis| (region.shape()[axis] - 1).div_ceil(cell[axis]))
}

/// What a field depends on.
#[derive(Clone, PartialEq)]
pub struct Key {
    pub region: Rc<ResidentRegion>,
    /// The values that show.
    pub intervals: Vec<[f64; 2]>,
    /// And those that show at its sides.
    pub capped: Option<[f64; 2]>,
}

pub struct SkipFields {
    pub texture: Texture,
    slots: Vec<Option<(Key, Option<Occupancy>)>>,
}

impl SkipFields {
    /// With room for `keys`.
    pub fn new(device: &Device, keys: &[Key]) -> Self {
        let [x, y, z] =
            [0, 1, 2].map(|axis| keys.iter().map(|key| cell_counts(&key.region)[axis]).max().unwrap_or(1));
        let slots = vec![None; keys.len().clamp(1, MOST_FIELDS)];
        let shape = [4 * x, 2 * y, z * slots.len()];
        Self { texture: device.volume(wgpu::TextureFormat::R8Uint, shape), slots }
    }

    pub fn octant_size(&self) -> [usize; 2] {
        [self.texture.shape()[0] / 4, self.texture.shape()[1] / 2]
    }

    fn slot_depth(&self) -> usize {
        self.texture.shape()[2] / self.slots.len()
    }

    /// Makes room for `keys`, and frees all other fields.
    pub fn keep(&mut self, device: &Device, keys: &[Key]) {
        let [width, height] = self.octant_size();
        let room = [width, height, self.slot_depth()];
        let fits = |key: &Key| cell_counts(&key.region).iter().zip(room).all(|(&count, room)| count <= room);
        if keys.len() > self.slots.len() || !keys.iter().all(fits) {
            *self = Self::new(device, keys);
        }
        for slot in &mut self.slots {
            slot.take_if(|(key, _)| !keys.contains(key));
        }
    }

    /// The first slice of a field that has been added, and its occupied cells if it has any.
    pub fn find(&self, key: &Key) -> Option<(usize, Option<Occupancy>)> {
        let found = |(n, slot): (usize, &Option<(Key, Option<Occupancy>)>)| {
            slot.as_ref()
                .filter(|(known, _)| known == key)
                .map(|(_, occupancy)| (n * self.slot_depth(), occupancy.clone()))
        };
        self.slots.iter().enumerate().find_map(found)
    }

    pub fn add(&mut self, device: &Device, key: &Key, bounds: &Bounds) {
        let free = self.slots.iter().position(Option::is_none).expect("room was made for every field");
        let counts = cell_counts(&key.region);
        let code = |value: f64| bound_code(key.region.scaled(value));
        let mut empty = vec![u8::MAX; counts.iter().product()];
        let coded = |&[from, to]: &[f64; 2]| {
            let is_within = code(from) < 65536.0 && code(to) > -1.0;
            is_within.then(|| [code(from).floor(), code(to).ceil()].map(|it| it as u16))
        };
        let (intervals, capped) =
            (Vec::from_iter(key.intervals.iter().filter_map(coded)), key.capped.as_ref().and_then(coded));
        for (row, (empty, bounds)) in empty.chunks_mut(counts[0]).zip(bounds.chunks(counts[0])).enumerate() {
            intervals.iter().for_each(|&interval| occupy(empty, bounds, interval));
            let Some(capped) = capped else { continue };
            let is_side = [0, counts[1] - 1].contains(&(row % counts[1]));
            for part in [0..if is_side { counts[0] } else { 1 }, counts[0] - 1..counts[0]] {
                occupy(&mut empty[part.clone()], &bounds[part], capped);
            }
        }
        let [width, height] = self.octant_size();
        for octant in 0..8 {
            let forward = [0, 1, 2].map(|axis| octant >> axis & 1 == 1);
            let origin = [octant % 4 * width, octant / 4 * height, free * self.slot_depth()];
            device.write(&self.texture, origin, counts, &empty_cubes(&empty, counts, forward));
        }
        self.slots[free] = Some((key.clone(), Occupancy::of(&key.region, &empty, bounds, &intervals)));
    }
}

/// A browser optimises a function only between its calls, so the hot loops here are one call a row. They
/// count by hand, since a build for size inlines no iterator.
#[inline(never)]
fn occupy(empty: &mut [u8], bounds: &[[u16; 2]], [from, to]: [u16; 2]) {
    let mut x = 0;
    while x < empty.len() {
        let [low, high] = bounds[x];
        if low <= to && high >= from && low <= high {
            empty[x] = 0;
        }
        x += 1;
    }
}

/// For each cell, the side of the largest empty cube that starts there and extends up each axis that
/// is `forward`, and down the others. `empty` is 0 where a cell is occupied, else 255; outside is empty.
fn empty_cubes(empty: &[u8], [nx, ny, nz]: [usize; 3], forward: [bool; 3]) -> Vec<u8> {
    let from_far_end = |axis: usize, n: usize, count: usize| if forward[axis] { count - 1 - n } else { n };
    let start = |y: usize, z: usize| (from_far_end(2, z, nz) * ny + from_far_end(1, y, ny)) * nx;
    // The last row stands for those outside.
    let (mut sides, outside) = (vec![u8::MAX; empty.len() + nx], empty.len());
    for z in 0..nz {
        for y in 0..ny {
            let ahead = |dy: usize, dz: usize| if y < dy || z < dz { outside } else { start(y - dy, z - dz) };
            sweep(&mut sides, empty, [start(y, z), ahead(1, 0), ahead(0, 1), ahead(1, 1)], nx, forward[0]);
        }
    }
    sides.truncate(outside);
    sides
}

/// Fills the row that starts at `own` from the three rows ahead of it. See [`occupy`] for its form.
#[inline(never)]
fn sweep(sides: &mut [u8], empty: &[u8], [own, a, b, c]: [usize; 4], count: usize, forward: bool) {
    let (mut x, step) = if forward { (count - 1, usize::MAX) } else { (0, 1) };
    let mut behind = u32::from(u8::MAX);
    while x < count {
        let ahead = u32::from(sides[a + x]).min(sides[b + x].into()).min(sides[c + x].into());
        let side = (ahead.min(behind).min(254) + 1) & u32::from(empty[own + x]);
        sides[own + x] = side as u8;
        behind = ahead.min(side);
        x = x.wrapping_add(step);
    }
}

#[cfg(test)]
mod tests {
    use super::empty_cubes;

    #[test]
    fn cubes_reach_exactly_to_the_nearest_occupied_cell_ahead() {
        let shape @ [nx, ny, nz] = [9, 7, 5];
        let at = |n: usize| [n % nx, n / nx % ny, n / (nx * ny)].map(|i| i as i32);
        let empty: Vec<u8> = (0..nx * ny * nz).map(|n| if n * n % 47 == 3 { 0 } else { 255 }).collect();
        assert!(empty.contains(&0));
        for octant in 0..8 {
            let forward = [0, 1, 2].map(|axis| octant >> axis & 1 == 1);
            for (n, side) in empty_cubes(&empty, shape, forward).into_iter().enumerate() {
                let offsets = |m: usize| {
                    [0, 1, 2].map(|axis| (at(m)[axis] - at(n)[axis]) * if forward[axis] { 1 } else { -1 })
                };
                let ahead = (0..empty.len())
                    .filter(|&m| empty[m] == 0)
                    .map(offsets)
                    .filter(|offset| offset.iter().all(|&o| o >= 0));
                let nearest = ahead.filter_map(|offset| offset.into_iter().max()).min();
                assert_eq!(i32::from(side), nearest.unwrap_or(255), "cell {n} in octant {octant}");
            }
        }
    }
}
