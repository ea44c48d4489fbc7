//! What the exact sampler looks up, in one texture: page tables, levels, and where the grid lies.

use glam::DVec3;
use skybrick_bricks::LoadedArray;
use skybrick_field::Levels;

use super::{
    device::{Device, Texture},
    pool::{Pool, arrays},
    skip,
    sweep_tables::SweepUniform,
};
use crate::data::ResidentRegion;

/// The texture is one list, broken into rows of this length.
pub const WIDTH: usize = 2048;
/// The map from heights to slices is straight in each of this many parts of a lattice's height.
pub const SLICE_MAP_STEPS: usize = 1024;

uniform! {
    /// `Region` in `sampler.wgsl`, which explains its members.
    pub struct RegionUniform {
        pub voxel_scale: [f32; 3],
        period: f32,
        pub voxel_offset: [f32; 4],
        last_voxel: [f32; 3],
        pub skip_z: f32,
        cells_per_voxel: [f32; 3],
        level_spacing: f32,
        first_column: [f32; 2],
        grid_size: [i32; 2],
        upward: [f32; 2],
        level_range: [i32; 2],
        surface_scales: [[f32; 2]; 2],
        page_strides: [i32; 2],
        levels: i32,
        level_guesses: i32,
        value_pages: i32,
        coordinate_pages: i32,
        ground_pages: i32,
        row_lengths: i32,
        column_map: i32,
        wraps: u32,
        on_pressure: u32,
        coordinate_is_3d: u32,
        cell_spacing: f32,
        blend: u32,
        zero: f32,
        pub no_echo: f32,
        polar: SweepUniform,
        pub display_origin: [f32; 2],
        slices: i32,
        slice_map: i32,
    }
}

#[derive(Default)]
pub struct Tables(Vec<[f32; 4]>);

impl Tables {
    /// Adds a region whose bricks are in the pool, and describes it but for its place in the world.
    pub fn add(&mut self, region: &ResidentRegion, pool: &Pool) -> RegionUniform {
        let (plan, field) = (&region.plan, &region.field);
        let is_flat = field.levels == Levels::Surface;
        let on_pressure = plan.on_pressure() && !is_flat;
        // The shader's places rise with height, so pressures are negated.
        let sign = if on_pressure { -1.0 } else { 1.0 };
        let surface_scale = |array: &Option<LoadedArray>, sign: f64| {
            let scale = array.as_ref().and_then(|array| array.scales[0]);
            scale.map_or([0.0; 2], |scale| [scale.offset, scale.step].map(|number| (sign * number) as f32))
        };
        let [across, down, _] = field.values.counts;
        let row_lengths = field.grid.row_lengths.iter().flatten().map(|&length| [length as f64; 4]);
        let column_map = region
            .grid_indices
            .iter()
            .filter(|_| !plan.lattice.aligned)
            .map(|&[i, j]| [i.into(), j.into(), 0.0, 0.0]);
        let upward_step = (plan.upward[1] - plan.upward[0]) / (plan.depth - 1) as f64;
        let even = Vec::from_iter((0..=plan.depth).map(|z| plan.upward[0] + upward_step * z as f64));
        let (slices, level_below) =
            (plan.slices.as_deref().unwrap_or(&even[..plan.depth]), level_guesser(region));
        let slice_entry = |&upward: &f64| {
            [if is_flat { 0.0 } else { sign * plan.axis.position(upward) }, level_below(upward), 0.0, 0.0]
        };
        let [value_pages, coordinate_pages, ground_pages] =
            arrays(region).map(|array| self.append(array.into_iter().flat_map(|array| pages(array, pool))));
        RegionUniform {
            period: if plan.lattice.wraps { (plan.lattice.size[0] - 1) as f32 } else { 0.0 },
            last_voxel: region.shape().map(|count| (count - 1) as f32),
            cells_per_voxel: skip::cell_shape(region).map(|side| 1.0 / side as f32),
            level_spacing: region.native()[2] as f32,
            cell_spacing: region.native()[0] as f32,
            first_column: if plan.lattice.aligned {
                region.grid_indices[0]
            } else {
                [-90.0, 90.0].map(|lat| field.grid.y.index_of(lat) as f32)
            },
            grid_size: field.grid.shape().map(|count| count as i32),
            // A 2-D field is the same at any height.
            upward: if is_flat { [0.0; 2] } else { [plan.upward[0] as f32, upward_step as f32] },
            level_range: [plan.levels.start as i32, plan.levels.end as i32 - 1],
            surface_scales: [surface_scale(&field.coordinate, 1.0), surface_scale(&field.ground, sign)],
            page_strides: [across as i32, (across * down) as i32],
            levels: self
                .append((0..field.index.levels.count()).map(|level| level_entry(region, level, sign))),
            // One more, for a ray that ends a rounding error above the top.
            level_guesses: self.append(even.iter().map(|&upward| [level_below(upward); 4])),
            slices: self.append(slices[..1].iter().chain(slices).chain(slices.last()).map(slice_entry)),
            slice_map: self.append(slice_map(slices, plan.upward)),
            value_pages,
            coordinate_pages,
            ground_pages,
            row_lengths: self.append(row_lengths),
            column_map: self.append(column_map),
            wraps: field.grid.wraps.into(),
            on_pressure: on_pressure.into(),
            coordinate_is_3d: has_3d_coordinate(region).into(),
            blend: field.index.blend as u32,
            zero: region.scaled(0.0) as f32,
            polar: self.add_sweeps(region),
            ..Default::default()
        }
    }

