//! The memory that a conversion takes. It is a program of its own, since all its allocations are counted.

use std::{fs, path::Path, sync::Arc};

use peak_alloc::PeakAlloc;
use skybrick_bricks::{MANIFEST_PATH, Manifest, Store, probe};
use skybrick_convert::{convert, files};
use skybrick_field::{Altitude, Axis, Earth, Grid, Place, Projection};
use skybrick_ingest::{
    LazyPlane, Level, Quantity, Source, Stack, VariableInfo,
    assemble::{Contents, Selection},
    memory::MOST_THREADS,
};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const RADIUS_M: f64 = 6_371_229.0;
const PV: &str = "potential_vorticity";
/// Of the wind, in m/s.
const AT_EQUATOR: f64 = 100.0;

/// How potential temperature rises, in K/Pa.
fn stability(lon: f64) -> f64 {
    1e-3 * (1.0 + 0.5 * lon.to_radians().sin())
}

/// Air that turns as a solid body, on so many levels from 1000 hPa up and a global grid of `rows`.
fn air(rows: usize, levels: u8) -> Contents {
    let step = 180.0 / rows as f64;
    let x = Axis::Regular { start: -180.0, step, count: 2 * rows };
    let y = Axis::Regular { start: step / 2.0 - 90.0, step, count: rows };
    let grid = Arc::new(Grid::new(Projection::LonLat, Earth::sphere(RADIUS_M), x, y));
    let pa = |level: usize| 1e5 - 5e3 * level as f64;
    let stack = |name: &str, quantity, by_lon: fn(f64, f64) -> f64, by_lat: fn(f64) -> f64| {
        let (name, own) = (name.to_owned(), grid.clone());
        let quantity = Some((quantity, [1.0, 0.0]));
        Stack {
            variable: VariableInfo {
                long_name: name.clone(),
                name,
                units: "1".into(),
                quantity,
                hidden: false,
            }
            .into(),
            time: None,
            run: None,
            member: None,
            grid: grid.clone(),
            level_type: "isobaricInhPa".into(),
            levels: (0..levels.into()).map(|level| Level::Pressure { pa: pa(level) }).collect(),
            read: LazyPlane::reader(move |level| {
                let row = Vec::from_iter((0..2 * rows).map(|i| by_lon(own.x.at(i), pa(level)) as f32));
                let mut values = Vec::with_capacity(own.point_count());
                for factor in (0..rows).map(|j| by_lat(own.y.at(j)) as f32) {
                    values.extend(row.iter().map(|value| value * factor));
                }
                Ok(values.into())
            }),
        }
    };
    let stacks = vec![
        stack("u", Quantity::EastwardWind, |_, _| AT_EQUATOR, |lat| lat.to_radians().cos()),
        stack("v", Quantity::NorthwardWind, |_, _| 0.0, |_| 1.0),
        stack("pt", Quantity::PotentialTemperature, |lon, pa| 290.0 + stability(lon) * (1e5 - pa), |_| 1.0),
    ];
    let mut contents = Contents::default();
    contents.add("air.nc", Source { stacks, ..Source::default() });
    contents
}

fn sample(root: &Path, name: &str, place: Place) -> f64 {
    let manifest = Manifest::parse(&fs::read(root.join(MANIFEST_PATH)).unwrap()).unwrap();
    let ask = |store: &mut Store| {
        let field = store.fields_of(manifest.variable(name).unwrap())?.fields[0].field;
        probe(store, field, place)
    };
    Store::default().resolve(|request| files::fetch(root, request), ask).unwrap().unwrap()
}

/// All these levels of the four ingredients would take 1.1 GB, and their codes another 0.4.
#[test]
fn potential_vorticity_on_a_tenth_of_a_degree_keeps_to_the_budget() {
    rayon::ThreadPoolBuilder::new().num_threads(MOST_THREADS).build_global().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let selection = Selection { variables: vec![PV.into()], ..Selection::default() };
    convert(air(1800, 11), &selection, folder.path(), &|_| {}).unwrap();
    assert!(ALLOCATOR.peak_usage_as_mb() < 600.0, "{} MiB", ALLOCATOR.peak_usage_as_mb());

    for (lon, lat, hpa) in [(-170.0, -60.0, 1000.0), (30.0, 45.0, 750.0), (179.0, 70.0, 500.0)] {
        let absolute = 2.0 * (7.292_115e-5 + AT_EQUATOR / RADIUS_M) * f64::to_radians(lat).sin();
        let expected = 1e6 * 9.806_65 * absolute * stability(lon);
        let got = sample(folder.path(), PV, Place { lon, lat, altitude: Altitude::PressureHpa(hpa) });
        assert!((got / expected - 1.0).abs() < 0.02, "got {got}, expected {expected}");
    }
}

#[test]
fn a_vast_grid_is_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("dataset");
    let refusal = convert(air(8001, 2), &Selection::default(), &root, &|_| {}).unwrap_err().to_string();
    assert!(refusal.contains("16002 × 8001 points is over 32 million"), "{refusal}");
    assert!(refusal.contains("thin it 3 times") && !root.exists(), "{refusal}");
    assert!(Selection { thin: Some(3), ..Selection::default() }.apply(&mut air(8001, 2)).is_ok());
}
