//! The textures of the classic method, which `classic.wgsl` reads.

use std::ops::Range;

use skybrick_bricks::{LoadedField, Region};
use skybrick_field::{Blend, Column, Columns, Levels, level_position};
use skybrick_viewer::{Device, LayerStatus, Tracer, Transfer};
use wgpu::{TextureFormat as Format, TextureViewDimension as Dimension};

use crate::classic_sweeps::{self, Even};

const TABLE_LENGTH: usize = 2048;
const SURFACE_PRESSURES: usize = 1200;
pub const BRICKS: usize = 32;

/// What the classic method makes of one field, whatever the layer.
pub struct Classic {
    pub field: LoadedField,
    shape: [usize; 3],
    values: Vec<f32>,
    pressures: Vec<f32>,
    min_max: Vec<f32>,
    constants: String,
}

fn pair([a, b]: [f64; 2]) -> String {
    format!("vec2f({:?}, {:?})", a.clamp(-1e20, 1e20), b.clamp(-1e20, 1e20))
}

fn declare<const N: usize>(constants: [(&str, String); N]) -> String {
    constants.map(|(name, value)| format!("const {name} = {value};\n")).concat()
}

/// It knows no missing values, so no echo is 0 dBZ.
pub fn value_at(field: &LoadedField, column: Column, level: usize) -> f64 {
    let value = field.value(column, level);
    if field.index.blend == Blend::Echo && value.is_nan() { 0.0 } else { value }
}

/// The bricks that a stretch of an axis of length `extent` meets.
pub fn bricks_between(from: f64, to: f64, extent: f64) -> Range<usize> {
    let end = ((to / extent * BRICKS as f64).ceil() as usize).min(BRICKS);
    ((from / extent * BRICKS as f64) as usize).min(end)..end
}

impl Classic {
    /// For all of `field`, between two positions in Pa or m.
    pub fn new(field: LoadedField, positions: [f64; 2]) -> Self {
        let (levels, [nx, ny], axis) = (&field.levels, field.grid.shape(), field.levels.axis());
        let polar = levels.sweeps().map(|volume| (volume, Even::of(volume)));
        // A global grid repeats its first column, for the filter.
        let columns = [nx + usize::from(field.grid.wraps), ny, levels.count()];
        let shape = polar.as_ref().map_or(columns, |(_, even)| even.shape);
        let volume = |depth: usize, at: &dyn Fn(Column, usize) -> f64| {
            let number = |n: usize| at([n % shape[0] % nx, n / shape[0] % ny], n / (shape[0] * ny)) as f32;
            (0..shape[0] * ny * depth).map(number).collect()
        };

        let extents = (0..shape[2]).filter_map(|level| field.index.level_extent(level)).flatten();
        let column_ends =
            extents.map(|at| axis.upward(at)).fold([f64::MAX, f64::MIN], |[a, b], at| [a.min(at), b.max(at)]);
        let [bottom, top] = positions.map(|at| axis.upward(at));
        let view_ends = if polar.is_some() {
            [bottom, top]
        } else {
            [bottom.max(column_ends[0]), top.min(column_ends[1])]
        };
        let constants = declare([
            ("ON_HYBRID", matches!(levels, Levels::Hybrid { .. }).to_string()),
            ("ON_AUXILIARY", matches!(levels, Levels::AuxiliaryPressure { .. }).to_string()),
            ("GLOBAL", field.grid.wraps.to_string()),
            ("TEXELS", format!("vec3f({}, {}, {})", shape[0], shape[1], shape[2])),
            ("GATE_KM", format!("{:?}", polar.as_ref().map_or(1.0, |(_, even)| even.gate_km))),
            ("LEVELS_IN_VIEW", format!("{}.0", Region::levels_between(&field.index, positions).len())),
            ("COLUMN_ENDS", pair(column_ends)),
            ("VIEW_ENDS", pair(view_ends)),
        ]);
        let (values, min_max) = match &polar {
            Some((volume, even)) => {
                (even.values(&field, volume), classic_sweeps::min_max(&field, volume, view_ends))
            }
            None => (
                volume(shape[2], &|column, level| value_at(&field, column, level)),
                min_max(&field, shape, view_ends),
            ),
        };
        let pressures =
            volume(levels.coordinate_levels(), &|column, level| field.coordinate(column, level) / 100.0);
        Self { field, shape, values, pressures, min_max, constants }
    }

