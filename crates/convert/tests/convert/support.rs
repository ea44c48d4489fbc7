use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Value, json};
use skybrick_bricks::{
    FieldIndex, LoadedField, MANIFEST_PATH, Manifest, ObjectId, Reference, Region, Store, VariableIndex, Wait,
};
use skybrick_convert::{Error, Report, Upkeep, WORK_FOLDER, files, walk::Walk};
use skybrick_field::{Altitude, Axis, Earth, Grid, Missing, Place, Plane, Projection, Time};
use skybrick_ingest::{
    LazyPlane, Level, Quantity, Source, Stack, VariableInfo,
    assemble::{Contents, Selection},
};
use tempfile::TempDir;

pub fn lon_lat_grid([west, south]: [f64; 2], step: f64, shape: [usize; 2]) -> Arc<Grid> {
    let [x, y] =
        [(west, shape[0]), (south, shape[1])].map(|(start, count)| Axis::Regular { start, step, count });
    Arc::new(Grid::new(Projection::LonLat, Earth::sphere(6_371_229.0), x, y))
}

/// 0 to 69°E and 30 to 39°N, so that it takes two bricks.
pub fn grid() -> Arc<Grid> {
    lon_lat_grid([0.0, 30.0], 1.0, [70, 10])
}

pub fn hour(hour: u8) -> Time {
    Time { year: 2020, month: 1, day: 1, hour, minute: 0, second: 0 }
}

pub fn pressure_levels(hpa: &[f64]) -> Vec<Level> {
    hpa.iter().map(|hpa| Level::Pressure { pa: hpa * 100.0 }).collect()
}

/// 20 levels from the top down, so that they take two slabs.
pub fn hybrid_levels() -> Vec<Level> {
    (1..=20).map(|level| Level::Hybrid { a_pa: 1000.0, b: 0.049 * f64::from(level) }).collect()
}

pub fn model_levels(numbers: impl IntoIterator<Item = u8>) -> Vec<Level> {
    numbers.into_iter().map(|number| Level::Model { number: number.into() }).collect()
}

/// A level as one number: Pa, m, its number, or for a hybrid one its pressure over [`surface_pa`].
fn position(level: Level, lon_lat: [f64; 2]) -> f64 {
    match level {
        Level::Surface | Level::Sweep { .. } => 0.0,
        Level::Hybrid { a_pa, b } => a_pa + b * surface_pa(lon_lat),
        Level::AboveGround { m } | Level::HybridHeight { a_m: m, .. } => m,
        Level::Pressure { pa: at } | Level::Height { m: at } | Level::Model { number: at } => at,
    }
}

/// From sea level down to 310 hPa, which is less than on any summit.
pub fn surface_pa([lon, _]: [f64; 2]) -> f64 {
    100_000.0 - 1000.0 * lon
}

/// At hour 0, with `value` of longitude, latitude and the level's [`position`].
pub fn stack_on(
    grid: Arc<Grid>,
    (name, quantity): (&str, Option<Quantity>),
    levels: &[Level],
    value: impl Fn([f64; 2], f64) -> f64 + Send + Sync + 'static,
) -> Stack {
    let level_type = match levels[0] {
        Level::Surface => "surface",
        Level::Sweep { .. } => "sweep",
        Level::Pressure { .. } => "isobaricInhPa",
        Level::Height { .. } => "heightAboveSea",
        Level::AboveGround { .. } => "heightAboveGround",
        Level::Hybrid { .. } | Level::HybridHeight { .. } | Level::Model { .. } => "hybrid",
    };
    let levels: Arc<[Level]> = levels.into();
    let quantity = quantity.map(|quantity| (quantity, [1.0, 0.0]));
    Stack {
        variable: Arc::new(VariableInfo {
            name: name.into(),
            long_name: name.into(),
            units: "1".into(),
            quantity,
            hidden: false,
        }),
        time: Some(hour(0)),
        run: Some(hour(0)),
        member: None,
        grid: grid.clone(),
        level_type: level_type.into(),
        levels: levels.clone(),
        read: Arc::new(move |range| {
            let nx = grid.x.count();
            let places = || (0..grid.point_count()).map(|at| grid.lon_lat([at % nx, at / nx]));
            let plane = |&level| {
                places().map(|place| value(place, position(level, place)) as f32).collect::<Vec<_>>()
            };
            Ok(LazyPlane::ready(levels[range].iter().map(plane).map(Plane::from).collect()))
        }),
    }
}

