//! The reflectivity of a made-up typhoon, put in the Gulf of Mexico so that it is on the demo's map.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use skybrick_field::{Axis, Earth, Grid, Plane, Projection};

use super::{
    RUN, echo,
    shapes::{bell, ramp, texture},
    valid_time,
};
use crate::{LazyPlane, Level, Quantity, Stack, VariableInfo};

const SHAPE: [usize; 2] = [192, 176];
const SOUTH_WEST: [f64; 2] = [-92.2, 24.6];
const SPACING_DEG: f64 = 0.025;
const LEVEL_COUNT: usize = 16;

fn level_km(level: usize) -> f32 {
    0.5 + level as f32
}

pub fn stack(hours: u8) -> Stack {
    let [x, y] =
        [0, 1].map(|axis| Axis::Regular { start: SOUTH_WEST[axis], step: SPACING_DEG, count: SHAPE[axis] });
    let grid = Arc::new(Grid::new(Projection::LonLat, Earth::sphere(6_371_229.0), x, y));
    let variable = VariableInfo {
        name: "reflectivity".into(),
        long_name: "Reflectivity of a typhoon".into(),
        units: "dBZ".into(),
        quantity: Some((Quantity::Reflectivity, [1.0, 0.0])),
        hidden: false,
    };
    Stack {
        variable: Arc::new(variable),
        time: Some(valid_time(hours)),
        run: Some(RUN),
        member: None,
        grid: grid.clone(),
        level_type: "heightAboveSea".into(),
        levels: (0..LEVEL_COUNT).map(|level| Level::Height { m: 1e3 * f64::from(level_km(level)) }).collect(),
        read: Arc::new(move |levels| Ok(LazyPlane::ready(planes(&grid, hours.into(), levels)))),
    }
}

fn planes(grid: &Grid, hours: f32, levels: Range<usize>) -> Vec<Plane> {
    let column = |index: usize| Column::new(grid.position([index % SHAPE[0], index / SHAPE[0]]), hours);
    let columns: Vec<Column> = (0..grid.point_count()).into_par_iter().map(column).collect();
    let plane = |level| Plane {
        values: columns.iter().map(|column| column.dbz(level_km(level))).collect(),
        step: Some(0.5),
    };
    levels.into_par_iter().map(plane).collect()
}

/// What does not change with height.
struct Column {
    radius_km: f32,
    /// Of the eyewall on this side, from about 0.6 to 1.
    vigour: f32,
    /// From 0 between the spiral bands to about 1 in their cells.
    band: f32,
    patchiness: f32,
}

impl Column {
    fn new([lon, lat]: [f64; 2], hours: f32) -> Self {
        let (x, y) =
            ((lon as f32 + 89.55 + 0.024 * hours) * 99.0, (lat as f32 - 26.6 - 0.018 * hours) * 111.0);
        let (radius_km, angle) = (x.hypot(y).max(1.0), y.atan2(x) - 0.2 * hours);
        let (sin, cos) = angle.sin_cos();
        let [cells, patchiness] =
            [0.22, 0.05].map(|per_km| texture(per_km * radius_km * cos, per_km * radius_km * sin));
        // Two arms wind outward clockwise, as they do in the north. One is the stronger.
        let spiral = angle + 3.4 * radius_km.ln() + 0.25 * patchiness;
        let arm = (0.5 + 0.5 * (2.0 * spiral).cos()).powi(3) * (0.85 + 0.15 * spiral.cos());
        let reach =
            (0.5 + 0.5 * ramp((radius_km - 58.0) / 10.0)) * (0.5 - 0.5 * ramp((radius_km - 170.0) / 18.0));
        Self {
            radius_km,
            vigour: 0.82 + 0.12 * sin + 0.08 * cells,
            band: arm * reach * (0.9 + 0.3 * cells),
            patchiness,
        }
    }

    fn dbz(&self, km: f32) -> f32 {
        let up_to = |top_km: f32| 0.5 - 0.5 * ramp((km - top_km) / 2.2);
        // The eyewall leans outward, so that the eye widens like a stadium.
        let from_wall = self.radius_km - 24.0 - 0.08 * km * km;
        let wall = 64.0
            * self.vigour
            * bell(from_wall / if from_wall < 0.0 { 8.0 } else { 19.0 })
            * up_to(13.5 * self.vigour);
        let bands = 58.0 * self.band.sqrt() * up_to(4.0 + 6.0 * self.band);
        // Snow melts near 5 km, which makes a bright band.
        let profile =
            29.0 * up_to(13.0 - self.radius_km / 22.0) + 4.0 * bell(km - 4.5) + 4.0 * self.patchiness;
        let shield = profile * (0.5 + 0.5 * ramp(from_wall / 3.0)) * bell((self.radius_km / 150.0).powi(2));
        let dbz = (wall.powi(4) + bands.powi(4) + shield.max(0.0).powi(4)).sqrt().sqrt();
        echo((2.0 * dbz).round() / 2.0)
    }
}
