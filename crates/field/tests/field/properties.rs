//! What holds for any projection, grid and time, tried on seeded random ones.

use fastrand::Rng;
use skybrick_field::{
    Axis, Bearings, Blend, Column, Columns, Earth, Grid, Levels, Metric, Projection, Sweep, Sweeps, Time,
    Wrap, sample,
};

struct Random {
    rng: Rng,
    /// The share of numbers that are extreme, whatever range is asked for.
    wildness: f64,
}

impl Random {
    fn new(wildness: f64) -> Self {
        Self { rng: Rng::with_seed(8), wildness }
    }

    fn number(&mut self, least: f64, most: f64) -> f64 {
        const EXTREMES: [f64; 10] =
            [0.0, 5e-324, 1e-300, 1e-9, 90.0, 360.0, 1e11, f64::MAX, f64::INFINITY, f64::NAN];
        if self.rng.f64() < self.wildness {
            return EXTREMES[self.rng.usize(..EXTREMES.len())] * self.sign();
        }
        least + (most - least) * self.rng.f64()
    }

    fn count(&mut self, least: usize, most: usize) -> usize {
        const EXTREMES: [usize; 6] = [0, 1, 1 << 16, (1 << 16) + 1, u32::MAX as usize, usize::MAX];
        if self.rng.f64() < self.wildness {
            EXTREMES[self.rng.usize(..EXTREMES.len())]
        } else {
            self.rng.usize(least..=most)
        }
    }

    fn sign(&mut self) -> f64 {
        if self.rng.bool() { 1.0 } else { -1.0 }
    }

    /// From `start`, by steps of up to `step`.
    fn list(&mut self, count: usize, mut start: f64, step: f64) -> Vec<f64> {
        let next = |_| {
            start += self.number(0.3, 1.0) * step;
            start
        };
        (0..count.min(40)).map(next).collect()
    }

    fn earth(&mut self) -> Earth {
        let flattening = if self.rng.bool() { 0.0 } else { self.number(0.003, 0.004) };
        Earth { radius_m: self.number(6.3e6, 6.4e6), flattening }
    }

    fn place(&mut self) -> [f64; 2] {
        [self.number(-180.0, 360.0), self.number(-89.0, 89.0)]
    }

    fn projection(&mut self) -> Projection {
        let ([lon, lat], side) = (self.place(), self.sign());
        let [first, second, origin_lat] = [(); 3].map(|()| side * self.number(5.0, 85.0));
        match self.rng.u8(..10) {
            0 => Projection::LonLat,
            1 => {
                Projection::RotatedPole { pole_lon: lon, pole_lat: lat, north_pole_grid_lon: self.place()[0] }
            }
            2 => Projection::Lambert { central_lon: lon, origin_lat, parallels: [first, second] },
            3 => Projection::Lambert { central_lon: lon, origin_lat, parallels: [first; 2] },
            4 => Projection::PolarStereographic {
                central_lon: lon,
                true_lat: side * self.number(30.0, 100.0).min(90.0),
            },
            5 => Projection::Mercator { central_lon: lon, true_lat: first * 0.8 },
            6 => Projection::AzimuthalEqualArea { lon, lat },
            7 => Projection::Albers {
                central_lon: lon,
                origin_lat: origin_lat * 0.6,
                parallels: [first, second],
            },
            8 => Projection::Cartesian { coriolis: self.number(-1e-4, 1e-4), beta: self.number(0.0, 2e-11) },
            _ => Projection::AzimuthalEquidistant { lon, lat },
        }
    }

    /// Regional or global, regular, listed or reduced.
    fn grid(&mut self) -> Grid {
        let (projection, earth) = (self.projection(), self.earth());
        let step = if projection.is_in_degrees() { 1.0 } else { 1e4 };
        let mut axis = || {
            let (start, count) = (self.number(-30.0, 0.0) * step, self.count(2, 30));
            if self.rng.bool() {
                Axis::Regular { start, step: self.number(0.01, 1.0) * step, count }
            } else {
                Axis::Listed(self.list(count, start, step))
            }
        };
        let (x, y) = (axis(), axis());
        let mut grid = Grid { projection, earth, x, y, wraps: false, row_lengths: None };
        if let Some(period) = projection.x_period(earth).filter(|_| self.rng.bool()) {
            let count = self.count(4, 30);
            grid.x =
                Axis::Regular { start: self.number(-0.5, 0.5) * period, step: period / count as f64, count };
            grid.wraps = true;
            if projection.is_in_degrees() && self.rng.bool() {
                grid.row_lengths =
                    Some((0..grid.y.count().min(40)).map(|_| self.count(1, count.max(1))).collect());
            }
        }
        grid
    }

