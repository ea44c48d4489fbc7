//! A radar's storms: their hail, their list, their tracks and the towns ahead.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_bricks::FieldIndex;
use skybrick_field::{Axis, Blend, Earth, Grid, Levels, Projection};
use skybrick_viewer::Question;

use super::datasets::{Datasets, Variable, lon_lat_grid, near, says, single};
use crate::{places::add_places, support::TIMES};

const KM_PER_DEGREE: f64 = 111.195;
const SITE: [f64; 2] = [10.0, 50.0];

/// Of 1 km cells around the radar.
fn map() -> Grid {
    let axis = Axis::Regular { start: -70e3, step: 1e3, count: 141 };
    let projection = Projection::AzimuthalEquidistant { lon: SITE[0], lat: SITE[1] };
    Grid::new(projection, Earth::sphere(6_371_000.0), axis.clone(), axis)
}

/// From the radar, to within 0.4 km.
fn km_of([lon, lat]: [f64; 2]) -> DVec2 {
    DVec2::new((lon - SITE[0]) * lat.to_radians().cos(), lat - SITE[1]) * KM_PER_DEGREE
}

fn place_of(km: DVec2) -> [f64; 2] {
    let lat = SITE[1] + km.y / KM_PER_DEGREE;
    [SITE[0] + km.x / KM_PER_DEGREE / lat.to_radians().cos(), lat]
}

fn km_in(value: &Value) -> DVec2 {
    km_of(serde_json::from_value(value.clone()).unwrap())
}

fn flat(datasets: &Datasets, value: &dyn Fn(DVec2) -> f64) -> FieldIndex {
    datasets.field(&map(), &Levels::Surface, None, &|lon, lat, _| value(km_of([lon, lat])))
}

/// Every 250 m up to 12 km.
fn mosaic(datasets: &Datasets, dbz: &dyn Fn(DVec2, f64) -> f64) -> FieldIndex {
    let levels = Levels::Height { m: (1..=48).map(|n| 250.0 * f64::from(n)).collect() };
    let field = datasets.field(&map(), &levels, None, &|lon, lat, m| dbz(km_of([lon, lat]), m));
    FieldIndex { blend: Blend::Echo, ..field }
}

/// Witt et al. 1998, integrated by hand for one reflectivity of 50 dBZ or more up to `top_m`.
fn severe_hail_index(dbz: f64, [melting_m, cold_m]: [f64; 2], top_m: f64) -> f64 {
    0.1 * 5e-6 * 10_f64.powf(0.084 * dbz) * ((cold_m - melting_m) / 2.0 + top_m - cold_m)
}

/// 60 dBZ in the west, rain in the east. Its last level of 60 dBZ stands for the air up to 10,125 m.
fn hailstorm(datasets: &Datasets) {
    let dbz = |km: DVec2, m| if km.x < 0.0 && m <= 10_000.0 { 60.0 } else { 30.0 };
    let variables = [
        single("reflectivity", "dBZ", mosaic(datasets, &dbz)),
        single("vil", "kg m-2", flat(datasets, &|_| 9.0)),
    ];
    datasets.add("radar", 1, &variables);
}

#[test]
fn hail_follows_the_heights_that_are_typed_in() {
    let datasets = Datasets::default();
    hailstorm(&datasets);
    let mut viewer = datasets.viewer("radar");
    let [size, chance] = ["hail_size", "hail_probability"].map(|name| json!({ "variable": name }));
    viewer.show(json!({ "layers": [] }));
    says(&viewer.at_m(&size, [9.5, 50.0, 0.0]), "hail needs the heights of 0 and −20 °C");

    for isotherms in [[3000.0, 6000.0], [5000.0, 8500.0]] {
        viewer.show(json!({ "layers": [], "isotherms": isotherms }));
        let index = severe_hail_index(60.0, isotherms, 10_125.0);
        near(&viewer.at_m(&size, [9.5, 50.0, 0.0]), 2.54 * index.sqrt(), 0.05);
        let threshold = 57.5 * isotherms[0] / 1000.0 - 121.0;
        near(
            &viewer.at_m(&chance, [9.5, 50.0, 0.0]),
            (29.0 * (index / threshold).ln() + 50.0).min(100.0),
            0.1,
        );
        near(&viewer.at_m(&size, [10.5, 50.0, 0.0]), 0.0, 0.0);
    }
}

