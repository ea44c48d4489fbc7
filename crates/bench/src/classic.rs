//! The textures of the classic method, which `classic.wgsl` reads.

use skybrick_bricks::{LoadedField, Region};
use skybrick_field::{Columns, Levels, level_position};
use skybrick_viewer::{Device, LayerStatus, Texture, Tracer, Transfer};
use wgpu::{TextureFormat as Format, TextureViewDimension as Dimension};

const TABLE_LENGTH: usize = 2048;
const SURFACE_PRESSURES: usize = 1200;
const BRICKS: usize = 32;

/// Draws `layer`, the only one of its scene, from all of `field`, between two pressures in hPa.
/// The device needs `FLOAT32_FILTERABLE`.
pub fn classic(device: &Device, field: &LoadedField, layer: &LayerStatus, range_hpa: [f64; 2]) -> Tracer {
    let (levels, [nx, ny]) = (&field.index.levels, field.grid.shape());
    // A global grid repeats its first column, for the filter.
    let shape = [nx + usize::from(field.grid.wraps), ny, levels.count()];
    let upload = |format, dimension, shape, numbers: Vec<f32>| -> Texture {
        let texture = device.data(format, dimension, shape);
        device.write(&texture, [0; 3], shape, bytemuck::cast_slice(&numbers));
        texture
    };
    let volume = |depth: usize, at: &dyn Fn([usize; 2], usize) -> f64| {
        let number = |n: usize| at([n % shape[0] % nx, n / shape[0] % ny], n / (shape[0] * ny)) as f32;
        upload(
            Format::R32Float,
            Dimension::D3,
            [shape[0], ny, depth],
            (0..shape[0] * ny * depth).map(number).collect(),
        )
    };

    let in_view = Region::levels_between(&field.index, range_hpa.map(|hpa| hpa * 100.0));
    let extents: Vec<f64> = (0..shape[2])
        .filter_map(|level| field.index.level_extent(level))
        .flatten()
        .map(|pa| -pa.ln())
        .collect();
    let column_ends =
        [extents.iter().copied().fold(f64::MAX, f64::min), extents.iter().copied().fold(f64::MIN, f64::max)];
    let [bottom, top] = range_hpa.map(|hpa| -(hpa * 100.0).ln());
    let view_ends = [bottom.max(column_ends[0]), top.min(column_ends[1])];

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
    let table = level_table(levels);

    let pair = |[a, b]: [f64; 2]| format!("vec2f({:?}, {:?})", a.clamp(-1e20, 1e20), b.clamp(-1e20, 1e20));
    let constants = [
        ("ON_HYBRID", matches!(levels, Levels::Hybrid { .. }).to_string()),
        ("ON_AUXILIARY", matches!(levels, Levels::AuxiliaryPressure { .. }).to_string()),
        ("GLOBAL", field.grid.wraps.to_string()),
        ("SIZE", format!("vec3f({}, {}, {})", shape[0], shape[1], shape[2])),
        ("COLUMNS_PER_VOXEL", format!("{}.0", layer.thinning[1] >> field.region.tier)),
        ("LEVELS_IN_VIEW", format!("{}.0", in_view.len())),
        ("COLUMN_ENDS", pair(column_ends)),
        ("VIEW_ENDS", pair(view_ends)),
        ("SHOWN", pair(shown)),
        ("TRANSFER_ENDS", pair(transfer_ends)),
    ];
    let constants = constants.map(|(name, value)| format!("const {name} = {value};\n")).concat();
    let textures = vec![
        volume(shape[2], &|column, level| field.value(column, level)),
        upload(Format::Rg32Float, Dimension::D3, [BRICKS; 3], min_max(field, shape, view_ends)),
        upload(Format::Rgba32Float, Dimension::D2, [256, 1, 1], (0..256).flat_map(medium).collect()),
        upload(Format::R32Float, Dimension::D2, [TABLE_LENGTH, table.len() / TABLE_LENGTH, 1], table),
        volume(levels.coordinate_levels().max(1), &|column, level| field.coordinate(column, level) / 100.0),
    ];
    crate::instead_of_trace(constants + include_str!("classic.wgsl"), textures)
}

/// Vertical texture coordinates at even steps of ln p. On hybrid levels there is a row for each
/// half hPa of surface pressure from 1050 down, which starts with its column's bottom and extent.
fn level_table(levels: &Levels) -> Vec<f32> {
    let row = |surface_pa: f64, header: usize| {
        let upward: Vec<f64> = (0..levels.count())
            .map(|level| levels.coefficients(level))
            .map(|[a, b]| -(a + b * surface_pa).ln())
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
        Levels::Pressure { .. } => row(0.0, 0).collect(),
        Levels::Hybrid { .. } => {
            (0..SURFACE_PRESSURES).flat_map(|n| row(105_000.0 - 50.0 * n as f64, 2)).collect()
        }
        _ => vec![0.0; TABLE_LENGTH],
    }
}

/// The least and greatest value in each brick. The bricks divide only the heights in view.
fn min_max(field: &LoadedField, [nx, ny, nz]: [usize; 3], [bottom, top]: [f64; 2]) -> Vec<f32> {
    let mut bounds = vec![[f32::MAX, f32::MIN]; BRICKS.pow(3)];
    let bricks = |from: f64, to: f64, extent: f64| {
        (from / extent * BRICKS as f64) as usize..((to / extent * BRICKS as f64).ceil() as usize).min(BRICKS)
    };
    let around =
        |index: usize, count: usize| bricks(index as f64 - 1.0, index as f64 + 1.0, (count - 1) as f64);
    for (i, j) in (0..ny).flat_map(|j| (0..nx).map(move |i| (i, j))) {
        let column = [i % field.grid.x.count(), j];
        let knot = |level| {
            (
                -level_position(&field.index.levels, field, column, level).ln() - bottom,
                field.value(column, level) as f32,
            )
        };
        let knots: Vec<(f64, f32)> = (0..nz).map(knot).collect();
        let mut in_column = [[f32::MAX, f32::MIN]; BRICKS];
        for (a, b) in knots.iter().zip(&knots[1..]) {
            for z in bricks(a.0, b.0, top - bottom) {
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