    fn sweep(&mut self, elevation_deg: f64) -> Sweep {
        let rays = self.count(1, 36).min(36) as u16;
        Sweep {
            elevation_deg,
            beam_width_deg: self.number(0.5, 2.0),
            first_gate_m: self.number(-500.0, 2e3),
            gate_spacing_m: self.number(30.0, 1e3),
            gates: self.count(1, 400),
            ray_spacing_deg: self.number(0.5, 10.0),
            azimuths: (0..rays).map(|ray| 1000 * ray + self.rng.u16(..1000)).collect(),
            wrap: self
                .rng
                .bool()
                .then(|| Wrap { centre: self.number(0.0, 180.0), period: self.number(10.0, 360.0) }),
            time: None,
        }
    }

    fn levels(&mut self) -> Levels {
        let count = self.count(1, 5);
        match self.rng.u8(..8) {
            0 => Levels::Pressure { pa: self.list(count, 1e5, -2e3) },
            1 => Levels::Height { m: self.list(count, 0.0, 1e3) },
            2 => {
                let others = self.count(count, count);
                Levels::Hybrid { a_pa: self.list(others, 0.0, 100.0), b: self.list(count, 1.0, -0.02) }
            }
            3 => Levels::AuxiliaryPressure { count },
            4 => Levels::AuxiliaryHeight { count },
            5 => Levels::Surface,
            _ => {
                let sweeps =
                    self.list(count, -1.0, 2.0).into_iter().map(|elevation| self.sweep(elevation)).collect();
                Levels::Sweeps(Sweeps { altitude_m: self.number(0.0, 3e3), sweeps })
            }
        }
    }
}

/// The straight distance between two places on a sphere of the Earth's size.
fn metres_apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    let [a, b] = [a, b].map(|place| {
        let [lon, lat] = place.map(f64::to_radians);
        [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
    });
    6.371e6 * (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn an_inverse_finds_the_place_again() {
    let mut random = Random::new(0.0);
    for _ in 0..50_000 {
        let (projection, earth, place) = (random.projection(), random.earth(), random.place());
        let found = projection.inverse(earth, projection.forward(earth, place));
        assert!(metres_apart(found, place) < 1e-3, "{projection:?} {earth:?} {place:?}: {found:?}");
        assert!((-180.0..180.0).contains(&found[0]));
    }
}

/// A round trip would also pass with a wrong formula and its exact inverse.
#[test]
fn conformal_projections_keep_shapes_and_are_true_on_their_parallels() {
    const STEP_DEG: f64 = 1e-5;
    let mut random = Random::new(0.0);
    for _ in 0..10_000 {
        let (projection, earth, [lon, anywhere]) = (random.projection(), random.earth(), random.place());
        let true_lats = match projection {
            Projection::Lambert { parallels, .. } => parallels,
            Projection::PolarStereographic { true_lat, .. } | Projection::Mercator { true_lat, .. } => {
                [true_lat; 2]
            }
            _ => continue,
        };
        // Along the parallel and the meridian, by the ellipsoid's two radii of curvature.
        let scales = |lat: f64| {
            let squared_eccentricity = 1.0 - (1.0 - earth.flattening).powi(2);
            let shrink = 1.0 - squared_eccentricity * lat.to_radians().sin().powi(2);
            let radii = [lat.to_radians().cos(), (1.0 - squared_eccentricity) / shrink];
            [0, 1].map(|axis| {
                let [a, b] = [-0.5, 0.5].map(|side| {
                    let mut place = [lon, lat];
                    place[axis] += side * STEP_DEG;
                    projection.forward(earth, place)
                });
                (a[0] - b[0]).hypot(a[1] - b[1])
                    / (STEP_DEG.to_radians() * radii[axis] * earth.radius_m / shrink.sqrt())
            })
        };
        let [east, north] = scales(anywhere);
        assert!((east / north - 1.0).abs() < 1e-4, "{projection:?} at {lon}, {anywhere}: {east}, {north}");
        for lat in true_lats.into_iter().filter(|lat| lat.abs() < 89.0) {
            assert!(scales(lat).iter().all(|scale| (scale - 1.0).abs() < 1e-5), "{projection:?} {earth:?}");
        }
    }
}

#[test]
fn a_column_is_found_at_its_own_place() {
    let mut random = Random::new(0.0);
    for _ in 0..10_000 {
        let grid = random.grid();
        assert_eq!(grid.check(), Ok(()), "{grid:?}");
        let row = random.rng.usize(..grid.y.count());
        let column = [random.rng.usize(..grid.row_length(row)), row];
        let stencil = grid.stencil(grid.lon_lat(column)).unwrap_or_else(|| panic!("{grid:?} {column:?}"));
        let weight: f64 = stencil.iter().filter(|(own, _)| *own == column).map(|(_, weight)| weight).sum();
        assert_eq!(weight, 1.0, "{grid:?} {column:?}: {stencil:?}");
    }
}

#[test]
fn a_place_between_columns_has_their_mean_index() {
    let mut random = Random::new(0.0);
    for _ in 0..10_000 {
        let grid = random.grid();
        let index = grid.shape().map(|count| random.number(0.001, count as f64 - 1.001));
        let on_plane = [(&grid.x, index[0]), (&grid.y, index[1])].map(|(axis, at)| {
            axis.at(at as usize) * (1.0 - at.fract()) + axis.at(at as usize + 1) * at.fract()
        });
        let found = grid.index_at(grid.projection.inverse(grid.earth, on_plane));
        assert!((found[0] - index[0]).hypot(found[1] - index[1]) < 1e-6, "{grid:?} {index:?}: {found:?}");
    }
}

#[test]
fn a_northward_wind_blows_along_the_projected_meridian() {
    let mut random = Random::new(0.0);
    for _ in 0..1000 {
        let grid = random.grid();
        let [lon, lat] = grid.lon_lat([0, 1]);
        let [from, to] = [-1e-5, 1e-5].map(|step| grid.projection.forward(grid.earth, [lon, lat + step]));
        let (bearings, northward) =
            (Bearings::new(&grid), [0.0, 1.0].map(|part| vec![part; grid.point_count()]));
        let along = |part| bearings.to_grid(part, [&northward[0], &northward[1]])[grid.x.count()];
        let [x, y] = [0, 1].map(along).map(f64::from);
        let narrowing = if grid.projection.is_in_degrees() { to[1].to_radians().cos() } else { 1.0 };
        let turn = x.atan2(y) - (narrowing * (to[0] - from[0])).atan2(to[1] - from[1]);
        assert!(turn.cos() > 1.0 - 1e-9 && (x.hypot(y) - 1.0).abs() < 1e-5, "{grid:?}: {turn}");
    }
}

#[test]
fn a_time_comes_back_from_its_text_which_sorts_as_it_does() {
    let mut rng = Rng::with_seed(8);
    let mut times: Vec<Time> = (0..10_000)
        .map(|_| {
            let [month, day, hour, minute, second] =
                [1..=12, 1..=31, 0..=23, 0..=59, 0..=59].map(|all| rng.u8(all));
            Time { year: rng.u16(..=9999), month, day, hour, minute, second }
        })
        .collect();
    times.sort();
    let texts: Vec<String> = times.iter().map(Time::to_string).collect();
    assert!(texts.is_sorted());
    for (text, time) in texts.iter().zip(times) {
        assert_eq!(text.parse(), Ok(time));
        let mut damaged: Vec<char> = text.chars().collect();
        damaged[rng.usize(..text.len())] =
            rng.choice("0123456789-+:TZ é".chars().collect::<Vec<_>>()).unwrap();
        if let Ok(other) = String::from_iter(damaged).parse::<Time>() {
            assert_eq!((other.to_string().len(), other.to_string().parse()), (text.len(), Ok(other)));
        }
    }
}

/// Gives ones, after checking that each index lies in the arrays.
struct Bounded<'a>([usize; 2], &'a Levels);

impl Columns for Bounded<'_> {
    fn value(&self, [i, j]: Column, level: usize) -> f64 {
        assert!(i < self.0[0] && j < self.0[1] && level < self.1.count());
        1.0
    }

    fn coordinate(&self, column: Column, level: usize) -> f64 {
        assert!(level < self.1.coordinate_levels());
        self.value(column, level) * (1e5 - 1e3 * level as f64)
    }
}

