//! The verticals over the points of a map, through a polar volume or a mosaic.
//!
//! Each sweep or level gives the one value that is nearest. Interpolating would blunt the cores, and
//! taking the strongest gate around would raise their noise into every sum.

use super::Echo;
use crate::{
    Column, Columns, Grid, Levels, Missing, Sweep, Sweeps, VerticalAxis,
    beam::{EFFECTIVE_RADIUS_M, distance_and_height},
    level_position,
};

const USUAL_STEP_M: f64 = 1000.0;
/// From the radar to the edge of its map, unless the gates are coarser.
const FEWEST_STEPS: f64 = 200.0;
const MOST_STEPS: f64 = 512.0;
/// The nearest ray is tabulated for so many azimuths.
const DIRECTIONS: usize = 7200;

/// The 2-D grid of what is derived from a field's verticals: a square around a radar, or a mosaic's own.
pub fn map_grid(grid: &Grid, levels: &Levels) -> Grid {
    let Some(volume) = levels.sweeps() else { return grid.clone() };
    let (reach_m, mut step_m) = (volume.reach_m(), USUAL_STEP_M);
    while reach_m / step_m < FEWEST_STEPS && step_m / 2.0 >= volume.finest_gate_m() {
        step_m /= 2.0;
    }
    while reach_m / step_m > MOST_STEPS {
        step_m *= 2.0;
    }
    volume.square(grid, step_m)
}

/// Finds the echoes over each point of a map.
pub struct Verticals {
    grid: Grid,
    levels: Levels,
    map: Grid,
    /// The map is the mosaic's own grid, or lies on the radar's own plane.
    is_aligned: bool,
    cones: Vec<Cone>,
}

/// What is the same for all verticals through a sweep.
struct Cone {
    sin: f64,
    cos: f64,
    half_width_rad: f64,
    /// Along the ground.
    reach_m: f64,
    /// For each of the [`DIRECTIONS`]; `None` where the radar did not look.
    rays: Vec<Option<u16>>,
}

impl Verticals {
    /// `grid` and `levels` are those of the reflectivity. `map` is any grid, and fastest if it is the
    /// [`map_grid`].
    pub fn new(grid: &Grid, levels: &Levels, map: &Grid) -> Self {
        let (cones, is_aligned) = match levels.sweeps() {
            Some(volume) => (
                volume.sweeps.iter().map(Cone::new).collect(),
                (map.projection, map.earth) == (grid.projection, grid.earth),
            ),
            None => (Vec::new(), map == grid),
        };
        Self { grid: grid.clone(), levels: levels.clone(), map: map.clone(), is_aligned, cones }
    }

    /// Replaces `echoes` with those over a column of the map, from the lowest up. Sweeps and levels
    /// that have no data there are left out, as are all levels that are not heights.
    pub fn over(&self, data: &impl Columns, column: Column, echoes: &mut Vec<Echo>) {
        echoes.clear();
        match &self.levels {
            Levels::Sweeps(volume) => self.through_sweeps(volume, data, column, echoes),
            Levels::Surface => {}
            levels if levels.axis() == VerticalAxis::Height => self.through_heights(data, column, echoes),
            _ => {}
        }
    }

    fn through_heights(&self, data: &impl Columns, column: Column, echoes: &mut Vec<Echo>) {
        let nearest = || {
            let around = self.grid.stencil(self.map.lon_lat(column))?;
            around.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(column, _)| column)
        };
        let Some(column) = (if self.is_aligned { Some(column) } else { nearest() }) else { return };
        for level in 0..self.levels.count() {
            let height_m = level_position(&self.levels, data, column, level);
            echoes.extend(echo(data.point(column, level), height_m, 0.0).filter(|_| !height_m.is_nan()));
        }
    }

    fn through_sweeps(&self, volume: &Sweeps, data: &impl Columns, column: Column, echoes: &mut Vec<Echo>) {
        let [east, north] = if self.is_aligned {
            self.map.position(column)
        } else {
            self.grid.projection.forward(self.grid.earth, self.map.lon_lat(column))
        };
        let distance_m = (east * east + north * north).sqrt();
        let mut cones = volume
            .sweeps
            .iter()
            .zip(&self.cones)
            .enumerate()
            .filter(|(_, (_, cone))| distance_m <= cone.reach_m)
            .peekable();
        if cones.peek().is_none() {
            return;
        }
        let turn = (-east).atan2(-north) / std::f64::consts::TAU + 0.5;
        let direction = (turn * DIRECTIONS as f64) as usize % DIRECTIONS;
        let (sin, cos) = (distance_m / EFFECTIVE_RADIUS_M).sin_cos();
        for (level, (sweep, cone)) in cones {
            // The law of sines, in the triangle of the Earth's centre, the antenna and the gate.
            let secant = 1.0 / (cone.cos * cos - cone.sin * sin);
            let range_m = EFFECTIVE_RADIUS_M * sin * secant;
            if secant > 0.0
                && let Some(gate) = sweep.nearest_gate(range_m)
                && let Some(ray) = cone.rays[direction]
            {
                let height_m = volume.altitude_m + EFFECTIVE_RADIUS_M * (cone.cos * secant - 1.0);
                let value = data.point([gate, ray.into()], level);
                echoes.extend(echo(value, height_m, range_m * cone.half_width_rad * secant));
            }
        }
    }
}

impl Cone {
    fn new(sweep: &Sweep) -> Self {
        let (sin, cos) = sweep.elevation_deg.to_radians().sin_cos();
        let ray =
            |direction| Some(sweep.nearest_ray((direction as f64 + 0.5) * 360.0 / DIRECTIONS as f64)? as u16);
        let half_width_rad = sweep.beam_width_deg.to_radians() / 2.0;
        let [reach_m, _] = distance_and_height(sweep.reach_m(), sweep.elevation_deg);
        Self { sin, cos, half_width_rad, reach_m, rays: (0..DIRECTIONS).map(ray).collect() }
    }
}

fn echo(value: Result<f64, Missing>, height_m: f64, half_beam_m: f64) -> Option<Echo> {
    matches!(value, Ok(_) | Err(Missing::NoEcho)).then(|| Echo { height_m, half_beam_m, dbz: value.ok() })
}
