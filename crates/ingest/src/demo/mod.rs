//! A made-up forecast that needs no download: a cyclone that deepens and occludes on its way from
//! Kansas to Lake Superior, and a typhoon on a finer grid.
//!
//! No model is run. The heights of the pressure surfaces are a formula of place and time, from which
//! temperature and wind follow by balance. Cloud and rain are drawn along the fronts.

mod cloud;
mod column;
mod cyclone;
mod shapes;
mod terrain;
mod typhoon;

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use rayon::prelude::*;
use skybrick_field::{Axis, Earth, Grid, Plane, Projection, Time};

use self::column::{Column, Site};
use crate::{LazyPlane, Level, Quantity, Source, Stack, VariableInfo};

const SHAPE: [usize; 2] = [160, 116];
const SPACING_M: f64 = 32e3;
const PROJECTION: Projection =
    Projection::Lambert { central_lon: -96.0, origin_lat: 41.0, parallels: [33.0, 50.0] };
const EARTH_RADIUS_M: f64 = 6_371_229.0;
const LEVEL_COUNT: usize = 40;
const RUN: Time = Time { year: 2000, month: 1, day: 1, hour: 0, minute: 0, second: 0 };
const LAST_HOUR: u8 = 24;
const STEP_HOURS: usize = 3;
const WEAKEST_DBZ: f32 = 5.0;

#[derive(Clone, Copy)]
enum Formula {
    Surface(fn(&Column) -> f32),
    /// Of a log-pressure height in km.
    Aloft(fn(&Column, f32) -> f32),
}

/// Name, long name, units, quantity and values.
type Variable = (&'static str, &'static str, &'static str, Option<Quantity>, Formula);

#[rustfmt::skip]
const VARIABLES: [Variable; 10] = {
    use {Formula::{Aloft, Surface}, Quantity::*};
    [
        ("u", "Eastward wind", "m/s", Some(EastwardWind), Aloft(|column, km| column.wind(km)[0])),
        ("v", "Northward wind", "m/s", Some(NorthwardWind), Aloft(|column, km| column.wind(km)[1])),
        ("t", "Temperature", "K", Some(Temperature), Aloft(|column, km| column.mass.temperature(km))),
        ("gh", "Geopotential height", "m", Some(GeopotentialHeight), Aloft(|column, km| column.mass.height_m(km))),
        ("r", "Relative humidity", "%", Some(RelativeHumidity), Aloft(|column, km| column.cloud.humidity(km))),
        // The standard name is the typhoon's.
        ("refd", "Reflectivity of the rain", "dBZ", None, Aloft(|column, km| echo(column.cloud.dbz(km)))),
        ("sp", "Surface pressure", "Pa", Some(SurfacePressure), Surface(|column| column.surface_pa)),
        ("prmsl", "Sea-level pressure", "Pa", None, Surface(Column::sea_level_pa)),
        ("2t", "Temperature at 2 m", "K", None, Surface(Column::surface_temperature)),
        ("prate", "Precipitation rate", "mm/h", None, Surface(|column| column.cloud.rain_mm_h)),
    ]
};

static GRID: LazyLock<Arc<Grid>> = LazyLock::new(|| {
    let [x, y] = SHAPE.map(|count| Axis::Regular {
        start: -SPACING_M * (count - 1) as f64 / 2.0,
        step: SPACING_M,
        count,
    });
    Arc::new(Grid::new(PROJECTION, Earth::sphere(EARTH_RADIUS_M), x, y))
});

static SITES: LazyLock<Vec<Site>> = LazyLock::new(|| {
    let site = |index: usize| Site::new(GRID.lon_lat([index % SHAPE[0], index / SHAPE[0]]));
    (0..GRID.point_count()).map(site).collect()
});

/// The demo as a file would give it.
pub fn demo() -> Source {
    Source {
        title: Some("Synthetic demo: a made-up storm".into()),
        stacks: (0..=LAST_HOUR).step_by(STEP_HOURS).flat_map(stacks).collect(),
        ..Source::default()
    }
}

fn valid_time(hours: u8) -> Time {
    Time { day: RUN.day + hours / 24, hour: hours % 24, ..RUN }
}

fn stacks(hours: u8) -> impl Iterator<Item = Stack> {
    let age = f32::from(hours) / f32::from(LAST_HOUR);
    // Not in parallel: a thread that waited for its parts could take up a job that needs the whole.
    let columns =
        Arc::new(LazyLock::new(move || Vec::from_iter(SITES.iter().map(|site| Column::new(site, age)))));
    let stack = move |(name, long_name, units, quantity, formula): Variable| {
        let columns = columns.clone();
        let (level_type, levels) = match formula {
            Formula::Surface(_) => ("surface", [Level::Surface].into()),
            Formula::Aloft(_) => (
                "hybrid",
                (0..LEVEL_COUNT).map(coefficients).map(|[a_pa, b]| Level::Hybrid { a_pa, b }).collect(),
            ),
        };
        Stack {
            variable: Arc::new(VariableInfo {
                name: name.into(),
                long_name: long_name.into(),
                units: units.into(),
                quantity: quantity.map(|quantity| (quantity, [1.0, 0.0])),
                hidden: false,
            }),
            time: Some(valid_time(hours)),
            run: Some(RUN),
            member: None,
            grid: GRID.clone(),
            level_type: level_type.into(),
            levels,
            read: Arc::new(move |levels| Ok(LazyPlane::ready(planes(&columns, levels, formula)))),
        }
    };
    VARIABLES.into_iter().map(stack).chain([typhoon::stack(hours)])
}

/// Levels follow the ground at the bottom, and flatten towards 80 hPa.
fn coefficients(level: usize) -> [f64; 2] {
    let share = (level as f64 + 0.3) / (LEVEL_COUNT - 1) as f64;
    let nominal = 0.08_f64.powf(0.25 * share + 0.75 * share.powf(1.6));
    let b = ((nominal - 0.15) / 0.85).max(0.0).powf(1.3);
    [(nominal - b) * 1e5, b]
}

fn planes(columns: &[Column], levels: Range<usize>, formula: Formula) -> Vec<Plane> {
    let plane = |level| {
        let [a, b] = coefficients(level).map(|coefficient| coefficient as f32);
        let at = |column: &Column| match formula {
            Formula::Surface(value) => value(column),
            Formula::Aloft(value) => value(column, column::log_pressure_km(a + b * column.surface_pa)),
        };
        Plane::from(columns.iter().map(at).collect::<Vec<_>>())
    };
    levels.into_par_iter().map(plane).collect()
}

fn echo(dbz: f32) -> f32 {
    if dbz < WEAKEST_DBZ { Plane::NO_ECHO } else { dbz }
}