#[test]
fn whatever_passes_its_check_can_be_used() {
    let (mut random, mut counts) = (Random::new(0.06), [0; 2]);
    for _ in 0..40_000 {
        let (mut grid, levels) = (random.grid(), random.levels());
        let is_sound = grid.check().and(levels.check()).is_ok();
        counts[usize::from(is_sound)] += 1;
        if !is_sound {
            continue;
        }
        assert!(grid.point_count() <= Grid::MAX_POINTS);
        if grid.point_count() < 50 {
            Metric::new(&grid);
            Bearings::new(&grid);
        }
        let (near, position) = (grid.lon_lat([0, grid.y.count() / 2]), random.number(0.0, 1e5));
        assert!(near.iter().all(|degrees| degrees.is_finite()), "{grid:?}");
        let place = near.map(|degrees| degrees + random.number(0.0, 0.5));
        if let Some(volume) = levels.sweeps() {
            grid = volume.grid(near);
            assert!(volume.footprint(&grid).x.count() <= Grid::MAX_SIDE);
            assert!(volume.extent_m(0).iter().all(|m| m.is_finite()), "{volume:?}");
            let (sweeps, columns) = volume.needs(&grid, place, [random.number(0.0, 1e4), position]);
            assert!(sweeps.end <= levels.count() && columns.len() <= 2 << 20);
        }
        for stride in [1, 2, 1024] {
            let (grid, levels) = (grid.thinned(stride), levels.thinned(stride));
            let blend = [Blend::Linear, Blend::Echo, Blend::Nearest][random.rng.usize(..3)];
            let value = sample(&grid, &levels, blend, &Bounded(grid.shape(), &levels), place, position);
            assert!(
                !value.is_ok_and(|value| (value - 1.0).abs() > 1e-6),
                "{grid:?} {levels:?} {place:?} {position}: {value:?}"
            );
        }
    }
    assert!(counts.iter().all(|&count| count > 10_000), "{counts:?}");
}
