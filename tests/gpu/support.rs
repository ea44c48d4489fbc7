//! Datasets in memory, and viewers of them.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use skybrick_bricks::{Array, ArrayWriter, FieldIndex, MANIFEST_PATH, Precision, Sink};
use skybrick_field::{Column, Grid, Levels, Plane};
use skybrick_viewer::{Device, Offscreen, Scene, Screen, Settings, Theme};

pub const TIMES: [&str; 3] = ["2020-01-01T00:00:00Z", "2020-01-01T06:00:00Z", "2020-01-01T12:00:00Z"];

/// Of longitude, latitude and pressure in hPa; NaN is missing.
pub type Formula = fn(f64, f64, f64) -> f64;

#[derive(Clone)]
pub struct Field {
    pub grid: Grid,
    pub levels: Levels,
    /// In hPa, of longitude and latitude. On pressure levels it is the ground.
    pub surface: Option<fn(f64, f64) -> f64>,
    pub values: Formula,
}

#[derive(Clone, Default)]
pub struct Files {
    pub contents: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    /// Every path that was asked for, in order.
    pub fetched: Arc<Mutex<Vec<String>>>,
}

impl Sink for Files {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.contents.lock().unwrap().insert(path.into(), bytes.into());
        Ok(())
    }
}

impl Field {
    fn pressure_pa(&self, lon: f64, lat: f64, level: usize) -> f64 {
        let surface = 100.0 * self.surface.map_or(1000.0, |surface| surface(lon, lat));
        let [a, b] = self.levels.coefficients(level);
        match self.levels {
            Levels::AuxiliaryPressure { count } => {
                let eta = 0.995 * (1.0 - level as f64 / count as f64).powf(1.3);
                6000.0
                    + eta * (surface - 6000.0) * (1.0 + 0.01 * (1.0 - eta) * (18.0 * lon).to_radians().sin())
            }
            _ => a + b * surface,
        }
    }

    fn write(&self, files: &Files) -> FieldIndex {
        let array = |count: usize, precision, at: &dyn Fn(f64, f64, usize) -> f64| {
            files.array(&self.grid, count, precision, |column @ [i, j], level| {
                let [lon, lat] = self.grid.lon_lat(column);
                if i < self.grid.row_length(j) { at(lon, lat, level) as f32 } else { f32::NAN }
            })
        };
        let surface = || {
            self.surface
                .map(|surface| array(1, Precision::Coordinate, &|lon, lat, _| 100.0 * surface(lon, lat)))
        };
        let count = self.levels.count();
        let (coordinate, ground) = match self.levels {
            Levels::Hybrid { .. } => (surface(), None),
            Levels::AuxiliaryPressure { .. } => (
                Some(array(count, Precision::Coordinate, &|lon, lat, level| {
                    self.pressure_pa(lon, lat, level)
                })),
                None,
            ),
            _ => (None, surface()),
        };
        let values = array(count, Precision::Values, &|lon, lat, level| {
            (self.values)(lon, lat, self.pressure_pa(lon, lat, level) / 100.0)
        });
        FieldIndex {
            grid: self.grid.clone(),
            levels: self.levels.clone(),
            blend: Default::default(),
            values,
            coordinate,
            ground,
        }
    }
}

impl Files {
    /// Each variable has a field for each of the first [`TIMES`]. The first gives the scene its plane.
    pub fn dataset(variables: &[(&str, &[Field])]) -> Self {
        let files = Self::default();
        let write = |&(name, fields): &(_, &[Field])| {
            (name, fields.iter().map(|field| field.write(&files)).collect())
        };
        files.list(variables.iter().map(write).collect());
        files
    }

    pub fn array(
        &self,
        grid: &Grid,
        levels: usize,
        precision: Precision,
        at: impl Fn(Column, usize) -> f32,
    ) -> Array {
        let nx = grid.x.count();
        let plane = |level| {
            Plane::from((0..grid.point_count()).map(|n| at([n % nx, n / nx], level)).collect::<Vec<_>>())
        };
        let mut writer = ArrayWriter::new(self, grid, precision);
        writer.push(&(0..levels).map(plane).collect::<Vec<_>>()).unwrap();
        writer.finish().unwrap()
    }

    /// Writes the manifest.
    pub fn list(&self, variables: Vec<(&str, Vec<FieldIndex>)>) {
        let variable = |(name, fields): &(&str, Vec<FieldIndex>)| {
            let entry =
                |(field, time)| json!({ "time": time, "member": 0, "field": self.put_json(field).unwrap() });
            let index =
                self.put_json(&json!({ "fields": fields.iter().zip(TIMES).map(entry).collect::<Vec<_>>() }));
            json!({ "name": name, "long_name": name, "units": "1", "axis": fields[0].levels.axis(), "index": index.unwrap() })
        };
        let times = &TIMES[..variables.iter().map(|(_, fields)| fields.len()).max().unwrap()];
        let variables: Vec<Value> = variables.iter().map(variable).collect();
        let manifest =
            json!({ "skybrick": 1, "title": "Test", "times": times, "members": [0], "variables": variables });
        self.write(MANIFEST_PATH, manifest.to_string().as_bytes()).unwrap();
    }

    pub fn viewer(&self, size: [f64; 2], settings: Settings) -> Offscreen {
        self.viewer_on(&device(), size, settings)
    }

    /// How many bricks were fetched since the last call.
    pub fn take_brick_count(&self) -> usize {
        self.fetched.lock().unwrap().drain(..).filter(|path| path.ends_with(".bin")).count()
    }

    pub fn viewer_on(&self, device: &Device, size: [f64; 2], settings: Settings) -> Offscreen {
        let files = self.clone();
        let screen = Screen::plain(size, Theme::Light);
        Offscreen::new(device.clone(), "data", screen, settings, move |request| {
            let path = request.url.trim_start_matches("data/");
            files.fetched.lock().unwrap().push(path.into());
            files.contents.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
        })
    }
}

/// It cannot filter 32-bit floats, so a software GPU gets the half-float display volumes of a real one.
pub fn device() -> Device {
    Device::open(Default::default()).expect("the tests need a Vulkan, Metal or Direct3D 12 device")
}

/// Without the map, unless it is asked for.
pub fn scene(mut value: Value) -> Scene {
    value.as_object_mut().unwrap().entry("map").or_insert(false.into());
    Scene::from_json(&value.to_string()).unwrap()
}