pub fn stack(
    name: &str,
    quantity: impl Into<Option<Quantity>>,
    levels: &[Level],
    value: impl Fn([f64; 2], f64) -> f64 + Send + Sync + 'static,
) -> Stack {
    stack_on(grid(), (name, quantity.into()), levels, value)
}

/// Linear in longitude, latitude and ln p, so that every sample has an exact value.
pub fn wind([lon, lat]: [f64; 2], pa: f64) -> f64 {
    0.1 * lon + 0.2 * lat + 5.0 * (1e5 / pa).ln()
}

/// With [`v`], a speed of five times [`wind`].
pub fn u(levels: &[Level]) -> Stack {
    stack("u", Quantity::EastwardWind, levels, |place, pa| 3.0 * wind(place, pa))
}

pub fn v(levels: &[Level]) -> Stack {
    stack("v", Quantity::NorthwardWind, levels, |place, pa| -4.0 * wind(place, pa))
}

pub fn lnsp() -> Stack {
    stack("lnsp", Quantity::LogSurfacePressure, &hybrid_levels()[..1], |place, _| surface_pa(place).ln())
}

pub fn at_hour(hours: u8, stack: Stack) -> Stack {
    Stack { time: Some(hour(hours)), ..stack }
}

pub fn variables(names: &[&str]) -> Selection {
    Selection { variables: names.iter().map(|&name| name.into()).collect(), ..Selection::default() }
}

#[track_caller]
pub fn assert_close(got: Result<f64, Missing>, expected: f64, within: f64) {
    assert!(got.is_ok_and(|got| (got - expected).abs() <= within), "got {got:?}, expected {expected}");
}

#[track_caller]
pub fn assert_refused(outcome: Result<Report, Error>, words: &[&str]) {
    let message = outcome.expect_err("it should be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} should be in: {message}");
}

/// A place for a dataset, which does not exist at first.
pub struct Dataset {
    pub root: PathBuf,
    _parent: TempDir,
}

impl Dataset {
    pub fn new() -> Self {
        let parent = TempDir::new().unwrap();
        Self { root: parent.path().join("bricks"), _parent: parent }
    }

    pub fn of(stacks: impl IntoIterator<Item = Stack>) -> Self {
        let dataset = Self::new();
        dataset.add(stacks).unwrap();
        dataset
    }

    pub fn add(&self, stacks: impl IntoIterator<Item = Stack>) -> Result<Report, Error> {
        self.add_selected(stacks, &Selection::default())
    }

    pub fn add_selected(
        &self,
        stacks: impl IntoIterator<Item = Stack>,
        selection: &Selection,
    ) -> Result<Report, Error> {
        self.update(stacks, selection, Upkeep::default())
    }

    pub fn update(
        &self,
        stacks: impl IntoIterator<Item = Stack>,
        selection: &Selection,
        upkeep: Upkeep,
    ) -> Result<Report, Error> {
        let mut contents = Contents::default();
        contents.add("input.grib", Source { stacks: stacks.into_iter().collect(), ..Source::default() });
        skybrick_convert::update(contents, selection, upkeep, &self.root, &|_| {})
    }

    pub fn manifest(&self) -> Manifest {
        Manifest::parse(&fs::read(self.root.join(MANIFEST_PATH)).unwrap()).unwrap()
    }

    pub fn lists(&self, name: &str) -> bool {
        self.manifest().variables.iter().any(|variable| variable.name == name)
    }

    pub fn ask<T>(&self, question: impl FnMut(&mut Store) -> Result<T, Wait>) -> T {
        Store::default().resolve(|request| files::fetch(&self.root, request), question).unwrap()
    }

    pub fn index(&self, name: &str) -> Arc<VariableIndex> {
        let manifest = self.manifest();
        self.ask(|store| store.fields_of(manifest.variable(name).unwrap()))
    }

