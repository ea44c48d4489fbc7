//! Which triangle each point of a grid lies in, and where.

use std::ops::RangeInclusive;

use glam::DVec3;
use skybrick_field::{Axis, Grid, wrap_degrees};

use super::direction;

/// The three weights of a point add up to this, so a constant stays exact and no extreme is passed.
const WHOLE: u16 = 1 << 15;
/// How far outside a triangle a point still lies on its edge, as a weight.
const ON_EDGE: f64 = 1e-5;
/// Meshes try under ten points for each that they fill. Only slivers need more.
const MAX_TRIES_PER_POINT: u64 = 100;

#[derive(Clone, Copy)]
pub struct Weights {
    cells: [u32; 3],
    /// Of the first cell, and of the first two together.
    sums: [u16; 2],
}

impl Weights {
    const OUTSIDE: Self = Self { cells: [u32::MAX; 3], sums: [0; 2] };

    fn is_outside(&self) -> bool {
        self.cells[0] == u32::MAX
    }

    /// Missing if any of the three cells is.
    pub fn apply(&self, values: &[f32], stride: usize) -> f32 {
        if self.is_outside() {
            return f32::NAN;
        }
        let [a, b, c] = self.cells.map(|cell| f64::from(values[cell as usize * stride]));
        let ([first, both], whole) = (self.sums.map(f64::from), f64::from(WHOLE));
        ((a * first + b * (both - first) + c * (whole - both)) / whole) as f32
    }
}

/// For each point of `grid`, whose coordinates are degrees. `None` if the triangles make no surface.
pub fn of(grid: &Grid, mut places: Vec<[f64; 2]>, triangles: &[[u32; 3]]) -> Option<Vec<Weights>> {
    let middle = grid.x.first().midpoint(grid.x.last());
    for place in &mut places {
        let [x, y] = grid.projection.forward(grid.earth, *place);
        *place = [middle + wrap_degrees(x - middle), y];
    }
    let centres: Vec<DVec3> = places.iter().copied().map(direction).collect();
    let sin_cos =
        |axis: &Axis| Vec::from_iter((0..axis.count()).map(|at| axis.at(at).to_radians().sin_cos()));
    let (columns, rows) = (sin_cos(&grid.x), sin_cos(&grid.y));

    let mut weights = vec![Weights::OUTSIDE; grid.point_count()];
    let mut tries_left = MAX_TRIES_PER_POINT * (weights.len() + triangles.len()) as u64;
    for &cells in triangles {
        let [a, b, c] = cells.map(|cell| centres[cell as usize]);
        // A point's weights are the volumes that it spans with the Earth's centre and each side.
        let sides = [b.cross(c), c.cross(a), a.cross(b)];
        let sides = sides.map(|side| side * a.dot(sides[0]).signum());
        let [x, y] = bounds(cells.map(|cell| places[cell as usize]));
        let along_row = indices(&grid.x, x, grid.wraps);
        for j in indices(&grid.y, y, false) {
            let (sin_y, cos_y) = rows[j as usize];
            tries_left = tries_left.checked_sub(1 + along_row.size_hint().0 as u64)?;
            for i in along_row.clone().map(|i| i.rem_euclid(columns.len() as i32) as usize) {
                let (sin_x, cos_x) = columns[i];
                let volumes = sides.map(|side| side.dot(DVec3::new(cos_y * cos_x, cos_y * sin_x, sin_y)));
                let total: f64 = volumes.iter().sum();
                if total > 0.0 && volumes.iter().all(|&volume| volume >= -ON_EDGE * total) {
                    let [a, b, c] = volumes.map(|volume| volume.max(0.0));
                    let sums = [a, a + b].map(|sum| (sum / (a + b + c) * f64::from(WHOLE)).round() as u16);
                    weights[j as usize * columns.len() + i] = Weights { cells, sums };
                }
            }
        }
    }
    (!weights.iter().all(Weights::is_outside)).then_some(weights)
}

/// The longitudes and the latitudes that a triangle of great circles stays between.
fn bounds(corners: [[f64; 2]; 3]) -> [[f64; 2]; 2] {
    let extremes = |[a, b, c]: [f64; 3]| [a.min(b).min(c), a.max(b).max(c)];
    let [west, east] = extremes(corners.map(|[lon, _]| corners[0][0] + wrap_degrees(lon - corners[0][0])));
    let [south, north] = extremes(corners.map(|[_, lat]| lat));
    if east - west > 179.9 {
        let lats = if south + north > 0.0 { [south, 90.0] } else { [-90.0, north] };
        return [[west, west + 360.0], lats];
    }
    // Its sides bulge towards the poles.
    let shrink = ((east - west) / 2.0).to_radians().cos();
    let bulged = |lat: f64| {
        if lat > 0.0 && lat < 90.0 { (lat.to_radians().tan() / shrink).atan().to_degrees() } else { lat }
    };
    [[west, east], [-bulged(-south), bulged(north)]]
}

/// Those of the axis between two coordinates. They may pass its ends if it `wraps`.
fn indices(axis: &Axis, [low, high]: [f64; 2], wraps: bool) -> RangeInclusive<i32> {
    let [first, last] =
        [(axis.index_of(low) - 1e-3).ceil(), (axis.index_of(high) + 1e-3).floor()].map(|at| at as i32);
    if wraps { first..=last } else { first.max(0)..=last.min(axis.count() as i32 - 1) }
}
