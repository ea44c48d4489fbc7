//! Several datasets in memory, with members, units and any kind of level.

use serde_json::{Value, json};
use skybrick_bricks::{Fetch, FieldIndex, Precision};
use skybrick_field::{
    Axis, Blend, Earth, Grid, Levels, Plane, Projection, Sweep, Sweeps, VerticalAxis, beam,
};
use skybrick_viewer::{Offscreen, Question, Screen, Settings, Theme};

use crate::support::{Files, TIMES, device, scene};

/// From 0° E, 40° N.
pub fn lon_lat_grid(shape: [usize; 2], step: f64) -> Grid {
    let axis = |start, count| Axis::Regular { start, step, count };
    Grid::new(Projection::LonLat, Earth::sphere(6_371_000.0), axis(0.0, shape[0]), axis(40.0, shape[1]))
}

/// A square of 20 km cells around 10° E, 50° N.
pub fn projected_grid(side: usize) -> Grid {
    let axis = Axis::Regular { start: -1e4 * (side - 1) as f64, step: 2e4, count: side };
    let projection = Projection::AzimuthalEquidistant { lon: 10.0, lat: 50.0 };
    Grid::new(projection, Earth::sphere(6_371_000.0), axis.clone(), axis)
}

pub fn pressure_levels(hpa: impl Iterator<Item = u32>) -> Levels {
    Levels::Pressure { pa: hpa.map(|hpa| 100.0 * f64::from(hpa)).collect() }
}

pub fn sigma_levels() -> Levels {
    Levels::Hybrid { a_pa: vec![0.0; 20], b: (0..20).map(|level| 0.99 - 0.047 * f64::from(level)).collect() }
}

/// A variable's name and unit, and its fields with their times and members.
pub type Variable<'a> = (&'a str, &'a str, Vec<(&'a str, u32, FieldIndex)>);

pub fn single<'a>(name: &'a str, units: &'a str, field: FieldIndex) -> Variable<'a> {
    (name, units, vec![(TIMES[0], 0, field)])
}

#[derive(Default)]
pub struct Datasets(Files);

impl Datasets {
    fn array(
        &self,
        grid: &Grid,
        count: usize,
        at: &dyn Fn([usize; 2], usize) -> f32,
    ) -> skybrick_bricks::Array {
        let nx = grid.x.count();
        let plane = |level| {
            Plane::from((0..grid.point_count()).map(|n| at([n % nx, n / nx], level)).collect::<Vec<_>>())
        };
        self.0.array_of(grid, Precision::Coordinate, &(0..count).map(plane).collect::<Vec<_>>())
    }

    /// `value` is of longitude, latitude and hPa or m. `surface_hpa` is the ground of pressure levels.
    pub fn field(
        &self,
        grid: &Grid,
        levels: &Levels,
        surface_hpa: Option<f64>,
        value: &dyn Fn(f64, f64, f64) -> f64,
    ) -> FieldIndex {
        let surface = surface_hpa.map(|hpa| self.array(grid, 1, &|_, _| 100.0 * hpa as f32));
        let values = self.array(grid, levels.count(), &|column, level| {
            let ([lon, lat], [a, b]) = (grid.lon_lat(column), levels.coefficients(level));
            value(lon, lat, (a + b * 100.0 * surface_hpa.unwrap_or(0.0)) / levels.axis().si_per_unit()) as f32
        });
        let (coordinate, ground) =
            if levels.coordinate_levels() > 0 { (surface, None) } else { (None, surface) };
        FieldIndex {
            grid: grid.clone(),
            levels: levels.clone(),
            blend: Blend::Linear,
            values,
            coordinate,
            ground,
        }
    }

    /// A radar 100 m high at 10° E, 50° N. `dbz` is of azimuth, slant range and height.
    pub fn radar(&self, dbz: &dyn Fn(f64, f64, f64) -> f32) -> FieldIndex {
        self.scan(10, None, dbz)
    }