    /// The variable's first.
    pub fn field(&self, name: &str) -> Arc<FieldIndex> {
        let id = self.index(name).fields[0].field;
        self.ask(|store| store.get(id))
    }

    pub fn probe_field(
        &self,
        field: Reference,
        [lon, lat]: [f64; 2],
        altitude: Altitude,
    ) -> Result<f64, Missing> {
        self.ask(|store| skybrick_bricks::probe(store, field, Place { lon, lat, altitude }))
    }

    pub fn probe(&self, name: &str, lon_lat: [f64; 2], hpa: f64) -> Result<f64, Missing> {
        self.probe_field(self.index(name).fields[0].field, lon_lat, Altitude::PressureHpa(hpa))
    }

    pub fn ground(&self, name: &str, column: [usize; 2]) -> Result<f64, Missing> {
        let field = self.field(name);
        let loaded = self.ask(|store| LoadedField::load(store, &field, Region::around(0, [column], 0..1)));
        loaded.ground.map(|ground| ground.at(column, 0)).ok_or(Missing::NoData)
    }

    /// Every file and its bytes.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = walkdir::WalkDir::new(&self.root)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        let relative = |path: &Path| path.strip_prefix(&self.root).unwrap().to_owned();
        files.map(|entry| (relative(entry.path()), fs::read(entry.path()).unwrap())).collect()
    }

    /// The paths of the files that the manifest leads to, once all their objects are found whole.
    #[track_caller]
    pub fn reached(&self) -> Vec<PathBuf> {
        let (read, manifest) = (|request: &_| files::fetch(&self.root, request), self.manifest());
        let mut walk = Walk::new(&read);
        walk.reads_bricks = true;
        walk.manifest(&manifest);
        walk.ledger(manifest.ledger.unwrap());
        assert_eq!(walk.faults, []);
        walk.files.into_iter().map(|(id, kind)| id.path(kind).into()).collect()
    }

    /// The paths of those that are there.
    pub fn objects(&self) -> Vec<PathBuf> {
        self.files().into_keys().filter(|path| path.starts_with("objects")).collect()
    }

    /// Objects are named by their content, so this proves the same bytes in all fields.
    #[track_caller]
    pub fn assert_equals(&self, other: &Self) {
        let [own, other] = [self, other].map(|dataset| {
            dataset.reached();
            let Manifest { title, times, members, mut variables, .. } = dataset.manifest();
            let fields =
                Vec::from_iter(variables.iter().map(|variable| json!(dataset.index(&variable.name).fields)));
            for variable in &mut variables {
                (variable.index, variable.means) = (ObjectId::of(b"").into(), None);
            }
            (title, times, members, variables, fields)
        });
        assert_eq!(own, other);
    }

    /// Makes all that jobs have replaced older.
    pub fn let_hours_pass(&self, hours: u64) {
        fn age(json: &mut Value, seconds: u64) {
            match json {
                Value::Object(members) if members.contains_key("secs_since_epoch") => {
                    json["secs_since_epoch"] = json!(json["secs_since_epoch"].as_u64().unwrap() - seconds);
                }
                Value::Object(members) => members.values_mut().for_each(|it| age(it, seconds)),
                Value::Array(items) => items.iter_mut().for_each(|it| age(it, seconds)),
                _ => {}
            }
        }
        for path in ["garbage.json", "unused.json"].map(|name| self.root.join(WORK_FOLDER).join(name)) {
            let Ok(bytes) = fs::read(&path) else { continue };
            let mut json = serde_json::from_slice(&bytes).unwrap();
            age(&mut json, hours * 3600);
            fs::write(path, json.to_string()).unwrap();
        }
    }
}

/// Fails at its first level. If that is the top, it does so when the first slab has been written.
pub fn unreadable(levels: Vec<Level>) -> Stack {
    let sound = stack("w", None, &levels, |[lon, lat], pa| lon * lat + pa);
    let read = sound.read.clone();
    let broken = || skybrick_ingest::Error::Damaged("it is broken".into());
    Stack {
        read: Arc::new(move |range| if range.contains(&0) { Err(broken()) } else { read(range) }),
        ..sound
    }
}
