//! Formulas and flights in the viewer: across bricks, times, datasets and members.

use serde_json::{Value, json};
use skybrick_field::{Axis, Earth, Grid, Levels, Projection};

use super::datasets::{Datasets, lon_lat_grid, near, pressure_levels, says, single};
use crate::support::TIMES;

const METRES_A_DEGREE: f64 = 111_194.93;

/// Its second derivative upward, and its first northward, are constant.
fn air(lon: f64, lat: f64, hpa: f64) -> f64 {
    250.0 + 1e-4 * (hpa - 300.0).powi(2) + 0.002 * lon * lon - 0.3 * (lat - 50.0)
}

/// `t` warms by 6 K from each time to the next. The dataset `old` is 2 K colder, and on a coarser grid.
fn datasets() -> Datasets {
    let (data, grid) = (Datasets::default(), lon_lat_grid([140, 70], 0.25));
    let levels = pressure_levels((0..37).map(|n| 1000 - 25 * n));
    let series = |of: &dyn Fn(f64, f64, f64, f64) -> f64| {
        let field = |n: usize| data.field(&grid, &levels, None, &|x, y, p| of(x, y, p, 6.0 * n as f64));
        Vec::from_iter((0..3).map(|n| (TIMES[n], 0, field(n))))
    };
    let variables = [
        ("t", "K", series(&|x, y, p, hours| air(x, y, p) + hours)),
        ("eastward_wind", "kt", series(&|_, _, _, hours| 10.0 + hours)),
        ("northward_wind", "m/s", series(&|_, _, _, _| 3.0)),
        single("msl", "hPa", data.field(&grid, &Levels::Surface, None, &|x, _, _| 1000.0 + x)),
    ];
    data.add("new", 1, &variables);
    let old = data.field(&lon_lat_grid([141, 72], 0.25), &levels, None, &|x, y, p| air(x, y, p) - 275.15);
    data.add("old", 1, &[single("t", "degC", old)]);
    data
}

#[test]
fn a_formula_reads_across_bricks_times_and_datasets() {
    let mut viewer = datasets().viewer("new");
    viewer.show(json!({ "datasets": { "before": "old" }, "layers": [] }));
    // On both sides of the bricks' edges, and at the domain's.
    for at @ [lon, lat, hpa] in
        [[15.75, 55.75, 625.0], [16.0, 56.0, 600.0], [0.0, 40.0, 1000.0], [34.75, 57.25, 100.0]]
    {
        let per_metre_east = 1.0 / METRES_A_DEGREE / f64::to_radians(lat).cos();
        for (formula, exact, tolerance) in [
            ("= ddx(t)", 0.004 * lon * per_metre_east, 5e-8),
            ("= ddy(t)", -0.3 / METRES_A_DEGREE, 5e-8),
            ("= ddp(t)", 2e-6 * (hpa - 300.0), 1e-6),
            ("= ddp(ddp(t))", 2e-8, 1e-9),
            ("= ddx(msl)", 100.0 * per_metre_east, 1e-5),
            ("= t - t[500 hPa]", air(lon, lat, hpa) - air(lon, lat, 500.0), 0.002),
            ("= (t[12 h] - t[6 h]) / 6 h", 1.0 / 3600.0, 1e-6),
            ("= t - t[before]", 2.0, 0.002),
            ("= t / t * msl - pressure", 100.0 * (1000.0 + lon - hpa), 1.0),
            ("= eastward_wind", 5.1444, 0.001),
        ] {
            let found = viewer.at_hpa(&json!({ "variable": formula }), at);
            assert!(
                found.as_f64().is_some_and(|it| (it - exact).abs() <= tolerance),
                "{formula} at {at:?}: {found}"
            );
        }
    }
    says(&viewer.at_hpa(&json!({ "variable": "= t[-6 h]" }), [9.0, 45.0, 500.0]), "no t at 2019-12-31T18");
    says(&viewer.at_hpa(&json!({ "variable": "headwind" }), [9.0, 45.0, 500.0]), "needs a path");
    says(
        &viewer.at_hpa(&json!({ "variable": "thickness" }), [9.0, 45.0, 500.0]),
        "no variable geopotential_height",
    );
}