#[test]
fn hail_follows_a_model_from_place_to_place() {
    let datasets = Datasets::default();
    hailstorm(&datasets);
    // 6.5 K a km, and colder to the north.
    let at_sea_level = |lat: f64| 22.0 - 6.0 * (lat - 50.0);
    let levels = Levels::Height { m: (0..16).map(|n| 1000.0 * f64::from(n)).collect() };
    let celsius = datasets
        .field(&lon_lat_grid([21, 21], 1.0), &levels, None, &|_, lat, m| at_sea_level(lat) - 0.0065 * m);
    datasets.add("model", 1, &[single("temperature", "degC", celsius)]);
    let mut viewer = datasets.viewer("radar");
    viewer.show(json!({ "layers": [], "datasets": { "model": "model" } }));
    for lat in [49.5, 50.0, 50.4] {
        let isotherms = [0.0, 20.0].map(|below| (at_sea_level(lat) + below) / 0.0065);
        let expected = 2.54 * severe_hail_index(60.0, isotherms, 10_125.0).sqrt();
        near(&viewer.at_m(&json!({ "variable": "hail_size" }), [9.5, lat, 0.0]), expected, 0.1);
    }
}

/// Bunkers et al. 2000: 7.5 m/s to the right of the shear, from the mean wind up to 6 km.
#[test]
fn a_cell_of_one_scan_moves_as_the_model_expects_and_a_cyclone_does_not() {
    let datasets = Datasets::default();
    hailstorm(&datasets);
    let levels = Levels::Height { m: (0..16).map(|n| 1000.0 * f64::from(n)).collect() };
    let variable = |name, units, ground: f64, per_m: f64| {
        single(
            name,
            units,
            datasets.field(&lon_lat_grid([21, 21], 1.0), &levels, None, &|_, _, m| ground + per_m * m),
        )
    };
    let air = [
        variable("temperature", "K", 290.0, -0.0065),
        variable("eastward_wind", "m/s", 10.0, 2e-4),
        variable("northward_wind", "m/s", 3.0, 0.0),
    ];
    datasets.add("model", 1, &air);
    let mut viewer = datasets.viewer("radar");
    let [cell, cyclone] = [15, 200].map(|km| {
        let storm = json!({ "lon": 9.5, "lat": 50, "radius_km": km });
        viewer.show(json!({ "layers": [], "datasets": { "model": "model" }, "storm": storm }));
        json!(viewer.0.viewer.snapshot().scene.storm)["motion"].take()
    });
    near(&cell[0], 10.6, 0.15);
    near(&cell[1], 3.0 - 7.5, 0.05);
    assert!(cyclone.is_null(), "{cyclone}");
}

#[test]
fn cells_are_listed_by_their_vil_each_with_its_own_figures() {
    let datasets = Datasets::default();
    // Each by its km from the radar, its VIL, its top and its shear. The last is too weak.
    let cells = [
        ([30.0, 20.0], 35.0, 11_000.0, 0.004),
        ([-20.0, -35.0], 60.0, 14_000.0, 0.012),
        ([0.0, 50.0], 3.0, 5000.0, 0.0),
    ];
    let of_cells = |km: DVec2, figure: &dyn Fn(usize) -> f64| {
        let share = |n: usize| (-(km.distance(cells[n].0.into()) / 6.0).powi(2)).exp();
        (0..3).map(|n| figure(n) * share(n)).fold(0.0, f64::max)
    };
    let shear = datasets.radar(&|azimuth, range, m| {
        let km = DVec2::from(azimuth.to_radians().sin_cos()) * range / 1000.0;
        let own = cells.iter().find(|cell| km.distance(cell.0.into()) < 5.0).map_or(0.0, |cell| cell.3);
        // Neither the outflow aloft nor an anticyclone counts.
        (if m > 7500.0 {
            0.05
        } else if own == 0.0 {
            -0.03
        } else {
            own
        }) as f32
    });
    let variables = [
        single("vil", "kg m-2", flat(&datasets, &|km| of_cells(km, &|n| cells[n].1))),
        single("echo_top", "m", flat(&datasets, &|km| of_cells(km, &|n| cells[n].2))),
        single("azimuthal_shear", "s-1", FieldIndex { blend: Blend::Moment, ..shear }),
    ];
    datasets.add("radar", 1, &variables);
    let mut viewer = datasets.viewer("radar");
    viewer.show(json!({ "layers": [] }));
    let found = viewer.ask(&json!({}), Question::Cells);
    assert_eq!(found.as_array().map(Vec::len), Some(2), "{found}");
    for (found, (km, vil, top_m, rotation)) in [(&found[0], cells[1]), (&found[1], cells[0])] {
        assert!(km_in(&json!([found["lon"], found["lat"]])).distance(km.into()) < 1.0, "{found}");
        near(&found["vil"], vil, 0.01 * vil);
        near(&found["top_m"], top_m, 0.01 * top_m);
        near(&found["rotation"], rotation, 1e-5);
        assert!(found["hail_mm"].is_null(), "{found}");
    }
}