    pub fn upload(mut self, device: &Device) -> Texture {
        let rows = self.0.len().div_ceil(WIDTH).max(1);
        self.0.resize(WIDTH * rows, [0.0; 4]);
        device.table(wgpu::TextureFormat::Rgba32Float, [WIDTH, rows], bytemuck::cast_slice(&self.0))
    }

    /// Where the entries start, or -1 if there are none.
    pub fn append(&mut self, entries: impl Iterator<Item = [f64; 4]>) -> i32 {
        let start = self.0.len();
        self.0.extend(entries.map(|entry| entry.map(|number| number as f32)));
        if self.0.len() > start { start as i32 } else { -1 }
    }
}

impl RegionUniform {
    /// Puts the region's first and last lattice point at two corners in the world.
    pub fn place(&mut self, first: DVec3, last: DVec3) {
        let scale = glam::Vec3::from(self.last_voxel).as_dvec3() / (last - first);
        (self.voxel_scale, self.voxel_offset) =
            (scale.as_vec3().into(), (-first * scale).as_vec3().extend(0.0).into());
    }
}

fn has_3d_coordinate(region: &ResidentRegion) -> bool {
    region.field.index.levels.coordinate_levels() > 1
}

/// The offset and step of a level's values, and its place as `z + w · coordinate`. That one form
/// serves every kind of level: the coordinate is nothing, the surface pressure, or a 3-D field's code.
fn level_entry(region: &ResidentRegion, level: usize, sign: f64) -> [f64; 4] {
    let field = &region.field;
    let [offset, step] = region.level_scale(level);
    let own_scale =
        field.coordinate.as_ref().filter(|_| has_3d_coordinate(region)).and_then(|array| array.scales[level]);
    let [a, b] = own_scale.map_or(field.index.levels.coefficients(level), |scale| [scale.offset, scale.step]);
    [offset, step, sign * a, sign * b]
}

/// For each part of the heights from `bottom` to `top`, the fractional slice as `x + y · share`.
fn slice_map(slices: &[f64], [bottom, top]: [f64; 2]) -> impl Iterator<Item = [f64; 4]> {
    let slice_at = move |share: f64| {
        let upward = bottom + (top - bottom) * share;
        let below = slices[1..slices.len() - 1].partition_point(|&slice| slice <= upward);
        below as f64 + (upward - slices[below]) / (slices[below + 1] - slices[below])
    };
    (0..SLICE_MAP_STEPS).map(move |step| {
        let [from, to] = [step, step + 1].map(|step| step as f64 / SLICE_MAP_STEPS as f64);
        let slope = (slice_at(to) - slice_at(from)) / (to - from);
        [slice_at(from) - slope * from, slope, 0.0, 0.0]
    })
}

/// Gives the level just below a height, in a typical column.
fn level_guesser(region: &ResidentRegion) -> impl Fn(f64) -> f64 {
    let (plan, field) = (&region.plan, &region.field);
    let corner = |stack: &[usize; 2]| [0, 1].map(|axis| stack[axis] * skybrick_bricks::BRICK_SHAPE[axis]);
    let corners = field.region.stacks.iter().take(31).map(corner);
    let levels = &field.index.levels;
    let upward =
        |column, level| levels.axis().upward(skybrick_field::level_position(levels, field, column, level));
    let columns: Vec<_> = corners.map(|column| (upward(column, plan.levels.start), column)).collect();
    // Most ground is near sea level, so the typical column is the highest of the lower third.
    let is_low = |(bottom, _): &&(f64, _)| {
        columns.iter().filter(|other| other.0 < *bottom).count() <= columns.len() / 3
    };
    let typical =
        columns.iter().filter(is_low).max_by(|a, b| a.0.total_cmp(&b.0)).map_or([0, 0], |entry| entry.1);
    let heights: Vec<f64> = plan.levels.clone().map(|level| upward(typical, level)).collect();
    move |upward| (plan.levels.start + heights.partition_point(|&it| it <= upward).saturating_sub(1)) as f64
}

/// For each brick of an array's tier: its first texel in the pool, and 1 if it is there.
fn pages(array: &LoadedArray, pool: &Pool) -> Vec<[f64; 4]> {
    let mut pages = vec![[0.0; 4]; array.counts.iter().product()];
    for (index, id, _) in &array.bricks {
        let [x, y, z] = pool.origin(*id).map(|texel| texel as f64);
        pages[*index] = [x, y, z, 1.0];
    }
    pages
}