#[test]
fn a_formula_is_drawn_like_any_field_and_its_fault_stays_with_its_layer() {
    let mut viewer = datasets().viewer("new");
    let layers = json!([
        { "variable": "= t - t[300 hPa]", "value": 9, "color_by": "= ddx(t)", "clip": { "level": [1000, 400] } },
        { "type": "slice", "variable": "= t + msl" },
    ]);
    let status =
        viewer.show(json!({ "units": { "temperature": "C" }, "camera": { "pitch": 90 }, "layers": layers }));
    let [surface, faulty] = [0, 1].map(|n| &status["layers"][n]);
    // A difference of temperatures must not be shown less 273.
    assert_eq!(
        (&surface["shown"], &surface["problem"]),
        (&json!({ "name": "K", "scale": 1.0, "offset": 0.0 }), &Value::Null)
    );
    assert_eq!(faulty["problem"]["code"], "bad_formula");
    says(&faulty["problem"]["message"], "at character 5");
    let hit = json!(viewer.0.pick([32.0, 24.0]).expect("the surface fills the middle"));
    near(&hit["pressure_hpa"], 600.0, 0.5);
}

#[test]
fn derivatives_go_over_the_seam_and_a_level_has_its_mean_by_area() {
    let axis = |start, count| Axis::Regular { start, step: 2.0, count };
    let grid = Grid::new(Projection::LonLat, Earth::sphere(6_371_000.0), axis(0.0, 180), axis(-90.0, 91));
    let (data, levels) = (Datasets::default(), pressure_levels([850, 500].into_iter()));
    let wave = |lon: f64, lat: f64, hpa: f64| {
        hpa / 10.0 + 9.0 * lat.to_radians().sin().powi(2) + lon.to_radians().sin()
    };
    data.add("globe", 1, &[single("t", "K", data.field(&grid, &levels, None, &wave))]);
    let mut viewer = data.viewer("globe");
    viewer.show(json!({ "layers": [] }));
    for lon in [0.0, 358.0] {
        near(&viewer.at_hpa(&json!({ "variable": "= ddx(t)" }), [lon, 60.0, 500.0]), 2.0 / 6_371_000.0, 2e-9);
    }
    near(&viewer.at_hpa(&json!({ "variable": "= anomaly(t)" }), [0.0, 0.0, 500.0]), -3.0, 0.01);
}

#[test]
fn on_a_flight_each_place_has_the_time_at_which_the_aircraft_is_there() {
    let mut viewer = datasets().viewer("new");
    // A degree of latitude is 60.04 nautical miles, so it flies 1° an hour.
    let flight = json!({ "departure": "2020-01-01T02:00", "speed_kt": 60.04, "flight_level": 300 });
    let layer = |variable| json!({ "type": "slice", "axis": "path", "variable": variable });
    let scene = json!({ "path": [[10, 41], [10, 57]], "flight": flight, "layers": [layer("t")] });
    viewer.show(scene);
    for (lat, hours) in [(41.0, 2.0), (44.5, 5.5), (49.0, 10.0), (53.0, 12.0)] {
        let at = [10.0, lat, 500.0];
        near(&viewer.at_hpa(&layer("t"), at), air(10.0, lat, 500.0) + hours, 0.01);
        near(&viewer.at_hpa(&layer("headwind"), at), -3.0, 0.01);
        near(&viewer.at_hpa(&layer("wind_across_section"), at), -(10.0 + hours) * 0.514_444, 0.01);
    }
    assert_eq!(viewer.at_hpa(&layer("t"), [10.0, 56.0, 500.0]), Value::Null, "more than 3 h after the data");
    near(&viewer.at_hpa(&json!({ "variable": "t" }), [10.0, 49.0, 500.0]), air(10.0, 49.0, 500.0), 0.01);
    let chart = viewer.0.viewer.section().unwrap().chart(glam::DVec2::new(800.0, 300.0));
    let x_of =
        |text: &str| chart.labels.iter().find(|label| label.text == text).map(|label| label.at[0].round());
    assert_eq!((x_of("10Z"), x_of("FL300").is_some()), (Some(400.0), true));
}