const LOOP: [&str; 5] = [
    TIMES[0],
    "2020-01-01T00:05:00Z",
    "2020-01-01T00:10:00Z",
    "2020-01-01T00:15:00Z",
    "2020-01-01T00:20:00Z",
];

/// A stronger cell goes the other way, 30 km to its north.
#[test]
fn the_camera_and_the_cuts_follow_a_storm_through_a_loop() {
    let datasets = Datasets::default();
    let centre = |n: usize| DVec2::new(-25.0, -12.0) + DVec2::new(18.0, 7.0) * 0.3 * n as f64;
    let composite = |n: usize| {
        flat(&datasets, &|km| {
            let cell = |centre: DVec2, dbz: f64| dbz * (-(km.distance(centre) / 9.0).powi(2)).exp();
            cell(centre(n), 55.0).max(cell(DVec2::new(-5.0 * n as f64, 25.0), 65.0))
        })
    };
    let variable: Variable =
        ("composite_reflectivity", "dBZ", (0..5).map(|n| (LOOP[n], 0, composite(n))).collect());
    datasets.add("radar", 1, &[variable]);
    let mut viewer = datasets.viewer("radar");
    let [lon, lat] = place_of(centre(3));
    for (n, time) in LOOP.into_iter().enumerate() {
        viewer.show(json!({
            "time": time, "storm": { "lon": lon, "lat": lat, "time": LOOP[3], "follow": true },
            "camera": { "lon": lon, "lat": lat, "distance_km": 100 }, "path": [[lon, lat], [lon + 0.2, lat]], "layers": [],
        }));
        let scene = json!(viewer.0.viewer.snapshot().scene);
        let camera = json!([scene["camera"]["lon"], scene["camera"]["lat"]]);
        for place in [&scene["storm"]["now"], &camera, &scene["path"][0]] {
            assert!(km_in(place).distance(centre(n)) < 0.6, "{time}: {place} is not at {}", centre(n));
        }
        near(&scene["storm"]["motion"][0], 18.0, 0.5);
        near(&scene["storm"]["motion"][1], 7.0, 0.5);
    }
}

#[test]
fn the_arrow_names_the_towns_ahead_and_when_it_reaches_them() {
    let datasets = Datasets::default();
    hailstorm(&datasets);
    let town = |name: &str, km: [f64; 2]| {
        let [lon, lat] = place_of(km.into());
        format!("{name}\t\t{lat}\t{lon}\t40\n")
    };
    let towns = [
        ("Far", [-3.0, 48.0]),
        ("Near", [2.0, 12.0]),
        ("Behind", [0.0, -9.0]),
        ("Aside", [25.0, 24.0]),
        ("Beyond", [0.0, 76.0]),
    ];
    add_places(datasets.files(), "", &towns.map(|(name, km)| town(name, km)).concat());
    let mut viewer = datasets.viewer("radar");
    viewer.0.resize([400.0, 400.0]);
    viewer.show(json!({
        "map": true, "storm": { "lon": SITE[0], "lat": SITE[1], "motion": [0, 20] }, "layers": [],
        "camera": { "lon": 10, "lat": 50.2, "distance_km": 200, "chart": true },
    }));
    let snapshot = viewer.0.viewer.snapshot();
    let start = snapshot.status.time.unwrap().seconds();
    assert_eq!(Vec::from_iter(snapshot.arrivals.iter().map(|it| &it.name)), ["Near", "Far"]);
    for (arrival, km) in snapshot.arrivals.iter().zip([12.0, 48.0]) {
        near(&json!(arrival.time.seconds() - start), km * 1000.0 / 20.0, 3.0);
        let text = format!("{} 00:{:02}", arrival.name, arrival.time.minute);
        assert!(snapshot.labels.iter().any(|label| label.text == text), "{text}");
    }
}