    /// Draws `layer`, the only one of its scene. The device needs `FLOAT32_FILTERABLE`.
    pub fn tracer(&self, device: &Device, layer: &LayerStatus) -> Tracer {
        let upload = |format, dimension, shape, numbers: &[f32]| {
            let texture = device.texture(format, dimension, shape, wgpu::TextureUsages::COPY_DST);
            device.write(&texture, [0; 3], shape, bytemuck::cast_slice(numbers));
            texture
        };
        let transfer = layer.layer.transfer(layer.range.unwrap_or([0.0, 1.0]));
        let shown = transfer
            .as_ref()
            .map_or([layer.layer.value.unwrap_or(0.0); 2], |transfer| transfer.visible_intervals()[0]);
        let transfer_ends @ [first, last] = transfer.as_ref().map_or([0.0, 1.0], Transfer::span);
        let medium = |n: usize| {
            transfer
                .as_ref()
                .map_or([0.0; 4], |transfer| transfer.medium(first + (last - first) * n as f64 / 255.0))
        };
        let (levels, [nx, ny, _]) = (&self.field.levels, self.shape);
        let (table, media) = (level_table(levels), (0..256).flat_map(medium).collect::<Vec<_>>());
        let columns_per_voxel =
            if levels.sweeps().is_some() { 1 } else { layer.thinning[1] >> self.field.region.tier };
        let constants = declare([
            ("COLUMNS_PER_VOXEL", format!("{columns_per_voxel}.0")),
            ("SHOWN", pair(shown)),
            ("TRANSFER_ENDS", pair(transfer_ends)),
        ]);
        let textures = vec![
            upload(Format::R32Float, Dimension::D3, self.shape, &self.values),
            upload(Format::Rg32Float, Dimension::D3, [BRICKS; 3], &self.min_max),
            upload(Format::Rgba32Float, Dimension::D2, [256, 1, 1], &media),
            upload(Format::R32Float, Dimension::D2, [TABLE_LENGTH, table.len() / TABLE_LENGTH, 1], &table),
            match levels.coordinate_levels() {
                0 => upload(Format::R32Float, Dimension::D3, [1; 3], &[0.0]),
                depth => upload(Format::R32Float, Dimension::D3, [nx, ny, depth], &self.pressures),
            },
        ];
        crate::instead_of_trace(constants + &self.constants + include_str!("classic.wgsl"), textures)
    }
}

/// Vertical texture coordinates at even steps of ln p. On hybrid levels there is a row for each
/// half hPa of surface pressure from 1050 down, which starts with its column's bottom and extent.
fn level_table(levels: &Levels) -> Vec<f32> {
    let row = |surface_pa: f64, header: usize| {
        let upward: Vec<f64> = (0..levels.count())
            .map(|level| levels.coefficients(level))
            .map(|[a, b]| levels.axis().upward(a + b * surface_pa))
            .collect();
        let (bottom, extent, count) =
            (upward[0], upward[upward.len() - 1] - upward[0], TABLE_LENGTH - header);
        let coordinate = move |n: usize| {
            let at = bottom + extent * n as f64 / (count - 1) as f64;
            let below = upward.partition_point(|&level| level <= at).clamp(1, upward.len() - 1) - 1;
            (below as f64 + (at - upward[below]) / (upward[below + 1] - upward[below]) + 0.5)
                / upward.len() as f64
        };
        [bottom, extent]
            .into_iter()
            .take(header)
            .chain((0..count).map(coordinate))
            .map(|number| number as f32)
    };
    match levels {
        Levels::Pressure { .. } | Levels::Height { .. } => row(0.0, 0).collect(),
        Levels::Hybrid { .. } => {
            (0..SURFACE_PRESSURES).flat_map(|n| row(105_000.0 - 50.0 * n as f64, 2)).collect()
        }
        _ => vec![0.0; TABLE_LENGTH],
    }
}

/// The least and greatest value in each brick. The bricks divide only the heights in view.
fn min_max(field: &LoadedField, [nx, ny, nz]: [usize; 3], [bottom, top]: [f64; 2]) -> Vec<f32> {
    let mut bounds = vec![[f32::MAX, f32::MIN]; BRICKS.pow(3)];
    let around = |index: usize, count: usize| {
        bricks_between(index as f64 - 1.0, index as f64 + 1.0, (count - 1) as f64)
    };
    for (i, j) in (0..ny).flat_map(|j| (0..nx).map(move |i| (i, j))) {
        let column = [i % field.grid.x.count(), j];
        let knot = |level| {
            (
                field.levels.axis().upward(level_position(&field.levels, field, column, level)) - bottom,
                value_at(field, column, level) as f32,
            )
        };
        let knots: Vec<(f64, f32)> = (0..nz).map(knot).collect();
        let mut in_column = [[f32::MAX, f32::MIN]; BRICKS];
        for (a, b) in knots.iter().zip(&knots[1..]) {
            for z in bricks_between(a.0, b.0, top - bottom) {
                in_column[z] = [in_column[z][0].min(a.1).min(b.1), in_column[z][1].max(a.1).max(b.1)];
            }
        }
        for (x, y) in around(j, ny).flat_map(|y| around(i, nx).map(move |x| (x, y))) {
            for (z, [low, high]) in in_column.into_iter().enumerate() {
                let brick = &mut bounds[(z * BRICKS + y) * BRICKS + x];
                *brick = [brick[0].min(low), brick[1].max(high)];
            }
        }
    }
    bounds.into_flattened()
}
