//! Small fields with the features that are hard to draw: mountains, holes and a seam.

use skybrick_field::{Axis, Earth, Grid, Levels, Projection};

use crate::support::{Field, Formula};

const EARTH: Earth = Earth::sphere(6_371_229.0);

fn regular(start: f64, step: f64, count: usize) -> Axis {
    Axis::Regular { start, step, count }
}

/// From 160° E across 180° to 160° W, and from 20° N to 50° N.
pub fn regional(nx: usize, ny: usize) -> Grid {
    Grid::new(
        Projection::LonLat,
        EARTH,
        regular(160.0, 40.0 / (nx - 1) as f64, nx),
        regular(20.0, 30.0 / (ny - 1) as f64, ny),
    )
}

/// Its seam is at 180°.
pub fn global(nx: usize) -> Grid {
    Grid::new(
        Projection::LonLat,
        EARTH,
        regular(-180.0, 360.0 / nx as f64, nx),
        regular(-90.0, 360.0 / nx as f64, nx / 2 + 1),
    )
}

/// Unevenly spaced rows that are shorter toward the poles.
pub fn reduced() -> Grid {
    let rows: Vec<f64> =
        (0..36).map(|j| (f64::from(j) - 17.5) * 4.9 + 0.1 * (f64::from(j) * 0.7).sin()).collect();
    let row_lengths = Some(rows.iter().map(|lat| (20.0 + 52.0 * lat.to_radians().cos()) as usize).collect());
    Grid { y: Axis::Listed(rows), row_lengths, ..global(72) }
}

/// Inside [`regional`].
pub fn lambert() -> Grid {
    let projection = Projection::Lambert { central_lon: 170.0, origin_lat: 35.0, parallels: [30.0, 50.0] };
    Grid::new(projection, EARTH, regular(-3e5, 6e4, 40), regular(-9e5, 6e4, 32))
}

pub fn pressure_levels() -> Levels {
    let hpa = [
        1000, 975, 950, 925, 900, 850, 800, 750, 700, 650, 600, 550, 500, 450, 400, 350, 300, 250, 200, 150,
        100, 70,
    ];
    Levels::Pressure { pa: hpa.map(|hpa| f64::from(hpa) * 100.0).into() }
}

/// Crowded near the ground, as a model's are.
pub fn hybrid_levels(count: usize) -> Levels {
    let etas = (0..count).map(|level| 0.997 - 0.93 * (level as f64 / (count - 1) as f64).powf(1.6));
    let b: Vec<f64> = etas.clone().map(|eta| eta.powf(1.5)).collect();
    Levels::Hybrid { a_pa: etas.zip(&b).map(|(eta, b)| (eta - b) * 1e5).collect(), b }
}

fn east_of_180(lon: f64) -> f64 {
    skybrick_field::wrap_degrees(lon - 180.0)
}

fn bump(distance: f64, width: f64) -> f64 {
    (-(distance / width).powi(2)).exp()
}

/// A range just east of 180° whose summit is at 430 hPa.
pub fn mountains(lon: f64, lat: f64) -> f64 {
    1020.0 - 590.0 * bump(east_of_180(lon) - 5.0, 6.0) * bump(lat - 35.0, 7.0)
}

/// A jet that crosses 180° and runs into the mountains, with a hole in it.
pub fn jet(lon: f64, lat: f64, hpa: f64) -> f64 {
    let east = east_of_180(lon);
    if (-12.0..-6.0).contains(&east) && (32.0..38.0).contains(&lat) && (300.0..520.0).contains(&hpa) {
        return f64::NAN;
    }
    let axis = 35.0 + 3.0 * (12.0 * lon).to_radians().sin();
    5.0 + 60.0
        * bump(lat - axis, 10.0)
        * bump((hpa / 450.0).ln(), 0.9)
        * (1.0 + 0.15 * (20.0 * lon).to_radians().cos())
}

/// One field of each kind of level, with its name.
pub fn on_each_level_type(grid: &Grid, values: Formula) -> [(&'static str, Field); 3] {
    let field = |levels| Field { grid: grid.clone(), levels, surface: Some(mountains), values };
    [
        ("pressure", field(pressure_levels())),
        ("hybrid", field(hybrid_levels(40))),
        ("auxiliary", field(Levels::AuxiliaryPressure { count: 36 })),
    ]
}

/// Has a value everywhere from 1100 to 10 hPa.
pub fn without_holes(grid: Grid, values: Formula) -> Field {
    Field { grid, levels: Levels::Pressure { pa: vec![110_000.0, 50_000.0, 1000.0] }, surface: None, values }
}