    /// The lowest sweeps of that radar, which are a degree apart from 0.5° up.
    pub fn scan(&self, count: u8, time: Option<&str>, dbz: &dyn Fn(f64, f64, f64) -> f32) -> FieldIndex {
        let sweep = |step| Sweep {
            elevation_deg: 0.5 + f64::from(step),
            beam_width_deg: 1.0,
            first_gate_m: 1000.0,
            gate_spacing_m: 1000.0,
            gates: 100,
            ray_spacing_deg: 5.0,
            azimuths: (0..72).map(|ray| 500 * ray).collect(),
            wrap: None,
            time: time.map(|time| time.parse().unwrap()),
        };
        let volume = Sweeps { altitude_m: 100.0, sweeps: (0..count).map(sweep).collect() };
        let grid = volume.grid([10.0, 50.0]);
        let values = self.array(&grid, count.into(), &|[gate, ray], level| {
            let range = 1000.0 * (gate + 1) as f64;
            dbz(5.0 * ray as f64, range, 100.0 + beam::distance_and_height(range, 0.5 + level as f64)[1])
        });
        FieldIndex {
            grid,
            levels: Levels::Sweeps(volume),
            blend: Blend::Echo,
            values,
            coordinate: None,
            ground: None,
        }
    }

    pub fn add(&self, url: &str, members: u32, variables: &[Variable]) {
        let mut times: Vec<_> =
            variables.iter().flat_map(|variable| &variable.2).map(|field| field.0).collect();
        times.sort();
        times.dedup();
        let variable = |(name, units, fields): &Variable| {
            let index = self.0.index(fields.iter().map(|(time, member, field)| (*time, *member, field)));
            let levels = &fields[0].2.levels;
            let axis = if *levels == Levels::Surface { VerticalAxis::Pressure } else { levels.axis() };
            let surface = *levels == Levels::Surface;
            let level_type = levels.sweeps().map_or("", |_| "sweep");
            (
                json!({ "name": name, "long_name": name, "units": units, "axis": axis, "surface": surface, "level_type": level_type }),
                index,
            )
        };
        let manifest = json!({ "title": url, "times": times, "members": Vec::from_iter(0..members) });
        self.0.publish(&format!("{url}/skybrick.json"), manifest, variables.iter().map(variable).collect());
    }

    pub fn files(&self) -> &Files {
        &self.0
    }

    /// The datasets share their objects.
    pub fn viewer(&self, url: &str) -> Asker {
        let files = self.0.clone();
        let (screen, settings) =
            (Screen::plain([64.0, 48.0], Theme::Light), Settings { prefetch: false, ..Settings::default() });
        Asker(Offscreen::new(device(), url, screen, settings, move |request| {
            let path = &request.url[request.url.find("objects/").unwrap_or(0)..];
            files.read(&Fetch { path: path.into(), ..request.fetch.clone() })
        }))
    }
}

pub struct Asker(pub Offscreen);

impl Asker {
    /// Gives the status.
    pub fn show(&mut self, value: Value) -> Value {
        self.0.show(scene(value)).unwrap();
        json!(self.0.viewer.status())
    }

    /// The answer as JSON, or the error's message.
    pub fn ask(&mut self, layer: &Value, question: Question) -> Value {
        let answer = self.0.ask(serde_json::from_value(layer.clone()).unwrap(), question);
        answer.map_or_else(|error| json!(error.to_string()), |answer| json!(answer))
    }

    pub fn at_hpa(&mut self, layer: &Value, [lon, lat, hpa]: [f64; 3]) -> Value {
        self.ask(layer, Question::Value(place(json!({ "lon": lon, "lat": lat, "pressure_hpa": hpa }))))
    }

    pub fn at_m(&mut self, layer: &Value, [lon, lat, m]: [f64; 3]) -> Value {
        self.ask(layer, Question::Value(place(json!({ "lon": lon, "lat": lat, "height_m": m }))))
    }
}

pub fn place(value: Value) -> skybrick_field::Place {
    use skybrick_field::Altitude::{HeightM, PressureHpa};
    let number = |name: &str| value[name].as_f64();
    let altitude = number("pressure_hpa").map(PressureHpa).or(number("height_m").map(HeightM)).unwrap();
    skybrick_field::Place { lon: number("lon").unwrap(), lat: number("lat").unwrap(), altitude }
}

#[track_caller]
pub fn near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance),
        "{found} is not {expected}"
    );
}

#[track_caller]
pub fn says(found: &Value, words: &str) {
    assert!(
        found.as_str().is_some_and(|message| message.contains(words)),
        "{found} does not say \"{words}\""
    );
}
