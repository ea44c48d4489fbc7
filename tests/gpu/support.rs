//! Datasets in memory, and viewers of them.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use skybrick_bricks::{
    Array, ArrayWriter, Fetch, FieldEntry, FieldIndex, Kind, MANIFEST_PATH, Manifest, Pack, Packer, Page,
    Precision, Reference, Sink,
};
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
    /// Every request, in order.
    pub fetched: Arc<Mutex<Vec<Fetch>>>,
}

impl Sink for Files {
    fn write(&self, pack: Pack) -> io::Result<()> {
        self.contents.lock().unwrap().insert(pack.id.path(Kind::Pack), pack.bytes);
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
        self.array_of(grid, precision, &(0..levels).map(plane).collect::<Vec<_>>())
    }

    pub fn array_of(&self, grid: &Grid, precision: Precision, planes: &[Plane]) -> Array {
        let packer = self.packer();
        let mut writer = ArrayWriter::new(&packer, grid, precision);
        writer.push(planes).unwrap();
        let mut array = writer.finish().unwrap();
        packer.seal(&mut array.tiers).unwrap();
        array
    }

    pub fn packer(&self) -> Packer {
        Packer::new(Arc::new(self.clone()))
    }

    /// Of fields with their times and members.
    pub fn index<'a>(&self, fields: impl Iterator<Item = (&'a str, u32, &'a FieldIndex)>) -> Reference {
        let packer = self.packer();
        let entry = |(time, member, field): (&str, u32, &FieldIndex)| FieldEntry {
            time: time.parse().unwrap(),
            member,
            run: None,
            field: packer.put(field.clone()).unwrap(),
        };
        let mut index = packer.put(Page { fields: fields.map(entry).collect(), ..Page::default() }).unwrap();
        packer.seal([&mut index]).unwrap();
        index
    }

    /// `variables` has each one's description and index.
    pub fn publish(&self, path: &str, mut manifest: Value, variables: Vec<(Value, Reference)>) {
        manifest["skybrick"] = json!(2);
        manifest["variables"] = json!([]);
        let mut manifest: Manifest = serde_json::from_value(manifest).unwrap();
        for (mut variable, index) in variables {
            variable["index"] = json!(index);
            manifest.variables.push(serde_json::from_value(variable).unwrap());
            manifest.variables.last_mut().unwrap().index = index;
        }
        self.contents.lock().unwrap().insert(path.into(), manifest.to_bytes().unwrap());
    }

    /// Writes the manifest.
    pub fn list(&self, variables: Vec<(&str, Vec<FieldIndex>)>) {
        let variable = |(name, fields): &(&str, Vec<FieldIndex>)| {
            let index = self.index(TIMES.into_iter().zip(fields).map(|(time, field)| (time, 0, field)));
            (json!({ "name": name, "long_name": name, "units": "1", "axis": fields[0].levels.axis() }), index)
        };
        let times = &TIMES[..variables.iter().map(|(_, fields)| fields.len()).max().unwrap()];
        let manifest = json!({ "title": "Test", "times": times, "members": [0] });
        self.publish(MANIFEST_PATH, manifest, variables.iter().map(variable).collect());
    }

    /// Just the range that is asked for.
    pub fn read(&self, request: &Fetch) -> io::Result<Vec<u8>> {
        self.fetched.lock().unwrap().push(request.clone());
        let contents = self.contents.lock().unwrap();
        let file = contents.get(&request.path).ok_or(io::ErrorKind::NotFound)?;
        Ok(request.range.as_ref().map_or(&file[..], |it| &file[it.start as usize..it.end as usize]).into())
    }

    pub fn viewer(&self, size: [f64; 2], settings: Settings) -> Offscreen {
        self.viewer_on(&device(), size, settings)
    }

    /// How many bricks were fetched since the last call.
    pub fn take_brick_count(&self) -> usize {
        self.fetched.lock().unwrap().drain(..).map(|request| brick_count(&request)).sum()
    }

    pub fn viewer_on(&self, device: &Device, size: [f64; 2], settings: Settings) -> Offscreen {
        let files = self.clone();
        let screen = Screen::plain(size, Theme::Light);
        Offscreen::new(device.clone(), "data", screen, settings, move |request| files.read(&request.fetch))
    }
}

pub fn brick_count(request: &Fetch) -> usize {
    request.objects.iter().filter(|(_, kind)| *kind == Kind::Brick).count()
}

/// It cannot filter 32-bit floats, so a software GPU gets the half-float display volumes of a real one.
pub fn device() -> Device {
    Device::open_plain().expect("the tests need a Vulkan, Metal or Direct3D 12 device")
}

/// Without the map, unless it is asked for.
pub fn scene(mut value: Value) -> Scene {
    value.as_object_mut().unwrap().entry("map").or_insert(false.into());
    Scene::from_json(&value.to_string()).unwrap()
}
